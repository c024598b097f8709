"""The concierge beside the Vercel AI SDK and pydantic-ai, on the same model."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from statistics import median
from urllib.parse import urlsplit

from bench import paced, servers
from bench.report import compare
from bench.servers import Server
from frontdesk.core.items import Api

Start = Callable[[str, Api], AbstractContextManager[Server]]
CONTENDERS: dict[Api, list[Start]] = {
    "responses": [servers.frontdesk, servers.vercel, servers.pydantic_ai],
    "chat": [servers.frontdesk, servers.vercel],
    "anthropic": [servers.frontdesk, servers.vercel],
}
STREAMS = 50
TOKENS = 300
MOST_DELAY_MS = 250
MOST_WAIT_SECONDS = 1
_ROWS = [
    (f"CPU per token, {STREAMS} streams", "µs"),
    ("CPU per token, less that of a one-token answer", "µs"),
    (f"Memory, {STREAMS} streams", "MB"),
    ("Added before the first token", "ms"),
    (f"p99 token delay, {STREAMS} streams", "ms"),
    ("Start to first request", "s"),
]


async def cost(rounds: int) -> None:
    """On each model format: CPU per token, memory, and the time added before the first token."""
    for api, contenders in CONTENDERS.items():
        samples: dict[str, list[tuple[float, ...]]] = {}
        async with paced.paced_model(api) as model_url:
            for start in contenders * rounds:
                with start(model_url, api) as server, servers.apart(server):
                    samples.setdefault(server.name, []).append(await _measure(server, model_url))
        for column, (work, unit) in enumerate(_ROWS):
            by_name = {name: [row[column] for row in rows] for name, rows in samples.items()}
            compare(f"{api}: {work}", unit, by_name)


async def _measure(server: Server, model_url: str) -> tuple[float, ...]:
    """One value for each of `_ROWS`."""
    await _warm(server)
    before = server.cpu_seconds()
    streaming = asyncio.create_task(paced.stream(server, STREAMS, TOKENS, 0.5))
    await asyncio.sleep(3)
    megabytes = server.megabytes()
    tally = await streaming
    whole = server.cpu_seconds() - before
    await paced.stream(server, STREAMS, 1, 0.5)
    fixed = server.cpu_seconds() - before - whole
    per_token = whole * 1e6 / (STREAMS * TOKENS)
    per_further_token = (whole - fixed) * 1e6 / (STREAMS * (TOKENS - 1))
    assert tally.delays.total() == STREAMS * TOKENS, f"{server.name} lost tokens"
    direct = replace(server, port=urlsplit(model_url).port or 0)
    added = await _first_token_ms(server) - await _first_token_ms(direct)
    delay = tally.percentile(0.99, STREAMS * TOKENS)
    return per_token, per_further_token, megabytes, added, delay, server.seconds_to_start


async def capacity(rounds: int) -> None:
    """The most streams that one process holds with a p99 token delay under 250 ms."""
    most: dict[str, list[float]] = {}
    async with paced.paced_model() as model_url:
        for start in CONTENDERS["responses"]:
            search = _Search()
            while not search.is_over:
                # An overloaded server is not used again.
                with start(model_url, "responses") as server, servers.apart(server):
                    await _warm(server)
                    await search.until_overloaded(server)
            most[server.name] = [search.held]
    compare(f"Streams held with p99 delay under {MOST_DELAY_MS} ms", "", most, more_is_better=True)


class _Search:
    """Doubles the streams until they fail, then halves the gap until it is within 10%."""

    held = 0
    failed: int | None = None

    @property
    def is_over(self) -> bool:
        return self.failed is not None and self.failed <= max(self.held * 1.1, self.held + 2)

    async def until_overloaded(self, server: Server) -> None:
        while not self.is_over:
            streams = (self.held + self.failed) // 2 if self.failed else max(32, 2 * self.held)
            if not await _holds(server, streams):
                self.failed = streams
                return
            self.held = streams


async def _holds(server: Server, streams: int) -> bool:
    """Streams last 9 s and begin over 6 s, so for 2 s or more all are open."""
    tally = await paced.stream(server, streams, 2 * TOKENS, 6)
    # A server that begins some late holds fewer at once, and only their first tokens show it.
    if max(tally.first_token_seconds, default=0) > MOST_WAIT_SECONDS:
        return False
    return tally.percentile(0.99, streams * 2 * TOKENS) < MOST_DELAY_MS


async def _warm(server: Server) -> None:
    """Enough for a just-in-time compiler to have seen every path."""
    await paced.stream(server, 1, 1, 0)
    await paced.stream(server, 20, 200, 0.5)


async def _first_token_ms(server: Server) -> float:
    tally = paced.Tally()
    for user in range(5):
        request = paced.request_for(server, user, 1)
        for _ in range(25):
            await paced.read_one(server.port, request, tally, after=0.01)
    return median(tally.first_token_seconds) * 1000
