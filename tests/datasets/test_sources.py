"""Where a dataset's rows come from, and what real databases hold."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest
from sqlalchemy import (
    Column,
    Date,
    Integer,
    MetaData,
    Numeric,
    String,
    create_engine,
    event,
    select,
)
from sqlalchemy import Table as SqlTable

from frontdesk import Actor, BadArguments, Field, sql_dataset
from tests.datasets.databases import KINDS, one, view

SALES = SqlTable(
    "sales",
    MetaData(),
    Column("id", Integer),
    Column("team", String),
    Column("customer_id", Integer),
    Column("day", Date),
    Column("price", Numeric(10, 2)),
    Column("note", String),
)
DJANGO = """
import json, sys, django
from django.conf import settings
from sqlalchemy import make_url
import pymysql
pymysql.install_as_MySQLdb()
file, *urls = sys.argv[1:]
databases = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": file}}
for url in map(make_url, urls):
    databases[url.drivername] = {
        "ENGINE": "django.db.backends." + url.drivername, "NAME": url.database,
        "USER": url.username, "PASSWORD": url.password, "HOST": url.host,
        "OPTIONS": {"port": url.port},
    }
settings.configure(DATABASES=databases)
django.setup()
from django.db import models
from django.db.models.functions import ExtractYear
from frontdesk import Actor, sql_dataset
from frontdesk.testing import SliceTester

class Customer(models.Model):
    team = models.TextField()
    name = models.TextField()
    class Meta:
        app_label, db_table, ordering = "shop", "customers", ["name"]

class Sale(models.Model):
    team = models.TextField()
    customer = models.ForeignKey(Customer, models.CASCADE, null=True)
    day = models.DateField()
    price = models.DecimalField(max_digits=10, decimal_places=2)
    class Meta:
        app_label, db_table = "shop", "sales"

def sales(ctx):
    rows = Sale.objects.using(alias).filter(team__contains=ctx.actor.team, price__gt=0.5)
    rows = rows.filter(id__in=ctx.actor.scope)
    return rows.values("customer_id", "price", "customer__team", year=ExtractYear("day"))

def people(ctx):
    return Customer.objects.using(alias).filter(team="acme")

datasets = [
    sql_dataset("sales", sql=sales, description="", links={"by": ("customer_id", "people.id")}),
    sql_dataset("people", sql=people, description=""),
]
select = ["year", "by.name", "customer__team", "sum(price)"]
testers = [SliceTester(datasets, Actor("a", team="acme", scope=ids)) for ids in ([1, 2, 3, 7], [])]
for alias in databases:
    print(json.dumps([each.read("sales", select=select).rows for each in testers]))
