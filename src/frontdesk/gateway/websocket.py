"""A WebSocket by the websockets library. It is imported on first use.

aiohttp can send a message only as one frame, and holds the event loop while it masks and copies it.
"""

import asyncio
import logging
import ssl
from collections.abc import Mapping
from functools import cache

from websockets.asyncio.client import ClientConnection, connect

from frontdesk.core import limits

_PING_SECONDS = 15
# At the debug level the library would log the token and every message.
_SILENT = logging.Logger("frontdesk.gateway.frames", logging.CRITICAL)
_usual_trust = cache(ssl.create_default_context)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """None is followed, since the token would go along."""
        return exc


async def open_at(
    base_url: str, headers: Mapping[str, str], tls: ssl.SSLContext | None
) -> ClientConnection:
    scheme, _, place = base_url.partition("://")
    secure = scheme.lower() == "https"
    if secure and not tls:
        tls = await asyncio.to_thread(_usual_trust)
    return await _Connect(
        f"{'wss' if secure else 'ws'}://{place}/",
        additional_headers=headers,
        ssl=tls if secure else None,
        proxy=None,
        compression=None,
        open_timeout=None,
        ping_interval=_PING_SECONDS,
        ping_timeout=_PING_SECONDS,
        close_timeout=1,
        max_size=2 * limits.FRAME_BYTES,
        logger=_SILENT,
    )
