"""What each of the app methods does."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import Any

from frontdesk.agents import access, asking, forks, policy, sending
from frontdesk.agents import app_shapes as shapes
from frontdesk.agents.app_sessions import AppSessions, describe
from frontdesk.agents.history import Histories
from frontdesk.agents.place import Place
from frontdesk.agents.shapes import AskingList
from frontdesk.core import limits
from frontdesk.core.access import allows, may
from frontdesk.core.actor import SERVICE
from frontdesk.core.attachments import AttachmentInput, File
from frontdesk.core.errors import Forbidden, Invalid, NotFound
from frontdesk.core.messages import Message, Sender
from frontdesk.core.version import version
from frontdesk.core.wire import Wire, new_id
from frontdesk.gateway import commands, uploads
from frontdesk.store import run_rows
from frontdesk.store.records import Conversation


class PluginOptions(Wire):
    """The OpenClaw plugin's own settings, on a call that comes through it."""

    agents: list[str] | None = None
    session_summary: bool = False


class Call:
    def __init__(
        self, sessions: AppSessions, histories: Histories, plugin: PluginOptions | None, salt: str
    ) -> None:
        self._sessions = sessions
        self._histories = histories
        self._plugin = plugin
        self._salt = salt
        self._commons = sessions.commons
        self._settings = sessions.commons.settings
        self._gateway = sessions.gateway
        self._user = sessions.user

    async def bootstrap(self, params: shapes.Params) -> shapes.Bootstrap:
        gateway = self._gateway
        settings = self._settings
        recent = None
        plugin_asks = self._plugin and self._plugin.session_summary
        if settings.bootstrap_include_session_summary or plugin_asks:
            recent = (await self.list(shapes.ListParams())).sessions
        return shapes.Bootstrap(
            plugin=shapes.Product(version=version()),
            agents=await policy.offered_agents(
                gateway, settings, self._user, self._sessions.agents
            ),
            models=await policy.offered_models(gateway, settings.model_allowlist),
            methods=[],  # The table that calls this fills them in.
            file_limits=gateway.file_limits(),
            sessions=recent,
        )

    async def create(self, params: shapes.CreateParams) -> shapes.Created:
        if params.send and not params.first_message:
            raise Invalid("firstMessage", "is needed when send is true")
        conversation = await self._sessions.create(params, self._salt)
        run_id = None
        if params.send:
            outgoing = sending.Outgoing(params.first_message, params.idempotency_key)
            run_id = (await sending.send(self._sessions.place(conversation), outgoing)).run_id
        context = {"agent_id", "model", "first_message", "title", "metadata"}
        return shapes.Created(
            session=describe(conversation),
            routing=shapes.Routing(agent_id=conversation.details.agent_id),
            request={"appUserId": self._user.id, **params.model_dump(include=context)},
            run_id=run_id,
        )

    async def get(self, params: shapes.SessionParams) -> shapes.SessionPayload:
        conversation = await self._sessions.find(params.session_key)
        return shapes.SessionPayload(session=describe(conversation))

    async def list(self, params: shapes.ListParams) -> shapes.SessionPage:
        return await self._sessions.page(params, limits.page_size(params.limit))

    async def patch(self, params: shapes.PatchParams) -> shapes.SessionPayload:
        return shapes.SessionPayload(session=describe(await self._sessions.patch(params)))

    async def delete(self, params: shapes.SessionParams) -> shapes.Acknowledged:
        await self._sessions.delete(params.session_key)
        return shapes.Acknowledged()

    async def history(self, params: shapes.HistoryParams) -> shapes.History:
        place = await self._place(params)
        before = None if params.cursor is None else str(params.cursor)
        shown = await self._histories.page(place, limits.page_size(params.limit), before, "cursor")
        items = [_item(each, each.seq) for each in shown.messages if each.seq]
        return shapes.History(
            session=describe(place.bound),
            items=items,
            messages=[item.message for item in items],
            pending=[each for each in shown.messages if not each.seq],
            order=[each.id for each in shown.messages],
            has_more=shown.next_before is not None,
            next_cursor=shown.next_before,
        )

    async def prepare(self, params: shapes.SendParams) -> shapes.PreparedSend:
        place = await self._place(params)
        sender = self._sender(params, place.bound)
        message = params.message
        if message is None:
            raise Invalid("message", "is needed")
        files = await sending.decode_files(place, params.attachments)
        guarded = not may(place.actor, "operate")
        if guarded:
            await policy.require_isolated_session(self._gateway, self._settings, place.key)
        if self._plugin:  # The app will send this to the gateway itself.
            message = commands.guard(message) if guarded else message
            files = await asyncio.to_thread(uploads.prepared, files, guarded=guarded)
            await self._gateway.restore(place.key)
        prepared: dict[str, Any] = {"sessionKey": place.key, "message": message}
        prepared["idempotencyKey"] = params.idempotency_key or new_id()
        if files:
            pairs = zip(files, params.attachments or [], strict=True)
            prepared["attachments"] = [
                await asyncio.to_thread(_attachment, *each) for each in pairs
            ]
        request = shapes.GatewayRequest(params=prepared)
        return shapes.PreparedSend(
            session=describe(place.bound), sender=sender, gateway_request=request
        )

    async def send(self, params: shapes.SendParams) -> shapes.Started:
        place = await self._place(params)
        sender = self._sender(params, place.bound)
        self._gateway.require_configured()
        outgoing = sending.Outgoing.of(params)
        if params.sender_id or params.sender_name:
            outgoing = replace(outgoing, sender=Sender(id=sender.id, name=sender.name))
        run = await forks.send(place, outgoing, params)
        status = "started" if run.status == "running" else run.status  # The gateway's word.
        return shapes.Started(run_id=run.run_id, status=status, session_key=run.session_key)

    async def questions(self, params: shapes.SessionParams) -> AskingList:
        place = await self._place(params)
        return AskingList(questions=await asking.shown(place, await asking.pending(self._gateway)))

    async def answer(self, params: shapes.AnswerParams) -> shapes.Acknowledged:
        await asking.answer(await self._place(params), params.id, params.answers)
        return shapes.Acknowledged()

    async def invoke(self, params: shapes.InvokeParams) -> shapes.Invoked:
        key = (await self._place(params)).key
        caller = self._sessions.caller
        listed = self._settings.invokable_tools
        if not any(params.tool in listed.get(role, []) for role in ("*", *caller.roles)):
            raise Forbidden("tool: it is not listed for any of your roles")
        await self._commons.teams.record(
            caller, "tool.invoke", {"tool": params.tool, "sessionKey": key}
        )
        result = await self._gateway.invoke(key, params.tool, params.args)
        return shapes.Invoked(tool=params.tool, result=self._commons.redact.everywhere(result))

    async def abort(self, params: shapes.AbortParams) -> shapes.Aborted:
        conversation = await self._sessions.find(params.session_key)
        run_ids = await self._commons.database.read(run_rows.active, conversation.id)
        if params.run_id:
            run = await self._commons.database.read(run_rows.get, params.run_id)
            if not run or run.conversation_id != conversation.id:
                raise NotFound("run")
            run_ids = [run.id]
        # From the back, so that stopping one does not start the next.
        stopped = [
            each for each in run_ids[::-1] if await self._commons.runs.stop(self._user, each)
        ]
        return shapes.Aborted(aborted=bool(stopped), run_ids=stopped[::-1])

    async def resume(self, params: shapes.ResumeParams) -> shapes.Started:
        database = self._commons.database
        user = self._user
        run_id = params.run_id
        if not run_id and not params.idempotency_key:
            raise Invalid("runId", "it or idempotencyKey is needed")
        if not run_id and params.idempotency_key:
            run = await database.read(run_rows.by_key, user.team, user.id, params.idempotency_key)
            run_id = run.id if run else ""
        found = await database.read(run_rows.locate, run_id or "")
        if not found:
            raise NotFound("run")
        run, conversation = found
        if run.team != user.team or not allows(user, "use", conversation):
            raise NotFound("run")
        key = conversation.session_key or ""
        await self._sessions.find(key)
        return shapes.Started(run_id=run.id, status=run.status, session_key=key)

    async def _place(self, params: shapes.SessionParams) -> Place:
        return self._sessions.place(await self._sessions.find(params.session_key))

    def _sender(self, params: shapes.SendParams, conversation: Conversation) -> shapes.Sender:
        caller = self._sessions.caller
        if may(caller, "act_for_others"):
            sender_id = params.sender_id or conversation.user_id
            return shapes.Sender(id=sender_id, name=params.sender_name, email=params.sender_email)
        access.acting_for(caller, params.sender_id)
        if caller.email and (params.sender_email or caller.email).lower() != caller.email.lower():
            raise Forbidden(f"Only {SERVICE} may name another sender.")
        return shapes.Sender(id=caller.id, name=caller.name, email=caller.email)


def _item(message: Message, seq: int) -> shapes.HistoryItem:
    fields = dict(message)
    if message.role == "assistant":
        fields["content"] = [shapes.TextPart(text=message.content)]
    at = round(datetime.fromisoformat(message.created_at).timestamp() * 1000)
    position = shapes.Position(seq=seq, id=message.id)
    dressed = shapes.GatewayMessage(**fields, timestamp=at, position=position)
    return shapes.HistoryItem(seq=seq, message=dressed)


def _attachment(file: File, given: AttachmentInput) -> dict[str, Any]:
    about = file.about
    source = {"url": about.url} if about.url else {"content": uploads.base64_of(file)}
    named = {"fileName": about.name} if given.name else {}
    return {"type": about.kind, "mimeType": about.media_type, **source, **named}
