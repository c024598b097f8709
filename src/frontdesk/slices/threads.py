"""Threads for a host's blocking code, which may never return."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any


class Threads:
    """At most `most` calls run at once, and the rest wait. One belongs to one event loop."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._free = asyncio.Semaphore(most)
        self._started_at: dict[object, float] = {}

    def all_busy_for(self, seconds: float) -> bool:
        if len(self._started_at) < self._most:
            return False
        return time.monotonic() - max(self._started_at.values()) >= seconds

    async def run[T](self, call: Callable[[], T]) -> T:
        """A call cannot be cancelled: it keeps its thread until it returns."""
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

        def finish(result: Any, error: BaseException | None) -> None:
            del self._started_at[outcome]
            self._free.release()
            if not outcome.done():
                outcome.set_result((result, error))

        def work() -> None:
            try:
                ending: tuple[Any, BaseException | None] = (call(), None)
            except BaseException as error:
                ending = (None, error)
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(finish, *ending)

        await self._free.acquire()
        self._started_at[outcome] = time.monotonic()
        # A daemon, unlike a pool's worker, cannot keep the process from exiting.
        thread = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
        try:
            thread.start()
        except RuntimeError as refusal:  # The system has no thread to give.
            finish(None, refusal)
        result: T
        result, error = await outcome
        if error:
            raise error if isinstance(error, Exception) else RuntimeError(repr(error))
        return result
