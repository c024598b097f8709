"""Dates and clock times in Python: for constants, and for what SQLite cannot do itself."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import cache
from typing import NamedTuple

DAY_SECONDS = 86_400
_MONTHS = {"mon": 1, "month": 1, "quarter": 3, "year": 12, "yr": 12, "y": 12, "decade": 120}
_DAYS = {"day": 1, "d": 1, "week": 7, "w": 7}
_SECONDS = {"hour": 3600, "hr": 3600, "h": 3600, "minute": 60, "min": 60, "m": 60}
_SECONDS |= {"second": 1, "sec": 1, "s": 1}
_AMOUNT = re.compile(r"\s*([-+]?\d{1,9}(?:\.\d{1,6})?)\s*(ms|[a-z]+?)s?\b,?")
_CLOCK = re.compile(r"\s*(\d{1,6}):(\d\d)(?::(\d\d))?\s*")


class Clock(NamedTuple):
    """The user's."""

    zone: tzinfo
    today: date

    def now(self) -> datetime:
        return datetime.combine(self.today, datetime.now(self.zone).time())


class Span(NamedTuple):
    """A written interval. Months and days go by the calendar."""

    months: int = 0
    days: int = 0
    seconds: Decimal = Decimal()

    def times(self, factor: int) -> Span:
        return Span(self.months * factor, self.days * factor, self.seconds * factor)

    def plus(self, other: Span) -> Span:
        return Span(
            self.months + other.months, self.days + other.days, self.seconds + other.seconds
        )

    def total_seconds(self) -> float:
        return float((self.months * 30 + self.days) * DAY_SECONDS + self.seconds)


def parse_span(text: str) -> Span | None:
    text = text.lower().strip()
    span = Span()
    place = 0
    while place < len(text):
        clock = _CLOCK.fullmatch(text, place)
        if clock:
            hours, minutes, seconds = map(int, clock.groups("0"))
            return span.plus(Span(seconds=Decimal(hours * 3600 + minutes * 60 + seconds)))
        found = _AMOUNT.match(text, place)
        part = _span(Decimal(found[1]), found[2]) if found else None
        if not found or part is None:
            return None
        span = span.plus(part)
        place = found.end()
    return span if text else None


def _span(amount: Decimal, unit: str) -> Span | None:
    if unit in _MONTHS:
        months = amount * _MONTHS[unit]
        return Span(int(months), int(months % 1 * 30))
    if unit in _DAYS:
        days = amount * _DAYS[unit]
        return Span(0, int(days), days % 1 * DAY_SECONDS)
    if unit in ("millisecond", "ms"):
        return Span(seconds=amount / 1000)
    return Span(seconds=amount * _SECONDS[unit]) if unit in _SECONDS else None


def add_months[D: (date, datetime)](moment: D, months: int) -> D:
    """A day that the month lacks becomes its last."""
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    day = min(moment.day, monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=day)


def start_of(unit: str, day: date) -> date:
    if unit == "week":
        return day - timedelta(day.weekday())
    if unit == "day":
        return day
    months = _MONTHS[unit]
    return date(day.year, (day.month - 1) // months * months + 1, 1)


def start_of_next(unit: str, start: date) -> date:
    return start + timedelta(_DAYS[unit]) if unit in _DAYS else add_months(start, _MONTHS[unit])


def moved(wall: datetime, source: tzinfo, target: tzinfo) -> datetime:
    """What the clock in `target` shows when that in `source` shows `wall`."""
    moment = wall.replace(tzinfo=wall.tzinfo or source)
    try:
        return moment.astimezone(target).replace(tzinfo=None, fold=0)
    except OverflowError:  # The first or last day of all, which stands for "never".
        return wall.replace(tzinfo=None)


@cache
def offset_changes(zone: tzinfo) -> tuple[int, list[tuple[int, int]]]:
    """The offset in 1950, and each change of it until 2070, in seconds since 1970."""
    origin = datetime(1970, 1, 1, tzinfo=UTC)

    def offset(at: int) -> int:
        found = (origin + timedelta(seconds=at)).astimezone(zone).utcoffset()
        return int((found or timedelta()).total_seconds())

    week = 7 * DAY_SECONDS
    weeks = range(-20 * 52 * week, 100 * 52 * week, week)
    changes = []
    for start in weeks:
        before = offset(start)
        end = start + week
        if before == offset(end):
            continue
        low = start
        while end - low > 1:
            middle = (low + end) // 2
            if offset(middle) == before:
                low = middle
            else:
                end = middle
        changes.append((end, offset(end)))
    return offset(weeks[0]), changes
