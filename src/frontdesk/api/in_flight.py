"""A bound on the bytes of large requests that one worker holds at once."""

import asyncio
from collections import Counter
from contextlib import ExitStack

from frontdesk.core import limits
from frontdesk.core.actor import Actor
from frontdesk.core.errors import RateLimited

SMALL_BYTES = 64 * 1024
"""A request up to this size takes no room."""
_WAIT_SECONDS = 45
_RETRY_SECONDS = 10


class InFlight:
    """A request waits for room unread. One user gets the room of one largest request."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._held: Counter[tuple[str, str]] = Counter()
        self._freed = asyncio.Event()

    async def reserve(self, actor: Actor, size: int) -> ExitStack:
        """The room is held until the result is closed."""
        room = ExitStack()
        if size <= SMALL_BYTES:
            return room
        whose = actor.team, actor.id
        try:
            async with asyncio.timeout(_WAIT_SECONDS):
                while not self._fits(whose, size):
                    self._freed.clear()
                    await self._freed.wait()
        except TimeoutError:
            message = "Too many large messages are on their way. Try again."
            raise RateLimited(message, _RETRY_SECONDS) from None
        self._held[whose] += size
        room.callback(self._free, whose, size)
        return room

    def _fits(self, whose: tuple[str, str], size: int) -> bool:
        if not self._held:
            return True
        within_share = self._held[whose] + size <= limits.UPLOAD_BODY_BYTES
        return within_share and self._held.total() + size <= self._most_bytes

    def _free(self, whose: tuple[str, str], size: int) -> None:
        self._held -= Counter({whose: size})
        self._freed.set()
