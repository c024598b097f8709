"""Opens a socket to a gateway, and signs in on it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from ssl import SSLContext
from typing import Any

import aiohttp

from frontdesk.core import limits
from frontdesk.core.settings import GatewaySettings
from frontdesk.core.wire import load_upstream
from frontdesk.gateway import errors, handshake
from frontdesk.gateway.device import Device
from frontdesk.gateway.errors import NoAnswer, Refused

PING_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Dialer:
    settings: GatewaySettings
    http: aiohttp.ClientSession
    tls: SSLContext | bool = True

    @asynccontextmanager
    async def connect(
        self, device: Device | None, scopes: Sequence[str]
    ) -> AsyncIterator[tuple[aiohttp.ClientWebSocketResponse, handshake.Hello]]:
        """A fault of the connection is a `GatewayError`, also inside the `with` block."""
        try:
            async with (
                asyncio.timeout(self.settings.timeout_ms / 1000) as deadline,
                self.http.ws_connect(
                    f"{self.settings.base_url}/",
                    headers=handshake.auth_headers(self.settings),
                    ssl=self.tls,
                    heartbeat=PING_SECONDS,
                    max_msg_size=2 * limits.FRAME_BYTES,
                    timeout=aiohttp.ClientWSTimeout(ws_close=1),
                ) as ws,
            ):
                hello = await self._shake_hands(ws, device, scopes)
                deadline.reschedule(None)
                yield ws, hello
        except aiohttp.WSServerHandshakeError as error:
            absent = "The gateway's address does not accept a WebSocket. Check any proxy before it."
            refusal = errors.from_status(error.status, absent)
            refusal.retry_in = 1 if error.status >= 502 else None
            raise refusal from None
        except TimeoutError:
            raise errors.timed_out(self.settings.timeout_ms) from None
        except (aiohttp.ClientError, OSError) as error:
            raise errors.from_connection(error) from None
        except errors.UNREADABLE:
            raise Refused(errors.MALFORMED) from None

    async def _shake_hands(
        self, ws: aiohttp.ClientWebSocketResponse, device: Device | None, scopes: Sequence[str]
    ) -> handshake.Hello:
        async for message in ws:
            frame = load_upstream(message.data)
            if frame.get("event") == "connect.challenge":
                token = self.settings.auth_token
                params = handshake.connect_params(device, token, frame["payload"], scopes)
                return handshake.read_hello(await request(ws, "connect", params))
        raise NoAnswer(errors.UNREACHABLE)


async def request(ws: aiohttp.ClientWebSocketResponse, method: str, params: object) -> Any:
    """One call, on a socket that nobody else reads."""
    await ws.send_json({"type": "req", "id": method, "method": method, "params": params})
    async for message in ws:
        frame = load_upstream(message.data)
        if frame.get("type") == "res":
            if not frame.get("ok"):
                raise errors.from_frame(frame.get("error"))
            return frame.get("payload")
    raise NoAnswer(errors.UNREACHABLE)
