"""`Desk`: the ASGI application, and the same abilities from Python."""

import asyncio
import contextvars
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

lazy from starlette.types import Receive, Scope, Send

from frontdesk.concierge.shapes import Question
from frontdesk.config import load_settings
from frontdesk.core.actor import Actor
from frontdesk.core.errors import DeskError, SettingsError
from frontdesk.core.events import Event
from frontdesk.core.messages import Accepted
from frontdesk.core.wire import parse
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import Read, Role, Slice, define_slice
lazy from frontdesk.admin import plugin_tokens
lazy from frontdesk.admin.plugin_tokens import PluginName
lazy from frontdesk.agents.app_shapes import Session, Started
lazy from frontdesk.api.errors import unavailable
lazy from frontdesk.api.services import Services
lazy from frontdesk.api.signin import Authenticate
lazy from frontdesk.parts import Parts, assemble

_log = logging.getLogger("frontdesk")


class Desk:
    """Runs alone or mounted under any prefix. `settings` win over variables and frontdesk.toml.

    `authenticate(request)` gives the signed-in `Actor` or None, for HTTP and sockets alike. It is
    asked again while a stream is open. A `Desk` starts on first use, once for each event loop.
    """

    def __init__(self, authenticate: Authenticate | None = None, **settings: Any) -> None:
        self.settings = load_settings(**settings)
        self.slices = Catalog()
        self.visiting = False
        """Set before first use by a short-lived program: it then takes over no one's work."""
        self.authenticate = authenticate
        self._workers: dict[asyncio.AbstractEventLoop, _Worker] = {}

    def slice(
        self,
        *,
        id: str | None = None,
        label: str | None = None,
        href: str | None = None,
        description: str | None = None,
        role: Role = None,
    ) -> Callable[[Read], Slice]:
        """Decorate a typed function to let the concierge read it, for users who have `role`."""
        return lambda read: self.add_slice(
            define_slice(read, id=id, label=label, href=href, description=description, role=role)
        )

    def add_slice(self, slice: Slice) -> Slice:
        return self.slices.add(slice)

    async def ask(self, actor: Actor, message: str, **fields: Any) -> Accepted:
        """Put a question to the concierge. `fields` are those of `POST /api/concierge/chat`."""
        question = parse(Question, {"message": message, **fields})
        return await (await self.parts()).concierge.ask(actor, question)

    async def create_session(self, actor: Actor, agent_id: str, **fields: Any) -> Session:
        """`fields` are those of `currychat.sessions.create`."""
        created = await self.call(actor, "currychat.sessions.create", agent_id=agent_id, **fields)
        session: Session = created.session
        return session

    async def send(self, actor: Actor, session_key: str, message: str, **fields: Any) -> Started:
        """`fields` are those of `chat.send`."""
        fields |= {"session_key": session_key, "message": message}
        started: Started = await self.call(actor, "chat.send", **fields)
        return started

    async def call(self, actor: Actor, method: str, /, **params: Any) -> Any:
        """Any method of the app socket, with its params in snake_case."""
        return await (await self.parts()).app_chat.call(actor, method, params)

    async def follow(self, actor: Actor, run_id: str) -> AsyncIterator[Event]:
        """A run's events, from its start to its one outcome."""
        async for batch in await (await self.parts()).runs.follow(actor, run_id):
            for _, event in batch:
                yield event

    async def stop(self, actor: Actor, run_id: str) -> bool:
        """False if the run had already ended."""
        return await (await self.parts()).runs.stop(actor, run_id)

    async def issue_plugin_token(self, plugin: PluginName) -> str:
        return await plugin_tokens.issue((await self.parts()).commons.database, plugin)

    async def parts(self) -> Services:
        """The started insides, for Frontdesk's own commands. They may change in any release."""
        return (await self._started()).services

    @asynccontextmanager
    async def lifespan(self, _app: object = None) -> AsyncIterator[None]:
        """For the host's own lifespan: starts at once, and drains or hands over at the end."""
        await self._started()
        try:
            yield
        finally:
            await self.close()

    async def close(self) -> None:
        worker = self._workers.get(asyncio.get_running_loop())
        if worker:
            worker.closing.set()
            await asyncio.shield(worker.task)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._serve_lifespan(receive, send)
            return
        try:
            app = (await self._started()).app
        except (DeskError, SettingsError) as error:
            _log.error("Frontdesk cannot start: %s", error)
            app = unavailable
        await app(scope, receive, send)

    async def _serve_lifespan(self, receive: Receive, send: Send) -> None:
        await receive()
        try:
            await self._started()
        except (DeskError, SettingsError) as error:
            await send({"type": "lifespan.startup.failed", "message": str(error)})
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await self.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _started(self) -> Parts:
        loop = asyncio.get_running_loop()
        worker = self._workers.get(loop)
        if worker is None:
            worker = self._workers[loop] = _Worker(self)
            worker.task.add_done_callback(lambda _: self._workers.pop(loop))
        return worker.parts.result() if worker.parts.done() else await asyncio.shield(worker.parts)


class _Worker:
    """One task holds the parts, so a loop that ends without `close` still takes them down."""

    def __init__(self, desk: Desk) -> None:
        self.parts: asyncio.Future[Parts] = asyncio.get_running_loop().create_future()
        self.closing = asyncio.Event()
        # An empty context: the parts must not keep the variables of the request that came first.
        self.task = asyncio.create_task(self._hold(desk), context=contextvars.Context())

    async def _hold(self, desk: Desk) -> None:
        try:
            given = desk.settings, desk.authenticate, desk.slices
            async with assemble(*given, visiting=desk.visiting) as parts:
                self.parts.set_result(parts)
                await self.closing.wait()
        except Exception as error:
            if self.parts.done():
                raise
            self.parts.set_exception(error)
