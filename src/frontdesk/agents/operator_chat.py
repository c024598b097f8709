"""Operator chat: every session of the team's gateway."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from frontdesk.agents import access, forks, live, policy, sending, sent_files, shapes
from frontdesk.agents.app_sessions import set_model
from frontdesk.agents.context import compose
from frontdesk.agents.directory import Directory
from frontdesk.agents.history import Histories
from frontdesk.agents.oversight import Oversight
from frontdesk.agents.place import Place
from frontdesk.agents.search import Search
from frontdesk.commons import Commons
from frontdesk.core import limits
from frontdesk.core.access import require
from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import GatewayError, Invalid
from frontdesk.core.messages import Accepted
from frontdesk.gateway import Gateway, Gateways, commands, keys
from frontdesk.runs.conversations import Change
from frontdesk.runs.export import Transcript
from frontdesk.store import conversations
from frontdesk.store.records import Conversation


class OperatorChat:
    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self.oversight = Oversight(commons, self.gateway, self._place)
        self._commons = commons
        self._gateways = gateways
        self._database = commons.database
        self._directory = Directory(commons)
        self._histories = Histories()

    async def gateway(self, actor: Actor) -> Gateway:
        """The gateway that `actor` operates. Everything here goes through this check."""
        require(actor, "operate")
        await self._commons.teams.require(actor, "operator_chat")
        return self._gateways.for_team(actor.team)

    async def status(self, actor: Actor) -> shapes.GatewayStatus:
        gateway = await self.gateway(actor)
        settings = gateway.settings
        socket = gateway.socket
        runtime = None
        transport = None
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
            found = await Search(self._commons, gateway, actor, words).among(found)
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
        return await self._change(await self._bound(place), Change(wanted.title))

    async def get(self, actor: Actor, key: str) -> shapes.SessionReply:
        return shapes.SessionReply(session=await self._directory.one(await self._place(actor, key)))

    async def change(
        self, actor: Actor, key: str, change: shapes.SessionChange
    ) -> shapes.SessionReply:
        place = await self._bound(await self._place(actor, key))
        if "model" in change.model_fields_set:
            await set_model(place, None, "model", change.model)
        if change.archived is False and await place.gateway.on_socket():
            await place.gateway.restore(place.key)
        return await self._change(place, Change(change.title, change.archived, change.pinned))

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
        await self._audit(place, "conversation")
        shown = await self._histories.page(place, limits.page_size(limit), before)
        return shapes.MessagePage(
            configured=True,
            reachable=True,
            session_id=key,
            messages=shown.messages,
            next_before=shown.next_before,
            session=None if before else await self._directory.one(place),
            live=shown.live,
        )

    async def export(self, actor: Actor, key: str) -> Transcript:
        place = await self._place(actor, key)
        await self._audit(place, "export")
        return self._histories.transcript(place, (await self._directory.one(place)).title)

    async def file(self, actor: Actor, key: str, artifact_id: str) -> File:
        place = await self._place(actor, key)
        await self._audit(place, "file")
        return await sent_files.fetch(place, artifact_id)

    async def send(self, actor: Actor, key: str, body: shapes.OperatorSend) -> Accepted:
        place = await self._bound(await self._place(actor, key))
        outgoing = sending.Outgoing.of(body, body.context)
        if commands.is_stop(body.message or "") and not await sending.sent_before(place, outgoing):
            with suppress(GatewayError):  # The message itself then meets that fault.
                await live.stop(place)
        return await forks.send(place, outgoing, body)

    async def follow_live(self, actor: Actor, key: str) -> live.Live:
        place = await self._place(actor, key)
        await self._audit(place, "reply")
        return await live.follow(place)

    async def stop_live(self, actor: Actor, key: str) -> None:
        await live.stop(await self._bound(await self._place(actor, key)))

    async def compose(self, actor: Actor, body: shapes.Composition) -> shapes.Composed:
        await self.gateway(actor)
        return shapes.Composed(text=compose(body.message, body.context))

    async def may_hear_of(self, actor: Actor, key: str | None) -> bool:
        name = self._gateways.for_team(actor.team).name
        conversation = await self._database.peek(conversations.of_session, name, key or "")
        return access.may_operate(actor, key, conversation)

    async def _place(self, actor: Actor, key: str, *, configured: bool = True) -> Place:
        gateway = await self.gateway(actor)
        if configured:
            gateway.require_configured()
        key = gateway.canonical(key, "id")
        conversation = await self._database.peek(conversations.of_session, gateway.name, key)
        access.require(access.may_operate(actor, key, conversation))
        return Place(self._commons, gateway, actor, key, conversation)

    async def _bound(self, place: Place) -> Place:
        if place.conversation:
            return place
        new = Conversation("operator", place.actor.team, place.actor.id, "")
        new.gateway = place.gateway.name
        new.session_key = place.key
        bound = await self._database.write(conversations.bind, new)
        access.require(access.may_operate(place.actor, place.key, bound))
        return replace(place, conversation=bound)

    async def _change(self, place: Place, change: Change) -> shapes.SessionReply:
        # Titles stay here: the gateway's labels must be unique, and its names need admin scope.
        pinned = change.pinned
        if place.bound.kind == "agent" and pinned is not None:

            def pin(stored: Conversation) -> None:
                stored.details.operator_pinned = pinned

            await self._commons.conversations.edit(place.bound, pin)
            change = replace(change, pinned=None)
        change = replace(change, by_operator=place.as_guest)
        changed = await self._commons.conversations.change(place.bound, change)
        return shapes.SessionReply(
            session=await self._directory.one(replace(place, conversation=changed))
        )

    async def _audit(self, place: Place, what: str) -> None:
        if place.conversation:
            await self._commons.runs.audit_reading(place.actor, place.conversation, what)


def _about(gateway: Gateway, *, reachable: bool) -> dict[str, Any]:
    settings = gateway.settings
    return {
        "configured": settings.configured,
        "reachable": reachable,
        "label": settings.label,
        "default_session": settings.default_session,
    }
