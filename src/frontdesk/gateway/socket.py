"""The one long-lived socket to a gateway: calls, events, and reconnecting."""

import asyncio
import itertools
import logging
import random
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import to_json
from websockets.exceptions import ConnectionClosed

from frontdesk.core import limits
from frontdesk.core.errors import GatewayError
from frontdesk.core.wire import load_upstream
from frontdesk.gateway import errors, handshake
from frontdesk.gateway.device import Device
from frontdesk.gateway.dialer import Dialer
from frontdesk.gateway.errors import NoAnswer, Refused

Listener = Callable[[str, dict[str, Any]], object]
CONNECTED = "frontdesk.connected"
DISCONNECTED = "frontdesk.disconnected"
"""The event that listeners get when the socket is lost, and all its subscriptions with it."""

_REQUEST = b'{"type":"req","id":"%b","method":"%b","params":'
_STEADY_SECONDS = 15
_SOONEST_RETRY = 0.25
_LATEST_RETRY = {"down": 3, "refused": 30, "unpaired": 10}
_SOONEST_AFTER_REFUSAL = 4
_AWAITING_APPROVAL = ("PAIRING_REQUIRED", errors.SCOPE_UPGRADE)
_READS = (".list", ".get", ".describe", ".effective", ".history", ".inspect")
_RELOAD_PAUSES = (0.1, 0.4, 1, 2)
_log = logging.getLogger("frontdesk.gateway")


