"""The runs that an admin may want to look at: rated ones, and those with a doubt."""

import re
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, tuple_, update

from frontdesk.core.admin import Reason
from frontdesk.core.errors import Invalid, NotFound
from frontdesk.core.messages import Feedback
from frontdesk.core.wire import now_ms
from frontdesk.store import tables
from frontdesk.store.records import Run
from frontdesk.store.upserts import upsert

_c = tables.reviews.c
_DOUBT = upsert(tables.reviews, unchecked="excluded.unchecked", failed_read="excluded.failed_read")
_RATE = upsert(tables.reviews, rating="excluded.rating", at="excluded.at")
_CURSOR = re.compile(r"([0-9]{1,18})\.([0-9a-f]{1,64})")
_HAS = {
    "up": _c.rating == "up",
    "down": _c.rating == "down",
    "unchecked": _c.unchecked,
    "failedRead": _c.failed_read,
}


class Doubts(NamedTuple):
    unchecked: bool = False
    failed_read: bool = False


class Listed(NamedTuple):
    run_id: str
    reasons: list[Reason]


def doubt(connection: Connection, run: Run, doubts: Doubts) -> None:
    if any(doubts):
        connection.execute(_DOUBT, _row(run, None, doubts))


def rate(connection: Connection, run: Run, feedback: Feedback | None) -> None:
    """None withdraws a rating."""
    rated = update(tables.runs).where(tables.runs.c.id == run.id).values(feedback=feedback)
    if not connection.execute(rated).rowcount:
        raise NotFound("run")
    # A new revision, so that no cached page of its history still shows the earlier rating.
    of_run = tables.conversations.c.id == run.conversation_id
    revision = tables.conversations.c.revision + 1
    connection.execute(update(tables.conversations).where(of_run).values(revision=revision))
    connection.execute(_RATE, _row(run, feedback.rating if feedback else None, Doubts()))
    if feedback is None:
        no_doubt = ~_c.unchecked & ~_c.failed_read
        connection.execute(delete(tables.reviews).where(_c.run_id == run.id, no_doubt))


def page(
    connection: Connection, team: str, reason: Reason | None, limit: int, cursor: str | None
) -> tuple[list[Listed], str | None]:
    """The newest after `cursor`, and the cursor of the next page."""
    query = select(tables.reviews).where(_c.team == team)
    if reason:
        query = query.where(_HAS[reason])
    if cursor:
        position = _CURSOR.fullmatch(cursor)
        if not position:
            raise Invalid("cursor", "is not one that this list gave")
        query = query.where(tuple_(_c.at, _c.run_id) < (int(position[1]), position[2]))
    query = query.order_by(_c.at.desc(), _c.run_id.desc()).limit(limit + 1)
    rows = connection.execute(query).all()
    listed = []
    for row in rows[:limit]:
        reasons: list[Reason] = [row.rating] if row.rating else []
        if row.unchecked:
            reasons.append("unchecked")
        if row.failed_read:
            reasons.append("failedRead")
        listed.append(Listed(row.run_id, reasons))
    if len(rows) <= limit:
        return listed, None
    last = rows[limit - 1]
    return listed, f"{last.at}.{last.run_id}"


def _row(run: Run, rating: str | None, doubts: Doubts) -> dict[str, object]:
    where = {"run_id": run.id, "team": run.team, "at": now_ms()}
    return {**where, "rating": rating, **doubts._asdict()}
