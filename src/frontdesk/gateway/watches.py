"""Subscriptions to single sessions, so that a worker gets only the events that it needs."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from frontdesk.core.errors import GatewayError
from frontdesk.gateway.history import History, Page
from frontdesk.gateway.socket import DISCONNECTED, GatewaySocket, Listener

_IDLE_WATCHES = 128
_CACHED_CHARS = 200_000
# A session that is reset or deleted tells only those who list all sessions.
_CACHE_SECONDS = 30


@dataclass(slots=True)
class _Watch:
    listeners: list[Listener] = field(default_factory=list)
    subscribed: bool = False
    changes: int = 0
    cached: tuple[int, float, Page] | None = None
    """The newest page, with its size and when it was read."""


class Watches:
    def __init__(self, socket: GatewaySocket) -> None:
        self._socket = socket
        self._watches: OrderedDict[str, _Watch] = OrderedDict()
        self._aliases: dict[str, str] = {}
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

    async def subscribe(self, key: str) -> None:
        watch = self._watches.setdefault(key, _Watch())
        self._watches.move_to_end(key)
        if not watch.subscribed:
            answer = await self._socket.call("sessions.messages.subscribe", key=key)
            watch.subscribed = self._socket.hello is not None
            if answer["key"] != key:
                self._aliases[answer["key"]] = key
            await self._evict()

    async def newest(self, key: str, limit: int) -> Page:
        """A session's last page, from memory for as long as no event has touched it."""
        with self.listen(key, _ignore):
            await self.subscribe(key)
            watch, now = self._watches[key], time.monotonic()
            if watch.cached and watch.cached[0] == limit and now - watch.cached[1] < _CACHE_SECONDS:
                return watch.cached[2]
            changes = watch.changes
            page = await History(self._socket, key).page(limit)
        if changes == watch.changes and _chars(page) < _CACHED_CHARS:
            watch.cached = limit, now, page
        return page

    async def _evict(self) -> None:
        idle = [key for key, watch in self._watches.items() if not watch.listeners]
        leaving = [key for key in idle[:-_IDLE_WATCHES] if self._watches.pop(key).subscribed]
        with suppress(GatewayError):
            method = "sessions.messages.unsubscribe"
            await asyncio.gather(*(self._socket.call(method, key=key) for key in leaving))

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        key = payload.get("sessionKey") or ""
        if event == DISCONNECTED:
            touched = list(self._watches.values())
        else:
            names = (key, self._aliases.get(key, ""))
            touched = [self._watches[name] for name in names if name in self._watches]
        for watch in touched:
            watch.subscribed &= event != DISCONNECTED
            watch.changes += 1
            watch.cached = None
            for listener in watch.listeners:
                listener(event, payload)


def _ignore(event: str, payload: dict[str, Any]) -> None:
    """A listener that only keeps a watch from being evicted."""


def _chars(page: Page) -> int:
    texts = [text for entry in page.entries for _, text in entry.parts]
    for tool in (tool for entry in page.entries for tool in entry.tools.values()):
        texts += [tool.arguments or "", tool.result or ""]
    return sum(map(len, texts))
