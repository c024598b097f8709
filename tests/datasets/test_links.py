"""No sum is doubled by a join, whatever a link's declaration says."""

import time

import pytest

from frontdesk import BadArguments, sql_dataset
from frontdesk.slices.datasets import uniqueness
from frontdesk.slices.sql.databases import address_of, database_at
from frontdesk.slices.sql.statements import split, with_values
from tests.datasets.databases import view

BY_NAME = {"select": ["owner.name", "sum(price)"]}


def linked(database, owners="SELECT * FROM owners", **options):
    options |= {"database": database.url, "description": ""}
    links = {"owner": ("owner_id", "owners.id")}
    return view(
        [
            sql_dataset("owners", sql=owners, **options),
            sql_dataset("sales", sql="SELECT * FROM sales", links=links, **options),
        ]
    )


@pytest.fixture
def keyless(database):
    database.run(
        "CREATE TABLE owners (id INTEGER, name VARCHAR(9))",
        "CREATE TABLE sales (owner_id INTEGER, price INTEGER)",
        "INSERT INTO owners VALUES (1, 'Ada'), (2, 'Bo'), (NULL, 'x'), (NULL, 'y')",
        "INSERT INTO sales VALUES (1, 10), (2, 5)",
    )
    return database


def test_a_key_that_comes_to_repeat_is_refused_at_the_next_read(keyless, caplog):
    for _ in range(2):
        assert linked(keyless).run("sales", BY_NAME).rows == [["Ada", 10], ["Bo", 5]]
    keyless.run("INSERT INTO owners VALUES (1, 'Ada')")
    for id, query in (("sales", BY_NAME), ("owners", {"select": ["sum(sales.price)"]})):
        with pytest.raises(BadArguments, match="several rows have the same id of owners"):
            linked(keyless).run(id, query)
    assert "id of owners, which is not unique" in caplog.text
    keyless.run("DELETE FROM owners WHERE id = 1")
    assert linked(keyless).run("sales", BY_NAME).rows == [["Bo", 5], [None, 10]]


def test_of_a_table_too_large_to_check_the_rows_that_are_reached_are(keyless, monkeypatch):
    monkeypatch.setattr(uniqueness, "_learn", lambda *_: uniqueness._Known(False, is_large=True))
    keyless.run("INSERT INTO owners VALUES (1, 'Twin')")
    assert linked(keyless).run("sales", BY_NAME | {"where": "price < 9"}).rows == [["Bo", 5]]
    for where in ("price > 9", "owner.name = 'Ada'", "sum(owner.sales.price) < 9", None):
        with pytest.raises(BadArguments, match="several rows"):
            linked(keyless).run("sales", BY_NAME | {"where": where})


def test_a_link_that_cannot_be_checked_in_time_is_not_trusted(new_database, caplog):
    database = new_database("postgres")
    database.run("CREATE TABLE sales AS SELECT 1 AS owner_id, 10 AS price")
    endless = "SELECT owner_id AS id, 'Ada' AS name FROM sales WHERE pg_sleep(600) IS NOT NULL"
    for id in ("owners", "sales"):  # Their columns are learned with time to spare.
        linked(database, endless).describe(id)
    with pytest.raises(BadArguments, match="no time to check"):
        linked(database, endless, seconds=1).run("sales", BY_NAME)
    assert "id of owners, which needs a unique index" in caplog.text


def test_a_row_that_is_written_after_the_check_is_not_seen(keyless, monkeypatch):
    def check_and_write(*arguments):
        uniqueness.check_links(*arguments)
        keyless.run("INSERT INTO owners VALUES (1, 'Ada')")

    if keyless.kind == "sqlite":
        keyless.run("PRAGMA journal_mode = WAL")
    monkeypatch.setattr("frontdesk.slices.datasets.view.check_links", check_and_write)
    assert linked(keyless).run("sales", BY_NAME).rows == [["Ada", 10], ["Bo", 5]]


