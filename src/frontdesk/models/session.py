"""The HTTP session that a worker's requests share."""

from functools import cached_property
from typing import Self

lazy import aiohttp


class Http:
    """It opens on first use, so that a worker can start before aiohttp is loaded."""

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        """For long streams on behalf of many users: no cap on connections, and no cookies."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar()
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if "session" in vars(self):
            await self.session.close()
