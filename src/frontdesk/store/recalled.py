"""Earlier turns as the concierge's model is reminded of them. Their tables come only on demand."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from frontdesk.core.events import RunStatus
from frontdesk.core.reads import SliceRead
from frontdesk.store import tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.state import Memo, Request


class PastTurn(NamedTuple):
    id: str
    status: RunStatus
    message: str
    text: str
    request: Request
    memo: Memo


_END = 2**62
_c = tables.runs.c
_NEWEST = Prepared(
    select(*(_c[name] for name in PastTurn._fields))
    .where(_c.conversation_id == bindparam("id"), _c.seq < bindparam("before"), ~_c.shelved)
    .where(_c.delivered | (_c.status != "stopped"))
    .order_by(_c.seq.desc())
    .limit(bindparam("limit"))
)
_MARKS = select(_c.marks).where(_c.id == bindparam("id"))


def turns(
    connection: Connection, conversation_id: str, limit: int, before: int = _END
) -> list[PastTurn]:
    """Oldest first, without other versions and without questions cancelled in the queue."""
    rows = _NEWEST.rows(connection, id=conversation_id, limit=limit, before=before)
    return [PastTurn(*row) for row in reversed(rows)]


def reads(connection: Connection, run_id: str) -> list[SliceRead]:
    marks = connection.scalar(_MARKS, {"id": run_id}) or []
    return [SliceRead.model_validate(mark) for _, mark in marks if mark["type"] == "slice"]
