"""Removes what deleted rows leave behind in a SQLite file. PostgreSQL's VACUUM does its own."""

import asyncio
import logging

from sqlalchemy import Connection, text

from frontdesk.store import search
from frontdesk.store.database import Database

_EMPTYING_TRIES = 50
_PAUSE_SECONDS = 0.05
_log = logging.getLogger("frontdesk.store")


async def wipe(database: Database) -> None:
    """In short steps, so that other writes pass between them."""
    if database.sqlite_file:
        await _purge_the_index(database)
        await _await_an_empty_log(database)


async def rewrite(database: Database) -> None:
    """`wipe`, and copy the file, which other writes wait for.

    SQLite zeroes a deleted row, but not always the copy that it left when it once moved that row.
    """
    if database.sqlite_file:
        await _purge_the_index(database)
        # In no transaction, and with no deadline: it takes as long as the file is large.
        await asyncio.to_thread(database.run, False, _vacuum)
        await _await_an_empty_log(database)


async def _purge_the_index(database: Database) -> None:
    more = await database.write(search.purge_step, True)
    while more:
        more = await database.write(search.purge_step, False)


def _vacuum(connection: Connection) -> None:
    connection.execute(text("VACUUM"))


async def _await_an_empty_log(database: Database) -> None:
    for _ in range(_EMPTYING_TRIES):
        if await database.read(_empty_the_log):
            return
        await asyncio.sleep(_PAUSE_SECONDS)
    _log.warning("A long read keeps deleted text in SQLite's log until the next deletion.")


def _empty_the_log(connection: Connection) -> bool:
    """It holds earlier copies of pages. Writers wait while this does, so this does not."""
    patience = connection.scalar(text("PRAGMA busy_timeout"))
    connection.execute(text("PRAGMA busy_timeout = 20"))
    try:
        busy = connection.scalar(text("PRAGMA wal_checkpoint(TRUNCATE)"))
    finally:
        connection.execute(text(f"PRAGMA busy_timeout = {patience}"))
    return not busy
