"""Lengths of time, in words that read back to the same value."""

import re
from datetime import timedelta
from typing import NamedTuple

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_PART = re.compile(r"(-?\d+)(?:\.(\d{1,6}))? (year|month|day|hour|minute|second)s?")


class Interval(NamedTuple):
    """An interval as a database has it. A `timedelta` cannot hold a month."""

    months: int = 0
    days: int = 0
    microseconds: int = 0


def interval_text(value: Interval | timedelta) -> str:
    """Such as `1 month 2 days` or `-5 minutes`."""
    if isinstance(value, timedelta):
        value = Interval(0, *_split(value // timedelta(microseconds=1), _DAY))
    years, months = _split(value.months, 12)
    hours, rest = _split(value.microseconds, 3600 * _SECOND)
    minutes, rest = _split(rest, 60 * _SECOND)
    amounts = {
        "year": str(years),
        "month": str(months),
        "day": str(value.days),
        "hour": str(hours),
        "minute": str(minutes),
        "second": f"{rest / _SECOND:.6f}".rstrip("0").rstrip("."),
    }
    parts = [
        f"{amount} {unit}" if amount in ("1", "-1") else f"{amount} {unit}s"
        for unit, amount in amounts.items()
        if amount != "0"
    ]
    return " ".join(parts) or "0 seconds"


def parse_interval(text: str) -> Interval | timedelta:
    """The reverse of `interval_text`: a `timedelta`, unless there are months."""
    amounts = dict.fromkeys(("year", "month", "day", "hour", "minute", "second"), 0)
    for whole, fraction, unit in _PART.findall(text):
        amounts[unit] = int(whole + fraction.ljust(6, "0")) if unit == "second" else int(whole)
    months = amounts["year"] * 12 + amounts["month"]
    microseconds = (amounts["hour"] * 3600 + amounts["minute"] * 60) * _SECOND + amounts["second"]
    if months:
        return Interval(months, amounts["day"], microseconds)
    return timedelta(days=amounts["day"], microseconds=microseconds)


def _split(amount: int, size: int) -> tuple[int, int]:
    """`divmod`, with both parts on the same side of zero."""
    whole, rest = divmod(abs(amount), size)
    return (-whole, -rest) if amount < 0 else (whole, rest)
