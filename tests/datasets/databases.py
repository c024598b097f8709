"""One way to fill any of the three databases, and to read datasets as a user."""

import math
from datetime import date, datetime, timedelta
from decimal import Decimal

from sqlalchemy import URL, NullPool, create_engine, text

from frontdesk import sql_dataset
from frontdesk.core.actor import Actor
from frontdesk.slices.access import Access
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import SliceContext

KINDS = ("sqlite", "postgres", "mysql")
TODAY = date(2026, 3, 15)
CLERK = Actor("clerk", team="acme")
MANAGER = Actor("manager", team="acme", roles={"finance"})


class Scratch:
    def __init__(self, kind, url):
        self.kind = kind
        self.url = url
        if kind == "sqlite":
            self.engine = create_engine(URL.create("sqlite", database=url), poolclass=NullPool)
        else:
            driver = {"postgres": "+psycopg:", "mysql": "+pymysql:"}[kind]
            self.engine = create_engine(url.replace(":", driver, 1), poolclass=NullPool)

    def run(self, *statements):
        """An INSTANT is a moment in time, and a CLOCK a time that is stored without a zone."""
        instant = {"sqlite": "TEXT", "postgres": "timestamptz", "mysql": "TIMESTAMP(6) NULL"}
        clock = {"sqlite": "DATETIME", "postgres": "timestamp", "mysql": "DATETIME(6)"}
        with self._begin() as connection:
            for each in statements:
                each = each.replace("INSTANT", instant[self.kind]).replace(
                    "CLOCK", clock[self.kind]
                )
                result = connection.execute(text(each.replace(":", "\\:")))
            return result.all() if result.returns_rows else None

    def insert(self, table, rows):
        marks = ", ".join(f":c{index}" for index in range(len(rows[0])))
        values = [{f"c{index}": self._plain(v) for index, v in enumerate(row)} for row in rows]
        with self._begin() as connection:
            connection.execute(text(f"INSERT INTO {table} VALUES ({marks})"), values)

    def _begin(self):
        return self.engine.begin()

    def _plain(self, value):
        if isinstance(value, datetime) and self.kind == "mysql":
            return value.replace(tzinfo=None)
        if isinstance(value, Decimal | date) and self.kind == "sqlite":
            return str(value)
        return value


def view(datasets, actor=MANAGER, enabled=None, **context):
    context = SliceContext(actor, **{"today": TODAY} | context)
    return Access(Catalog(datasets), context, enabled).view


def one(url, sql, time_zone="UTC", **options):
    """The view of one dataset, called t."""
    dataset = sql_dataset("t", database=url, sql=sql, description="", **options)
    return view([dataset], time_zone=time_zone)


def alike(found, expected):
    """Equal, but for the last digits of a float."""
    if isinstance(expected, list | tuple):
        return len(found) == len(expected) and all(map(alike, found, expected, strict=True))
    if found is None or expected is None:
        return found is expected
    if isinstance(found, timedelta):
        return abs(found - expected) < timedelta(milliseconds=1)
    if isinstance(found, float) or isinstance(expected, float):
        return math.isclose(found, expected, rel_tol=1e-11, abs_tol=1e-11)
    return found == expected
