"""App chat: the methods that give each of an app's users their own agent sessions."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any, NamedTuple

from frontdesk.agents import access, policy, sending
from frontdesk.agents import app_shapes as shapes
from frontdesk.agents.app_sessions import UNTITLED, AppSessions, describe
from frontdesk.agents.history import SessionHistory
from frontdesk.commons import Commons
from frontdesk.core import limits
from frontdesk.core.access import allows, may
from frontdesk.core.actor import SERVICE, Actor
from frontdesk.core.attachments import AttachmentInput, File
from frontdesk.core.errors import Forbidden, Invalid, NotFound
from frontdesk.core.messages import Accepted, Message
from frontdesk.core.version import version
from frontdesk.core.wire import Wire, new_id, parse
from frontdesk.gateway import Gateways, commands
from frontdesk.runs.export import Transcript
from frontdesk.store import run_rows
from frontdesk.store.records import Conversation


class Plugin(Wire):
    """A call that comes through the OpenClaw plugin, with the plugin's own settings."""

    agents: list[str] | None = None
    session_summary: bool = False


class AppChat:
    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self._commons, self._gateways, self._settings = commons, gateways, commons.settings

    async def call(self, actor: Actor, name: str, params: Any, plugin: Plugin | None = None) -> Any:
        """Run one of `METHODS` with its raw params, and return its payload."""
        method = METHODS.get(name)
        if method is None:
            raise NotFound("method")
        checked = parse(method.params, {} if params is None else params)
        sessions = await self._sessions(actor, checked.app_user_id, plugin)
        return await method.run(_Call(sessions, plugin, self._gateways.device.id), checked)

    async def export(self, actor: Actor, key: str) -> Transcript:
        sessions = await self._sessions(actor, None, None)
        conversation = await sessions.find(key)
        history = await _history(sessions, conversation)
        await self._commons.runs.audit_reading(actor, conversation, "export")
        return Transcript(conversation.title or UNTITLED, history.exported)

    async def _sessions(
        self, actor: Actor, user_id: str | None, plugin: Plugin | None
    ) -> AppSessions:
        await self._commons.teams.require(actor, "agent_chat")
        allowed: frozenset[str] | None = None
        for allowlist in (self._settings.agent_allowlist, plugin.agents if plugin else None):
            if allowlist is not None:
                listed = frozenset(agent.lower() for agent in allowlist)
                allowed = listed if allowed is None else allowed & listed
        gateway, user = self._gateways.for_team(actor.team), access.acting_for(actor, user_id)
        return AppSessions(self._commons, self._settings, gateway, actor, user, allowed)


