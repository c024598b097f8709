"""Opens a socket to a gateway, and signs in on it."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from websockets.exceptions import InvalidStatus, WebSocketException
lazy from websockets.asyncio.client import ClientConnection

from frontdesk.core.settings import GatewaySettings
from frontdesk.core.wire import load_upstream
from frontdesk.gateway import errors, handshake
from frontdesk.gateway.device import Device
from frontdesk.gateway.errors import Refused
lazy from frontdesk.gateway.websocket import open_at

_NO_SOCKET = "The gateway's address does not accept a WebSocket. Check any proxy before it."


@dataclass(frozen=True, slots=True)
class Dialer:
    settings: GatewaySettings
    tls: ssl.SSLContext | None = None
    """None trusts the usual authorities."""

    @asynccontextmanager
    async def connect(
        self, device: Device | None, scopes: Sequence[str]
    ) -> AsyncIterator[tuple[ClientConnection, handshake.Hello]]:
        """A fault of the connection is a `GatewayError`, also inside the `with` block."""
        settings = self.settings
        headers = handshake.auth_headers(settings)
        try:
            async with (
                asyncio.timeout(settings.timeout_ms / 1000) as deadline,
                await open_at(settings.base_url or "", headers, self.tls) as ws,
            ):
                hello = await self._shake_hands(ws, device, scopes)
                deadline.reschedule(None)
                yield ws, hello
        except InvalidStatus as error:
            status = error.response.status_code
            refusal = errors.from_status(status, _NO_SOCKET)
            refusal.retry_in = 1 if status >= 502 else None
            raise refusal from None
        except TimeoutError:
            raise errors.timed_out(self.settings.timeout_ms) from None
        except (WebSocketException, OSError, EOFError) as error:
            raise errors.from_connection(error) from None
        except errors.UNREADABLE:
            raise Refused(errors.MALFORMED) from None

    async def _shake_hands(
        self, ws: ClientConnection, device: Device | None, scopes: Sequence[str]
    ) -> handshake.Hello:
        while True:
            frame = load_upstream(await ws.recv(decode=False))
            if frame.get("event") == "connect.challenge":
                token = self.settings.auth_token
                params = handshake.connect_params(device, token, frame["payload"], scopes)
                return handshake.read_hello(await request(ws, "connect", params))


async def request(ws: ClientConnection, method: str, params: object) -> Any:
    """One call, on a socket that nobody else reads."""
    asked = {"type": "req", "id": method, "method": method, "params": params}
    await ws.send(to_json(asked), text=True)
    while True:
        frame = load_upstream(await ws.recv(decode=False))
        if frame.get("type") == "res":
            if not frame.get("ok"):
                raise errors.from_frame(frame.get("error"))
            return frame.get("payload")
