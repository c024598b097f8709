"""Which concierge conversations are due to be archived, and which for a summary.

`idle_since` times both. A conversation is due once it lies further back than the idle period, so
moving it is how a summary is claimed or put off.
"""

from sqlalchemy import Connection, exists, select, update

from frontdesk.store import tables
from frontdesk.store.conversations import change
from frontdesk.store.records import Conversation, select_as

_table = tables.conversations
_c = _table.c
_COLUMNS = select_as(Conversation, _table).selected_columns
_QUIET = select(_c.id).where(~exists().where(tables.leases.c.conversation_id == _c.id))


def archive_idle(connection: Connection, before: int, limit: int) -> list[Conversation]:
    """They stay due, now for their summaries."""
    idle = _QUIET.where(_c.idle_since <= before, _c.status == "active").limit(limit)
    ids = connection.scalars(idle.with_for_update(skip_locked=True)).all()
    if not ids:
        return []
    archiving = update(_table).where(_c.id.in_(ids)).values(status="archived")
    return [Conversation(*row) for row in connection.execute(archiving.returning(*_COLUMNS))]


def claim(
    connection: Connection, before: int, postpone_to: int, only: str | None = None
) -> Conversation | None:
    """An archived conversation that is due. No other worker takes it, and it comes up again
    unless its `idle_since` is then set to None."""
    due = _QUIET.where(_c.idle_since <= before, _c.status == "archived")
    if only:
        due = due.where(_c.id == only)
    found = connection.scalar(
        due.order_by(_c.idle_since).limit(1).with_for_update(skip_locked=True)
    )
    return change(connection, found, idle_since=postpone_to) if found else None
