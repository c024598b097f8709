"""A short ring of messages from each worker to the others."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select

from frontdesk.store import tables

_KEPT = 2_000
_PRUNE_EVERY = 200
_c = tables.notices.c
_POST = insert(tables.notices).returning(_c.id)
_UNSEEN = (
    select(tables.notices)
    .where(_c.id > bindparam("floor"), _c.id.not_in(bindparam("seen", expanding=True)))
    .order_by(_c.id)
)


def post(connection: Connection, worker: str, batch: Sequence[Any]) -> None:
    posted = connection.execute(_POST, {"worker": worker, "batch": batch}).scalar_one()
    if posted % _PRUNE_EVERY == 0:
        connection.execute(delete(tables.notices).where(_c.id < posted - _KEPT))


def newest(connection: Connection) -> int:
    return connection.scalar(select(func.max(_c.id))) or 0


def unseen(
    connection: Connection, floor: int, seen: Collection[int]
) -> Sequence[Row[*tuple[Any, ...]]]:
    return connection.execute(_UNSEEN, {"floor": floor, "seen": list(seen)}).all()
