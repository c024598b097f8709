"""How each of the two databases is opened, and what its errors mean."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import SQLAlchemyError

from frontdesk.core import table_json
from frontdesk.core.errors import SettingsError

# SET LOCAL, since a pooler may give each transaction another session. A wait for a lock is short
# and then repeated, so that it keeps no thread from other work. A worker that is paused in a
# transaction must not hold its locks for ever.
BEGIN_ON_POSTGRES = (
    "BEGIN; SET LOCAL lock_timeout = '250ms'; SET LOCAL idle_in_transaction_session_timeout = '10s'"
)
BEGIN_ON_SQLITE = "BEGIN IMMEDIATE"

_CONNECT_SECONDS = 5
_LOCKED = ("55P03", "40P01")
_READ_ONLY = "25006"
# Refusals of a new connection carry no code.
_NO_SLOT = ("too many clients", "too many connections", "connection slots", "max_client_conn")
# Hosted databases put these in their URLs for other clients. libpq refuses them.
_HINTS_FOR_OTHERS = ("pgbouncer", "connection_limit", "pool_timeout", "supa")


def sqlite(file: Path, lock_seconds: float) -> Engine:
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        _switch_to_wal(connection, time.monotonic() + lock_seconds)
        for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    # With mode=rw, a file that has been deleted is not made anew, and empty.
    url = URL.create("sqlite", database=file.absolute().as_uri(), query={"mode": "rw", "uri": "1"})
    engine = _engine(url, timeout=lock_seconds, check_same_thread=False)
    event.listen(engine, "connect", prepare)
    return engine


def postgres(address: str) -> Engine:
    try:
        url = make_url(address).set(drivername="postgresql+psycopg")
    except SQLAlchemyError, ValueError:
        raise SettingsError("database_url is not a PostgreSQL URL") from None
    defaults = {
        "connect_timeout": str(_CONNECT_SECONDS),
        "tcp_user_timeout": "30000",
        "target_session_attrs": "read-write",
    }
    url = url.set(query={**defaults, **url.query}).difference_update_query(_HINTS_FOR_OTHERS)
    try:
        # A prepared statement belongs to one session, which a pooler does not keep for us.
        return _engine(url, client_encoding="utf8", prepare_threshold=None)
    except ImportError:
        raise SettingsError("database_url needs the extra: install frontdesk[postgres]") from None


def is_locked(error: BaseException | None) -> bool:
    return getattr(_original(error), "sqlstate", None) in _LOCKED


def is_read_only(error: BaseException) -> bool:
    original = _original(error)
    on_sqlite = getattr(original, "sqlite_errorname", "").startswith("SQLITE_READONLY")
    return on_sqlite or getattr(original, "sqlstate", None) == _READ_ONLY


def is_out_of_slots(error: BaseException) -> bool:
    return any(words in str(_original(error)) for words in _NO_SLOT)


def cause(error: BaseException) -> str:
    """For the log. Later lines of PostgreSQL's message quote the row."""
    original = _original(error)
    first_line = str(original).partition("\n")[0]
    return f"{type(original).__name__}: {first_line}"


def _original(error: BaseException | None) -> object:
    return getattr(error, "orig", error)


def _engine(url: URL, **connect_args: Any) -> Engine:
    return create_engine(
        url,
        connect_args=connect_args,
        poolclass=NullPool,
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        json_serializer=lambda value: table_json.dump(value).decode(),
        json_deserializer=table_json.load,
    )


def _switch_to_wal(connection: sqlite3.Connection, deadline: float) -> None:
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock, which workers race for on a new file.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