class GatewaySocket:
    """Connects on first use and then stays connected."""

    def __init__(self, dialer: Dialer, device: Device) -> None:
        self.listeners: list[Listener] = []
        self.hello: handshake.Hello | None = None
        """Set while connected."""
        self.fault: GatewayError | None = None
        self.ever_connected = False
        self._dialer = dialer
        self._settings = dialer.settings
        self._device = device
        self._ids = itertools.count()
        self._calls: dict[str, asyncio.Future[Any]] = {}
        self._staying: asyncio.Task[None] | None = None
        self._attempted = asyncio.Event()
        self._wanted = asyncio.Event()

    @property
    def refused(self) -> bool:
        """The gateway, or a proxy before it, is there and will not have our socket."""
        return isinstance(self.fault, Refused) and self.fault.retry_in is None

    async def ready(self) -> handshake.Hello:
        """Waits for one fresh attempt at most, and for none after a refusal."""
        if not self._staying:
            self._staying = asyncio.create_task(self._stay_connected())
        if not self.hello and not self.refused:
            self._wanted.set()
            await self._attempted.wait()
        if not self.hello:
            fault = self.fault or NoAnswer(errors.UNREACHABLE)
            raise type(fault)(fault.message, fault.code)
        return self.hello

    async def call(self, method: str, **params: Any) -> Any:
        """A read waits out the moment in which the gateway reloads its config."""
        encoded = [to_json(params)]
        for pause in _RELOAD_PAUSES if method.endswith(_READS) else ():
            try:
                return await self.call_encoded(method, encoded)
            except Refused as refusal:
                if refusal.code != "OPENCLAW_UPSTREAM_ERROR" or not self.hello:
                    raise
            await asyncio.sleep(pause)
        return await self.call_encoded(method, encoded)

    async def call_encoded(self, method: str, params: Sequence[bytes]) -> Any:
        """`params` is JSON, in pieces that are each quick to send."""
        request_id = str(next(self._ids))
        pieces = [_REQUEST % (request_id.encode(), method.encode()), *params, b"}"]
        hello = await self.ready()
        if sum(map(len, pieces)) > hello.frame_bytes:
            raise Refused(errors.TOO_LARGE)
        answer = asyncio.get_running_loop().create_future()
        self._calls[request_id] = answer
        try:
            async with asyncio.timeout(self._settings.timeout_ms / 1000):
                await self._send(pieces)
                response = await answer
        except TimeoutError:
            raise errors.timed_out(self._settings.timeout_ms) from None
        finally:
            del self._calls[request_id]
        if response is None:
            raise NoAnswer(errors.UNREACHABLE)
        if not response.get("ok"):
            refusal = errors.from_frame(response.get("error"))
            _log.debug("the gateway refused %s: %s", method, refusal.reason)
            raise refusal
        return response.get("payload")

    async def close(self) -> None:
        if self._staying:
            self._staying.cancel()
            await asyncio.wait([self._staying])
            self._attempted.set()

    async def _send(self, pieces: list[bytes]) -> None:
        if sum(map(len, pieces)) <= limits.MIB:
            await self._write(b"".join(pieces))
        else:
            # To give up between two fragments would end the connection for everyone.
            await asyncio.shield(self._write(_in_turn(pieces)))

    async def _write(self, message: bytes | AsyncIterator[bytes]) -> None:
        with suppress(ConnectionClosed):  # `_listen` then ends every call.
            await self._ws.send(message, text=True)

    async def _stay_connected(self) -> None:
        failures = 0
        loop = asyncio.get_running_loop()
        while True:
            began = loop.time()
            try:
                await self._connect_as_approved()
                failures = 0 if loop.time() - began > _STEADY_SECONDS else failures
            except GatewayError as fault:
                if not self.fault or fault.message != self.fault.message:
                    _log.warning("%s: %s", self._settings.label, fault.message)
                self.fault = fault
                self._end_attempt()
            await self._back_off(failures)
            failures += 1

    async def _back_off(self, failures: int) -> None:
        doubling = 2 ** min(failures, 8) * random.uniform(0.8, 1.2)
        if self.refused:
            unpaired = getattr(self.fault, "reason", "") in _AWAITING_APPROVAL
            latest = _LATEST_RETRY["unpaired" if unpaired else "refused"]
            await asyncio.sleep(min(_SOONEST_AFTER_REFUSAL * doubling, latest))
            return
        await asyncio.sleep(_SOONEST_RETRY)
        with suppress(TimeoutError):
            async with asyncio.timeout(min(_SOONEST_RETRY * doubling, _LATEST_RETRY["down"])):
                await self._wanted.wait()

    def _end_attempt(self) -> None:
        self._attempted.set()
        self._attempted = asyncio.Event()
        self._wanted.clear()

    async def _connect_as_approved(self) -> None:
        try:
            await self._connect_and_listen(handshake.ALL_SCOPES)
        except Refused as refusal:
            # A device that was paired for fewer scopes does without an agent's questions.
            if refusal.reason != errors.SCOPE_UPGRADE:
                raise
            await self._connect_and_listen(handshake.NEEDED_SCOPES)

    async def _connect_and_listen(self, scopes: tuple[str, ...]) -> None:
        async with self._dialer.connect(self._device, scopes) as (self._ws, hello):
            await self._listen(hello)

    async def _listen(self, hello: handshake.Hello) -> None:
        self.hello = hello
        self.fault = None
        self.ever_connected = True
        self._end_attempt()
        try:
            self._dispatch({"type": "event", "event": CONNECTED})
            with suppress(ConnectionClosed):
                while True:
                    self._hear(await self._ws.recv(decode=False))
        finally:
            self.hello = None
            for answer in self._calls.values():
                if not answer.done():
                    answer.set_result(None)
            self._dispatch({"type": "event", "event": DISCONNECTED})

    def _hear(self, message: bytes) -> None:
        try:
            self._dispatch(load_upstream(message))
        except errors.UNREADABLE as error:
            _log.warning("a gateway frame was not understood: %s", type(error).__name__)

    def _dispatch(self, frame: dict[str, Any]) -> None:
        if frame["type"] == "event":
            for listener in tuple(self.listeners):
                listener(frame["event"], frame.get("payload") or {})
            return
        answer = self._calls.get(frame["id"])
        if answer and not answer.done():
            answer.set_result(frame)


async def _in_turn(pieces: list[bytes]) -> AsyncIterator[bytes]:
    for piece in pieces:
        yield piece
        await asyncio.sleep(0)
