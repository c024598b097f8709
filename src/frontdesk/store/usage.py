"""What each user has spent, by UTC day and by model."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from frontdesk.core.admin import ModelUsage, UsageReport, UsageRow
from frontdesk.core.errors import RateLimited
from frontdesk.core.settings import Limits
from frontdesk.core.wire import iso
from frontdesk.store import tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.upserts import upsert

DAY_MS = 24 * 60 * 60_000
CHARS_PER_TOKEN = 4
"""For estimates, where no upstream has given a count."""
_MOST_TOKENS = 2**31 - 1  # An upstream's count is not trusted to fit the column.
_MODEL_CHARS = 200

_c = tables.usage.c
_COUNTS = ("runs", "input_tokens", "output_tokens", "cached_tokens")
_SUMS = {name: f"old.{name} + excluded.{name}" for name in _COUNTS}
_ADD = Prepared(upsert(tables.usage, **_SUMS))
_SPENT = select(func.sum(_c.input_tokens + _c.output_tokens)).where(
    _c.team == bindparam("team"), _c.day == bindparam("day"), _c.user_id == bindparam("user")
)


class Tokens(NamedTuple):
    model: str | None
    read: int
    written: int
    cached: int = 0


def count_tokens(
    connection: Connection, team: str, user_id: str, at: int, tokens: Tokens, replies: int = 0
) -> None:
    row = {
        "team": team,
        "day": day(at),
        "user_id": user_id,
        "model": (tokens.model or "")[:_MODEL_CHARS].replace("\0", ""),
        "runs": replies,
        "input_tokens": _plausible(tokens.read),
        "output_tokens": _plausible(tokens.written),
        "cached_tokens": _plausible(tokens.cached),
    }
    _ADD.run(connection, **row)


def check(
    connection: Connection, team: str, user_id: str, at: int, limits: Limits, pending: int = 0
) -> None:
    """Refuse once today's tokens, with the `pending` ones of runs under way, reach the limit."""
    if not limits.daily_tokens:
        return
    spent = connection.scalar(_SPENT, {"team": team, "day": day(at), "user": user_id}) or 0
    if spent + pending >= limits.daily_tokens:
        problem = f"Today's {limits.daily_tokens} tokens are used up. They renew at 00:00 UTC."
        raise RateLimited(problem, (DAY_MS - at % DAY_MS) // 1000 + 1)


def report(connection: Connection, team: str, since: int) -> UsageReport:
    user = tables.users.c
    sums = select(*(func.sum(_c[name]).label(name) for name in _COUNTS))
    sums = sums.where(_c.team == team, _c.day >= day(since))
    by_user = (
        sums.add_columns(_c.day, _c.user_id, user.name.label("user_name"))
        .outerjoin_from(tables.usage, tables.users, (user.team == team) & (user.id == _c.user_id))
        .group_by(_c.day, _c.user_id, user.name)
        .order_by(_c.day.desc(), _c.user_id)
    )
    by_model = sums.add_columns(func.nullif(_c.model, "").label("model"))
    by_model = by_model.group_by(_c.model).order_by(_c.model)
    return UsageReport(
        usage=[UsageRow(**row._mapping) for row in connection.execute(by_user)],
        models=[ModelUsage(**row._mapping) for row in connection.execute(by_model)],
    )


def day(at: int) -> str:
    return iso(at)[:10]


def _plausible(count: int) -> int:
    return max(0, min(count, _MOST_TOKENS))
