"""Hints that something on the gateway has changed, for those who then fetch it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any, Literal

from cachetools import LRUCache

from frontdesk.gateway import keys
from frontdesk.gateway.socket import CONNECTED, DISCONNECTED, GatewaySocket

Topic = Literal["gateway", "sessions", "approvals", "questions"]
Listener = Callable[[Topic, str | None], object]
"""Gets the session's key, where that is known."""

_TOPICS: dict[str, tuple[Topic, ...]] = {
    CONNECTED: ("gateway", "sessions"),
    DISCONNECTED: ("gateway", "sessions"),
    "sessions.changed": ("sessions",),
    "exec.approval.requested": ("approvals",),
    "exec.approval.resolved": ("approvals",),
    "question.requested": ("questions",),
    "question.resolved": ("questions",),
}
_OPEN_QUESTIONS = 4096


class Changes:
    def __init__(self, socket: GatewaySocket) -> None:
        self._listeners: defaultdict[Topic, dict[Listener, None]] = defaultdict(dict)
        self._asked_in: MutableMapping[str, str | None] = LRUCache(_OPEN_QUESTIONS)
        socket.listeners.append(self._hear)

    @contextmanager
    def listen(self, listener: Listener, *topics: Topic) -> Iterator[None]:
        for topic in topics:
            self._listeners[topic][listener] = None
        try:
            yield
        finally:
            for topic in topics:
                del self._listeners[topic][listener]

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        if event not in _TOPICS:
            return
        key = payload.get("sessionKey")
        if event == "question.requested":
            self._asked_in[payload["id"]] = key
        elif event == "question.resolved":  # It does not name its session.
            key = self._asked_in.pop(payload["id"], None)
        if key and keys.is_scratch(key):
            return
        for topic in _TOPICS[event]:
            for listener in list(self._listeners[topic]):
                listener(topic, key)
