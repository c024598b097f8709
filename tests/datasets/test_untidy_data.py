"""Values as companies really store them give the right result, or a note that says why not."""

import json
from datetime import UTC, datetime, timedelta, timezone
from itertools import product
from random import Random
from zoneinfo import ZoneInfo

import pytest

from frontdesk import BadArguments, Field, sql_dataset
from tests.datasets.databases import CLERK, MANAGER, one, view

ALL = "SELECT * FROM t"


def table(database, columns, rows, **options):
    database.run(f"CREATE TABLE t ({columns})")
    database.insert("t", rows)
    datasets = one(database.url, ALL, **options)
    return lambda *select, **query: datasets.run("t", {"select": list(select), **query})


def test_json_is_read_by_key_and_searched_for_an_item(database):
    doc = {"plan": "pro", "seats": 5, "sso": True, "gone": None, "größe": {"a b": ["x", 2]}}
    rows = [(1, json.dumps(doc), '["vip", "é", 2]'), (2, "{}", '["vip-old", 12]'), (3, None, None)]
    read = table(database, "id INTEGER, doc JSON, tags JSON", rows)
    members = ["doc->>'plan'", "(doc::jsonb->>'seats')::int + 1", "(doc->>'sso')::boolean"]
    members += ["doc->>'gone'", "doc->'größe'->'a b'->>1", "doc->'größe'->>'$.*'"]
    assert read(*members, order=["id"]).rows == [
        ["pro", 6, True, None, "2", None],
        *[[None] * 6] * 2,
    ]
    for where, ids in {
        "'vip' = any(tags)": [[1]],
        "'vip' <> all(tags)": [[2]],
        "2 = any(tags) and '2' = any(tags) and 'x' = any(doc->'größe'->'a b')": [[1]],
        "tags @> array['vip', 'é']": [[1]],
        "tags @> array['vip', 'vip-old']": [],
        "tags && array['vip', 'vip-old']": [[1], [2]],
    }.items():
        assert read("id", where=where, order=["id"]).rows == ids, where
    assert "The nearest values are 'pro'" in read("id", where="doc->>'plan' = 'Pro'").note


def test_text_that_is_taken_for_a_date_or_a_number_is_named(database):
    rows = [("a", "3/14/2026", "900"), ("a", "12/1/2025 9:30", "1000.5"), ("b", "", "1,200")]
    read = table(database, "kind VARCHAR(9), day VARCHAR(20), total VARCHAR(9)", rows)
    for where in ("day >= '2026-01-01'", "day::date >= '2026-01-01'"):
        assert "day has text such as '12/1/2025 9:30'" in read("count(*)", where=where).note
    assert "'3/14/2026'" in read("to_date(day, 'DD/MM/YYYY')").note
    days = read("to_date(day, 'MM/DD/YYYY') as d", order=["d"])
    assert (days.rows, days.note) == ([["2025-12-01"], ["2026-03-14"], [None]], None)
    assert "'1,200' that was not read as a number" in read("sum(total::numeric)").note
    assert read("sum(replace(total, ',', '')::numeric)").note is None
    assert read("sum(total::numeric) filter (where kind = 'a')").note is None
    assert read("sum(case when kind = 'a' then total::numeric end)").note is None
    large = read("total", where="kind = 'a' and total > 950")
    assert (large.rows, large.note) == ([["1000.5"]], None)


def test_sqlite_rows_after_those_that_gave_the_types_may_hold_anything(new_database):
    rows = [(1.5, 2, "2026-01-01", "2026-01-01 10:00:00")] * 300
    rows += [("n/a", "", "2026-01-01 18:00", ""), ("", "?", "unknown", "never")]
    read = table(new_database("sqlite"), "price REAL, n INTEGER, day TEXT, at DATETIME", rows)
    found = read("avg(price)", "max(n)", "count(distinct day)", "max(at)")
    assert found.rows == [[1.5, 2, 1, "2026-01-01T10:00:00"]]
    for value in ("n/a", "?", "unknown", "never"):
        assert f"such as '{value}'. They count as null" in found.note
    assert read("count(*)", where="price > 2 or n > 2").rows == [[0]]
    assert read("count(*)", where="price > 1").rows == [[300]]
    assert read("count(*)", where="day = '2026-01-01'").rows == [[301]]
    assert read("day", order=["day desc"], limit=1).rows == [["2026-01-01"]]
    assert read("price", order=["price desc"], limit=1).rows == [[1.5]]


def test_a_zero_date_in_mysql_is_null(new_database):
    database = new_database("mysql")
    database.run(
        "SET sql_mode = ''",
        "CREATE TABLE t (day DATE NOT NULL, at DATETIME NOT NULL)",
        "INSERT INTO t VALUES (0, 0), ('2026-01-31', '2026-01-31 12:00')",
    )
    datasets = one(database.url, ALL)
    for where in ("day < '2026-02-01'", "at < '2026-02-01'", "extract(year from at) < 2030"):
        assert datasets.run("t", {"select": ["count(*)"], "where": where}).rows == [[1]]
    for order in ("day", "day desc", "at", "at desc"):
        rows = datasets.run("t", {"order": [order]}).rows
        assert rows == [["2026-01-31", "2026-01-31T12:00:00"], [None, None]]


