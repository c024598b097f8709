"""How many calls one user may make, counted in each worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from cachetools import TTLCache

from frontdesk.core.actor import Actor
from frontdesk.core.errors import RateLimited

# Half of a slice's threads, so that one user cannot take them all.
CALLS_AT_ONCE = 16
_USERS = 100_000
_User = tuple[str, str]


@dataclass(slots=True)
class _Minute:
    calls: int = 0


class Pace:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._minutes: TTLCache[_User, _Minute] = TTLCache(_USERS, ttl=60)
        self._places: WeakValueDictionary[_User, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def call(self, actor: Actor) -> AsyncIterator[None]:
        """Waits for one of the user's places."""
        user = (actor.team, actor.id)
        minute = self._minutes.setdefault(user, _Minute())
        if minute.calls >= self._per_minute:
            raise RateLimited("Too many calls. Try again in a minute.", 60)
        minute.calls += 1
        async with self._places.setdefault(user, asyncio.Semaphore(CALLS_AT_ONCE)):
            yield
