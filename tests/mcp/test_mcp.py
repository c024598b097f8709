"""/mcp through the official client, on two workers mounted under a prefix."""

import asyncio
import json
import sqlite3
from contextlib import ExitStack, asynccontextmanager, closing
from datetime import date
from itertools import cycle

import httpx2
import pytest
from fastapi import FastAPI
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from frontdesk import Desk, SliceContext, Table, sql_dataset, testing
from frontdesk.core.actor import ADMIN
from frontdesk.core.wire import new_id
from tests.docs.pages import examples
from tests.site import SECRET, Caller, signed
from tests.slices.boxes import KEY

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


def worker(folder):
    limits = {"slice_chars": 5000, "sends_per_minute": 40}
    desk = Desk(jwt_secret=SECRET, data_dir=folder, limits=limits)

    @desk.slice(href="/orders?since={since}")
    async def orders(ctx: SliceContext, since: date, count: int = 1) -> Table:
        """The user's own orders."""
        return Table([{"owner": ctx.actor.id, "zone": ctx.time_zone, "note": f"\n{KEY}"}] * count)

    @desk.slice(role="hr")
    def payroll() -> str:
        """Wages."""
        return "900"

    @desk.slice()
    def broken() -> str:
        raise RuntimeError("the database's password")

    query = "SELECT store, price FROM sales WHERE seller = :actor_id"
    desk.add_slice(
        sql_dataset("sales", database=folder / "shop.db", sql=query, description="Sales.")
    )
    host = FastAPI()
    host.mount("/chat", desk)
    return host


@pytest.fixture(scope="module")
def urls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp")
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.executescript(
            "CREATE TABLE sales (seller TEXT, store TEXT, price INTEGER);"
            "INSERT INTO sales VALUES ('ann', 'N', 1), ('ann', 'N', 2), ('bob', 'N', 40);"
        )
    with ExitStack() as stack:
        yield [stack.enter_context(testing.serve(worker(folder))) + "/chat" for _ in range(2)]


@asynccontextmanager
async def client(urls, token, mode="auto", query=""):
    """Each request goes to the other worker."""
    ports = cycle(httpx2.URL(url).port for url in urls)

    async def balance(request):
        request.url = request.url.copy_with(port=next(ports))

    headers = {"Authorization": f"Bearer {token}"}
    http = httpx2.AsyncClient(headers=headers, event_hooks={"request": [balance]}, trust_env=False)
    transport = streamable_http_client(f"{urls[0]}/mcp{query}", http_client=http)
    async with http, Client(transport, mode=mode) as connected:
        yield connected


async def names(connected):
    return [tool.name for tool in (await connected.list_tools()).tools]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_each_user_reads_their_own_rows_masked_bounded_and_audited(urls, mode):
    team = new_id()

    async def journey(user):
        async with client(urls, signed(user, team=team), mode, "?timeZone=Asia/Tokyo") as mine:
            tools = {tool.name: tool for tool in (await mine.list_tools()).tools}
            assert all(tool.annotations.read_only_hint for tool in tools.values())
            assert tools["read_orders"].input_schema["required"] == ["since"]
            assert "price" in tools["read_sales"].description

            result = await mine.call_tool("read_orders", {"since": "2026-05-04", "count": None})
            body = result.structured_content
            assert json.loads(result.content[0].text) == body
            assert body["rows"] == [[user, "Asia/Tokyo", "\n[redacted]"]]
            assert body["source"] == {"label": "Orders", "href": "/orders?since=2026-05-04"}

            large = await mine.call_tool("read_orders", {"since": "2026-05-04", "count": 2000})
            assert large.structured_content["partial"]
            assert 4000 < len(large.content[0].text) <= 5000
            total = await mine.call_tool("read_sales", {"select": ["sum(price)"]})
            return total.structured_content["rows"]

    assert await asyncio.gather(journey("ann"), journey("bob")) == [[[3]], [[40]]]
    with Caller(urls[0], signed("admin", ADMIN, team=team)) as admin:
        entries = admin.ok("GET", "/api/admin/audit")["entries"]
    reads = [each for each in entries if each["action"] == "slice.read"]
    assert sorted(each["userId"] for each in reads) == ["ann"] * 3 + ["bob"] * 3
    assert {each["detail"]["via"] for each in reads} == {"mcp"}


