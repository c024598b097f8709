"""One streamed request to a model server."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from ssl import SSLContext
from typing import Any

from pydantic_core import to_json
lazy import aiohttp
lazy from multidict import CIMultiDict

from frontdesk.core.wire import load_upstream
from frontdesk.models import pacing
from frontdesk.models.errors import ModelIncomplete, ModelRefused, ModelSilent, ModelUnreachable
from frontdesk.models.formats import responses
from frontdesk.models.reply import Reply, ReplyReader
from frontdesk.models.session import Http

_HEADERS = {
    "Content-Type": "application/json",
    "Accept": "text/event-stream",
    "Accept-Encoding": "identity",
}
_CONNECT_SECONDS = 10
_ERROR_BYTES = 64 * 1024
_BACKLOG_BYTES = 16 * 1024
_LINGER_SECONDS = 0.05


@dataclass(frozen=True, slots=True, repr=False)
class Endpoint:
    """The full URL to POST to, the headers that sign the request, and the way there."""

    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    ssl: SSLContext | bool = True
    proxy: str | None = None


def streamed(body: Mapping[str, Any]) -> bytes:
    return to_json({**body, "stream": True})


async def respond(
    http: Http,
    endpoint: Endpoint,
    body: Mapping[str, Any] | bytes,
    *,
    on_text: Callable[[str], object],
    silence_seconds: float,
    round_seconds: float | None = None,
    reader: ReplyReader | None = None,
    on_open: Callable[[], object] | None = None,
) -> Reply:
    """Send `body`, `streamed`, and return the finished reply, or raise a `ModelFault`.

    `on_text` gets the first text at once, and later text merged, at most a tick late. Nothing is
    retried and no redirect is followed. Cancelling closes the connection. `on_open` is called
    once the server has accepted the request. Without `reader`, the format is Responses.
    """
    reader = reader or responses.Reader()
    headers = CIMultiDict(_HEADERS)
    headers.update(endpoint.headers)
    clock = _Clock(silence_seconds, round_seconds)
    try:
        async with (
            clock.timeout,
            http.session.post(
                endpoint.url,
                data=body if isinstance(body, bytes) else streamed(body),
                headers=headers,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
                ssl=endpoint.ssl,
                proxy=endpoint.proxy,
            ) as response,
        ):
            if response.status != 200:
                error_body = await _error_body(response)
                raise ModelRefused(response.status, error_body, _retry_after(response.headers))
            if on_open:
                on_open()
            with suppress(*_broken()):  # The reader knows whether the reply was whole.
                await _read(response, reader, on_text, clock)
                await _linger(response)
    except _broken() as error:
        raise _unreachable(error, endpoint) from None
    except TimeoutError:
        if not reader.is_whole:
            raise clock.fault() from None
    unstreamed = reader.close()
    if unstreamed:
        on_text(unstreamed)
    return reader.result()


class _Clock:
    """One timer for both deadlines: the next progress, and the end of the round."""

    def __init__(self, silence_seconds: float, round_seconds: float | None) -> None:
        now = asyncio.get_running_loop().time()
        self._silence_seconds = silence_seconds
        self._last_moment = now + (round_seconds or float("inf"))
        self._renew_at = 0.0
        self.timeout = asyncio.timeout_at(min(now + silence_seconds, self._last_moment))

    def progressed(self, now: float) -> None:
        if now >= self._renew_at:  # Moving a timer for each chunk would cost as much as parsing it.
            self._renew_at = now + self._silence_seconds / 20
            self.timeout.reschedule(min(self._renew_at + self._silence_seconds, self._last_moment))

    def fault(self) -> ModelSilent | ModelIncomplete:
        if self.timeout.when() == self._last_moment:
            return ModelIncomplete("endless")
        return ModelSilent("silent", seconds=self._silence_seconds)


async def _read(
    response: aiohttp.ClientResponse,
    reader: ReplyReader,
    on_text: Callable[[str], object],
    clock: _Clock,
) -> None:
    loop = asyncio.get_running_loop()
    pace_from = None
    while not reader.ended:
        chunk = await response.content.readany()
        if not chunk:
            return
        text = reader.feed(chunk)
        if text:
            on_text(text)
        if not reader.progressed:
            continue
        reader.progressed = False
        now = loop.time()
        clock.progressed(now)
        if text:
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
    with suppress(*_broken()):
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) >= _ERROR_BYTES:
                break
    try:
        return load_upstream(body)
    except ValueError, RecursionError:
        return body.decode(errors="replace")


def _broken() -> tuple[type[Exception], ...]:
    return aiohttp.ClientError, aiohttp.http.HttpProcessingError


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["Retry-After-Ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["Retry-After"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time()
    return None


def _unreachable(error: Exception, endpoint: Endpoint) -> ModelUnreachable:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return ModelUnreachable("certificate", str(error.certificate_error))
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return ModelUnreachable("proxy", f"The proxy answered {error.status} {error.message}")
    # The text of other errors may hold the URL, and so a key in its query.
    detail = str(error) if isinstance(error, aiohttp.ClientConnectorError) else type(error).__name__
    to_proxy = endpoint.proxy and isinstance(error, aiohttp.ClientConnectorError)
    return ModelUnreachable("proxy" if to_proxy else "unreachable", detail)
