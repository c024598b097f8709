"""Whole-database copies. Each reads one snapshot, so workers may keep running."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, func, insert, null, select, text

from frontdesk.core.errors import Conflict, StoreError
from frontdesk.store import migrations, tables
from frontdesk.store.database import SQLITE_FILE, Database

_ROWS_AT_ONCE = 500
# They describe processes of the source. Without them, its unfinished runs are free to adopt.
_LEFT_BEHIND = (tables.workers, tables.notices, tables.relayed_calls)
_SIGNS_OF_USE = (tables.conversations, tables.team_settings, tables.audit, tables.users)


def copy(source: Database, target: Database) -> dict[str, int]:
    """Copy everything into `target`, which must be empty. Returns each table's row count."""
    source.run(True, migrations.upgrade)
    target.run(True, migrations.upgrade)
    return target.run(True, _fill, source)


def backup(source: Database, file: Path) -> None:
    """Write a SQLite file that Frontdesk opens as it is, whichever database `source` is."""
    if file.exists():
        raise Conflict(f"{file} exists already. Choose a new name.")
    with TemporaryDirectory(dir=file.parent) as folder:
        with closing(Database(None, Path(folder))) as target:
            copy(source, target)
        written = Path(folder) / SQLITE_FILE
        with closing(sqlite3.connect(written)) as check:
            if check.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise StoreError("The backup failed its check.")
        written.rename(file)


def _fill(target: Connection, source: Database) -> dict[str, int]:
    if any(target.scalar(select(func.count()).select_from(table)) for table in _SIGNS_OF_USE):
        raise Conflict("The target database already holds Frontdesk data. Use an empty one.")
    counts = {}
    with _snapshot(source) as snapshot:
        _allow_pauses(target)
        target.execute(tables.meta.delete())
        for table in tables.metadata.sorted_tables:
            if table in _LEFT_BEHIND:
                continue
            columns = [null().label("owner") if c.name == "owner" else c for c in table.c]
            at_once = 1 if table is tables.files else _ROWS_AT_ONCE
            rows = snapshot.execute(select(*columns).execution_options(yield_per=at_once))
            counts[table.name] = 0
            for batch in rows.mappings().partitions():
                target.execute(insert(table).inline(), [dict(row) for row in batch])
                counts[table.name] += len(batch)
    if target.dialect.name == "postgresql":
        for name in (tables.audit.name, tables.search.name):
            sequence = f"pg_get_serial_sequence('{name}', 'id')"
            target.execute(text(f"SELECT setval({sequence}, max(id)) FROM {name}"))
    return counts


@contextmanager
def _snapshot(source: Database) -> Iterator[Connection]:
    with source.engine.connect() as connection:
        if source.sqlite_file:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        _allow_pauses(connection)
        yield connection


def _allow_pauses(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(text("SET LOCAL lock_timeout = 0"))
        connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
