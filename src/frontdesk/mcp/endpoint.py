"""One request to /mcp, for someone who has signed in. No state outlives it but a call count."""

import asyncio
import contextvars
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from frontdesk.admin.teams import Teams
from frontdesk.core.actor import Actor
from frontdesk.core.errors import DeskError
from frontdesk.mcp.caller import CALLER, Caller
from frontdesk.mcp.pace import Pace
from frontdesk.slices.contract import context_now
from frontdesk.slices.reader import Reader


class NotInstalled(DeskError):
    code = "NOT_FOUND"


@cache
def _installed() -> bool:
    return find_spec("mcp_types") is not None and find_spec("mcp") is not None


class McpEndpoint:
    def __init__(self, reader: Reader, teams: Teams) -> None:
        self._reader = reader
        self._teams = teams
        self._pace = Pace(reader.limits.sends_per_minute)
        self._starting = asyncio.Lock()
        self._app: ASGIApp | None = None
        self._running: asyncio.Task[None] | None = None

    async def serve(self, actor: Actor, scope: Scope, receive: Receive, send: Send) -> None:
        """A `DeskError` is raised before anything is sent."""
        if not _installed():
            raise NotInstalled("MCP is not installed here. It needs the extra frontdesk[mcp].")
        settings = await self._teams.require(actor, "mcp")
        context = context_now(actor, QueryParams(scope["query_string"]).get("timeZone"))
        audit = partial(self._audit, actor)
        caller = Caller(self._reader, context, settings.enabled_slices, audit, self._pace)
        app = self._app or await self._start()
        await app({**scope, CALLER: caller}, receive, send)

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            with suppress(asyncio.CancelledError):
                await self._running

    async def _audit(self, actor: Actor, action: str, details: Mapping[str, Any]) -> None:
        await self._teams.record(actor, action, {**details, "via": "mcp"})

    async def _start(self) -> ASGIApp:
        """A mounted app gets no lifespan, so the SDK's runs in a task."""
        async with self._starting:
            if self._app is None:
                # The import takes a second.
                server = await asyncio.to_thread(import_module, "frontdesk.mcp.server")
                ready: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()
                # The task must not keep the first caller's context.
                blank = contextvars.Context()
                self._running = asyncio.create_task(server.run(ready), context=blank)
                self._app = await ready
            return self._app
