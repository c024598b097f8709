"""One streamed request to a Responses-API server."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ssl import SSLContext
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from pydantic_core import to_json

from frontdesk.core.wire import load_upstream
from frontdesk.models import pacing
from frontdesk.models.errors import ModelRefused, ModelSilent, ModelUnreachable
from frontdesk.models.reply import Reply, ReplyReader

_HEADERS = {
    "Content-Type": "application/json",
    "Accept": "text/event-stream",
    "Accept-Encoding": "identity",
}
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)
_BROKEN = (aiohttp.ClientError, HttpProcessingError)
_ERROR_BYTES = 64 * 1024
_BACKLOG_BYTES = 16 * 1024
_LINGER_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class Endpoint:
    """The full URL to POST to, and the headers that sign the request."""

    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    ssl: SSLContext | aiohttp.Fingerprint | bool = field(default=True, repr=False)


def open_session() -> aiohttp.ClientSession:
    """A session for long streams on behalf of many users: no cap on connections, no cookies."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar()
    )


async def respond(
    http: aiohttp.ClientSession,
    endpoint: Endpoint,
    body: Mapping[str, Any],
    *,
    on_text: Callable[[str], object],
    silence_seconds: float,
    on_open: Callable[[], object] | None = None,
) -> Reply:
    """Send `body` with `stream: true` and return the finished reply, or raise a `ModelError`.

    `on_text` gets the first text at once, and later text merged, at most a tick late. Nothing is
    retried and no redirect is followed. Cancelling closes the connection. `on_open` is called
    once the server has accepted the request.
    """
    reader = ReplyReader()
    try:
        async with (
            asyncio.timeout(silence_seconds) as silence,
            http.post(
                endpoint.url,
                data=to_json({**body, "stream": True}),
                headers={**_HEADERS, **endpoint.headers},
                allow_redirects=False,
                timeout=_TIMEOUT,
                ssl=endpoint.ssl,
            ) as response,
        ):
            if response.status != 200:
                raise ModelRefused(response.status, await _error_body(response))
            if on_open:
                on_open()
            with suppress(*_BROKEN):  # The reader knows whether the reply was whole.
                await _read(response, reader, on_text, silence, silence_seconds)
                await _linger(response)
    except _BROKEN:
        raise ModelUnreachable("The model server cannot be reached.") from None
    except TimeoutError:
        raise ModelSilent(f"The model sent nothing for {silence_seconds:g} seconds.") from None
    return reader.result()


async def _read(
    response: aiohttp.ClientResponse,
    reader: ReplyReader,
    on_text: Callable[[str], object],
    silence: asyncio.Timeout,
    silence_seconds: float,
) -> None:
    loop = asyncio.get_running_loop()
    slack, renew_at = silence_seconds / 20, 0.0
    pace_from = None
    while not reader.ended and (chunk := await response.content.readany()):
        now = loop.time()
        if now >= renew_at:  # Moving a timer for each chunk would cost as much as parsing it.
            renew_at = now + slack
            silence.reschedule(renew_at + silence_seconds)
        if text := reader.feed(chunk):
            on_text(text)
            # A reply that comes in one burst, or faster than it is read, is never held back.
            pace_from = pace_from or now + pacing.TICK_SECONDS
            if now >= pace_from and len(chunk) < _BACKLOG_BYTES and not reader.ended:
                connection = response.connection
                if connection and connection.transport:
                    pacing.rest(loop, connection.transport)


async def _linger(response: aiohttp.ClientResponse) -> None:
    """Give the body a moment to end, so that the next round can use the same connection."""
    if not response.content.is_eof():
        with suppress(TimeoutError):
            await asyncio.wait_for(response.content.wait_eof(), _LINGER_SECONDS)


async def _error_body(response: aiohttp.ClientResponse) -> Any:
    body = b""
    with suppress(*_BROKEN, ValueError, RecursionError):
        while len(body) < _ERROR_BYTES and (chunk := await response.content.readany()):
            body += chunk
        return load_upstream(body)
    return None
