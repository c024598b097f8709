"""A call through /mcp, beside the same function in the SDK's own server."""

import time
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from mcp.server.mcpserver import MCPServer

from bench.report import compare
from frontdesk import Desk, Table, testing

TOKEN = "the-owner-token-of-the-benchmark"
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, text/event-stream"}
CALLS = 30


def read_orders(count: int) -> list[dict[str, Any]]:
    return [{"id": n, "store": f"Store {n % 40}", "price": n * 0.37} for n in range(count)]


def mcp(rounds: int) -> None:
    """A read through MCP, with sign-in, masking and audit, beside a bare tool of the SDK."""
    bare = MCPServer("bare", log_level="WARNING")
    bare.tool()(read_orders)
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        desk = Desk(token=TOKEN, data_dir=folder, limits={"sends_per_minute": 1_000_000})

        @desk.slice()
        def orders(count: int) -> Table:
            return Table(read_orders(count))

        apps = {
            "Frontdesk": desk,
            "the SDK alone": bare.streamable_http_app(stateless_http=True, json_response=True),
        }
        urls = {name: stack.enter_context(testing.serve(app)) for name, app in apps.items()}
        client = stack.enter_context(httpx.Client(headers=HEADERS, trust_env=False))
        for count in (5, 2000):
            samples = {
                name: [_call(client, url, count) for _ in range(rounds * CALLS + 1)][1:]
                for name, url in urls.items()
            }
            compare(f"{count:,} rows", "ms", samples)


def _call(client: httpx.Client, url: str, count: int) -> float:
    params = {"name": "read_orders", "arguments": {"count": count}}
    began = time.perf_counter()
    reply = client.post(
        f"{url}/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    )
    elapsed = time.perf_counter() - began
    assert not reply.json()["result"]["isError"], reply.text
    return elapsed * 1000
