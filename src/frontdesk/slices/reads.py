"""Calls a slice within a time limit, never blocking the event loop on it."""

import asyncio
import contextvars
import inspect
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from frontdesk.slices.catalog import Entry
from frontdesk.slices.contract import Result, SliceContext
from frontdesk.slices.tables import Table

THREADS_PER_SLICE = 32


class Reader:
    """A sync slice gets threads of its own, so one that hangs starves no other."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._threads: dict[str, asyncio.Semaphore] = defaultdict(
            partial(asyncio.Semaphore, THREADS_PER_SLICE)
        )

    async def read(self, entry: Entry, context: SliceContext, arguments: dict[str, Any]) -> Result:
        """Raises `TimeoutError`, or whatever the slice does."""
        read = entry.slice.read
        call = partial(read, *[context] * entry.signature.takes_context, **arguments)
        async with asyncio.timeout(self._seconds):
            if inspect.iscoroutinefunction(read):
                result: Any = call()
            else:
                result = await _in_thread(call, self._threads[entry.slice.id])
            if inspect.isawaitable(result):
                result = await _own_cancellation_as_error(result)
        if result is None or isinstance(result, str | Table):
            return result
        raise TypeError(f"A slice returns a str, a Table or None, not {type(result).__name__}")


async def _own_cancellation_as_error(result: Awaitable[Any]) -> Any:
    try:
        return await result
    except asyncio.CancelledError as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise RuntimeError("Something that the slice awaited was cancelled") from error


async def _in_thread(call: Callable[[], Any], threads: asyncio.Semaphore) -> Any:
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

    def finish(result: Any, error: BaseException | None) -> None:
        threads.release()
        if not outcome.done():
            outcome.set_result((result, error))

    def work() -> None:
        result, failure = None, None
        try:
            result = call()
        except BaseException as error:
            failure = error
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(finish, result, failure)

    await threads.acquire()
    # A daemon, unlike a pool's worker, cannot keep the process from exiting.
    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    result, error = await outcome
    if error:
        raise error if isinstance(error, Exception) else RuntimeError(repr(error))
    return result
