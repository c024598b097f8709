"""Names that all workers remember for a while, such as the page sessions that were ended."""

import time

from sqlalchemy import Connection

from frontdesk.store import meta
from frontdesk.store.database import Database

_DIGITS = 12


class Flags:
    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._prefix = f"{kind}."

    async def add(self, name: str, until: float) -> None:
        """It stays at least `until` then. Those whose time is over are dropped here."""
        await self._database.write(self._add, name, until)

    async def has(self, name: str) -> bool:
        return await self._database.peek(meta.get, self._prefix + name) is not None

    def _add(self, connection: Connection, name: str, until: float) -> None:
        meta.drop_below(connection, self._prefix, _sortable(time.time()))
        meta.put(connection, self._prefix + name, _sortable(until))


def _sortable(seconds: float) -> str:
    return str(round(min(seconds, 10**_DIGITS - 1))).zfill(_DIGITS)