"""


def test_rows_can_come_from_a_sqlalchemy_select(shop):
    def rows(ctx):
        narrowed = SALES.c.id.in_(ctx.actor.scope), SALES.c.day > date(2025, 1, 1)
        fixed = SALES.c.price > Decimal("0.5"), ~SALES.c.note.like("a%")
        return select(SALES).where(SALES.c.team == ctx.actor.team, *narrowed, *fixed)

    links = {"customer": ("customer_id", "customers.id")}
    sales = sql_dataset("sales", database=shop.database.url, sql=rows, description="", links=links)

    def total(ids):
        datasets = view([sales, shop.datasets[1]], Actor("a", team="acme", scope=ids))
        return datasets.run("sales", {"select": ["sum(price)", "max(customer.name)"]}).rows

    assert total([1, 2, 3, 4, 6, 7]) == [[15.1, "Königlich Essen"]]
    assert total([]) == [[None, None]]


def test_an_engine_connects_with_its_own_listeners(shops):
    engine = create_engine(shops("postgres").database.engine.url)
    event.listen(engine, "connect", lambda raw, _: raw.execute("SET application_name = shop"))
    datasets = one(engine, "SELECT current_setting('application_name') AS name")
    assert datasets.run("t", {}).rows == [["shop"]]
    assert engine.pool.checkedout() == 0


def test_rows_can_come_from_a_django_queryset(shops):
    command = [sys.executable, "-c", DJANGO, *(shops(kind).database.url for kind in KINDS)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    expected = [[[2026, "Königlich Essen", "acme", 30.3]], []]
    assert list(map(json.loads, done.stdout.splitlines())) == [expected] * len(KINDS)


def test_awkward_names_and_links_of_two_columns(database):
    def run(sql):
        database.run(sql.replace('"', "`") if database.kind == "mysql" else sql)

    run('CREATE TABLE o (a INTEGER, b VARCHAR(5), "end" INTEGER, "50% :x {0}" INTEGER, up INTEGER)')
    database.insert("o", [(1, "x", 10, 1, None), (1, "y", 20, 2, 10)])
    run('CREATE TABLE l (a INTEGER, b VARCHAR(5), "Größe" INTEGER)')
    database.insert("l", [(1, "y", 3)])
    options = {"database": database.url, "description": ""}
    links = {"order": (["a", "b"], ["o.a", "o.b"])}
    datasets = view(
        [
            sql_dataset("o", sql="SELECT * FROM o", links={"boss": ("up", "o.end")}, **options),
            sql_dataset("l", sql="SELECT * FROM l", links=links, **options),
        ]
    )
    query = {"select": ["order.end", 'order."50% :x {0}"', "größe", "order.boss.b"]}
    assert datasets.run("l", query).rows == [[20, 2, 3, "x"]]
    assert datasets.run("o", {"select": ['"end"', "count(o)"]}).rows == [[10, 1], [20, 0]]
    assert '"end" int, "50% :x {0}" int' in datasets.describe("o")


def test_postgresql_types_arrive_unchanged(new_database):
    database = new_database("postgres")
    key = "0b0e7c2e-1111-4222-8333-444455556666"
    database.run(
        "CREATE TYPE mood AS ENUM ('sad', 'fine')",
        f"""CREATE TABLE t AS SELECT '{key}'::uuid AS id, 'fine'::mood AS mood,
            'ab'::char(5) AS code,
            interval '1 month -5 minutes' AS span, '{{"a": 1}}'::jsonb AS doc, 4.1::real AS rating,
            'infinity'::date AS until, '12.5'::money AS fee, time '09:30' AS opens,
            'ab'::bytea AS file,
            12345678901234567890.12 AS huge, ARRAY[1, 2] AS list""",
    )
    where = f"id = '{key}' and mood = 'fine' and code = 'ab' and rating = 4.1 and opens < '10:00'"
    datasets = one(database.url, "SELECT * FROM t")
    assert datasets.run("t", {"where": where + " and span > interval '29 days'"}).rows == [
        [
            *(key, "fine", "ab", "1 month -5 minutes", '{"a": 1}', 4.1, "infinity", 12.5),
            *("09:30:00", "6162", "12345678901234567890.12", "[1, 2]"),
        ]
    ]
    assert datasets.run("t", {"where": "id = 'x' or mood = 'angry'"}).rows == []
    assert datasets.run("t", {"select": ["doc->>'a'", "2 = any(list)"]}).rows == [["1", True]]
    assert "doc json" in datasets.describe("t")
    with pytest.raises(BadArguments, match="mood has no order"):
        datasets.run("t", {"where": "mood > 'sad'"})


def test_mysql_types_arrive_unchanged(new_database):
    database = new_database("mysql")
    database.run(
        """CREATE TABLE t (n INT UNSIGNED, flag BIT(1), mood ENUM('sad', 'fine'), day DATE, y YEAR,
           name VARCHAR(9) CHARACTER SET latin1, opens TIME, file BLOB)""",
        "SET sql_mode = ''",
        "INSERT INTO t VALUES (1, 1, 'fine', '0000-00-00', 2026, 'Ré', '09:30', 'ab')",
    )
    query = {"select": ["*", "n - 2"], "where": "flag and name in ('Ré', '東') and mood = 'fine'"}
    assert one(database.url, "SELECT * FROM t").run("t", query).rows == [
        [1, True, "fine", None, 2026, "Ré", "09:30:00", "6162", -1]
    ]


def test_sqlite_columns_are_typed_by_what_they_hold():
    with closing(sqlite3.connect("t.db")) as database:
        database.executescript(
            """CREATE TABLE t (day TEXT, at TEXT, stamp DATETIME, unix INTEGER, n INTEGER,
                 name TEXT COLLATE NOCASE, empty, amount TEXT, midnight DATETIME);
               INSERT INTO t VALUES ('2026-01-31', '2026-02-01T00:30:00+02:00', 1769902200,
                 1769902200, 1.5, CAST(x'41ff' AS TEXT), NULL, '0.10', '2026-02-01 00:00:00');"""
        )
    fields = {"unix": Field(type="datetime"), "amount": Field(type="decimal")}
    fields |= {"midnight": Field(type="date")}
    dataset = sql_dataset(
        "t", database="t.db", sql="SELECT * FROM t", description="", fields=fields
    )
    datasets = view([dataset], time_zone="America/New_York")
    query = {
        "select": ["day + 1", "at", "stamp", "unix", "n", "lower(name)", "empty + 1", "amount * 3"],
        "where": "at::date = day and name not like 'a%' and midnight = '2026-02-01'",
    }
    times = ["2026-01-31T17:30:00", "2026-01-31T18:30:00", "2026-01-31T18:30:00"]
    assert datasets.run("t", query).rows == [["2026-02-01", *times, 1.5, "a\ufffd", None, 0.3]]


def test_a_changed_table_or_a_replaced_file_is_noticed():
    def make(script):
        with closing(sqlite3.connect("new.db")) as database:
            database.executescript(script)
        Path("new.db").replace("t.db")

    make("CREATE TABLE t AS SELECT 1 AS a")
    assert one("t.db", "SELECT * FROM t").run("t", {}).rows == [[1]]
    make("CREATE TABLE t AS SELECT 2 AS b")
    assert one("t.db", "SELECT * FROM t").run("t", {}).rows == [[2]]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"sql": "SELECT :day"}, "binds only"),
        ({"links": {"a": ("id", "customers")}}, "must be like"),
        ({"sql": "SELECT *, cost FROM sales"}, "two columns called cost"),
        ({"stored_zone": "Mars"}, "stored_zone"),
        ({"fields": {"cots": Field(role="finance")}}, "no column cots. Did you mean cost"),
        ({"measures": {"a": "b + 1", "b": "a + 1"}}, "defined by itself"),
        ({"measures": {"cost": "sum(price)"}}, "name of a column"),
        ({"measures": {"a": "sum("}}, "the measure a"),
        ({"measures": {"a": "sum(prise)"}}, "the measure a.*Did you mean price"),
        ({"sql": lambda ctx: f"SELECT '{ctx.actor.id}'"}, "select or a Django queryset"),
    ],
)
def test_a_hosts_mistake_is_named(shops, options, says):
    with pytest.raises((ValueError, TypeError), match=says):
        one(shops("sqlite").database.url, **{"sql": "SELECT * FROM sales"} | options).describe("t")


def test_sqlite_decimals_without_a_declared_scale_are_exact():
    random = Random(1)
    pairs = [
        [Decimal(random.randint(-99_999, 99_999)).scaleb(-random.randint(0, 5)) for _ in "ab"]
        for _ in range(500)
    ]
    with closing(sqlite3.connect("t.db")) as database, database:
        database.execute("CREATE TABLE t (a NUMERIC, b NUMERIC)")
        database.executemany("INSERT INTO t VALUES (?, ?)", [list(map(float, p)) for p in pairs])
    datasets = one("t.db", "SELECT * FROM t")
    found = datasets.run("t", {"select": ["a + b", "a - b", "a * b"]}).values
    assert found == [[a + b, a - b, a * b] for a, b in pairs]
    assert datasets.run("t", {"select": ["sum(a - b)"]}).values == [[sum(a - b for a, b in pairs)]]


def test_blanks_from_a_csv_import_are_nulls():
    with closing(sqlite3.connect("t.db")) as database:
        database.executescript(
            """CREATE TABLE t (price REAL, day DATE, at DATETIME, name TEXT);
               INSERT INTO t VALUES (3, '2026-01-01', '2026-01-01 12:00', 'a'), ('', '', '', '');"""
        )
    query = {"select": ["avg(price)", "max(price)", "min(day)", "count(at)", "count(name)"]}
    assert one("t.db", "SELECT * FROM t").run("t", query).rows == [[3, 3, "2026-01-01", 1, 2]]
