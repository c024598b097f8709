"""The list of all of a gateway's sessions, kept current by its events."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any, NamedTuple

from cachetools import LRUCache

from frontdesk.gateway import keys
from frontdesk.gateway.commands import unguard
from frontdesk.gateway.socket import DISCONNECTED, GatewaySocket

_PAGE = 200
_DESCRIBED_AT_ONCE = 20
_SINGLES = 256


class Session(NamedTuple):
    key: str
    session_id: str | None
    title: str | None
    label: str | None
    status: str
    updated_at: int | None
    model: str | None
    """As `provider/id` where the provider is known."""
    archived: bool


def session(row: dict[str, Any]) -> Session:
    model = "/".join(filter(None, (row.get("modelProvider"), row.get("model"))))
    title = row.get("label") or row.get("displayName") or row.get("derivedTitle")
    return Session(
        key=row["key"],
        session_id=row.get("sessionId"),
        title=title and unguard(title),
        label=row.get("label"),
        status="running" if row.get("hasActiveRun") else row.get("status") or "idle",
        updated_at=row.get("updatedAt"),
        model=model or None,
        archived=bool(row.get("archived")),
    )


async def read_all(fetch: Callable[..., Awaitable[Any]]) -> dict[str, Session]:
    found: dict[str, Session] = {}
    offset = 0
    while True:
        page = await fetch(limit=_PAGE, offset=offset, includeDerivedTitles=True)
        for row in page["sessions"]:
            found.setdefault(row["key"], session(row))
        if not page.get("hasMore") or (page.get("nextOffset") or 0) <= offset:
            return found
        offset = page["nextOffset"]


def newest_first(sessions: dict[str, Session]) -> list[Session]:
    shown = (each for each in sessions.values() if not keys.is_scratch(each.key))
    return sorted(shown, key=lambda each: each.updated_at or 0, reverse=True)


class SessionIndex:
    """Subscribes only once it is asked: the subscription brings every session's messages."""

    def __init__(self, socket: GatewaySocket) -> None:
        self._socket = socket
        self._sessions: dict[str, Session] | None = None
        self._listed: list[Session] | None = None
        self._stale: set[str] = set()
        self._singles: MutableMapping[str, Session] = LRUCache(_SINGLES)
        """Those that were asked for alone, until they change."""
        self._changes = 0
        self._resets = 0
        self._subscribed = False
        self._loading = asyncio.Lock()
        socket.listeners.append(self._hear)

    async def subscribe(self) -> None:
        if not self._subscribed:
            await self._socket.call("sessions.subscribe")
            self._subscribed = self._socket.hello is not None

    def touch(self, key: str) -> None:
        if self._subscribed:
            self._hear("sessions.changed", {"sessionKey": key})

    async def one(self, key: str) -> Session:
        """One that the gateway does not have is described as empty."""
        if key in self._singles:
            return self._singles[key]
        changes = self._changes if self._subscribed else None
        found = await self._described(key) or session({"key": key})
        if changes == self._changes and found.key == key:  # Events do not name an alias.
            self._singles[key] = found
        return found

    async def all(self) -> list[Session]:
        """Newest first. It is the same list object until something changes."""
        if self._listed is not None and not self._stale and not self._loading.locked():
            return self._listed
        async with self._loading:
            await self.subscribe()
            sessions = self._sessions
            stale = self._stale
            resets = self._resets
            if self._listed is not None and not stale:
                return self._listed
            self._forget()
            self._stale = set()
            if sessions is None or len(stale) > _DESCRIBED_AT_ONCE:
                sessions = await read_all(self._list)
            else:
                await asyncio.gather(*(self._refresh(key, sessions) for key in stale))
            listed = newest_first(sessions)
            if resets == self._resets:
                self._sessions = sessions
                self._listed = listed
            return listed

    async def _list(self, **page: Any) -> Any:
        return await self._socket.call("sessions.list", archived="all", **page)

    async def _refresh(self, key: str, sessions: dict[str, Session]) -> None:
        found = await self._described(key)
        sessions.pop(key, None)
        if found:
            sessions[found.key] = found

    async def _described(self, key: str) -> Session | None:
        answer = await self._socket.call("sessions.describe", key=key, includeDerivedTitles=True)
        return session(answer["session"]) if answer.get("session") else None

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        if event not in ("sessions.changed", DISCONNECTED):
            return
        key = payload.get("sessionKey")
        self._changes += 1
        if key:
            self._singles.pop(key, None)
        else:
            self._singles.clear()
        if key and len(self._stale) <= _DESCRIBED_AT_ONCE:
            self._stale.add(key)
        else:
            self._resets += 1
            self._forget()
            if event == DISCONNECTED:
                self._subscribed = False

    def _forget(self) -> None:
        self._sessions = None
        self._listed = None
