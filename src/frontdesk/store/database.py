"""Transactions, their deadlines, and the threads that they run in."""

import asyncio
import logging
import math
import os
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Concatenate

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from frontdesk.core.errors import StoreError
from frontdesk.store import engines, migrations
from frontdesk.store.pool import Pool
from frontdesk.store.prepared import driver_of
from frontdesk.store.watchdog import Watchdog

type Query[**P, T] = Callable[Concatenate[Connection, P], T]
type _Work[T] = Callable[[Connection], T]

SQLITE_FILE = "frontdesk.sqlite"
_READERS = 4
_POSTGRES_WRITERS = 4
_IDLE_SECONDS = 3
_TRIES = 3
_LONGEST_PAUSE_SECONDS = 2.0
_UNAVAILABLE = "The database is not available. Try again."
_log = logging.getLogger("frontdesk.store")


class _Locked(StoreError):
    """Someone else holds what the transaction needs. Nothing of it was stored."""


class _Lost(StoreError):
    """The connection was of no use, and nothing was stored. A new one may do."""


class Database:
    """PostgreSQL at `url`, or else a SQLite file in `folder`. Every fault is a `StoreError`.

    A call ends within about `seconds`, with its wait for a thread, a connection and locks.
    """

    def __init__(self, url: str | None, folder: Path, seconds: float = 10) -> None:
        self.sqlite_file = None if url else folder / SQLITE_FILE
        if url:
            self.engine = engines.postgres(url)
        else:
            self._opened = _ensure_file(folder / SQLITE_FILE)
            self.engine = engines.sqlite(folder / SQLITE_FILE, seconds)
        self._faults = (SQLAlchemyError, OSError, self.engine.dialect.loaded_dbapi.Error)
        self._seconds = seconds
        self._begin = engines.BEGIN_ON_POSTGRES if url else engines.BEGIN_ON_SQLITE
        self._pool = Pool(self.engine, _IDLE_SECONDS if url else math.inf)
        self._watchdog = Watchdog()
        self._readers = ThreadPoolExecutor(_READERS, "frontdesk-read")
        self._writers = ThreadPoolExecutor(_POSTGRES_WRITERS if url else 1, "frontdesk-write")

    async def migrate(self) -> None:
        if await self.read(migrations.version) != migrations.HEAD:
            loop = asyncio.get_running_loop()
            await loop.run_in_executor(self._writers, self.run, True, migrations.upgrade)

    async def read[**P, T](self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._in_thread(False, lambda connection: query(connection, *args, **kwargs))

    async def peek[**P, T](self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`read` for a few small rows found by key: on SQLite, less work than a thread hop."""
        if self.sqlite_file:
            return self.run(False, query, *args, **kwargs)
        return await self.read(query, *args, **kwargs)

    async def write[**P, T](self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `query` in one transaction. It is on disk when this returns."""
        return await self._in_thread(True, lambda connection: query(connection, *args, **kwargs))

    def run[**P, T](
        self, writes: bool, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`read` or `write` in the caller's thread, for as long as it takes."""
        return self._run(writes, lambda connection: query(connection, *args, **kwargs), math.inf)

    def close(self) -> None:
        for threads in (self._readers, self._writers):
            threads.shutdown(wait=False, cancel_futures=True)
        self._watchdog.close()
        for threads in (self._readers, self._writers):
            threads.shutdown()
        self._pool.close_idle()

    async def _in_thread[T](self, writes: bool, work: _Work[T]) -> T:
        loop = asyncio.get_running_loop()
        threads = self._writers if writes else self._readers
        deadline = time.monotonic() + self._seconds
        pause = 0.05
        while True:
            try:
                return await loop.run_in_executor(threads, self._run, writes, work, deadline)
            except _Locked:
                if time.monotonic() + pause > deadline:
                    _log.warning("The database failed: a lock was held for too long")
                    raise
            await asyncio.sleep(pause * random.random())
            pause = min(4 * pause, _LONGEST_PAUSE_SECONDS)

    def _run[T](self, writes: bool, work: _Work[T], deadline: float) -> T:
        for _ in range(_TRIES - 1):
            try:
                return self._attempt(writes, work, deadline)
            except _Lost:
                continue
        return self._attempt(writes, work, deadline)

    def _attempt[T](self, writes: bool, work: _Work[T], deadline: float) -> T:
        try:
            if writes:
                self._require_same_file()
            connection = self._pool.take(min(deadline, time.monotonic() + self._seconds))
        except self._faults as error:
            raise _failure(StoreError, error) from error
        usable = True
        committing = False
        try:
            with self._watchdog.watching(connection, deadline) as call:
                try:
                    if writes:
                        call.driver.execute(self._begin)
                    result = work(connection)
                    committing = writes
                    call.driver.commit()
                    return result
                except BaseException as error:
                    usable = not engines.is_read_only(error) and self._rolls_back(connection)
                    raise
        except self._faults as error:
            # A commit that failed may have happened, so it is never repeated here.
            if committing or call.cutting:
                raise _failure(StoreError, error) from error
            if engines.is_locked(error):
                raise _Locked(_UNAVAILABLE) from error
            raise _failure(StoreError if usable else _Lost, error) from error
        finally:
            if usable and not call.cutting:
                self._pool.give(connection)
            else:
                self._pool.discard(connection)

    def _rolls_back(self, connection: Connection) -> bool:
        if connection.invalidated:
            return False
        try:
            driver_of(connection).rollback()
        except self._faults:
            return False
        return True

    def _require_same_file(self) -> None:
        """SQLite would go on writing to a file that has lost its name, and lose it all."""
        if self.sqlite_file and not os.path.samestat(self.sqlite_file.stat(), self._opened):
            raise OSError(f"{self.sqlite_file} has been replaced. Restart Frontdesk.")


def _failure(kind: type[StoreError], error: BaseException) -> StoreError:
    _log.warning("The database failed: %s", engines.cause(error))
    return kind(_UNAVAILABLE)


def _ensure_file(file: Path) -> os.stat_result:
    if not file.exists():  # Opening and closing a file drops this process's locks on it.
        file.touch(0o600)
    return file.stat()
