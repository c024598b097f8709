"""Each team's settings and audit log."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, text

from frontdesk.core.actor import Actor
from frontdesk.core.admin import AuditEntry, AuditPage
from frontdesk.core.wire import iso, now_ms
from frontdesk.store import tables

_c = tables.team_settings.c
_SETTINGS = select(_c.name, _c.value).where(_c.team == bindparam("team"))
_PUT = text(
    "INSERT INTO fd_team_settings (team, name, value) VALUES (:team, :name, :value)"
    " ON CONFLICT (team, name) DO UPDATE SET value = excluded.value"
).bindparams(bindparam("value", type_=_c.value.type))
_RECORD = insert(tables.audit).inline()


def settings(connection: Connection, team: str) -> dict[str, Any]:
    """Every value that the team's admins have set, by name."""
    return {row.name: row.value for row in connection.execute(_SETTINGS, {"team": team})}


def change(connection: Connection, actor: Actor, values: Mapping[str, Any]) -> dict[str, Any]:
    """Set `values`, audit that, and return all the settings."""
    if values:
        rows = [
            {"team": actor.team, "name": name, "value": values[name]} for name in sorted(values)
        ]
        connection.execute(_PUT, rows)
        record(connection, actor, "settings.change", [values])
    return settings(connection, actor.team)


def record(
    connection: Connection, actor: Actor, action: str, details: Sequence[Mapping[str, Any]]
) -> None:
    """Add one audit entry for each of `details`."""
    entry = {"team": actor.team, "user_id": actor.id, "action": action, "at": now_ms()}
    connection.execute(_RECORD, [entry | {"detail": dict(detail)} for detail in details])


def audit(connection: Connection, team: str, limit: int, before: int | None) -> AuditPage:
    c = tables.audit.c
    query = select(c.id, c.at, c.user_id, c.action, c.detail).where(c.team == team)
    if before is not None:
        query = query.where(c.id < before)
    rows = connection.execute(query.order_by(c.id.desc()).limit(limit + 1)).all()
    entries = [AuditEntry(**{**row._mapping, "at": iso(row.at)}) for row in rows[:limit]]
    more = str(entries[-1].id) if len(rows) > limit else None
    return AuditPage(entries=entries, next_cursor=more)
