"""Lists, history, search and export, at 10,000 and at 1,000,000 stored messages."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, insert, text

from bench import servers
from bench.bystander import with_bystander
from bench.client import Client, clients, timed
from bench.report import compare
from frontdesk.core.actor import ADMIN
from frontdesk.core.events import Done
from frontdesk.store import migrations, search, tables
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation, Run, row_of
from frontdesk.store.state import Details, Memo
from frontdesk.testing import ScriptedModel
from tests.rigs.postgres import ScratchPostgres

LIST = "/api/concierge/conversations"
USERS, TURNS, LONG_TURNS = 5, 10, 2_500
# Words are as unevenly common as in real text.
WORDS = [f"w{number}x" for number in range(20_000)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


async def stored(rounds: int) -> None:
    """Pages of a small and a large store, on SQLite and on PostgreSQL."""
    with ScriptedModel("Done.", record=False) as model, ScratchPostgres() as postgres:
        for kind in ("SQLite", "PostgreSQL"):
            times: dict[str, dict[str, list[float]]] = defaultdict(dict)
            for messages in (10_000, 1_000_000):
                url = postgres.create_database() if kind == "PostgreSQL" else None
                async for work, samples in _measure(model, url, messages):
                    times[work][f"{messages:,}"] = samples
            for work, samples_by_size in times.items():
                compare(f"{kind}, {work}", "ms", samples_by_size)


async def _measure(
    model: ScriptedModel, url: str | None, messages: int
) -> AsyncIterator[tuple[str, list[float]]]:
    with TemporaryDirectory() as folder:
        (Path(folder) / "frontdesk").mkdir()
        with closing(Database(url, Path(folder) / "frontdesk")) as database:
            database.run(True, migrations.upgrade)
            for conversations in _batches(messages):
                database.run(True, _store, conversations)
            if url:  # As PostgreSQL does by itself after a while.
                database.run(False, lambda connection: connection.execute(text("VACUUM ANALYZE")))
        variables = {"FRONTDESK_DATA_DIR": folder, "FRONTDESK_DATABASE_URL": url or ""}
        with servers.frontdesk(model.url, **variables) as server:
            async with clients(server) as client:
                user, admin = client("user-0"), client("root", ADMIN)
                socket, export = await user.socket(), partial(user.raw, f"{LIST}/long/export")
                works = {
                    "list": partial(user.raw, LIST),
                    "list, the whole team's": partial(admin.raw, LIST, all="true"),
                    "list, on the socket": partial(socket.call, "currychat.sessions.list"),
                    "open 5,000 messages": partial(user.raw, f"{LIST}/long"),
                    "search, a common word": partial(user.raw, LIST, q=WORDS[3]),
                    "search, a rare word": partial(user.raw, LIST, q=WORDS[-1]),
                    "search, two words": partial(user.raw, LIST, q=f"{WORDS[40]} {WORDS[90]}"),
                    "search, a word's start": partial(user.raw, LIST, q="w12"),
                    "search, the whole team's": partial(admin.raw, LIST, q=WORDS[40], all="true"),
                    "ask": partial(user.raw, "/api/concierge/chat", {"message": "Hello"}),
                }
                for work, action in works.items():
                    yield work, await timed(action)
                yield "export 5,000 messages", await timed(export, 10)
                yield "delete one", await _deletions(user)
                await with_bystander(server.port, f"Export at {messages:,}", export)


async def _deletions(user: Client) -> list[float]:
    listed = (await user.json(LIST, limit="4"))["conversations"]
    ids = iter([each["id"] for each in listed if each["id"] != "long"])
    return await timed(lambda: user.delete(f"{LIST}/{next(ids)}"), 2)


def _batches(messages: int) -> Iterator[list[tuple[Conversation, list[Run]]]]:
    """A few users own everything, so that each one's share grows with the store."""
    random = Random(1)

    def words(count: int) -> str:
        return " ".join(random.choices(WORDS, cum_weights=WEIGHTS, k=count))

    def conversation(number: int, turns: int) -> tuple[Conversation, list[Run]]:
        made = Conversation("concierge", "default", f"user-{number % USERS}", words(5))
        if turns == LONG_TURNS:
            made.id = "long"
        elif number % 4 == 1:
            made.kind, made.session_key, made.details = "agent", made.id, Details(agent_id="desk")
        ended = {
            "status": "completed",
            "outcome": Done().model_dump(),
            "memo": Memo(taint=["sales"]),
        }
        whose = made.id, made.team, made.user_id
        return made, [
            Run(*whose, words(10), seq=n + 1, follows=n, text=words(50), **ended)
            for n in range(turns)
        ]

    yield [conversation(0, LONG_TURNS)]
    for start in range(0, (messages // 2 - LONG_TURNS) // TURNS, 250):
        yield [conversation(number, TURNS) for number in range(start, start + 250)]


def _store(connection: Connection, batch: list[tuple[Conversation, list[Run]]]) -> None:
    connection.execute(insert(tables.conversations), [row_of(made) for made, _ in batch])
    connection.execute(insert(tables.runs), [row_of(run) for _, runs in batch for run in runs])
    for made, runs in batch:
        said = [search.Said(run.message, run.text, ["sales"]) for run in runs]
        search.add(connection, made, *said)
