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

Start = Callable[[str], AbstractContextManager[Server]]
CONTENDERS: list[Start] = [servers.frontdesk, servers.vercel, servers.pydantic_ai]
STREAMS, TOKENS = 50, 300
MOST_DELAY_MS = 250


async def cost(rounds: int) -> None:
    """CPU per token, memory, and the time added before the first token."""
    samples: dict[str, list[tuple[float, ...]]] = {}
    async with paced.paced_model() as model_url:
        for start in CONTENDERS * rounds:
            with start(model_url) as server, servers.apart(server):
                await _warm(server)
                before = server.cpu_seconds()
                streaming = asyncio.create_task(paced.stream(server, STREAMS, TOKENS, 0.5))
                await asyncio.sleep(3)
                megabytes, tally = server.megabytes(), await streaming
                microseconds = (server.cpu_seconds() - before) * 1e6 / (STREAMS * TOKENS)
                assert tally.delays.total() == STREAMS * TOKENS, f"{server.name} lost tokens"
                direct = replace(server, port=urlsplit(model_url).port or 0)
                added = await _first_token_ms(server) - await _first_token_ms(direct)
                delay = tally.percentile(0.99, STREAMS * TOKENS)
                found = microseconds, megabytes, added, delay, server.seconds_to_start
                samples.setdefault(server.name, []).append(found)
    rows = [
        (f"CPU per token, {STREAMS} streams", "µs"),
        (f"Memory, {STREAMS} streams", "MB"),
        ("Added before the first token", "ms"),
        (f"p99 token delay, {STREAMS} streams", "ms"),
        ("Start to first request", "s"),
    ]
    for column, (work, unit) in enumerate(rows):
        compare(work, unit, {name: [row[column] for row in samples[name]] for name in samples})


async def capacity(rounds: int) -> None:
    """The most streams that one process holds with a p99 token delay under 250 ms."""
    most: dict[str, list[float]] = {}
    async with paced.paced_model() as model_url:
        for start in CONTENDERS:
            held, failed = 0, None
            while failed is None or failed > max(held * 1.1, held + 2):
                streams = (held + failed) // 2 if failed else held * 2 or 32
                with start(model_url) as server, servers.apart(server):
                    await _warm(server)
                    while await _holds(server, streams):
                        held = streams
                        if failed and failed <= max(held * 1.1, held + 2):
                            break
                        streams = (held + failed) // 2 if failed else held * 2
                    else:
                        failed = streams  # An overloaded server is not used again.
            most[server.name] = [held]
    compare(f"Streams held with p99 delay under {MOST_DELAY_MS} ms", "", most, more_is_better=True)


async def _holds(server: Server, streams: int) -> bool:
    """Streams last 9 s and begin over 6 s, so for 3 s all are open."""
    tally = await paced.stream(server, streams, 2 * TOKENS, 6)
    return tally.percentile(0.99, streams * 2 * TOKENS) < MOST_DELAY_MS


async def _warm(server: Server) -> None:
    """Enough for a just-in-time compiler to have seen every path."""
    await paced.stream(server, 1, 1, 0)
    await paced.stream(server, 20, 200, 0.5)


async def _first_token_ms(server: Server) -> float:
    tally, request = paced.Tally(), paced.request_for(server, 0, 1)
    for _ in range(40):
        await paced.read_one(server.port, request, tally, after=0.01)
    return median(tally.first_token_seconds) * 1000
