"""Subscriptions to single sessions, so that a worker gets only the events that it needs."""

import asyncio
import itertools
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from frontdesk.core.errors import GatewayError
from frontdesk.gateway.socket import DISCONNECTED, GatewaySocket, Listener

_IDLE_WATCHES = 128
_STIRRING = ("chat", "agent", "session.message", DISCONNECTED)
_stamps = itertools.count()


@dataclass(slots=True)
class _Watch:
    listeners: list[Listener] = field(default_factory=list)
    subscribed: bool = False
    stamp: int = field(default_factory=lambda: next(_stamps))
    alias: str | None = None
    """The key in the session's events, where that is not the one that was asked for."""
    rest: tuple[str, int] | None = None
    """The run that ended last and the transcript's length then, until anything else happens."""


class Watches:
    def __init__(self, socket: GatewaySocket) -> None:
        self._socket = socket
        self._watches: OrderedDict[str, _Watch] = OrderedDict()
        self._aliases: dict[str, str] = {}
        """A watch's key by its alias. An entry leaves with its watch."""
        socket.listeners.append(self._hear)

    @contextmanager
    def listen(self, key: str, listener: Listener) -> Iterator[None]:
        """Hear a session's events. They flow from each `subscribe` until `DISCONNECTED`."""
        listeners = self._watches.setdefault(key, _Watch()).listeners
        listeners.append(listener)
        try:
            yield
        finally:
            listeners.remove(listener)

    async def subscribe(self, key: str) -> int:
        """Gives a stamp, which stays the same for as long as no event touches the session."""
        with self.listen(key, _ignore):
            watch = self._watches[key]
            self._watches.move_to_end(key)
            if not watch.subscribed:
                try:
                    await self._subscribe(key, watch)
                finally:
                    await self._evict()
            return watch.stamp

    def rest(self, key: str, run_id: str, length: int) -> None:
        """Note that a session is idle after `run_id`. The caller is listening to it."""
        watch = self._watches[key]
        watch.rest = (run_id, length) if watch.subscribed else None

    def length_at_rest(self, key: str) -> int | None:
        """The transcript's length, if the session is known to be idle. It holds for one message."""
        watch = self._watches.get(key)
        if not watch or not watch.rest:
            return None
        _, length = watch.rest
        watch.rest = None
        return length

    async def _subscribe(self, key: str, watch: _Watch) -> None:
        answer = await self._socket.call("sessions.messages.subscribe", key=key)
        watch.subscribed = self._socket.hello is not None
        if answer["key"] != key:
            self._aliases.pop(watch.alias or "", None)
            watch.alias = answer["key"]
            self._aliases[answer["key"]] = key

    async def _evict(self) -> None:
        idle = [key for key, watch in self._watches.items() if not watch.listeners]
        leaving = []
        for key in idle[:-_IDLE_WATCHES]:
            watch = self._watches.pop(key)
            if watch.alias and self._aliases.get(watch.alias) == key:
                del self._aliases[watch.alias]
            if watch.subscribed:
                leaving.append(self._socket.call("sessions.messages.unsubscribe", key=key))
        with suppress(GatewayError):
            await asyncio.gather(*leaving)

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        key = payload.get("sessionKey") or ""
        if event == DISCONNECTED:
            touched = list(self._watches.values())
        else:
            names = (key, self._aliases.get(key, ""))
            touched = [self._watches[name] for name in names if name in self._watches]
        for watch in touched:
            if event == DISCONNECTED:
                watch.subscribed = False
            watch.stamp = next(_stamps)
            if watch.rest and event in _STIRRING and payload.get("runId") != watch.rest[0]:
                watch.rest = None
            for listener in watch.listeners:
                listener(event, payload)


def _ignore(event: str, payload: dict[str, Any]) -> None:
    """A listener that only keeps a watch from being evicted."""
