"""A large table on its way through HTTP, and what another user's stream notices of it."""

from functools import partial

from bench import servers
from bench.bystander import with_bystander
from bench.client import Client, clients
from frontdesk.testing import Call, ScriptedModel

_CONCIERGE = "/api/concierge"
_TOTALS = {"from": "r1", "select": ["store", "sum(amount)"]}


async def large_tables(rounds: int) -> None:
    """Reading, computing over, opening and exporting a table of 100,000 rows, over HTTP."""
    with ScriptedModel(record=False) as model, servers.frontdesk(model.url, LEDGER="1") as server:
        async with clients(server) as client:
            for rows in (100, 100_000):  # The first also loads the code.
                await _journey(server, model, client("ann"), rows)


async def _journey(server: servers.Server, model: ScriptedModel, user: Client, rows: int) -> None:
    async def step(work: str, path: str, body: object = None, **query: str) -> None:
        action = partial(user.raw, path, body, **query)
        await with_bystander(server.port, f"{rows:,} rows: {work}", action)

    reading = model.script(Call("read_ledger", {"rows": rows}), "Order 77 came to 0.77.")
    await step("read, and check a figure", f"{_CONCIERGE}/chat", {"message": reading.marker})
    id = (await user.json(f"{_CONCIERGE}/conversations"))["conversations"][0]["id"]
    conversation = f"{_CONCIERGE}/conversations/{id}"
    answer = (await user.json(conversation))["messages"][-1]
    assert len(answer["reads"][0]["table"]["rows"]) == rows

    computing = model.script(Call("compute", _TOTALS), "Done.")
    follow_up = {"message": computing.marker, "conversationId": id}
    await step("compute in a later turn", f"{_CONCIERGE}/chat", follow_up)
    assert (await user.json(conversation, limit=2))["messages"][-1]["reads"], "compute failed"
    await step("open the conversation", conversation, limit="2", before="2")
    await step("follow the ended run", f"/api/runs/{answer['runId']}/events")
    table = f"/api/runs/{answer['runId']}/tables/{answer['reads'][0]['readId']}"
    await step("sorted CSV", table, sort="3")
    await step("export as Markdown", f"{conversation}/export")
    await step("export as JSON", f"{conversation}/export", format="json")
