"""A proxy before the real gateway, which sees every frame and can lose, change or cut them."""

import asyncio
import json
from contextlib import ExitStack, suppress

import aiohttp
from starlette.applications import Starlette
from starlette.responses import StreamingResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from frontdesk import testing

PREFIX = "/claw"
# The test gateway trusts a proxy at this loopback address to say where its client is.
PROXY_ADDRESS = "127.0.0.2"


def unchanged(frame):
    return frame


class Relay(ExitStack):
    """`up` and `down` get each frame, and give the one to pass on, or None to lose it."""

    def __init__(self, gateway, *, header="Authorization", remote=False):
        super().__init__()
        self.up = self.down = unchanged
        self.refusing = self.absent = False
        self.sent, self.received, self.attempts = [], [], 0
        self._gateway, self._header, self.remote = gateway, header, remote
        self._open = []

    def __enter__(self):
        routes = [
            WebSocketRoute(f"{PREFIX}/", self._socket),
            Route(PREFIX + "/{path:path}", self._http, methods=["GET", "POST"]),
        ]
        self.url = self.enter_context(testing.serve(Starlette(routes=routes))) + PREFIX
        return self

    def settings(self, **changes):
        return self._gateway.settings.model_copy(update={"base_url": self.url, **changes})

    def calls(self, method):
        return [frame["params"] for frame in self.sent if frame["method"] == method]

    @property
    def connections(self):
        return len(self._open)

    def tell(self, frame):
        """Sends a frame down every connection."""
        for loop, _, client in list(self._open):
            asyncio.run_coroutine_threadsafe(client.send_json(frame), loop).result()

    def cut(self):
        for loop, cut, _ in list(self._open):
            loop.call_soon_threadsafe(cut.set)

    def _session(self):
        if not self.remote:
            return aiohttp.ClientSession()
        connector = aiohttp.TCPConnector(local_addr=(PROXY_ADDRESS, 0))
        return aiohttp.ClientSession(connector=connector, headers={"X-Forwarded-For": "192.0.2.7"})

    async def _socket(self, client):
        self.attempts += 1
        if self.refusing:
            await client.close()
            return
        await client.accept()
        if self.absent:
            await client.close(1012)
            return
        cut = asyncio.Event()
        handle = asyncio.get_running_loop(), cut, client
        self._open.append(handle)
        with suppress(aiohttp.ClientError):
            async with (
                self._session() as http,
                http.ws_connect(self._gateway.url, max_msg_size=0) as gateway,
            ):
                jobs = self._upward(client, gateway), self._downward(client, gateway), cut.wait()
                tasks = [asyncio.create_task(job) for job in jobs]
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
        self._open.remove(handle)
        with suppress(RuntimeError, WebSocketDisconnect):
            await client.close(1012)

    async def _upward(self, client, gateway):
        async for frame in client.iter_json():
            if frame := self.up(frame):
                self.sent.append(frame)
                await gateway.send_json(frame)

    async def _downward(self, client, gateway):
        async for message in gateway:
            if frame := self.down(json.loads(message.data)):
                self.received.append(frame)
                await client.send_text(json.dumps(frame))

    async def _http(self, request):
        token = request.headers.get(self._header, "").removeprefix("Bearer ")
        headers = {name: value for name, value in request.headers.items() if "openclaw" in name}
        headers |= {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        http = self._session()
        url = f"{self._gateway.url}/{request.path_params['path']}"
        answer = await http.request(request.method, url, data=await request.body(), headers=headers)

        async def body():
            async with http, answer:
                async for chunk in answer.content.iter_any():
                    yield chunk

        return StreamingResponse(body(), answer.status, media_type=answer.content_type)