class _Call:
    def __init__(self, sessions: AppSessions, plugin: Plugin | None, salt: str) -> None:
        self._sessions, self._plugin, self._salt = sessions, plugin, salt
        self._commons, self._settings = sessions.commons, sessions.settings
        self._gateway, self._user = sessions.gateway, sessions.user

    async def bootstrap(self, params: shapes.Params) -> shapes.Bootstrap:
        gateway, settings, recent = self._gateway, self._settings, None
        if settings.bootstrap_include_session_summary or (self._plugin or Plugin()).session_summary:
            recent = (await self.list(shapes.ListParams())).sessions
        return shapes.Bootstrap(
            plugin=shapes.Plugin(version=version()),
            agents=await policy.offered_agents(
                gateway, settings, self._user, self._sessions.agents
            ),
            models=await policy.offered_models(gateway, settings.model_allowlist),
            methods=list(METHODS),
            file_limits=gateway.file_limits(),
            sessions=recent,
        )

    async def create(self, params: shapes.CreateParams) -> shapes.Created:
        if params.send and not params.first_message:
            raise Invalid("firstMessage", "is needed when send is true")
        conversation, run_id = await self._sessions.create(params, self._salt), None
        if params.send and params.first_message:
            outgoing = sending.Outgoing(params.first_message, params.idempotency_key)
            run_id = (await self._send(conversation, outgoing)).run_id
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

    async def history(self, params: shapes.HistoryParams) -> shapes.History:
        conversation = await self._sessions.find(params.session_key)
        before = None if params.cursor is None else str(params.cursor)
        history = await _history(self._sessions, conversation)
        shown = await history.page(limits.page_size(params.limit), before, "cursor")
        if "items" not in shown.derived:
            shown.derived["items"] = [_item(each, each.seq) for each in shown.messages if each.seq]
        return shapes.History(
            session=describe(conversation),
            items=shown.derived["items"],
            messages=[item.message for item in shown.derived["items"]],
            pending=[each for each in shown.messages if not each.seq],
            has_more=shown.next_before is not None,
            next_cursor=shown.next_before,
        )

    async def prepare(self, params: shapes.SendParams) -> shapes.PreparedSend:
        conversation = await self._sessions.find(params.session_key)
        sender, user = self._sender(params, conversation), self._owner(conversation)
        files = await sending.decode_files(self._gateway, user, params.attachments)
        key, message = sending.session_key(conversation), params.message
        if not may(user, "operate"):
            await policy.require_isolated_session(self._gateway, self._settings, key)
            if self._plugin:  # The app will send this to the gateway itself.
                message = commands.guard(message)
        prepared: dict[str, Any] = {"sessionKey": key, "message": message}
        prepared["idempotencyKey"] = params.idempotency_key or new_id()
        if files:
            prepared["attachments"] = list(map(_attachment, files, params.attachments or []))
        request = shapes.GatewayRequest(params=prepared)
        return shapes.PreparedSend(
            session=describe(conversation), sender=sender, gateway_request=request
        )

    async def send(self, params: shapes.SendParams) -> shapes.Started:
        conversation = await self._sessions.find(params.session_key)
        self._sender(params, conversation)
        outgoing = sending.Outgoing(
            params.message, params.idempotency_key, params.attachments, params.retry_of
        )
        run = await self._send(conversation, outgoing)
        status = "started" if run.status == "running" else run.status  # The gateway's word.
        return shapes.Started(run_id=run.run_id, status=status, session_key=run.session_key)

    async def invoke(self, params: shapes.InvokeParams) -> shapes.Invoked:
        conversation = await self._sessions.find(params.session_key)
        caller, listed = self._sessions.caller, self._settings.invokable_tools
        if not any(params.tool in listed.get(role, []) for role in ("*", *caller.roles)):
            raise Forbidden("tool: it is not listed for any of your roles")
        key = sending.session_key(conversation)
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
        database, user, run_id = self._commons.database, self._user, params.run_id
        if not run_id and not params.idempotency_key:
            raise Invalid("runId", "it or idempotencyKey is needed")
        if not run_id and params.idempotency_key:
            run = await database.read(run_rows.by_key, user.team, user.id, params.idempotency_key)
            run_id = run.id if run else ""
        found = await database.read(run_rows.locate, run_id or "")
        if not found or found[0].team != user.team or not allows(user, "use", found[1]):
            raise NotFound("run")
        run, key = found[0], sending.session_key(found[1])
        await self._sessions.find(key)
        return shapes.Started(run_id=run.id, status=run.status, session_key=key)

    def _owner(self, conversation: Conversation) -> Actor:
        return access.acting_for(self._user, conversation.user_id)

    def _sender(self, params: shapes.SendParams, conversation: Conversation) -> shapes.Sender:
        caller = self._sessions.caller
        if may(caller, "act_for_others"):
            sender_id = params.sender_id or conversation.user_id
            return shapes.Sender(id=sender_id, name=params.sender_name, email=params.sender_email)
        access.acting_for(caller, params.sender_id)
        if caller.email and (params.sender_email or caller.email).lower() != caller.email.lower():
            raise Forbidden(f"Only {SERVICE} may name another sender.")
        return shapes.Sender(id=caller.id, name=caller.name, email=caller.email)

    async def _send(self, conversation: Conversation, outgoing: sending.Outgoing) -> Accepted:
        self._gateway.require_configured()
        user = self._owner(conversation)
        return await sending.send(
            self._commons, self._gateway, self._settings, user, conversation, outgoing
        )


class Method(NamedTuple):
    params: type[shapes.Params]
    run: Callable[[_Call, Any], Awaitable[Wire]]


METHODS = {
    "currychat.bootstrap": Method(shapes.Params, _Call.bootstrap),
    "currychat.sessions.create": Method(shapes.CreateParams, _Call.create),
    "currychat.sessions.get": Method(shapes.SessionParams, _Call.get),
    "currychat.sessions.list": Method(shapes.ListParams, _Call.list),
    "currychat.sessions.patch": Method(shapes.PatchParams, _Call.patch),
    "currychat.sessions.history": Method(shapes.HistoryParams, _Call.history),
    "currychat.chat.send": Method(shapes.SendParams, _Call.prepare),
    "currychat.tools.invoke": Method(shapes.InvokeParams, _Call.invoke),
    "chat.send": Method(shapes.SendParams, _Call.send),
    "chat.abort": Method(shapes.AbortParams, _Call.abort),
    "run.resume": Method(shapes.ResumeParams, _Call.resume),
}


async def _history(sessions: AppSessions, conversation: Conversation) -> SessionHistory:
    user = access.acting_for(sessions.user, conversation.user_id)
    view = await access.view_for(sessions.commons, user, conversation)
    key = sending.session_key(conversation)
    return SessionHistory(sessions.commons, sessions.gateway, key, conversation, user, view)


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
    source = {"url": about.url} if about.url else {"content": b64encode(file.data).decode()}
    named = {"fileName": about.name} if given.name else {}
    return {"type": about.kind, "mimeType": about.media_type, **source, **named}
