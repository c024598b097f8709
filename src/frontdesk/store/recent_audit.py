"""What has lately happened in any team, for the doctor."""

from typing import Any

from sqlalchemy import Connection, func, select

from frontdesk.store import tables

_NEWEST = 100_000


def entries(connection: Connection, action: str, since: int) -> list[tuple[int, dict[str, Any]]]:
    """The time and detail of each, oldest first."""
    audit = tables.audit.c
    # The time has no index, so the id bounds the search.
    first = select(func.max(audit.id) - _NEWEST).scalar_subquery()
    query = select(audit.at, audit.detail).order_by(audit.id)
    query = query.where(audit.id > first, audit.action == action, audit.at >= since)
    return [(at, detail) for at, detail in connection.execute(query)]
