"""A database that a release wrote opens whole, on SQLite and copied to PostgreSQL.

Each file in releases/ is the dump of one, beside what that release answered from it.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from frontdesk import Table
from frontdesk.core.actor import ADMIN, OPERATOR
from tests.commands import frontdesk
from tests.site import Site

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.sql"))


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], then[name]) for name in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    if isinstance(then, str) and then.startswith("id: "):
        return holds(events(now), events(then))
    return now == then


def events(stream):
    parts = [part.split("\ndata: ") for part in stream.strip().split("\n\n")]
    return [[cursor.removeprefix("id: "), json.loads(data)] for cursor, data in parts]


@pytest.mark.parametrize("dump", RELEASES, ids=lambda dump: dump.stem)
def test_it_opens_whole(dump, database_url, model):
    Path("data/frontdesk").mkdir(parents=True)
    with closing(sqlite3.connect("data/frontdesk/frontdesk.sqlite")) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
    if database_url:
        assert frontdesk("db", "copy", database_url).returncode == 0

    site = Site(database_url=database_url, model_url=model.url)
    site.desk.slice(id="sales")(lambda: Table([]))
    with site:
        user = site.user("user-1", ADMIN, OPERATOR, team="north")
        for method, path, then in json.loads(dump.with_suffix(".json").read_bytes()):
            response = user.request(method, path).raise_for_status()
            assert holds(response.text if isinstance(then, str) else response.json(), then), path

        (found,) = user.ok("GET", "/api/concierge/conversations", q="perigueux")["conversations"]
        question = {"message": "And today?", "conversationId": found["id"]}
        run_id = user.ok("POST", "/api/concierge/runs", question)["runId"]
        assert user.events(run_id)[-1]["type"] == "done"
    assert "4217" in str(model.requests[-1].body)
