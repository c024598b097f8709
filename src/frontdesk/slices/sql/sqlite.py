"""SQLite: `mode=ro` and an authorizer keep it read-only, and a progress handler keeps the time."""

import sqlite3
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from frontdesk.slices.sql.sessions import COUNTED_ROWS, Database, Found, Session, ValueFault
from frontdesk.slices.sql.statements import Statement
from frontdesk.slices.zones import zone as zone_called

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_HARMLESS = {
    # SQLite asks for these two itself when it opens json_each or a full-text index.
    (sqlite3.SQLITE_UPDATE, "sqlite_master"),
    (sqlite3.SQLITE_PRAGMA, "data_version"),
    (sqlite3.SQLITE_PRAGMA, "busy_timeout"),
    (sqlite3.SQLITE_PRAGMA, "encoding"),
}
_VALUE_FAULTS = ("integer overflow", "user-defined", "too big", "pattern too complex")


class Sqlite(Database):
    kind = "sqlite"

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path

    def connect(self, seconds: float) -> Session:
        # Django's tests name a shared database in memory by a URI.
        in_memory = self.path.startswith("file:")
        uri = self.path if in_memory else f"{Path(self.path).as_uri()}?mode=ro"
        connection = sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None)
        return SqliteSession(connection, None if in_memory else Path(self.path))


class SqliteSession(Session):
    kind = "sqlite"
    placeholder = ":{}"

    def __init__(self, connection: sqlite3.Connection, file: Path | None = None) -> None:
        self._connection = connection
        self._file = file
        self._inode = file.stat().st_ino if file else None
        self._zone: tzinfo = UTC
        self._identity = object()
        self._installed: set[object] = set()
        self.on_stray: Callable[[str, Any], None] = lambda field, value: None
        """What the SQL function `stray` calls. Each read sets its own."""
        connection.create_function("stray", 2, lambda *args: self.on_stray(*args))
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.set_authorizer(_authorize)
        connection.set_progress_handler(lambda: time.monotonic() > self.deadline, 10_000)
        connection.create_function("user_time", 1, self._user_time)

    def begin(self, zone: str) -> None:
        if self._file and self._file.stat().st_ino != self._inode:
            raise FileNotFoundError("The file was replaced")
        self._zone = zone_called(zone)
        if self._zone is not UTC:
            self.install(self._replace_date)
        self._connection.execute(f"PRAGMA busy_timeout = {self.milliseconds_left()}").close()

    def end(self) -> None:
        if self._connection.in_transaction:
            self._run_our_own("ROLLBACK")

    def close(self) -> None:
        self._connection.close()
        if "_builtins" in self.__dict__:
            self._builtins.close()

    def install(self, add_functions: Callable[[sqlite3.Connection], object]) -> None:
        if add_functions not in self._installed:
            add_functions(self._connection)
            self._installed.add(add_functions)

    def fetch(self, sql: str, values: Mapping[str, Any]) -> Sequence[Any]:
        try:
            with self._cursor(sql, values) as cursor:
                return cursor.fetchall()
        except (sqlite3.OperationalError, sqlite3.DataError) as error:
            if any(sign in str(error) for sign in _VALUE_FAULTS):
                raise ValueFault from error
            raise

    def fetch_first(self, sql: str, values: Mapping[str, Any], most: int) -> Found:
        with self._cursor(sql, values) as cursor:
            rows = cursor.fetchmany(most)
            more = sum(1 for _ in islice(cursor, COUNTED_ROWS))
            return Found([column[0] for column in cursor.description], rows, more)

    def hold_still(self) -> Hashable:
        if not self._connection.in_transaction:
            self._run_our_own("BEGIN")
        ((version,),) = self.fetch("PRAGMA data_version", {})
        return self._identity, version  # Each connection counts on its own.

    def is_key(self, statement: Statement, columns: Sequence[str]) -> bool:
        # An unused left join is dropped from the plan only if it cannot repeat a row.
        keys = ", ".join(f"random() AS {self.quoted(name)}" for name in columns)
        alone: Statement = (f"EXPLAIN QUERY PLAN SELECT 1 FROM (SELECT {keys}) AS keyed",)
        joined = alone + self.joined_on(statement, columns)
        return len(self.fetch(*self.spelled(joined))) == len(self.fetch(*self.spelled(alone)))

    def declared_types(self, query: str) -> list[tuple[str, str]]:
        """Each column's name and type. The driver hides the types, but a view shows them."""
        self.reusable = False
        self._run_our_own(f"CREATE TEMP VIEW frontdesk_probe AS {query}")
        columns = self._run_our_own("PRAGMA temp.table_info(frontdesk_probe)")
        self._run_our_own("DROP VIEW temp.frontdesk_probe")
        self.reusable = True
        return [(column[1], column[2]) for column in columns]

    def _run_our_own(self, command: str) -> list[Any]:
        """A command that the authorizer would refuse."""
        self._connection.set_authorizer(None)
        try:
            return self._connection.execute(command).fetchall()
        finally:
            self._connection.set_authorizer(_authorize)

    @contextmanager
    def _cursor(self, sql: str, values: Mapping[str, Any]) -> Iterator[sqlite3.Cursor]:
        cursor = self._connection.cursor()
        try:
            yield cursor.execute(sql, {name: for_sqlite(values[name]) for name in values})
        except sqlite3.OperationalError as error:
            code = getattr(error, "sqlite_errorcode", None)
            if code in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_BUSY):
                raise TimeoutError from error
            raise
        finally:
            cursor.close()  # An unfinished statement would keep writers out.

    def _user_time(self, value: Any) -> str | None:
        """On the user's clock. A time without an offset is in UTC, as SQLite's own are."""
        moment = _moment(value)
        if moment is None:
            return None
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        return moment.astimezone(self._zone).replace(tzinfo=None).isoformat(" ")

    def _replace_date(self, connection: sqlite3.Connection) -> None:
        connection.create_function("date", 1, self._date, deterministic=True)

    def _date(self, value: Any) -> Any:
        """As in PostgreSQL, only a time that tells its offset moves to the user's day."""
        moment = _moment(value) if isinstance(value, str) else None
        if moment and moment.tzinfo:
            return moment.astimezone(self._zone).date().isoformat()
        if moment and value[4] == "-":
            return value[:10]
        return self._builtins.execute("SELECT date(?)", [value]).fetchone()[0]

    @cached_property
    def _builtins(self) -> sqlite3.Connection:
        return sqlite3.connect(":memory:", check_same_thread=False)


def _moment(value: Any) -> datetime | None:
    with suppress(ValueError, TypeError, OverflowError, OSError):
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value, UTC)
        return datetime.now(UTC) if value == "now" else datetime.fromisoformat(value)
    return None


def _authorize(action: int, subject: str | None, *_: str | None) -> int:
    """`mode=ro` alone would still let ATTACH and VACUUM INTO make files."""
    allowed = action in _READING or (action, subject) in _HARMLESS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def for_sqlite(value: Any) -> Any:
    if value is None or isinstance(value, str | float | bytes):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else float(value)
    if isinstance(value, list | dict):
        return to_json(value).decode()
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat(" ") if isinstance(value, datetime) else to_jsonable_python(value)
