"""Moves a time between zones in SQLite's own functions. A call into Python costs far more."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from frontdesk.slices.query.calendar import DAY_SECONDS, moved, offset_changes

_EPOCH = date(1970, 1, 1)
_DAYS_BACK = timedelta(12 * 365)
_DAYS_AHEAD = timedelta(365)
_DAY = timedelta(1)
_SECONDS = "????-??-?????:??:??"
# What may follow the seconds, and the fraction that it stands for.
_MICROSECONDS = "replace(substr({0}, 20, 7), '.000000', '')"
_ENDINGS = {"": "''", ".?????[0-9]": _MICROSECONDS}
_ENDINGS_IN_UTC = _ENDINGS | {
    ".???Z": "replace(substr({0}, 20, 4) || '000', '.000000', '')",
    "Z": "''",
    "+00:00": "''",
    ".??????+00:00": _MICROSECONDS,
}


def moved_text(source: tzinfo, target: tzinfo, as_day: bool) -> str:
    """A template for the ISO time {0} in `target`. It is null where it is not sure."""
    start = "replace(substr({0}, 1, 19), 'T', ' ')"
    if source != target:
        shift = _by_day(source, target, "{{0}} >= '{}'".format, "'{} seconds'".format)
        start = f"datetime(substr({{0}}, 1, 19), {shift})"
    elif as_day:
        start = "{0}"
    endings = _ENDINGS_IN_UTC if source is UTC else _ENDINGS
    if as_day:
        endings = dict.fromkeys(endings, "''")
    forms = (f"WHEN {{0}} GLOB '{_SECONDS}{end}' THEN {part}" for end, part in endings.items())
    return f"({start} || CASE {' '.join(forms)} END)"


def moved_epoch(target: tzinfo, as_day: bool = False) -> str:
    """A template for {0} seconds since 1970 in `target`. It is {1} where it is not sure."""
    shift = "0" if target is UTC else _by_day(UTC, target, _is_from, str)
    is_usual = "s >= 0" if as_day else "s = CAST(s AS INTEGER)"
    moment = f"datetime(CAST(s AS INTEGER) + {shift}, 'unixepoch')"
    # The subquery names the seconds, which would else be worked out for each use.
    return f"COALESCE((SELECT {moment} FROM (SELECT {{0}} AS s) WHERE {is_usual}), {{1}})"


def _is_from(day: date) -> str:
    return f"s >= {(day - _EPOCH).days * DAY_SECONDS}"


def _by_day(
    source: tzinfo, target: tzinfo, is_from: Callable[[date], str], shift: Callable[[int], str]
) -> str:
    branches = (
        f"WHEN {is_from(day)} THEN {'NULL' if seconds is None else shift(seconds)}"
        for day, seconds in _periods(source, target, date.today())
    )
    return f"CASE {' '.join(branches)} END"


@lru_cache(maxsize=64)
def _periods(source: tzinfo, target: tzinfo, today: date) -> list[tuple[date, int | None]]:
    """Newest first, each period's first day and its shift. None is near a change of the clocks."""
    first = today - _DAYS_BACK
    last = today + _DAYS_AHEAD
    changes = [at for zone in (source, target) for at, _ in offset_changes(zone)[1]]
    days = [_EPOCH + timedelta(at // DAY_SECONDS) for at in changes]
    unsure = {day + _DAY * step for day in days for step in (-1, 0, 1)}
    starts = [day for day in unsure if day - _DAY not in unsure]
    starts += [day + _DAY for day in unsure if day + _DAY not in unsure]
    periods: list[tuple[date, int | None]] = [(last, None)]
    for day in sorted({first, *(day for day in starts if first < day < last)}, reverse=True):
        noon = datetime.combine(day, time(12))
        seconds = int((moved(noon, source, target) - noon).total_seconds())
        periods.append((day, None if day in unsure else seconds))
    return periods
