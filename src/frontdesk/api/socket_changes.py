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
        self._visit, self._wire, self._spawn, self._on_own = visit, wire, spawn, on_own
        self._waiting: dict[_Hint, None] = {}
        self._sending = True  # Nothing may go out before `hello-ok`.

    async def listen(self, stack: ExitStack, *, everything: bool) -> None:
        """With `everything`, an operator hears of all of their gateway too."""
        services, actor = self._visit.services, self._visit.actor
        if everything:
            with suppress(DeskError):
                gateway = await services.operator.gateway(actor)
                stack.enter_context(gateway.changes(self._of_gateway))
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

    def _of_gateway(self, topic: str, key: str | None) -> None:
        self._hint(topic, kind="operator", **({"sessionKey": key} if key else {}))

    def _hint(self, topic: str, **fields: str) -> None:
        if len(self._waiting) < _WAITING:
            self._waiting[f"{topic}.changed", tuple(fields.items())] = None
        if not self._sending:
            self._sending = True
            self._spawn(self._send())

    async def _send(self) -> None:
        visit = self._visit
        while self._waiting:
            del self._waiting[hint := next(iter(self._waiting))]
            name, payload = hint[0], dict(hint[1])
            if not visit.credential.fresh:
                await visit.credential.renew()
            if payload.get("kind") != "operator" or await visit.services.operator.may_hear_of(
                visit.actor, payload.get("sessionKey")
            ):
                await self._wire.event(name, payload)
        self._sending = False