def test_only_a_constraint_spares_the_check(database):
    database.run(
        """CREATE TABLE t (id INTEGER PRIMARY KEY, team VARCHAR(9) NOT NULL, n INTEGER NOT NULL,
           other INTEGER NOT NULL, UNIQUE (team, n))""",
        "CREATE INDEX by_other ON t (other)",
        "CREATE TABLE bare (id INTEGER)",
        "CREATE VIEW v AS SELECT id AS code, other FROM t",
    )
    database.insert("t", [(n, f"t{n % 9}", n, n) for n in range(200)])
    keys = {
        "SELECT * FROM t": ["id", "team n"],
        "SELECT * FROM t WHERE team = :actor_team -- the scope": ["id", "n"],
        "SELECT * FROM v": ["code"],
    }
    not_keys = {
        "SELECT * FROM t": ["n", "team", "other"],
        "SELECT * FROM bare": ["id"],
        "SELECT * FROM t WHERE team = :actor_team OR n > 5": ["n"],
        "SELECT other AS id FROM t": ["id"],
        "SELECT id % 2 AS id FROM t": ["id"],
        "SELECT 1 AS id FROM t": ["id"],
        "SELECT id FROM t UNION ALL SELECT id FROM t": ["id"],
        "SELECT t.id FROM t JOIN t u ON u.team = t.team": ["id"],
        "SELECT t.id FROM t LEFT JOIN bare ON bare.id = t.id": ["id"],
        "SELECT t.id FROM t, bare": ["id"],
        "SELECT team, n % 2 AS odd FROM t GROUP BY 1, 2": ["team"],
    }
    pool = database_at(*address_of("t", database.url))
    with pool.session("UTC", time.monotonic() + 60) as session:
        for expected, cases in ((True, keys), (False, not_keys)):
            for sql, columns in cases.items():
                statement = with_values(split(sql, database.kind), {"actor_team": "t1"})
                for each in columns:
                    assert session.is_key(statement, each.split()) == expected, (sql, each)


@pytest.mark.parametrize(
    ("key", "other", "matches"), [("COLLATE NOCASE", "", 15), ("", "COLLATE NOCASE", 10)]
)
def test_a_link_matches_by_the_collation_of_its_key(new_database, key, other, matches):
    database = new_database("sqlite")
    database.run(
        f"CREATE TABLE owners (id TEXT PRIMARY KEY {key}, name TEXT, credit INTEGER)",
        f"CREATE TABLE sales (owner_id TEXT {other}, price INTEGER)",
        "INSERT OR IGNORE INTO owners VALUES ('a', 'Ada', 100), ('A', 'Bo', 0)",
        "INSERT INTO sales VALUES ('a', 10), ('A', 5)",
    )
    assert linked(database).run("sales", BY_NAME).rows[0] == ["Ada", matches]
    query = {"select": ["name", "sum(credit)", "sum(sales.price)"]}
    assert linked(database).run("owners", query).rows[0] == ["Ada", 100, matches]


def test_a_number_matches_one_spelling_of_a_key_that_is_text(database):
    database.run(
        "CREATE TABLE owners (id VARCHAR(9) PRIMARY KEY, name VARCHAR(9))",
        "CREATE TABLE sales (owner_id INTEGER, price INTEGER)",
        "INSERT INTO owners VALUES ('1', 'Ada'), ('01', 'Bo')",
        "INSERT INTO sales VALUES (1, 10)",
    )
    assert linked(database).run("sales", BY_NAME).rows == [["Ada", 10]]


@pytest.mark.parametrize(
    ("key", "total"), [("utf8mb4_unicode_ci", 15), ("latin1_swedish_ci", 15), ("latin1_bin", 10)]
)
def test_in_mysql_a_link_may_join_two_collations(new_database, key, total):
    database = new_database("mysql")
    database.run(
        f"CREATE TABLE owners (id VARCHAR(9) COLLATE {key} PRIMARY KEY, name VARCHAR(9))",
        "CREATE TABLE sales (owner_id VARCHAR(9), price INTEGER)",
        "INSERT IGNORE INTO owners VALUES ('a', 'Ada'), ('A', 'Bo')",
        "INSERT INTO sales VALUES ('a', 10), ('A', 5)",
    )
    assert linked(database).run("sales", BY_NAME).rows[0] == ["Ada", total]


def test_a_field_with_the_name_of_a_link_is_not_counted_in_its_place(keyless):
    datasets = linked(keyless, "SELECT id, name AS sales FROM owners")
    with pytest.raises(BadArguments, match=r"count\(sales.\*\).*count\(owners.sales\)"):
        datasets.run("owners", {"select": ["count(sales)"]})
    query = {"select": ["count(sales.*)", "count(owners.sales)"]}
    assert datasets.run("owners", query).rows == [[2, 4]]
