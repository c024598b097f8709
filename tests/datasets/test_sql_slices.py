"""`sql_slice` on all three databases: the pool, the user's zone, and odd values."""

import sqlite3
from contextlib import closing

import pymysql
import pytest

from frontdesk import Actor, sql_slice
from frontdesk.testing import SliceTester


def run(url, sql, time_zone="UTC", **options):
    built = sql_slice("rows", database=url, sql=sql, description="Rows.", **options)
    actor = Actor("clerk", team="acme", scope={1, 2, 7})
    return SliceTester([built], actor, time_zone=time_zone).read("rows")


def test_a_timestamps_date_is_the_users(shop):
    sql = "SELECT date(paid) FROM sales WHERE id = 1"
    days = [run(shop.database.url, sql, zone).rows for zone in ("Asia/Tokyo", "UTC", "Etc/Unknown")]
    assert days == [[["2026-02-01"]], [["2026-01-31"]], [["2026-01-31"]]]


@pytest.mark.parametrize("mapping", [dict, frozendict])
def test_a_scope_that_is_a_mapping_is_json_on_sqlite(shops, mapping):
    sql = "SELECT :actor_scope ->> '$.store.id'"
    built = sql_slice("rows", database=shops("sqlite").database.url, sql=sql, description="Rows.")
    actor = Actor("clerk", scope=mapping(store=mapping(id=7)))
    assert SliceTester([built], actor).read("rows").rows == [[7]]


def test_sqlite_moves_a_time_without_an_offset_only_when_asked(shops):
    sql = "SELECT date(shipped), user_time(shipped), date(2461000), date('x') FROM sales LIMIT 1"
    assert run(shops("sqlite").database.url, sql, "America/New_York").rows == [
        ["2026-02-01", "2026-01-31 22:00:00", "2025-11-20", None]
    ]


@pytest.mark.parametrize(
    ("kind", "ask", "end"),
    [
        ("postgres", "SELECT pg_backend_pid()", "SELECT pg_terminate_backend({}, 10000)"),
        ("mysql", "SELECT connection_id()", "KILL {}"),
    ],
)
def test_a_connection_is_kept_and_replaced_when_it_is_lost(new_database, kind, ask, end):
    database = new_database(kind)
    ((first,),) = run(database.url, ask).rows
    assert run(database.url, ask).rows == [[first]]
    database.run(end.format(first))
    assert run(database.url, ask).rows != [[first]]


def test_mysql_binds_values_cuts_rows_and_keeps_the_time(shops):
    url = shops("mysql").database.url
    sql = """SELECT id, 'it\\'s :no 5%' AS `:nor` FROM sales # :never
             WHERE team = :actor_team AND id IN :actor_scope;"""
    assert run(url, sql).rows == [[1, "it's :no 5%"], [2, "it's :no 5%"]]

    def sevens(power):
        return ", ".join(f"sales s{index}" for index in range(power))

    for power, total in ((3, 343), (10, None)):
        table = run(url, f"SELECT s0.id FROM {sevens(power)}", max_rows=20, seconds=25)
        assert (len(table.rows), table.total, table.partial) == (20, total, True)
    with pytest.raises(TimeoutError):
        run(url, f"SELECT sum(s0.id) FROM {sevens(13)}", seconds=0.2)


def test_mysql_refuses_all_but_reading(new_database):
    database = new_database("mysql")
    database.run(
        "CREATE TABLE t AS SELECT 1 AS a",
        "CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM t; RETURN 1; END",
    )
    for sql in (
        "DELETE FROM t",
        "DROP TABLE t",
        "SELECT 1; DELETE FROM t",
        "SET SESSION TRANSACTION READ WRITE",
        "SELECT a INTO @kept FROM t",
        "SELECT wipe()",
    ):
        with pytest.raises(pymysql.MySQLError):
            run(database.url, sql)
    assert run(database.url, "SELECT * FROM t").rows == [[1]]


def test_no_value_is_changed_or_fatal(shops):
    sql = """SELECT interval '-5 minutes', interval '1 month', interval '-1 year 2 days 00:00:01.5',
             'infinity'::timestamptz, date '0044-03-15 BC', time '24:00', 1 AS name, 2 AS name"""
    table = run(shops("postgres").database.url, sql)
    assert table.columns[-2:] == ["name", "name_2"]
    assert table.rows[0][:3] == ["-5 minutes", "1 month", "-1 year 2 days 1.5 seconds"]
    assert table.rows[0][3:] == ["infinity", "0044-03-15 BC", "24:00:00", 1, 2]
    sql = "SELECT TIME '-00:05:00', TIME '09:30:00'"
    assert run(shops("mysql").database.url, sql).rows == [["-5 minutes", "09:30:00"]]
    with closing(sqlite3.connect("bad.db")) as database:
        database.executescript(
            "CREATE TABLE t AS SELECT CAST(x'41ff' AS TEXT) UNION ALL SELECT 'b'"
        )
    assert run("bad.db", "SELECT * FROM t").rows == [["A\ufffd"], ["b"]]
