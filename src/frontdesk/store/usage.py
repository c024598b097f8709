"""What each user has spent, by UTC day."""

from typing import NamedTuple

from sqlalchemy import Connection, select, text

from frontdesk.core.admin import UsageRow
from frontdesk.core.errors import RateLimited
from frontdesk.core.settings import Limits
from frontdesk.core.wire import iso
from frontdesk.store import tables

MINUTE_MS = 60_000
DAY_MS = 24 * 60 * MINUTE_MS

_COUNT_RUN = text(
    "INSERT INTO fd_usage (team, day, user_id, runs, input_tokens, output_tokens, minute,"
    " minute_runs) VALUES (:team, :day, :user, 1, 0, 0, :minute, 1)"
    " ON CONFLICT (team, day, user_id) DO UPDATE SET runs = fd_usage.runs + 1,"
    " minute_runs = CASE WHEN fd_usage.minute < :minute THEN 1 ELSE fd_usage.minute_runs + 1 END,"
    " minute = CASE WHEN fd_usage.minute < :minute THEN :minute ELSE fd_usage.minute END"
    " RETURNING minute_runs, input_tokens + output_tokens"
)
_COUNT_TOKENS = text(
    "INSERT INTO fd_usage (team, day, user_id, runs, input_tokens, output_tokens, minute,"
    " minute_runs) VALUES (:team, :day, :user, 0, :input, :output, 0, 0)"
    " ON CONFLICT (team, day, user_id) DO UPDATE SET"
    " input_tokens = fd_usage.input_tokens + :input,"
    " output_tokens = fd_usage.output_tokens + :output"
)
_MOST_TOKENS = 2**31 - 1  # An upstream's count is not trusted to fit the column.


class Spent(NamedTuple):
    runs_this_minute: int
    tokens_today: int


def count_run(connection: Connection, team: str, user_id: str, at: int) -> Spent:
    values = {"team": team, "day": _day(at), "user": user_id, "minute": at // MINUTE_MS}
    return Spent(*connection.execute(_COUNT_RUN, values).one())


def count_tokens(
    connection: Connection, team: str, user_id: str, at: int, read: int, written: int
) -> None:
    read, written = (max(0, min(count, _MOST_TOKENS)) for count in (read, written))
    values = {"team": team, "day": _day(at), "user": user_id, "input": read, "output": written}
    connection.execute(_COUNT_TOKENS, values)


def check(spent: Spent, limits: Limits, at: int) -> None:
    if spent.runs_this_minute > limits.sends_per_minute:
        problem = f"The limit is {limits.sends_per_minute} messages a minute. Wait a moment."
        raise RateLimited(problem, _seconds_left(MINUTE_MS, at))
    if limits.daily_tokens and spent.tokens_today >= limits.daily_tokens:
        problem = f"Today's {limits.daily_tokens} tokens are used up. They renew at 00:00 UTC."
        raise RateLimited(problem, _seconds_left(DAY_MS, at))


def report(connection: Connection, team: str, since: int) -> list[UsageRow]:
    c = tables.usage.c
    query = select(c.day, c.user_id, c.runs, c.input_tokens, c.output_tokens)
    query = query.where(c.team == team, c.day >= _day(since)).order_by(c.day.desc(), c.user_id)
    return [UsageRow(**row._mapping) for row in connection.execute(query)]


def _day(at: int) -> str:
    return iso(at)[:10]


def _seconds_left(period: int, at: int) -> int:
    return (period - at % period) // 1000 + 1
