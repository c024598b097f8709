"""The app socket: sign-in, requests, and the runs and changes that are pushed to it."""

import asyncio
import time
from collections import deque
from collections.abc import Coroutine
from contextlib import ExitStack, nullcontext
from typing import Any

from starlette.types import Receive, Scope, Send

from frontdesk.api import bodies, errors, socket_wire, streams
from frontdesk.api.chat_events import ChatEvents
from frontdesk.api.services import Services, Visit
from frontdesk.api.signin import SignIn
from frontdesk.api.socket_changes import Changes
from frontdesk.api.socket_wire import BAD_FRAME, TRY_LATER, Closed, Request, SocketWire
from frontdesk.core import limits
from frontdesk.core.errors import DeskError, Invalid, Unauthenticated
from frontdesk.core.wire import new_id, now_ms, parse
from frontdesk.gateway.handshake import PROTOCOL
from frontdesk.runs import Notice

_CONNECT_SECONDS = 10
_CONNECT_BYTES = 64 * 1024
_REQUESTS_AT_ONCE = 8
_RECHECK_SECONDS = 5
_RECHECKS_A_SECOND = 100
_FOLLOWED_BY_EVENTS = ("chat.send", "run.resume", "currychat.sessions.create")


class Socket:
    def __init__(
        self, services: Services, sign_in: SignIn, scope: Scope, receive: Receive, send: Send
    ) -> None:
        self._services = services
        self._sign_in = sign_in
        self._scope = scope
        self._wire = SocketWire(receive, send)
        self._tasks: set[asyncio.Task[None]] = set()
        self._ending: asyncio.Future[Closed] = asyncio.get_running_loop().create_future()
        self._following: dict[str, asyncio.Task[None]] = {}
        self._finished: deque[str] = deque(maxlen=64)
        self._in_order = asyncio.Lock()
        """Keeps sends in the order that they came, and a run's events behind its `res`."""

    async def serve(self) -> None:
        await self._wire.accept()
        try:
            request = await self._connect()
            with ExitStack() as stack:
                stack.enter_context(self._services.connection(self._visit.actor))
                changes = Changes(self._visit, self._wire, self._spawn, self._started)
                await changes.listen(stack, everything="changes-only" in self._caps)
                await self._wire.answer(request, socket_wire.hello())
                changes.open()
                for job in (self._read, self._tick, self._watch):
                    self._spawn(job())
                closed = await self._ending
        except Closed as early:
            closed = early
        finally:
            self._ending.cancel()
            for task in self._tasks:
                task.cancel()
        await self._wire.close(closed)

    async def _connect(self) -> Request:
        await self._wire.event("connect.challenge", {"nonce": new_id(), "ts": now_ms()})
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                request = socket_wire.decode(await self._wire.read(_CONNECT_BYTES))
        except TimeoutError:
            raise Closed(BAD_FRAME, "No connect request came.") from None
        try:
            if request.method != "connect":
                raise Unauthenticated("The first request must be connect.")
            params = parse(socket_wire.Connect, request.params or {})
            if not params.min_protocol <= PROTOCOL <= params.max_protocol:
                raise Invalid("minProtocol", f"this server speaks protocol {PROTOCOL} only")
            token = params.auth.token if params.auth else None
            credential = await self._sign_in.identify(_with_token(self._scope, token))
            if credential.plugin:
                raise Unauthenticated
            credential.require_user(params.expected_user)
            self._services.require_room(credential.actor)
        except DeskError as error:
            await self._wire.refuse(request, error)
            raise Closed.by(error) from None
        self._visit = Visit(self._services, credential)
        self._caps = params.caps
        return request

    def _spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        fault = None if task.cancelled() else task.exception()
        if isinstance(fault, Exception) and not self._ending.done():
            if not isinstance(fault, Closed):
                fault = Closed.by(errors.explain(fault))
            self._ending.set_result(fault)

    async def _read(self) -> None:
        places = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        while True:
            await places.acquire()
            handling = await self._take_request()
            handling.add_done_callback(lambda _: places.release())

    async def _take_request(self) -> asyncio.Task[None]:
        data = await self._wire.read(limits.FRAME_BYTES)
        with await self._services.in_flight.reserve(self._visit.actor, len(data)) as room:
            if len(data) > bodies.LARGE_BYTES:
                request = await asyncio.to_thread(socket_wire.decode, data)
            else:
                request = socket_wire.decode(data)
            handling = self._spawn(self._handle(request))
            held = room.pop_all()
        handling.add_done_callback(lambda _: held.close())
        return handling

    async def _handle(self, request: Request) -> None:
        async with self._in_order if request.method in _FOLLOWED_BY_EVENTS else nullcontext():
            try:
                await self._visit.credential.renew()
                actor = self._visit.actor
                payload = await self._services.app_chat.call(actor, request.method, request.params)
            except Exception as error:
                await self._wire.refuse(request, errors.explain(error))
                if isinstance(error, Unauthenticated):
                    raise
                return
            await self._wire.answer(request, payload)
            run_id = getattr(payload, "run_id", None)
            if run_id:
                resumed = request.method == "run.resume"
                if resumed or run_id not in self._following:
                    self._follow(run_id, request.params.get("after") if resumed else None)

    def _started(self, notice: Notice) -> None:
        run_id = notice.started_run
        wanted = "changes-only" not in self._caps and notice.kind == "agent"
        if wanted and run_id and run_id not in self._following and run_id not in self._finished:
            self._follow(run_id, None)

    def _follow(self, run_id: str, cursor: str | None) -> None:
        if run_id in self._following:
            self._following[run_id].cancel()
        self._following[run_id] = self._spawn(self._push(run_id, cursor))

    async def _push(self, run_id: str, cursor: str | None) -> None:
        async with self._in_order:
            visit = self._visit
        try:
            follower = await self._services.runs.follow(visit.actor, run_id, cursor)
            reader = streams.Reader(visit, follower)
            events = ChatEvents(follower.feed, compact="compact-deltas" in self._caps)
            async for batch in reader:
                for frame in [frame for pair in batch for frame in events.frames(*pair)]:
                    await self._wire.event(*frame)
        except DeskError as error:
            # Otherwise the run is gone, is no longer this user's, or its feature is off.
            if error.status in (401, 503):
                raise  # The client reconnects and resumes.
        del self._following[run_id]
        self._finished.append(run_id)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(socket_wire.TICK_SECONDS)
            await self._wire.event("tick", {"ts": now_ms()})

    async def _watch(self) -> None:
        """Closes an idle socket whose user has lost access. A busy one is checked as it sends."""
        credential = self._visit.credential
        while True:
            # With thousands of sockets, the host's check is asked less often.
            pause = max(_RECHECK_SECONDS, len(self._services.connections) / _RECHECKS_A_SECOND)
            await asyncio.sleep(min(pause, credential.expires_at - time.time()))
            await credential.renew()
            since = self._wire.sending_since
            if since and time.monotonic() - since > streams.STALL_SECONDS:
                raise Closed(TRY_LATER, "The client does not read.")


def _with_token(scope: Scope, token: str | None) -> Scope:
    """The token as a bearer header, which is where a host's check looks for it."""
    if not token:
        return scope
    others = [pair for pair in scope["headers"] if pair[0] != b"authorization"]
    return {**scope, "headers": [*others, (b"authorization", f"Bearer {token}".encode())]}
