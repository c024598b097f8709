"""Waiting for a condition, so that no test sleeps and hopes."""

import asyncio
import inspect
import time
from collections.abc import Callable
from typing import Any

_POLL_SECONDS = 0.02


def wait_until[T](condition: Callable[[], T | None], timeout: float = 60) -> T:
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if value:
            return value
        _check(deadline, timeout)
        time.sleep(_POLL_SECONDS)


async def eventually(condition: Callable[[], Any], timeout: float = 60) -> Any:
    """`wait_until` for async code. The condition may be async too."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        _check(deadline, timeout)
        await asyncio.sleep(_POLL_SECONDS)


def _check(deadline: float, timeout: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError(f"The condition was still false after {timeout:g} s.")
