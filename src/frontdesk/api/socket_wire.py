"""The gateway's frames on one WebSocket, from the server's side."""

import asyncio
import time
from contextlib import suppress
from typing import Any, Literal

from pydantic import Field
from starlette.types import Message, Receive, Send

from frontdesk.agents.app_chat import METHODS
from frontdesk.api.bodies import load_json
from frontdesk.core import limits, table_json
from frontdesk.core.errors import DeskError, RateLimited
from frontdesk.core.version import version
from frontdesk.core.wire import Line, Name, Wire, new_id, parse
from frontdesk.gateway.handshake import PROTOCOL

SIGNED_OUT = 4401  # Get a new token first.
USER_CHANGED = 4409  # Ask who is signed in now.
TRY_LATER = 1013  # Back off.
BAD_FRAME = 1008
TOO_BIG = 1009
TICK_SECONDS = 15
_EVENTS = [
    "chat",
    "agent",
    "tick",
    "sessions.changed",
    "conversations.changed",
    "approvals.changed",
    "questions.changed",
    "gateway.changed",
    "team.changed",
]


class Request(Wire):
    type: Literal["req"]
    id: Name
    method: Name
    params: Any = None


class Auth(Wire):
    token: str | None = Field(None, max_length=16_384)


class Connect(Wire):
    min_protocol: int = PROTOCOL
    max_protocol: int = PROTOCOL
    caps: list[Line] = Field(default_factory=list, max_length=100)
    auth: Auth | None = None
    expected_user: str | None = None


class Closed(Exception):
    """The socket is to close with `code`, or has closed if there is none."""

    def __init__(self, code: int | None = None, reason: str = "") -> None:
        self.code = code
        self.reason = reason

    @classmethod
    def by(cls, error: DeskError) -> Closed:
        codes = {400: BAD_FRAME, 401: SIGNED_OUT, 409: USER_CHANGED, 413: TOO_BIG}
        return cls(codes.get(error.status, TRY_LATER), error.message)


def decode(data: bytes) -> Request:
    try:
        return parse(Request, load_json(data, "frame"))
    except DeskError as error:
        raise Closed.by(error) from None


def hello() -> dict[str, Any]:
    state = {"presence": [], "health": {}, "stateVersion": {"presence": 0, "health": 0}}
    sizes = {"maxPayload": limits.FRAME_BYTES, "maxBufferedBytes": limits.FRAME_BYTES}
    return {
        "type": "hello-ok",
        "protocol": PROTOCOL,
        "server": {"version": version(), "connId": new_id()},
        "features": {"methods": list(METHODS), "events": _EVENTS},
        "snapshot": {**state, "uptimeMs": 0},
        "auth": {"role": "operator", "scopes": ["operator.read", "operator.write"]},
        "policy": {**sizes, "tickIntervalMs": TICK_SECONDS * 1000},
    }


class SocketWire:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive = receive
        self._send = send
        self._writing = asyncio.Lock()
        self._seq = -1
        self.sending_since: float | None = None

    async def accept(self) -> None:
        await self._receive()
        await self._send({"type": "websocket.accept"})

    async def read(self, most_bytes: int) -> bytes:
        message = await self._receive()
        if message["type"] != "websocket.receive":
            raise Closed
        data: bytes = message.get("bytes") or (message.get("text") or "").encode()
        if len(data) > most_bytes:
            raise Closed(TOO_BIG, f"frame: it is over the limit of {most_bytes} bytes")
        return data

    async def event(self, name: str, payload: Any) -> None:
        await self._write({"type": "event", "event": name, "payload": payload})

    async def answer(self, request: Request, payload: Any) -> None:
        await self._write({"type": "res", "id": request.id, "ok": True, "payload": payload})

    async def refuse(self, request: Request, error: DeskError) -> None:
        about: dict[str, Any] = {"code": error.code, "message": error.message}
        about["retryable"] = error.status == 429 or error.status > 500
        if isinstance(error, RateLimited):
            about["retryAfterMs"] = error.retry_after_seconds * 1000
        await self._write({"type": "res", "id": request.id, "ok": False, "error": about})

    async def close(self, closed: Closed) -> None:
        if closed.code:
            reason = closed.reason.encode()[:120].decode(errors="ignore")
            with suppress(Closed, TimeoutError):
                async with asyncio.timeout(1):
                    await self._put(
                        {"type": "websocket.close", "code": closed.code, "reason": reason}
                    )

    async def _write(self, frame: dict[str, Any]) -> None:
        async with self._writing:
            if frame["type"] == "event":
                self._seq += 1
                frame |= {"seq": self._seq} if self._seq else {}  # The challenge has none.
            self.sending_since = time.monotonic()
            try:
                text = table_json.dump(frame).decode()
                await self._put({"type": "websocket.send", "text": text})
            finally:
                self.sending_since = None

    async def _put(self, message: Message) -> None:
        try:
            await self._send(message)
        except OSError, RuntimeError:  # Servers differ in how they say that the peer has gone.
            raise Closed from None
