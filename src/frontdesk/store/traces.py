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
    if not database.sqlite_file:
        return
    more = await database.write(search.purge_step, True)
    while more:
        more = await database.write(search.purge_step, False)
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
