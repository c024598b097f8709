"""Tells a socket that something has changed. The client then fetches it, through the checks."""

from collections.abc import Callable, Coroutine
from contextlib import ExitStack, suppress
from typing import Any

from frontdesk.api.services import Visit
from frontdesk.api.socket_wire import SocketWire
from frontdesk.core.errors import DeskError
from frontdesk.runs import Notice
from frontdesk.runs.notices import SETTINGS

_Hint = tuple[str, tuple[tuple[str, str], ...]]
_WAITING = 1_000


class Changes:
    def __init__(
        self,
        visit: Visit,
        wire: SocketWire,
        spawn: Callable[[Coroutine[Any, Any, None]], object],
        on_own: Callable[[Notice], object],
    ) -> None:
        self._visit = visit
        self._wire = wire
        self._spawn = spawn
        self._on_own = on_own
        self._gateway = visit.services.gateways.for_team(visit.actor.team)
        self._waiting: dict[_Hint, None] = {}
        self._sending = True  # Nothing may go out before `hello-ok`.

    async def listen(self, stack: ExitStack, *, everything: bool) -> None:
        """With `everything`, a socket hears of the gateway, and an operator's of all on it."""
        services = self._visit.services
        actor = self._visit.actor
        changes = self._gateway.changes
        stack.enter_context(changes.listen(self._of_questions, "questions"))
        if everything:
            stack.enter_context(changes.listen(self._of_presence, "gateway"))
            if self._gateway.away:
                self._hint("gateway")
            with suppress(DeskError):
                await services.operator.gateway(actor)
                topics = changes.listen(self._of_gateway, "sessions", "approvals", "questions")
                stack.enter_context(topics)
                stack.enter_context(services.runs.notices.listen(actor.team, None, self._of_team))
        stack.enter_context(services.runs.notices.listen(actor.team, actor.id, self._own))
        stack.enter_context(services.runs.notices.listen(actor.team, SETTINGS, self._of_settings))

    def open(self) -> None:
        self._spawn(self._send())

    def _own(self, notice: Notice) -> None:
        self._on_own(notice)
        if notice.kind == "concierge":
            self._hint("conversations", conversationId=notice.conversation_id)
        elif notice.kind == "agent":
            self._hint("sessions", sessionKey=notice.session_key or "", kind="agent")

    def _of_settings(self, _: Notice) -> None:
        self._hint("team")

    def _of_team(self, notice: Notice) -> None:
        if notice.session_key:
            self._of_gateway("sessions", notice.session_key)

    def _of_presence(self, topic: str, key: str | None) -> None:
        self._hint(topic)

    def _of_questions(self, topic: str, key: str | None) -> None:
        if key:
            self._hint(topic, sessionKey=key, kind="agent")

    def _of_gateway(self, topic: str, key: str | None) -> None:
        self._hint(topic, kind="operator", **({"sessionKey": key} if key else {}))

    def _hint(self, topic: str, **fields: str) -> None:
        if len(self._waiting) < _WAITING:
            self._waiting[f"{topic}.changed", tuple(fields.items())] = None
        if not self._sending:
            self._sending = True
            self._spawn(self._send())

    async def _send(self) -> None:
        credential = self._visit.credential
        while self._waiting:
            hint = next(iter(self._waiting))
            del self._waiting[hint]
            name, fields = hint
            payload: dict[str, Any] = dict(fields)
            if not credential.fresh:
                await credential.renew()
            if name == "gateway.changed":
                payload["reachable"] = not self._gateway.away
            if await self._may_hear(name, payload):
                await self._wire.event(name, payload)
        self._sending = False

    async def _may_hear(self, name: str, payload: dict[str, Any]) -> bool:
        services = self._visit.services
        actor = self._visit.actor
        if payload.get("kind") == "operator":
            return await services.operator.may_hear_of(actor, payload.get("sessionKey"))
        if name == "questions.changed":
            return await services.app_chat.owns(actor, payload["sessionKey"])
        return True
