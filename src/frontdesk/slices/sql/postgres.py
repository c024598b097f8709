"""PostgreSQL: a read-only transaction that is never committed, and `statement_timeout`."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any, NamedTuple

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.sql import quote

from frontdesk.slices.intervals import Interval
from frontdesk.slices.sql.sessions import (
    COUNTED_ROWS,
    Connect,
    Database,
    Found,
    Session,
    ValueFault,
)
from frontdesk.slices.sql.statements import Statement

_INTERVAL = re.compile(
    r"(?:([-+]?\d+) years? ?)?(?:([-+]?\d+) mons? ?)?(?:([-+]?\d+) days? ?)?"
    r"(?:([-+])?(\d+):(\d+):(\d+)(?:\.(\d+))?)?"
)
_REQUIRED = (
    "SELECT attrelid, attnum FROM pg_attribute"
    " WHERE attrelid = ANY(%(tables)s::oid[]) AND attnotnull"
)
_CATEGORIES = "SELECT oid, typcategory::text FROM pg_type WHERE oid = ANY(%(types)s::oid[])"
# A limit that is this near the wanted one is not worth a round trip.
_CLOSE_ENOUGH_MILLISECONDS = 50


class Described(NamedTuple):
    field: psycopg.Column
    is_required: bool
    """It comes from a column that is declared NOT NULL."""
    category: str
    """Of its type: A for an array, E for an enum."""


def by_url(url: str) -> Connect:
    return lambda seconds: psycopg.connect(url, connect_timeout=seconds, client_encoding="utf8")


class Postgres(Database):
    kind = "postgres"

    def __init__(self, connect: Connect) -> None:
        super().__init__()
        self._connect = connect

    def connect(self, seconds: float) -> Session:
        connection = self._connect(ceil(seconds))
        connection.autocommit = True
        # Unprepared, a statement is planned for its values, and passes through PgBouncer.
        connection.prepare_threshold = None
        connection.adapters.register_loader("interval", _IntervalLoader)
        for name in ("date", "timestamp", "timestamptz", "time"):
            connection.adapters.register_loader(name, _TimeLoader)
        return PostgresSession(connection)


class PostgresSession(Session):
    kind = "postgres"

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._limit = 0
        self._first_limit = 0

    def begin(self, zone: str) -> None:
        self._limit = self.milliseconds_left()
        self._first_limit = self._limit
        self._run(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
            f" SET LOCAL statement_timeout = {self._limit};"
            f" SET LOCAL timezone = {quote(zone, self._connection)};"
            " SET LOCAL intervalstyle = postgres; SET LOCAL datestyle = ISO; SAVEPOINT begun"
        )

    def end(self) -> None:
        self._run("ROLLBACK")

    def close(self) -> None:
        self._connection.close()

    def fetch(self, sql: str, values: Mapping[str, Any]) -> Sequence[Any]:
        # No named cursor here: it would keep PostgreSQL from working in parallel.
        try:
            with self._in_time():
                return self._connection.execute(sql.encode(), values).fetchall()
        except psycopg.DataError as error:
            raise ValueFault from error

    def fetch_first(self, sql: str, values: Mapping[str, Any], most: int) -> Found:
        # A named cursor takes one query and nothing else.
        with self._in_time(), self._connection.cursor("slice") as cursor:
            cursor.execute(sql.encode(), values)
            self._limit_time()
            rows = cursor.fetchmany(most)
            self._limit_time()
            more = self._run(f"MOVE FORWARD {COUNTED_ROWS} FROM slice") if len(rows) == most else 0
            return Found([column.name for column in cursor.description or ()], rows, more)

    def hold_still(self) -> Hashable:
        ((snapshot,),) = self.fetch("SELECT CAST(pg_current_snapshot() AS text)", {})
        return str(snapshot)

    def is_key(self, statement: Statement, columns: Sequence[str]) -> bool:
        # An unused left join is dropped from the plan only if it cannot repeat a row.
        names = ", ".join(map(self.quoted, columns))
        start = f"EXPLAIN (COSTS OFF) SELECT keyed.* FROM (SELECT {names} FROM ("
        alone = (start, *statement, "\n) AS every LIMIT 2) AS keyed")
        joined = alone + self.joined_on(statement, columns)
        return self.fetch(*self.spelled(joined)) == self.fetch(*self.spelled(alone))

    def description(self, sql: str, values: Mapping[str, Any]) -> list[Described]:
        with self._in_time():
            cursor = self._connection.execute(sql.encode(), values)
        result = cursor.pgresult
        assert result
        fields = cursor.description or ()
        origins = [(result.ftable(at), result.ftablecol(at)) for at in range(len(fields))]
        required = self.fetch(_REQUIRED, {"tables": [table for table, _ in origins]})
        types = [field.type_code for field in fields]
        categories = dict(self.fetch(_CATEGORIES, {"types": types}))
        return [
            Described(field, origin in required, categories[field.type_code])
            for field, origin in zip(fields, origins, strict=True)
        ]

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        try:
            self._limit_time()
            yield
        except psycopg.Error as error:
            if not self._connection.broken:  # An error spoils its transaction.
                self._run("ROLLBACK TO begun")
                self._limit = self._first_limit
            if isinstance(error, psycopg.errors.QueryCanceled):
                raise TimeoutError from error
            raise

    def _limit_time(self) -> None:
        left = self.milliseconds_left()
        if abs(left - self._limit) > _CLOSE_ENOUGH_MILLISECONDS:
            self._run(f"SET LOCAL statement_timeout = {left}")
            self._limit = left

    def _run(self, command: str) -> int:
        return self._connection.execute(command.encode()).rowcount


class _IntervalLoader(Loader):
    """The driver's own makes 30 days of a month."""

    def load(self, data: Buffer) -> Interval | str:
        text = bytes(data).decode()
        found = _INTERVAL.fullmatch(text)
        if not found:
            return text
        years, months, days, sign, hours, minutes, seconds, fraction = found.groups("0")
        whole = (int(hours) * 60 + int(minutes)) * 60 + int(seconds)
        microseconds = whole * 1_000_000 + int(fraction.ljust(6, "0"))
        signed = -microseconds if sign == "-" else microseconds
        return Interval(int(years) * 12 + int(months), int(days), signed)


class _TimeLoader(Loader):
    """What Python has no value for, such as `infinity` or 24:00, arrives as text."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._load = usual(oid, context).load

    def load(self, data: Buffer) -> Any:
        try:
            return self._load(data)
        except psycopg.DataError:
            return bytes(data).decode()