async def test_a_user_without_the_role_gets_no_trace_of_the_slice(urls):
    async with client(urls, signed("boss", "hr")) as boss, client(urls, signed("clerk")) as clerk:
        assert (await boss.call_tool("read_payroll")).structured_content["text"] == "900"
        listed = await clerk.list_tools()
        assert listed.cache_scope == "private"
        assert "payroll" not in f"{listed} {clerk.instructions}".lower()
        unknown = await clerk.call_tool("read_nothing")
        assert unknown.is_error
        for name in "read_payroll", "describe", "compute":
            assert await clerk.call_tool(name) == unknown


async def test_a_failure_is_a_tool_error_that_tells_only_what_the_caller_can_mend(urls):
    async with client(urls, signed(new_id())) as mine:
        bad = await mine.call_tool("read_orders", {"since": "soon"})
        failed = await mine.call_tool("read_broken")
        assert (bad.is_error, failed.is_error) == (True, True)
        assert "since: Input should be a valid date" in bad.content[0].text
        assert "password" not in str(failed)
    async with client(urls[:1], signed(new_id())) as eager:
        calls = [eager.call_tool("read_orders", {"since": "2026-05-04"}) for _ in range(43)]
        refused = [each for each in await asyncio.gather(*calls) if each.is_error]
    assert ["Too many calls" in each.content[0].text for each in refused] == [True] * 3


async def test_an_admin_s_switches_hold_at_once(urls):
    team = new_id()
    token = signed("admin", ADMIN, team=team)
    with Caller(urls[1], token) as admin:
        async with client(urls, token) as mine:
            assert "read_orders" in await names(mine)
            admin.ok("POST", "/api/concierge/config", {"enabledSlices": ["broken", "sales"]})
            assert await names(mine) == ["read_broken", "read_sales"]
            assert (await mine.call_tool("read_orders", {"since": "2026-05-04"})).is_error
        admin.ok("POST", "/api/admin/features", {"mcp": False})
        refusal = admin.post("/mcp", json=LIST, headers=ACCEPT)
    assert (refusal.status_code, refusal.json()["code"]) == (403, "FEATURE_DISABLED")


def test_a_request_that_is_not_signed_in_or_not_usable_is_refused(urls):
    with Caller(urls[0], None) as nobody, Caller(urls[0], signed("ann")) as ann:
        refusal = nobody.post("/mcp", json=LIST, headers=ACCEPT)
        assert refusal.status_code == 401
        assert refusal.headers["www-authenticate"].startswith("Bearer")
        assert ann.post("/mcp", json=LIST, headers=ACCEPT).status_code == 200
        foreign = ACCEPT | {"Origin": "https://other.example"}
        assert ann.post("/mcp", json=LIST, headers=foreign).status_code == 403
        assert ann.post("/mcp?timeZone=Mars", json=LIST, headers=ACCEPT).status_code == 400
        assert ann.post("/mcp", json=["x" * 3_000_000], headers=ACCEPT).status_code == 413
        assert ann.get("/mcp", headers=ACCEPT).status_code == 405


async def test_the_manual_s_example(monkeypatch):
    monkeypatch.setenv("FRONTDESK_JWT_SECRET", SECRET)
    given = {}
    exec(examples("docs/slices.md", "python")[0] + examples("docs/mcp.md", "python")[0], given)
    with testing.serve(given["desk"]) as url:
        result = await given["sales"](f"{url}/mcp", signed("ann", "finance", desk_scope=["North"]))
    assert result == json.loads(examples("docs/mcp.md", "json")[1])
