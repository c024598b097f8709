"""A database that a release wrote opens whole, on SQLite, on PostgreSQL, and copied there.

Each file in releases/ is the dump of one, beside what that release answered from it.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import JSON, MetaData, null, text

from frontdesk import Table
from frontdesk.core.actor import ADMIN, OPERATOR
from frontdesk.store import migrations
from frontdesk.store.database import Database
from tests.commands import frontdesk
from tests.site import Site

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.sql"))


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], then[name]) for name in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=True))
    if isinstance(then, str) and then.startswith("id: "):
        return holds(events(now), events(then))
    return now == then


def events(stream):
    parts = [part.split("\ndata: ") for part in stream.strip().split("\n\n")]
    return [[cursor.removeprefix("id: "), json.loads(data)] for cursor, data in parts]


def restore_on_postgres(url, file):
    """As that release would have left it there, so that the migrations run on PostgreSQL too."""

    def fill(target, source):
        (version,) = source.execute("SELECT * FROM fd_version").fetchone()
        migrations.upgrade(target, version)
        schema = MetaData()
        schema.reflect(target)
        for table in schema.sorted_tables:
            rows = source.execute(f"SELECT * FROM {table.name}")
            columns = [table.c[name] for name, *_ in rows.description]
            for row in rows if table.name != "fd_version" else ():
                target.execute(table.insert().values(dict(map(typed, columns, row, strict=True))))
        for name in ("fd_audit", "fd_notices", "fd_search"):
            target.execute(text(f"SELECT setval('{name}_id_seq', max(id)) FROM {name}"))

    def typed(column, value):
        if value is not None and isinstance(column.type, JSON):
            return column, json.loads(str(value))
        return column, null() if value is None else value

    with closing(sqlite3.connect(file)) as source, closing(Database(url, Path())) as database:
        database.run(True, fill, source)


@pytest.mark.parametrize("dump", RELEASES, ids=lambda dump: dump.stem)
@pytest.mark.parametrize("where", ["sqlite", "postgres", "copied"])
def test_it_opens_whole(dump, where, model, request):
    file = Path("data/frontdesk/frontdesk.sqlite")
    file.parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
    database_url = None if where == "sqlite" else request.getfixturevalue("postgres_url")
    if where == "postgres":
        restore_on_postgres(database_url, file)
    elif where == "copied":
        assert frontdesk("db", "copy", database_url).returncode == 0

    site = Site(database_url=database_url, model_url=model.url)
    site.desk.slice(id="sales")(lambda: Table([]))
    with site:
        user = site.user("user-1", ADMIN, OPERATOR, team="north", name="User One")
        for method, path, then in json.loads(dump.with_suffix(".json").read_bytes()):
            response = user.request(method, path).raise_for_status()
            assert holds(response.text if isinstance(then, str) else response.json(), then), path

        (found,) = user.ok("GET", "/api/concierge/conversations", q="perigueux")["conversations"]
        admin = site.user("root", ADMIN, team="north")
        for words, count in [("perigueux", 0), ("sales were", 1)]:
            listed = admin.ok("GET", "/api/concierge/conversations", q=words, all=True)
            assert len(listed["conversations"]) == count
        assert "4217" not in admin.get(f"/api/concierge/conversations/{found['id']}").text
        question = {"message": "And today?", "conversationId": found["id"]}
        run_id = user.ok("POST", "/api/concierge/runs", question)["runId"]
        assert user.events(run_id)[-1]["type"] == "done"
    assert "4217" in str(model.requests[-1].body)
