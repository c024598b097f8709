"""The people who have used Frontdesk: their names, and how often they send."""

from collections.abc import Collection

from sqlalchemy import JSON, Connection, bindparam, exists, func, or_, select, type_coerce

from frontdesk.core.actor import Actor
from frontdesk.core.admin import User
from frontdesk.core.errors import RateLimited
from frontdesk.core.settings import Limits
from frontdesk.store import tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.upserts import upsert

MINUTE_MS = 60_000
_NAME_CHARS = 200

_c = tables.users.c
_NAMED = "COALESCE(excluded.name, old.name)"
# Another worker's clock may be a little ahead. A minute further off was a clock's fault.
_SAME_MINUTE = "old.minute - excluded.minute IN (0, 1)"
_REMEMBER = Prepared(upsert(tables.users, name=_NAMED))
_COUNT_SEND = Prepared(
    upsert(
        tables.users,
        "minute_runs",
        name=_NAMED,
        minute=f"CASE WHEN {_SAME_MINUTE} THEN old.minute ELSE excluded.minute END",
        minute_runs=f"CASE WHEN {_SAME_MINUTE} THEN old.minute_runs + 1 ELSE 1 END",
    )
)
_SENDS = select(_c.minute_runs).where(
    _c.team == bindparam("team"), _c.id == bindparam("id"), _c.minute == bindparam("minute")
)
_NAMES = select(_c.id, _c.name).where(
    _c.team == bindparam("team"), _c.id.in_(bindparam("ids", expanding=True))
)


def remember(connection: Connection, actor: Actor) -> None:
    _REMEMBER.run(connection, **_row(actor, minute=0, sends=0))


def count_send(connection: Connection, actor: Actor, at: int) -> int:
    """Their sends in this minute, with this one. The row stays locked until the commit."""
    sends: int = _COUNT_SEND.scalar(connection, **_row(actor, at // MINUTE_MS, 1))
    return sends


def has_sent_with_all_roles(connection: Connection, actor: Actor) -> bool:
    run = tables.runs.c
    roles = type_coerce(run.request, JSON)["roles"].as_string()
    held = [roles.contains(f'"{role}"') for role in actor.roles]
    sent = exists().where(run.team == actor.team, run.user_id == actor.id, *held)
    return bool(connection.scalar(select(sent)))


def sends(connection: Connection, actor: Actor, at: int) -> int:
    values = {"team": actor.team, "id": actor.id, "minute": at // MINUTE_MS}
    return connection.scalar(_SENDS, values) or 0


def check_rate(sends: int, limits: Limits, at: int) -> None:
    if sends > limits.sends_per_minute:
        problem = f"The limit is {limits.sends_per_minute} messages a minute. Wait a moment."
        raise RateLimited(problem, (MINUTE_MS - at % MINUTE_MS) // 1000 + 1)


def names(connection: Connection, team: str, ids: Collection[str]) -> dict[str, str | None]:
    rows = connection.execute(_NAMES, {"team": team, "ids": list(set(ids))})
    return {row.id: row.name for row in rows}


def matching(connection: Connection, team: str, part: str, limit: int) -> list[User]:
    """Those with `part` in their name or id, by name."""
    found = or_(_c.name.icontains(part, autoescape=True), _c.id.icontains(part, autoescape=True))
    query = select(_c.id, _c.name).where(_c.team == team, found)
    query = query.order_by(func.lower(func.coalesce(_c.name, _c.id))).limit(limit)
    return [User(id=row.id, name=row.name) for row in connection.execute(query)]


def count(connection: Connection, team: str) -> int:
    return connection.scalar(select(func.count()).where(_c.team == team)) or 0


def shown_name(actor: Actor) -> str | None:
    """A name comes from the host unchecked, so it is cut and made fit to store."""
    name = str(actor.name or "")[:_NAME_CHARS].replace("\0", "")
    return name.encode(errors="replace").decode() or None


def _row(actor: Actor, minute: int, sends: int) -> dict[str, object]:
    who = {"team": actor.team, "id": actor.id, "name": shown_name(actor)}
    return {**who, "minute": minute, "minute_runs": sends}
