"""MySQL and MariaDB: a read-only session, and the server's limit on a statement's time."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from itertools import islice
from math import ceil
from typing import Any

import pymysql
from pydantic_core import to_json
from pymysql.constants import FIELD_TYPE
from pymysql.converters import convert_timedelta
from pymysql.cursors import DictCursor, SSCursor
from sqlalchemy import make_url
from sqlalchemy.dialects.mysql.pymysql import MySQLDialect_pymysql

from frontdesk.slices.sql.sessions import (
    COUNTED_ROWS,
    Connect,
    Database,
    Found,
    Session,
    ValueFault,
)
from frontdesk.slices.sql.statements import Statement, is_plain_query
from frontdesk.slices.zones import zone as zone_called

_UNKNOWN_ZONE = 1298
_OUT_OF_TIME = (1205, 1969, 3024)
_OUT_OF_RANGE = 1690
_DAY = timedelta(days=1)


def by_url(url: str) -> Connect:
    options: dict[str, Any] = dict(MySQLDialect_pymysql().create_connect_args(make_url(url))[1])
    options.pop("connect_timeout", None)
    return lambda seconds: pymysql.connect(**options, connect_timeout=seconds)


class MySql(Database):
    kind = "mysql"

    def __init__(self, connect: Connect) -> None:
        super().__init__()
        self._connect = connect

    def connect(self, seconds: float) -> Session:
        connection = self._connect(ceil(seconds))
        connection.autocommit(True)
        connection.set_character_set("utf8mb4")
        connection.decoders |= {FIELD_TYPE.BIT: int.from_bytes, FIELD_TYPE.TIME: _time}
        return MySqlSession(connection)


class MySqlSession(Session):
    kind = "mysql"
    quote = "`"

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self.is_mariadb = "MariaDB" in connection.get_server_info()
        self._limit = 0
        self._transaction: Hashable = None
        self._run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        self._run("SET SESSION group_concat_max_len = 16777216")

    def begin(self, zone: str) -> None:
        try:
            self._set(zone_name=zone if zone != "UTC" else "+00:00")
        except pymysql.MySQLError as error:
            if error.args[0] != _UNKNOWN_ZONE:
                raise
            # Many servers have no tables of zones. Today's offset is the nearest that they know.
            offset = datetime.now(zone_called(zone)).strftime("%z")
            self._set(zone_name=f"{offset[:3]}:{offset[3:5]}")

    def end(self) -> None:
        if self._transaction:
            self._run("ROLLBACK")
            self._transaction = None

    def close(self) -> None:
        self._connection.close()

    def fetch(self, sql: str, values: Mapping[str, Any]) -> Sequence[Any]:
        try:
            with self._in_time():
                rows: Sequence[Any] = self._run(sql, values).fetchall()
                return rows
        except pymysql.MySQLError as error:
            if error.args[0] == _OUT_OF_RANGE:
                raise ValueFault from error
            raise

    def fetch_first(self, sql: str, values: Mapping[str, Any], most: int) -> Found:
        if not is_plain_query(sql, self.kind):  # Another statement could make the session write.
            raise pymysql.ProgrammingError("The statement of a slice must be a query")
        with self._in_time():
            self.reusable = False
            cursor = self._connection.cursor(_Unfinished)
            cursor.execute(sql, _bound(values))
            columns = [column[0] for column in cursor.description]
            rows = list(islice(cursor, most))
            more = sum(1 for _ in islice(cursor, COUNTED_ROWS))
            self.reusable = more < COUNTED_ROWS
            return Found(columns, rows, more)

    def hold_still(self) -> Hashable:
        if not self._transaction:
            self._run("START TRANSACTION WITH CONSISTENT SNAPSHOT")
            self._transaction = object()  # MySQL does not tell whether anything was written.
        return self._transaction

    def is_key(self, statement: Statement, columns: Sequence[str]) -> bool:
        names = ", ".join(map(self.quoted, columns))
        start = f"EXPLAIN FORMAT=TRADITIONAL SELECT found.* FROM (SELECT {names} FROM ("
        joined = (start, *statement, "\n) AS every LIMIT 2) AS keyed")
        joined += self.joined_on(statement, columns)
        with self._in_time():
            sql, values = self.spelled(joined)
            cursor = self._connection.cursor(DictCursor)
            cursor.execute(sql, _bound(values))
        # After `keyed` come the statement's tables. An `eq_ref` finds at most one row of each.
        ways = [step["type"] for step in cursor.fetchall() if step["id"] == 1]
        return set(ways[1:]) == {"eq_ref"} and ways[0] == "ALL"

    def description(self, sql: str, values: Mapping[str, Any]) -> Sequence[Any]:
        """The driver's own fields, since its description leaves out what tells text from bytes."""
        with self._in_time():
            fields: Sequence[Any] = self._run(sql, values)._result.fields
            return fields

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        try:
            if abs(self.milliseconds_left() - self._limit) > 50:
                self._set()
            yield
        except pymysql.MySQLError as error:
            if error.args[0] in _OUT_OF_TIME:
                raise TimeoutError from error
            raise

    def _set(self, zone_name: str | None = None) -> None:
        self._limit = self.milliseconds_left()
        if self.is_mariadb:
            command = f"SET max_statement_time = {self._limit / 1000}"
        else:
            command = f"SET max_execution_time = {self._limit}"
        zone = ", time_zone = %(zone)s" if zone_name else ""
        self._run(command + zone, {"zone": zone_name})

    def _run(self, sql: str, values: Mapping[str, Any] | None = None) -> Any:
        cursor = self._connection.cursor()
        cursor.execute(sql, _bound(values or {}))
        return cursor


class _Unfinished(SSCursor):
    """The driver's own reads every remaining row when it is dropped."""

    def __del__(self) -> None:
        result = getattr(self, "_result", None)
        if result:
            result.unbuffered_active = False


def _bound(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _for_mysql(value) for name, value in values.items()}


def _for_mysql(value: Any) -> Any:
    if isinstance(value, dict):
        return to_json(value).decode()
    return [None] if value == [] else value  # `IN ()` is not SQL.


def _time(text: str) -> Any:
    """TIME holds both a time of day and a length of time."""
    length = convert_timedelta(text)
    is_of_day = isinstance(length, timedelta) and timedelta() <= length < _DAY
    return time.fromisoformat(text) if is_of_day else length
