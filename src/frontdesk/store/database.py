"""Connections, transactions, and the threads that they run in."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from frontdesk.core.errors import SettingsError, StoreError
from frontdesk.store import migrations

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[Connection, P], T]

SQLITE_FILE = "frontdesk.sqlite"
_READERS = 4
_POSTGRES_WRITERS = 4
_LOCK_WAIT_SECONDS = 15
_DEADLOCK = "40P01"
_log = logging.getLogger("frontdesk.store")


class Database:
    """PostgreSQL at `url`, or else a SQLite file in `folder`. Every fault is a `StoreError`."""

    def __init__(self, url: str | None, folder: Path) -> None:
        self.sqlite_file = None if url else folder / SQLITE_FILE
        self.engine = _postgres(url) if url else _sqlite(folder / SQLITE_FILE)
        self._reading = self.engine
        if url:
            self._reading = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        self._readers = ThreadPoolExecutor(_READERS, "frontdesk-read")
        self._writers = ThreadPoolExecutor(_POSTGRES_WRITERS if url else 1, "frontdesk-write")

    async def migrate(self) -> None:
        if await self.read(migrations.version) != migrations.HEAD:
            await self.write(migrations.upgrade)

    async def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        work = partial(self.run, False, query, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._readers, work)

    async def peek(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`read` for a few small rows found by key: on SQLite, less work than a thread hop."""
        if self.sqlite_file:
            return self.run(False, query, *args, **kwargs)
        return await self.read(query, *args, **kwargs)

    async def write(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `query` in one transaction. It is on disk when this returns."""
        work = partial(self.run, True, query, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._writers, work)

    def run(self, writes: bool, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`read` or `write` in the caller's thread."""
        retries = 2
        while True:
            committing = False
            try:
                with (self.engine if writes else self._reading).connect() as connection:
                    if writes and self.sqlite_file:
                        connection.exec_driver_sql("BEGIN IMMEDIATE")
                    result = query(connection, *args, **kwargs)
                    if writes:
                        committing = True
                        connection.commit()
                    return result
            except (SQLAlchemyError, sqlite3.Error) as error:
                # A commit that failed may have happened, so it is never repeated here.
                if committing or not retries or not _passing(error):
                    _log.warning("The database failed: %s", _cause(error))
                    raise StoreError("The database is not available. Try again.") from error
                retries -= 1

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._writers.shutdown()
        self.engine.dispose()


def _passing(error: Exception) -> bool:
    return isinstance(error, DBAPIError) and (
        error.connection_invalidated or getattr(error.orig, "sqlstate", None) == _DEADLOCK
    )


def _cause(error: Exception) -> str:
    # Later lines of PostgreSQL's message quote the row.
    cause = getattr(error, "orig", error)
    return f"{type(cause).__name__}: {str(cause).partition(chr(10))[0]}"


def _engine(url: URL, **connect_args: Any) -> Engine:
    return create_engine(
        url,
        connect_args=connect_args,
        pool_size=_READERS + _POSTGRES_WRITERS,
        pool_use_lifo=True,
        hide_parameters=True,
        json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
        json_deserializer=from_json,
    )


def _sqlite(file: Path) -> Engine:
    if not file.exists():  # Opening and closing a file drops this process's locks on it.
        file.touch(0o600)
    url = URL.create("sqlite", database=str(file))
    engine = _engine(url, isolation_level=None, timeout=_LOCK_WAIT_SECONDS)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock, which workers race for on a new file.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _postgres(address: str) -> Engine:
    try:
        url = make_url(address).set(drivername="postgresql+psycopg")
    except (SQLAlchemyError, ValueError):
        raise SettingsError("database_url is not a PostgreSQL URL") from None
    try:
        engine = _engine(url, connect_timeout=10, tcp_user_timeout=30_000, client_encoding="utf8")
    except ImportError:
        raise SettingsError("database_url needs the extra: install frontdesk[postgres]") from None
    event.listen(engine, "connect", _prepare_postgres)
    return engine


def _prepare_postgres(connection: Any, _: object) -> None:
    # A worker that is paused in a transaction must not hold its locks for ever.
    connection.execute("SET idle_in_transaction_session_timeout = '10s'")
    connection.commit()