def test_flags_as_text_and_times_as_numbers(database):
    rows = [("t", 1769902200), ("FALSE", 1769902200250), ("Y", None)]
    fields = {"paid": Field(type="boolean"), "at": Field(type="datetime")}
    options = {"fields": fields, "time_zone": "Asia/Tokyo"}
    read = table(database, "paid VARCHAR(5), at BIGINT", rows, **options)
    found = read("paid", "at", "at::date", order=["at"])
    assert found.rows == [
        [True, "2026-02-01T08:30:00", "2026-02-01"],
        [False, "2026-02-01T08:30:00.250000", "2026-02-01"],
        [True, None, None],
    ]
    assert found.note is None


def test_sqlite_knows_the_flags_of_rails_and_the_times_of_prisma(new_database):
    rows = [("t", 1769902200000), ("f", 1769902200000)]
    read = table(new_database("sqlite"), "paid BOOLEAN, at DATETIME", rows)
    assert read("at", where="paid").rows == [["2026-01-31T23:30:00"]]


def test_sqlite_takes_a_query_of_many_steps_over_times_that_it_moves(new_database):
    database = new_database("sqlite")
    database.run("CREATE TABLE t0 AS SELECT 1769902200 AS at, '2.5' AS total")
    fields = {"at": Field(type="datetime"), "total": Field(type="decimal")}
    datasets = one(database.url, "SELECT * FROM t0", "Asia/Tokyo", fields=fields)
    step = {"select": ["month", "median(n) as n", "rank() over (order by median(n))"]}
    query = step
    for _ in range(4):
        query = step | {"then": query}
    first = ["to_char(at, 'YYYY-MM') as month", "median(total) as n"]
    assert datasets.run("t", {"select": first, "then": query}).rows == [["2026-02", 2.5, 1]]


def test_binary_keys_stay_apart(database):
    binary = "bytea" if database.kind == "postgres" else "BLOB"
    rows = [(b"\xff" * 16, b"a" * 99), (b"\x01" * 16, b"b" * 99)]
    read = table(database, f"id {binary}, file {binary}", rows)
    assert read("id", "count(*)").rows == [["01" * 16, 1], ["ff" * 16, 1]]
    assert read("file", where=f"id = '{'ff' * 16}'").rows == [["(99 bytes)"]]


def test_a_time_of_day_may_lack_its_first_zero_and_its_seconds(database):
    read = table(database, "opens VARCHAR(8)", [("9:00",), ("10:30",), (None,)])
    with pytest.raises(BadArguments, match="holds times of day"):
        read("max(opens)")
    assert read("min(opens::time)", "max(opens::time)").rows == [["09:00:00", "10:30:00"]]
    for test in ("< '10:30'", "= '9:00'", "= '9:00:00'"):
        assert read("opens", where=f"opens::time {test}").rows == [["9:00"]], test


def test_times_of_day_add_up(database):
    rows = [("09:00:00", "17:30:00"), ("10:15:30", "10:45:30")]
    read = table(database, "opens TIME, closes TIME", rows)
    length = "closes::time - opens::time"
    assert read(f"sum({length})", f"max(extract(epoch from {length}))").rows == [["9 hours", 30600]]


@pytest.mark.parametrize(
    ("stored", "users"),
    [
        ("UTC", "UTC"),
        ("UTC", "America/New_York"),
        ("UTC", "Australia/Lord_Howe"),
        ("Europe/Paris", "America/Los_Angeles"),
        ("Pacific/Auckland", "Asia/Kathmandu"),
    ],
)
def test_sqlite_moves_times_of_any_form_as_python_does(new_database, stored, users):
    random = Random(users)
    now = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    moments = [now - timedelta(hours=7 * step) for step in range(1300)]
    moments += [now + timedelta(random.uniform(-9000, 900)) for _ in range(300)]

    def written(moment):
        clock = moment.astimezone(ZoneInfo(stored)).replace(tzinfo=None)
        zulu = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        forms = [str(clock), clock.isoformat(timespec="microseconds"), str(clock)[:16], zulu]
        return random.choice([*forms, str(moment), str(moment.astimezone(ZoneInfo("Asia/Tehran")))])

    def shown(moment):
        moment = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(stored))
        clock = moment.astimezone(ZoneInfo(users)).replace(tzinfo=None)
        return [clock, clock.date()]

    rows = [(id, written(each), int(each.timestamp())) for id, each in enumerate(moments)]
    options = {"stored_zone": stored, "time_zone": users, "fields": {"n": Field(type="datetime")}}
    read = table(new_database("sqlite"), "id INTEGER, at DATETIME, n INTEGER", rows, **options)
    assert read("at", "at::date", "n", "n::date", order=["id"]).values == [
        shown(datetime.fromisoformat(text)) + shown(datetime.fromtimestamp(seconds, UTC))
        for _, text, seconds in rows
    ]


