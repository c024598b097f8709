"""The public keys at an issuer's JWKS URL."""

import asyncio
import logging
import time

import jwt
lazy import aiohttp

from frontdesk.core.errors import DeskError
from frontdesk.models.network import endpoint_at
from frontdesk.models.session import Http

_KEYS_SECONDS = 300
_REFETCH_SECONDS = 10
_FETCH_SECONDS = 5
_log = logging.getLogger("frontdesk.signin")


class Unreadable(Exception):
    """Its text has no URL, since that of a proxy may hold a password."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"jwks_url could not be read: {cause}.")


async def fetch(http: Http, url: str) -> list[jwt.PyJWK]:
    """By the same proxy and certificate authorities as a request to a model."""
    try:
        way = await asyncio.to_thread(endpoint_at, url, "")
        timeout = aiohttp.ClientTimeout(total=_FETCH_SECONDS)
        async with http.session.get(url, ssl=way.ssl, proxy=way.proxy, timeout=timeout) as response:
            if not response.ok:
                raise Unreadable(f"it answers HTTP {response.status}")
            keys = jwt.PyJWKSet.from_dict(await response.json(content_type=None)).keys
    except aiohttp.ClientSSLError:
        raise Unreadable("its certificate is not trusted") from None
    except aiohttp.ClientError, TimeoutError, DeskError:
        raise Unreadable("there is no connection to it, or no answer") from None
    except jwt.PyJWTError, ValueError, TypeError, AttributeError:
        raise Unreadable("it gives no key set") from None
    return [key for key in keys if key.key_type != "oct"]


class IssuerKeys:
    """Only a token with an unknown key waits for the issuer. If that fails, the keys stay."""

    def __init__(self, url: str, http: Http) -> None:
        self._url = url
        self._http = http
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = float("-inf")
        self._fetching: asyncio.Task[None] | None = None

    async def key(self, key_id: str | None) -> jwt.PyJWK | None:
        key = self._find(key_id)
        age = time.monotonic() - self._fetched_at
        if age > (_KEYS_SECONDS if key else _REFETCH_SECONDS) and not self._fetching:
            self._fetching = asyncio.create_task(self._fetch())
        if key is None and self._fetching:
            await asyncio.shield(self._fetching)
            key = self._find(key_id)
        return key

    def close(self) -> None:
        if self._fetching:
            self._fetching.cancel()

    def _find(self, key_id: str | None) -> jwt.PyJWK | None:
        return next((key for key in self._keys if key_id in (key.key_id, None)), None)

    async def _fetch(self) -> None:
        try:
            self._keys = await fetch(self._http, self._url)
        except Unreadable as error:
            _log.warning("%s", error)
        finally:
            self._fetched_at = time.monotonic()
            self._fetching = None
