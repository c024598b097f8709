"""App chat: the methods that give each of an app's users their own agent sessions."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from frontdesk.agents import access, sent_files, wording
from frontdesk.agents import app_shapes as shapes
from frontdesk.agents.app_calls import Call, PluginOptions
from frontdesk.agents.app_sessions import UNTITLED, AppSessions
from frontdesk.agents.history import Histories
from frontdesk.commons import Commons
from frontdesk.core.access import allows, may
from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import NotFound
from frontdesk.core.wire import Wire, parse
from frontdesk.gateway import Gateways
from frontdesk.runs.export import Transcript
from frontdesk.store import conversations


class Method(NamedTuple):
    params: type[shapes.Params]
    run: Callable[[Call, Any], Awaitable[Wire]]


METHODS = {
    "currychat.bootstrap": Method(shapes.Params, Call.bootstrap),
    "currychat.sessions.create": Method(shapes.CreateParams, Call.create),
    "currychat.sessions.get": Method(shapes.SessionParams, Call.get),
    "currychat.sessions.list": Method(shapes.ListParams, Call.list),
    "currychat.sessions.patch": Method(shapes.PatchParams, Call.patch),
    "currychat.sessions.delete": Method(shapes.SessionParams, Call.delete),
    "currychat.sessions.history": Method(shapes.HistoryParams, Call.history),
    "currychat.chat.send": Method(shapes.SendParams, Call.prepare),
    "currychat.questions.list": Method(shapes.SessionParams, Call.questions),
    "currychat.questions.answer": Method(shapes.AnswerParams, Call.answer),
    "currychat.tools.invoke": Method(shapes.InvokeParams, Call.invoke),
    "chat.send": Method(shapes.SendParams, Call.send),
    "chat.abort": Method(shapes.AbortParams, Call.abort),
    "run.resume": Method(shapes.ResumeParams, Call.resume),
}


class AppChat:
    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self._commons = commons
        self._gateways = gateways
        self._histories = Histories()

    async def call(
        self, actor: Actor, name: str, params: Any, plugin: PluginOptions | None = None
    ) -> Any:
        """Run one of `METHODS` with its raw params, and return its payload."""
        method = METHODS.get(name)
        if method is None:
            raise NotFound("method")
        checked = parse(method.params, {} if params is None else params)
        sessions = await self._sessions(actor, checked.app_user_id, plugin)
        call = Call(sessions, self._histories, plugin, self._gateways.device.id)
        with worded_for(actor):
            payload = await method.run(call, checked)
        if isinstance(payload, shapes.Bootstrap):
            return payload.model_copy(update={"methods": list(METHODS)})
        return payload

    async def export(self, actor: Actor, key: str) -> Transcript:
        sessions = await self._sessions(actor, None, None)
        conversation = await sessions.find(key)
        await self._commons.runs.audit_reading(actor, conversation, "export")
        title = conversation.title or UNTITLED
        return self._histories.transcript(sessions.place(conversation), title)

    async def file(self, actor: Actor, key: str, artifact_id: str) -> File:
        """One that the agent sent in a session of `actor`'s."""
        sessions = await self._sessions(actor, None, None)
        conversation = await sessions.find(key)
        await self._commons.runs.audit_reading(actor, conversation, "file")
        return await sent_files.fetch(sessions.place(conversation), artifact_id)

    async def owns(self, actor: Actor, key: str | None) -> bool:
        name = self._gateways.for_team(actor.team).name
        found = await self._commons.database.peek(conversations.of_session, name, key or "")
        return found is not None and allows(actor, "use", found)

    async def _sessions(
        self, actor: Actor, user_id: str | None, plugin: PluginOptions | None
    ) -> AppSessions:
        user = access.acting_for(actor, user_id)
        await self._commons.teams.require(user, "agent_chat")
        allowed: frozenset[str] | None = None
        allowlists = self._commons.settings.agent_allowlist, plugin.agents if plugin else None
        for allowlist in allowlists:
            if allowlist is not None:
                listed = frozenset(agent.lower() for agent in allowlist)
                allowed = listed if allowed is None else allowed & listed
        gateway = self._gateways.for_team(actor.team)
        return AppSessions(self._commons, gateway, actor, user, allowed)


def worded_for(actor: Actor) -> AbstractContextManager[None]:
    """Only an operator is told how to mend the gateway."""
    return nullcontext() if may(actor, "operate") else wording.plainly()
