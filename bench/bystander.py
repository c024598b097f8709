"""Another user's view of a busy server. It runs apart, so that a busy client cannot delay it."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any

from bench.report import figure

_PROBE = """
import http.client, select, sys, time
connection, longest = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1])), 0
print(flush=True)
while not select.select([sys.stdin], [], [], 0.005)[0]:
    began = time.perf_counter()
    connection.request("GET", "/healthz")
    connection.getresponse().read()
    longest = max(longest, time.perf_counter() - began)
print(longest * 1000)
"""


async def with_bystander(port: int, work: str, action: Callable[[], Awaitable[Any]]) -> None:
    """Time `action`, and the longest that the event loop, and so every stream, stands still."""
    pipes: dict[str, Any] = dict.fromkeys(["stdin", "stdout"], asyncio.subprocess.PIPE)
    probe = await asyncio.create_subprocess_exec(sys.executable, "-c", _PROBE, str(port), **pipes)
    assert probe.stdout
    await probe.stdout.readline()
    began = time.perf_counter()
    await action()
    seconds, stall = time.perf_counter() - began, float((await probe.communicate(b"\n"))[0])
    print(f"{work}: {figure(seconds)} s; longest stall for others {stall:.0f} ms", flush=True)
