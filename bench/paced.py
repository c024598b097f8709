"""A model and its readers, cheap enough to load a server from one core.

Each token spells the time at which it was due, so a reader knows its delay. If this process falls
behind, that counts against the server. One token in 15 also holds a figure for the server to check.
"""

import asyncio
import json
import re
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from bench.servers import Server, signed
from frontdesk.core.items import Api
from frontdesk.testing import Call, ModelRequest
from frontdesk.testing.model_formats import WIRES

GAP_MS = 15
_TOKENS_PER_FIGURE = 15
_EPOCH = time.monotonic()
_TOKEN = re.compile(rb"~([a-j]+) ")
_TO_LETTERS = bytes.maketrans(b"0123456789", b"abcdefghij")
_TO_DIGITS = bytes.maketrans(b"abcdefghij", b"0123456789")
_WANTED = re.compile(rb"Say (\d+) tokens( about sales)?")
_LENGTH = re.compile(rb"(?i)content-length: (\d+)")
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_END = b"0\r\n\r\n"
_READ = Call("read_sales", {"store": "all"})
_SIGN_OF_A_RESULT = b"Store 29"


def _milliseconds() -> int:
    return int((time.monotonic() - _EPOCH) * 1000)


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


class _Answer(asyncio.Protocol):
    def __init__(self, api: Api) -> None:
        self._api = api
        self._request = b""

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._request += data
        head, gap, body = self._request.partition(b"\r\n\r\n")
        length = _LENGTH.search(head)
        wanted = _WANTED.search(body)
        if not (gap and length and wanted) or len(body) < int(length[1]):
            return
        self._request = b""
        wire = WIRES[self._api](ModelRequest(self._api, {}, {"model": "paced"}), len(body))
        if wanted[2] and _SIGN_OF_A_RESULT not in body:
            calling = wire.start() + wire.call(_READ) + wire.end()
            self._transport.write(_HEAD + _chunk(calling) + _END)
            return
        self._wire = wire
        self._left = int(wanted[1])
        self._due = _milliseconds()
        self._said: list[bytes] = []
        opening = wire.start() + wire.text("@")
        last_event = opening[:-2].rpartition(b"\n\n")[2] + b"\n\n"
        self._before, _, self._after = last_event.partition(b"@")
        self._transport.write(_HEAD + _chunk(opening.replace(b"@", self._token())))
        self._wait()

    def _token(self) -> bytes:
        token = (b"~%d " % self._due).translate(_TO_LETTERS)
        if self._left % _TOKENS_PER_FIGURE == 0:
            store = self._left // _TOKENS_PER_FIGURE % 30
            token += f"Store {store} took {4217 + store:,}. ".encode()
        self._said.append(token)
        return token

    def _wait(self) -> None:
        self._left -= 1
        self._due += GAP_MS
        asyncio.get_running_loop().call_later((self._due - _milliseconds()) / 1000, self._say)

    def _say(self) -> None:
        if self._transport.is_closing():
            return
        if not self._left:
            closing = self._wire.end().replace(b"@", b"".join(self._said))
            self._transport.write(_chunk(closing) + _END)
            return
        self._transport.write(_chunk(self._before + self._token() + self._after))
        self._wait()


@asynccontextmanager
async def paced_model(api: Api = "responses") -> AsyncIterator[str]:
    """A server that answers "Say N tokens", and reads first if "about sales". Gives its URL."""
    loop = asyncio.get_running_loop()
    listener = await loop.create_server(lambda: _Answer(api), "127.0.0.1", 0, backlog=4096)
    try:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"
    finally:
        listener.close()


@dataclass
class Tally:
    delays: Counter[int] = field(default_factory=Counter)
    """How many tokens came how many milliseconds late. A first token counts from the request."""
    first_token_seconds: list[float] = field(default_factory=list)

    def percentile(self, share: float, of: int) -> float:
        """Tokens that never came are endlessly late."""
        seen = 0
        for delay, count in sorted(self.delays.items()):
            seen += count
            if seen >= share * of:
                return delay
        return float("inf")


class _Reader(asyncio.Protocol):
    def __init__(self, request: bytes, tally: Tally) -> None:
        self._request = request
        self._tally = tally
        self._rest = b""
        self._asked_at: float | None = time.perf_counter()
        self.ended = asyncio.Event()

    def connection_made(self, transport: Any) -> None:
        transport.write(self._request)

    def data_received(self, data: bytes) -> None:
        whole, _, self._rest = (self._rest + data).rpartition(b"\n")
        now = _milliseconds()
        for token in _TOKEN.findall(whole):
            delay = now - int(token.translate(_TO_DIGITS))
            if self._asked_at is not None:
                waited = time.perf_counter() - self._asked_at
                self._asked_at = None
                self._tally.first_token_seconds.append(waited)
                delay = int(waited * 1000)
            self._tally.delays[delay] += 1
        if data.endswith(_END):
            self.ended.set()

    def connection_lost(self, _: Exception | None) -> None:
        self.ended.set()


def request_for(server: Server, user: int, tokens: int, *, reads: bool = False) -> bytes:
    topic = " about sales" if reads else ""
    body = json.dumps(server.body(f"Say {tokens} tokens{topic}"))
    lines = [f"POST {server.path} HTTP/1.1", "Host: localhost", "Content-Type: application/json"]
    lines += [f"Authorization: Bearer {signed(f'user-{user}')}", f"Content-Length: {len(body)}"]
    return "\r\n".join([*lines, "", body]).encode()


async def read_one(port: int, request: bytes, tally: Tally, after: float = 0) -> None:
    await asyncio.sleep(after)
    reader = _Reader(request, tally)
    transport, _ = await asyncio.get_running_loop().create_connection(
        lambda: reader, "127.0.0.1", port
    )
    try:
        await reader.ended.wait()
    finally:
        transport.abort()


async def stream(server: Server, streams: int, tokens: int, ramp_seconds: float) -> Tally:
    """Answers that each read once, begun evenly over `ramp_seconds`. Stragglers are cut off."""
    tally = Tally()
    requests = [request_for(server, user, tokens, reads=True) for user in range(streams)]
    tasks = [
        asyncio.create_task(read_one(server.port, request, tally, ramp_seconds * n / streams))
        for n, request in enumerate(requests)
    ]
    await asyncio.wait(tasks, timeout=ramp_seconds + 4 * tokens * GAP_MS / 1000 + 10)
    for task in tasks:
        task.cancel()
    return tally
