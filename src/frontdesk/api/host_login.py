"""The host's own `authenticate`, kept from holding up the host or Frontdesk."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.requests import HTTPConnection, Request
from starlette.types import Scope

from frontdesk.core.actor import Actor
from frontdesk.core.errors import DeskError
from frontdesk.slices.threads import Threads

Authenticate = Callable[[Any], Awaitable[Actor | None] | Actor | None]
_THREADS = 16
_log = logging.getLogger("frontdesk.signin")


class HostLogin:
    """A sync function gets threads of its own: those of the host's routes stay free if it hangs."""

    def __init__(self, authenticate: Authenticate, seconds: float) -> None:
        self._authenticate = authenticate
        self._seconds = seconds
        self._threads = Threads(_THREADS)

    async def ask(self, scope: Scope) -> Actor | None:
        try:
            async with asyncio.timeout(self._seconds):
                actor = await self._call(scope)
        except TimeoutError:
            _log.error("authenticate gave no answer within %g seconds", self._seconds)
            message = "Your sign-in cannot be checked just now. Try again."
            raise DeskError(message, "SIGN_IN_UNAVAILABLE") from None
        if not actor:
            return None
        if not isinstance(actor, Actor):
            raise TypeError("authenticate must return a frontdesk.Actor or None")
        return actor

    async def _call(self, scope: Scope) -> object:
        # A new object each time, so that nothing that the host cached on the last one is reused.
        request = (Request if scope["type"] == "http" else HTTPConnection)(dict(scope))
        if inspect.iscoroutinefunction(self._authenticate):
            return await self._authenticate(request)
        found = await self._threads.run(partial(self._authenticate, request))
        return await found if inspect.isawaitable(found) else found
