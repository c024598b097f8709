"""Operator chat: every session of the team's gateway."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from frontdesk.agents import access, policy, sending, shapes
from frontdesk.agents.context import compose
from frontdesk.agents.directory import Directory
from frontdesk.agents.history import SessionHistory
from frontdesk.commons import Commons
from frontdesk.core import limits
from frontdesk.core.access import require
from frontdesk.core.actor import Actor
from frontdesk.core.errors import GatewayError, Invalid, NotFound
from frontdesk.core.messages import Accepted
from frontdesk.gateway import Gateway, Gateways, keys
from frontdesk.gateway.sessions import session
from frontdesk.gateway.shapes import Approval, Decision
from frontdesk.runs.conversations import Change
from frontdesk.runs.export import Transcript
from frontdesk.store import conversations
from frontdesk.store.records import Conversation


@dataclass(frozen=True, slots=True)
class _Place:
    gateway: Gateway
    key: str
    conversation: Conversation | None


class OperatorChat:
    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self._commons, self._gateways, self._settings = commons, gateways, commons.settings
        self._database = commons.database
        self._directory = Directory(commons)

    async def gateway(self, actor: Actor) -> Gateway:
        """The gateway that `actor` operates. Everything here goes through this check."""
        require(actor, "operate")
        await self._commons.teams.require(actor, "operator_chat")
        return self._gateways.for_team(actor.team)

    async def status(self, actor: Actor) -> shapes.GatewayStatus:
        gateway = await self.gateway(actor)
        settings, socket = gateway.settings, gateway.socket
        runtime, transport = None, None
        try:
            count = len(await self._directory.listed(actor, gateway, live=True))
            runtime = shapes.Runtime(
                sessions_count=count, version=socket.hello.version if socket.hello else None
            )
            transport = "socket" if socket.hello else "http"
            message = "Connected." if socket.hello else "Connected over HTTP."
            if socket.fault:
                message += f" The socket is refused: {socket.fault.message}"
        except GatewayError as error:
            message = (socket.fault if socket.refused and socket.fault else error).message
        main = gateway.canonical(socket.hello.main_key if socket.hello else "main")
        return shapes.GatewayStatus(
            **_about(gateway, reachable=runtime is not None),
            enabled=settings.enabled,
            message=message,
            runtime=runtime,
            transport=transport,
            home_session=gateway.canonical(settings.default_session or main),
            file_limits=gateway.file_limits(),
        )

    async def sessions(
        self, actor: Actor, limit: int | None, words: str | None, archived: bool | None
    ) -> shapes.SessionList:
        gateway = await self.gateway(actor)
        try:
            found = await self._directory.listed(actor, gateway)
        except GatewayError as error:
            about = _about(gateway, reachable=False)
            problem = error.message if gateway.settings.configured else None
            return shapes.SessionList(**about, sessions=[], error=problem)
        if archived is not None:
            found = [each for each in found if each.archived == archived]
        if words and words.strip():
            found = await self._directory.matching(actor, found, words)
        more = limit is not None and len(found) > limit
        about = _about(gateway, reachable=True)
        return shapes.SessionList(**about, sessions=found[:limit], has_more=more)

    async def create(self, actor: Actor, wanted: shapes.NewSession) -> shapes.SessionReply:
        gateway = await self.gateway(actor)
        agent_id = (wanted.agent_id or gateway.settings.default_agent_id).lower()
        key = keys.canonical(wanted.key, agent_id, "key") if wanted.key else keys.new_key(agent_id)
        if wanted.agent_id and keys.agent_of(key) != agent_id:
            raise Invalid("key", "belongs to another agent than agentId")
        place = await self._place(actor, key)
        if keys.agent_of(key) not in [None, *(agent.id for agent in await gateway.agents())]:
            raise Invalid("agentId", "is not an agent of this gateway")
        model = await policy.chosen_model(gateway, None, "model", wanted.model)
        if await gateway.on_socket():
            await gateway.create_session(key, model)
        return await self._change(actor, place, Change(wanted.title))

    async def change(
        self, actor: Actor, key: str, change: shapes.SessionChange
    ) -> shapes.SessionReply:
        place = await self._place(actor, key)
        return await self._change(actor, place, Change(change.title, change.archived))

    async def messages(
        self, actor: Actor, key: str, limit: str | None, before: str | None
    ) -> shapes.MessagePage:
        place = await self._place(actor, key, configured=False)
        if not place.gateway.settings.configured:
            return shapes.MessagePage(
                configured=False, reachable=False, session_id=key, messages=[]
            )
        if await place.gateway.on_socket():
            await place.gateway.index.subscribe()  # It tells of a reset or a deletion.
        history = await self._history(actor, place, "conversation")
        shown = await history.page(limits.page_size(limit), before)
        return shapes.MessagePage(
            configured=True,
            reachable=True,
            session_id=key,
            messages=shown.messages,
            next_before=shown.next_before,
        )

    async def export(self, actor: Actor, key: str) -> Transcript:
        place = await self._place(actor, key)
        history = await self._history(actor, place, "export")
        return Transcript((await self._described(place)).title, history.exported)

    async def send(self, actor: Actor, key: str, body: shapes.OperatorSend) -> Accepted:
        place = await self._place(actor, key)
        outgoing = sending.Outgoing(
            body.message, body.idempotency_key, body.attachments, body.retry_of, body.context
        )
        conversation = await self._bound(actor, place)
        return await sending.send(
            self._commons, place.gateway, self._settings, actor, conversation, outgoing
        )

    async def compose(self, actor: Actor, body: shapes.Composition) -> shapes.Composed:
        await self.gateway(actor)
        return shapes.Composed(text=compose(body.message, body.context))

    async def catalog(self, actor: Actor) -> shapes.Catalog:
        gateway = await self.gateway(actor)
        agents = await gateway.agents()
        agents.sort(key=lambda agent: agent.id != gateway.settings.default_agent_id)
        return shapes.Catalog(agents=agents, models=await gateway.models())

    async def jobs(self, actor: Actor) -> shapes.JobList:
        jobs = await (await self.gateway(actor)).jobs()
        return shapes.JobList(jobs=[self._masked(job, "name") for job in jobs])

    async def subagents(self, actor: Actor) -> shapes.SubagentList:
        tasks = await (await self.gateway(actor)).subagents()
        return shapes.SubagentList(subagents=[self._masked(task, "title") for task in tasks])

    async def approvals(self, actor: Actor) -> shapes.ApprovalList:
        gateway, theirs = await self.gateway(actor), list[Approval]()
        for approval in await gateway.approvals():
            with suppress(NotFound):
                if approval.session_key:
                    await self._place(actor, approval.session_key)
                theirs.append(self._masked(approval, "command"))
        return shapes.ApprovalList(approvals=theirs)

    async def answer(self, actor: Actor, approval_id: str, decision: Decision) -> None:
        gateway = await self.gateway(actor)
        await gateway.require_socket()
        approval = next(
            (each for each in await gateway.approvals() if each.id == approval_id), None
        )
        detail: dict[str, Any] = {"id": approval_id, "decision": decision}
        if approval:
            if approval.session_key:
                try:
                    await self._place(actor, approval.session_key)
                except NotFound:
                    raise NotFound("approval") from None
            if decision not in approval.decisions:
                raise Invalid("decision", "is not one that this approval offers")
            detail |= {"command": self._commons.redact(approval.command)}
            detail |= {"sessionKey": approval.session_key}
        await gateway.answer_approval(approval_id, decision)
        await self._commons.teams.record(actor, "approval.answer", detail)

    async def may_hear_of(self, actor: Actor, key: str | None) -> bool:
        name = self._gateways.for_team(actor.team).name
        conversation = await self._database.peek(conversations.of_session, name, key or "")
        return access.may_operate(actor, key, conversation)

    async def _place(self, actor: Actor, key: str, *, configured: bool = True) -> _Place:
        gateway = await self.gateway(actor)
        if configured:
            gateway.require_configured()
        key = gateway.canonical(key, "id")
        conversation = await self._database.peek(conversations.of_session, gateway.name, key)
        access.require(access.may_operate(actor, key, conversation))
        return _Place(gateway, key, conversation)

    async def _bound(self, actor: Actor, place: _Place) -> Conversation:
        if place.conversation:
            return place.conversation
        new = Conversation("operator", actor.team, actor.id, "")
        new.gateway, new.session_key = place.gateway.name, place.key
        bound = await self._database.write(conversations.bind, new)
        access.require(access.may_operate(actor, place.key, bound))
        return bound

    async def _change(self, actor: Actor, place: _Place, change: Change) -> shapes.SessionReply:
        # Titles stay here: the gateway's labels must be unique, and its names need admin scope.
        conversation = await self._bound(actor, place)
        change = replace(change, by_operator=conversation.user_id != actor.id)
        changed = await self._commons.conversations.change(conversation, change)
        place = _Place(place.gateway, place.key, changed)
        return shapes.SessionReply(session=await self._described(place))

    async def _described(self, place: _Place) -> shapes.OperatorSession:
        known = (each for each in await place.gateway.sessions() if each.key == place.key)
        return self._directory.row(next(known, session({"key": place.key})), place.conversation)

    async def _history(self, actor: Actor, place: _Place, purpose: str) -> SessionHistory:
        if place.conversation:
            await self._commons.runs.audit_reading(actor, place.conversation, purpose)
        view = await access.view_for(self._commons, actor, place.conversation)
        return SessionHistory(
            self._commons, place.gateway, place.key, place.conversation, actor, view
        )

    def _masked(self, item: Any, field: str) -> Any:
        return item.model_copy(update={field: self._commons.redact(getattr(item, field))})


def _about(gateway: Gateway, *, reachable: bool) -> dict[str, Any]:
    settings = gateway.settings
    return {
        "configured": settings.configured,
        "reachable": reachable,
        "label": settings.label,
        "default_session": settings.default_session,
    }
