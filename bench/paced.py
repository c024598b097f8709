"""A model and its readers, cheap enough to load a server from one core.

Each token is the time at which it was due, so a reader knows its delay. If this process falls
behind, that counts against the server.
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
from frontdesk.testing import ModelRequest
from frontdesk.testing.model_formats.responses import ResponsesWire

GAP_SECONDS = 0.015
_EPOCH = time.monotonic()
_TOKEN = re.compile(rb"~(\d+) ")
_WANTED = re.compile(rb"Say (\d+) tokens")
_LENGTH = re.compile(rb"(?i)content-length: (\d+)")
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_END = b"0\r\n\r\n"


def _milliseconds() -> int:
    return int((time.monotonic() - _EPOCH) * 1000)


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


class _Answer(asyncio.Protocol):
    def connection_made(self, transport: Any) -> None:
        self._transport, self._request = transport, b""

    def data_received(self, data: bytes) -> None:
        self._request += data
        head, gap, body = self._request.partition(b"\r\n\r\n")
        length, wanted = _LENGTH.search(head), _WANTED.search(body)
        if not (gap and length and wanted) or len(body) < int(length[1]):
            return
        self._request, self._left, self._due = b"", int(wanted[1]), _milliseconds()
        self._wire = ResponsesWire(ModelRequest("responses", {}, {"model": "paced"}), len(body))
        self._said = [b"~%d " % self._due]
        opening = self._wire.start() + self._wire.text("@")
        self._before, _, self._after = opening[opening.rindex(b"event:") :].partition(b"@")
        self._transport.write(_HEAD + _chunk(opening.replace(b"@", self._said[0])))
        self._wait()

    def _wait(self) -> None:
        self._left -= 1
        self._due += int(GAP_SECONDS * 1000)
        asyncio.get_running_loop().call_later((self._due - _milliseconds()) / 1000, self._say)

    def _say(self) -> None:
        if self._transport.is_closing():
            return
        if not self._left:
            closing = self._wire.end().replace(b"@", b"".join(self._said))
            self._transport.write(_chunk(closing) + _END)
            return
        self._said.append(token := b"~%d " % self._due)
        self._transport.write(_chunk(self._before + token + self._after))
        self._wait()


@asynccontextmanager
async def paced_model() -> AsyncIterator[str]:
    """A Responses server that answers "Say N tokens", 15 ms apart. Gives its URL."""
    listener = await asyncio.get_running_loop().create_server(_Answer, "127.0.0.1", 0, backlog=4096)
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
            if (seen := seen + count) >= share * of:
                return delay
        return float("inf")


class _Reader(asyncio.Protocol):
    def __init__(self, request: bytes, tally: Tally) -> None:
        self._request, self._tally, self._rest, self._first = request, tally, b"", True
        self._asked_at = time.perf_counter()
        self.ended = asyncio.Event()

    def connection_made(self, transport: Any) -> None:
        transport.write(self._request)

    def data_received(self, data: bytes) -> None:
        whole, _, self._rest = (self._rest + data).rpartition(b"\n")
        if tokens := _TOKEN.findall(whole):
            now, delays = _milliseconds(), self._tally.delays
            if self._first:
                self._first, waited = False, time.perf_counter() - self._asked_at
                self._tally.first_token_seconds.append(waited)
                tokens[0] = now - waited * 1000
            for token in tokens:
                delays[now - int(token)] += 1
        if data.endswith(_END):
            self.ended.set()

    def connection_lost(self, _: Exception | None) -> None:
        self.ended.set()


def request_for(server: Server, user: int, tokens: int) -> bytes:
    body = json.dumps(server.body(f"Say {tokens} tokens"))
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
    """Streams of as many users, begun evenly over `ramp_seconds`. Stragglers are cut off."""
    tally, requests = Tally(), [request_for(server, user, tokens) for user in range(streams)]
    tasks = [
        asyncio.create_task(read_one(server.port, request, tally, ramp_seconds * n / streams))
        for n, request in enumerate(requests)
    ]
    await asyncio.wait(tasks, timeout=ramp_seconds + tokens * GAP_SECONDS * 4 + 2)
    for task in tasks:
        task.cancel()
    return tally
