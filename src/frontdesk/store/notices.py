"""A short ring of messages from each worker to the others."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from frontdesk.store import tables
from frontdesk.store.prepared import Prepared

_KEPT = 2_000
_PRUNE_EVERY = 200
_c = tables.notices.c
_POST = Prepared(insert(tables.notices).returning(_c.id))
_IDS = Prepared(select(_c.id).where(_c.id > bindparam("floor")).order_by(_c.id))
_FROM = Prepared(select(tables.notices).where(_c.id >= bindparam("first")).order_by(_c.id))


class Posted(NamedTuple):
    id: int
    worker: str
    batch: list[Any]


def post(connection: Connection, worker: str, batch: Sequence[Any]) -> None:
    posted = _POST.scalar(connection, worker=worker, batch=batch)
    if posted % _PRUNE_EVERY == 0:
        connection.execute(delete(tables.notices).where(_c.id < posted - _KEPT))


def newest(connection: Connection) -> int:
    return connection.scalar(select(func.max(_c.id))) or 0


def unseen(connection: Connection, floor: int, seen: Container[int]) -> list[Posted]:
    new = [id for (id,) in _IDS.rows(connection, floor=floor) if id not in seen]
    rows = _FROM.rows(connection, first=new[0]) if new else []
    return [posted for posted in map(Posted._make, rows) if posted.id not in seen]
