"""Timed calls to a Frontdesk, over HTTP and its socket."""

import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from bench.servers import Server, signed


async def timed(action: Callable[[], Awaitable[Any]], times: int = 30) -> list[float]:
    """Milliseconds for each call, after one that is not counted."""
    samples = []
    for _ in range(times + 1):
        began = time.perf_counter()
        await action()
        samples.append((time.perf_counter() - began) * 1000)
    return samples[1:]


class Client:
    def __init__(self, http: aiohttp.ClientSession, url: str, token: str) -> None:
        self._http = http
        self._url = url
        self._token = token

    async def raw(self, path: str, body: Any = None, **query: Any) -> bytes:
        async with self._http.request(
            "GET" if body is None else "POST",
            self._url + path,
            params=query,
            headers={"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"},
            data=body if body is None or isinstance(body, bytes) else json.dumps(body),
        ) as response:
            data = await response.read()
            assert response.status == 200, data
            return data

    async def delete(self, path: str) -> None:
        headers = {"Authorization": f"Bearer {self._token}"}
        async with self._http.delete(self._url + path, headers=headers) as response:
            assert response.status == 200, await response.read()

    async def json(self, path: str, body: Any = None, **query: Any) -> Any:
        return json.loads(await self.raw(path, body, **query))

    async def socket(self, *caps: str) -> Socket:
        socket = Socket(await self._http.ws_connect(f"{self._url}/ws", max_msg_size=0))
        await socket.call("connect", auth={"token": self._token}, caps=caps)
        return socket


class Socket:
    def __init__(self, ws: aiohttp.ClientWebSocketResponse) -> None:
        self.ws = ws
        self.bytes = 0

    async def call(self, method: str, **params: Any) -> Any:
        await self.ws.send_json({"type": "req", "id": "1", "method": method, "params": params})
        while (frame := await self._frame())["type"] != "res":
            pass
        assert frame["ok"], frame
        return frame["payload"]

    async def until_final(self) -> None:
        while (await self._frame()).get("payload", {}).get("state") != "final":
            pass

    async def _frame(self) -> Any:
        text = await self.ws.receive_str()
        self.bytes += len(text.encode())
        return json.loads(text)


@asynccontextmanager
async def clients(server: Server) -> AsyncIterator[Callable[..., Client]]:
    """Gives `client(user, *roles)`, or with `url` and `token` a client of another server."""
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:

        def client(*who: str, url: str = server.url, token: str | None = None) -> Client:
            return Client(http, url, token or signed(*who))

        yield client
