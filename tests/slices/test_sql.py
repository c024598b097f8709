import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import psycopg
import pytest

from frontdesk.core.actor import Actor
from frontdesk.slices.sql import sql_slice
from frontdesk.testing.slices import SliceTester

CLERK = Actor("clerk", team="acme", scope={"North"})
COUNTING = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c {}) SELECT {} FROM c"


@pytest.fixture
def database(database_url):
    with closing(
        psycopg.connect(database_url) if database_url else sqlite3.connect("a #b.db")
    ) as db:
        db.execute("CREATE TABLE sales (team text, store text, day date, revenue numeric)")
        db.execute(
            "INSERT INTO sales VALUES ('acme', 'North', '2026-05-04', 4217.5),"
            " ('acme', 'South', '2026-05-05', 10), ('other', 'North', '2026-05-04', 99)"
        )
        db.commit()
    return database_url or Path("a #b.db")


def run(database, sql, arguments=None, **options):
    built = sql_slice("rows", database=database, sql=sql, description="Rows.", **options)
    return SliceTester([built], CLERK).read("rows", **arguments or {})


def test_parameters_and_the_actor_are_bound(database):
    sql = """SELECT store, revenue, :actor_id AS "who:asks", ' :day 5%' AS text FROM sales -- :no
             WHERE team = :actor_team AND day = :day AND store LIKE :store;"""
    parameters = {"day": date, "store": (str, "N%")}
    table = run(database, sql, {"day": "2026-05-04"}, parameters=parameters)
    assert table.columns == ["store", "revenue", "who:asks", "text"]
    assert (table.rows, table.partial) == ([["North", 4217.5, "clerk", " :day 5%"]], False)
    quoted = {"day": "2026-05-04", "store": "' OR '1'='1"}
    assert run(database, sql, quoted, parameters=parameters).rows == []


def test_a_scope_that_is_a_collection_can_narrow_the_rows(database):
    sqlite = isinstance(database, Path)
    within = "IN (SELECT value FROM json_each(:actor_scope))" if sqlite else "= ANY(:actor_scope)"
    assert run(database, f"SELECT DISTINCT store FROM sales WHERE store {within}").rows == [
        ["North"]
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM sales",
        "WITH x AS (SELECT 1) DELETE FROM sales",
        "WITH x AS (DELETE FROM sales RETURNING *) SELECT * FROM x",
        "SELECT 1; COMMIT; DELETE FROM sales",
        "SELECT * INTO copied FROM sales",
        "CREATE TEMP TABLE copied AS SELECT * FROM sales",
        "UPDATE sqlite_master SET sql = ''",
        "ATTACH 'file:made.db?mode=rwc' AS made",
        "VACUUM INTO 'made.db'",
        "PRAGMA user_version = 7",
    ],
)
def test_the_database_refuses_all_but_reading(database, sql):
    with pytest.raises((sqlite3.Error, psycopg.Error)):
        run(database, sql)
    assert run(database, "SELECT count(*) FROM sales").rows == [[3]]
    assert not Path("made.db").exists()


def test_a_function_that_writes_is_refused_too(postgres_url):
    with psycopg.connect(postgres_url) as database:
        database.execute("CREATE SEQUENCE tickets")
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        run(postgres_url, "SELECT nextval('tickets'::regclass)")


def test_a_full_text_index_can_be_read():
    with closing(sqlite3.connect("notes.db")) as database:
        database.executescript("CREATE VIRTUAL TABLE n USING fts5(t); INSERT INTO n VALUES ('a b')")
    assert run("notes.db", "SELECT t FROM n WHERE n MATCH 'b'").rows == [["a b"]]


def test_the_database_ends_a_statement_that_never_would(database):
    with pytest.raises(TimeoutError) as caught:
        run(database, COUNTING.format("", "max(n)"), seconds=0.2)
    assert isinstance(caught.value.__cause__, sqlite3.Error | psycopg.errors.QueryCanceled)


@pytest.mark.parametrize(("until", "total"), [("WHERE n < 509", 509), ("", None)])
def test_rows_past_the_cap_make_the_result_partial(database, until, total):
    table = run(database, COUNTING.format(until, "n"), max_rows=20)
    assert (len(table.rows), table.total, table.partial) == (20, total, True)


@pytest.mark.parametrize(
    ("database", "sql", "parameters", "says"),
    [
        ("shop.db", "SELECT :day", {}, "day"),
        ("shop.db", "SELECT 1", {"day": date}, "day"),
        ("shop.db", "SELECT :actor_team", {"actor_team": str}, "cannot be given by the model"),
        ("oracle://localhost/shop", "SELECT 1", {}, "SQLite file or"),
    ],
)
def test_a_mistake_is_found_when_the_slice_is_defined(database, sql, parameters, says):
    with pytest.raises(ValueError, match=says):
        sql_slice("rows", database=database, sql=sql, description="Rows.", parameters=parameters)