def test_text_that_holds_numbers_is_ordered_as_numbers(database):
    rows = [("a", "900", "95", "02134"), ("b", "1000.50", "2000", "10001"), ("c", "-5", "", "1")]
    rows += [("d", None, "7", None)]
    read = table(database, "id CHAR(1), total VARCHAR(9), cap CHAR(9), zip VARCHAR(9)", rows)
    found = read("max(total)", "min(total)", "max(cap)", "max(nullif(total, ''))", "min(zip)")
    assert (found.rows, found.note) == ([[1000.5, -5, 2000, 1000.5, "02134"]], None)
    rising = [["-5"], ["900"], ["1000.50"], [None]]
    assert read("total", order=["total"]).rows == rising
    assert read("total", order=["1"], distinct=True).rows == rising
    assert read("total", "count(*)", order=["total"], then={"select": ["total"]}).rows == rising
    assert read("total", then={"order": ["total desc"], "limit": 1}).rows == [["1000.50"]]
    assert read("string_agg(id, '' order by total)").rows == [["cabd"]]
    assert read("rank() over (order by total)", order=["id"]).rows == [[2], [3], [1], [4]]
    assert read("greatest(total, cap)", where="id = 'a'").rows == [[900]]
    for where in ("total > '950'", "total between '901' and '2000'", "total < cap", "950 < total"):
        assert read("id", where=where).rows == [["b"]], where
    top = {"select": ["id"], "where": "total = top"}
    assert read("id", "total", "max(total) over () as top", then=top).rows == [["b"]]

    as_text = one(database.url, ALL, fields={"total": Field(type="text")})
    assert as_text.run("t", {"select": ["max(total)"]}).rows == [["900"]]


def test_text_whose_order_would_mislead_is_refused_or_named(new_database):
    rows = [("$900", "3/14/2026", "900"), ("$1,200.50", "12/1/2026", "1000"), ("", "", "n/a")]
    read = table(new_database("sqlite"), "price TEXT, day TEXT, total TEXT", rows)
    with pytest.raises(BadArguments, match="price is text that holds amounts"):
        read("max(price)")
    with pytest.raises(BadArguments, match="day is text that holds dates"):
        read("day", order=["day desc"])
    assert read("max(to_date(day, 'MM/DD/YYYY'))").rows == [["2026-12-01"]]
    for found in (read("max(total)"), read("total::int", order=["total desc"], limit=1)):
        assert found.rows == [[1000]]
        assert "'n/a' that was not read as a number" in found.note


def test_only_the_users_own_rows_decide_how_text_is_ordered(new_database):
    database = new_database("postgres")
    database.run("CREATE TABLE t (owner TEXT, code TEXT)")
    database.insert("t", [("clerk", "9"), ("clerk", "10"), ("manager", "9"), ("manager", "10a")])
    sql = "SELECT code FROM t WHERE owner = :actor_id"
    dataset = sql_dataset("t", database=database.url, sql=sql, description="")
    assert view([dataset], CLERK).run("t", {"select": ["max(code)"]}).rows == [[10]]
    assert view([dataset], MANAGER).run("t", {"select": ["max(code)"]}).rows == [["9"]]


@pytest.mark.parametrize("seed", range(8))
def test_sqlite_gives_the_same_extremes_from_the_ends_of_an_index(new_database, seed):
    random = Random(seed)

    def row():
        zone = timezone(timedelta(hours=random.randint(-12, 14)))
        at = datetime(2026, 1, 1, tzinfo=zone) + timedelta(random.uniform(0, 20))
        return str(at.date()), at.isoformat(random.choice("T ")), random.uniform(-9, 9)

    odd = random.sample(["", None, "n/a", "12/1/2026", "9/9/2026"], seed % 3)
    rows = [row() for _ in range(250)] + [(each,) * 3 for each in odd]
    database = new_database("sqlite")
    read = table(database, "day DATE, at DATETIME, n REAL", rows)
    database.run(*(f"CREATE INDEX by_{name} ON t ({name})" for name in ("day", "at", "n")))
    for name, where in product(("day", "at", "n"), (None, "n < 0", "n > 99")):
        ends = (f"min({name})", f"max({name})")
        quick = read(*ends, where=where)
        from_every_row = read(*ends, "count(*)", where=where)
        assert (quick.rows[0], quick.note) == (from_every_row.rows[0][:2], from_every_row.note)


def test_sqlite_reads_few_rows_for_the_extremes_of_an_indexed_column(new_database, monkeypatch):
    monkeypatch.setattr("frontdesk.slices.query.extremes._SECONDS", 60)
    database = new_database("sqlite")
    rows = [(str(datetime(2020, 1, 1) + timedelta(day)),) for day in range(2000)]
    read = table(database, "at DATETIME", rows, time_zone="Asia/Tokyo")
    database.run("CREATE INDEX by_at ON t (at)")
    # In the middle of the index, and named in a note by any query that meets it.
    database.insert("t", [("2022 or so",)])
    assert "2022 or so" in read("max(at)", "count(*)").note
    found = read("min(at)", "max(at)")
    assert (found.rows, found.note) == ([["2020-01-01T09:00:00", "2025-06-22T09:00:00"]], None)
