"""Dates in a text. They are no figures, and they name rows."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.words import LETTER, Words, any_of, fold, matches_at, openings_of

Parts = dict[str, int]
"""Some of `PARTS`. A day is its month times 100 plus its number, so May 4 is 504."""
PARTS = ("year", "quarter", "month", "day", "weekday", "hour")

_MONTHS = [re.compile(any_of(names)) for names in vocabulary.MONTHS]
_WEEKDAYS = [re.compile(any_of(names)) for names in vocabulary.WEEKDAYS]
_MONTH = any_of(" ".join(vocabulary.MONTHS))
_ORDINALS = [re.compile(any_of(names)) for names in vocabulary.ORDINALS]
_QUARTER = any_of("quarter quartal* trimestre")
_ENDS = r"(?![.,]?\d| ?%)"
_YEAR = rf"(?:19|20)\d\d{_ENDS}"
_DAY = rf"(?:[12]\d|3[01]|0?[1-9]){_ENDS}(?:st|nd|rd|th|er|º)?"
_UNTIL = any_of(f"{vocabulary.UNTIL} {vocabulary.AND}")
_TO = rf"\.? ?(?:[-–—]|{_UNTIL}) ?(?:el |dem |le )?"
_OF_YEAR = rf"(?:\.?,? (?:de |del |of )?(?P<year>{_YEAR}))?"
_WEEKDAY = any_of(" ".join(f"{day} {day}s" for day in " ".join(vocabulary.WEEKDAYS).split()))
# Without such a word, the German "04.05." could be a number at the end of a sentence.
_BEFORE_A_DAY = any_of(vocabulary.BEFORE_A_DAY) + " "
_FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)(?:[t ]\d\d:[\d:.]*\d)?",
    r"(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d{4})",
    rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>{_YEAR})",
    rf"(?:{_BEFORE_A_DAY}|(?=\d\d\.\d\d\.[,:–-]))(?P<day>[0-3]?\d)\.(?P<month>[01]?\d)\.(?!\d)",
    rf"(?P<year>{_YEAR})[-/](?P<month>0[1-9]|1[0-2])(?!\d)",
    rf"(?P<month>0?[1-9]|1[0-2])/(?P<year>{_YEAR})",
    r"(?:(?P<year>\d{4})[年년] ?)?(?P<month>\d\d?)[月월](?: ?(?P<day>\d\d?)[日号일])?",
    rf"(?P<range>{_DAY}{_TO})?(?P<day>{_DAY})\.? (?:de |of )?(?P<name>{_MONTH}){_OF_YEAR}",
    rf"(?P<name>{_MONTH})\.? (?P<day>{_DAY})(?!{LETTER})"
    rf"(?P<range> ?[-–] ?{_DAY}| (?:to|and) {_DAY}(?=[,.:)]))?{_OF_YEAR}",
    rf"(?P<name>{_MONTH}){_OF_YEAR}",
    rf"(?:(?P<early>{_YEAR})[- ]?)?(?<!{LETTER})[qt](?P<quarter>[1-4])(?!\d){_OF_YEAR}",
    rf"(?P<quarter>[1-4])(?:\.|st|nd|rd|th|er|e|\.?º) {_QUARTER}{_OF_YEAR}",
    rf"(?P<ordinal>{any_of(' '.join(vocabulary.ORDINALS))})[ -]{_QUARTER}{_OF_YEAR}",
    rf"(?:fy|gj) ?'?(?P<fiscal>(?:20)?\d\d){_ENDS}(?![/–-]\d)",
    rf"(?P<weekday>{_WEEKDAY})",
    r"(?P<hour>\d\d?)(?:[:.h]\d\d)?(?P<range>[-–]\d\d?)? ?"
    r"(?:(?P<half>[ap])(?:\.m\.|m\b)|uhr\b)",
    r"(?P<hour>\d\d?)[:h]\d\d(?::\d\d)?(?!\d)",
)
# One pattern cannot have a group's name twice, so each takes its form's number: `year0`.
_ANY_FORM = "|".join(
    re.sub(r"\(\?P<\w+", rf"\g<0>{number}", form) for number, form in enumerate(_FORMS)
)
_DATE = re.compile(rf"(?<![\d$€£])(?<!\d[.,])(?!\d++,\d)(?:{_ANY_FORM})")
_PART_OF_GROUP = {name: name.rstrip("0123456789") for name in _DATE.groupindex}
_DATE_WORDS = [
    *vocabulary.MONTHS,
    *vocabulary.WEEKDAYS,
    *vocabulary.ORDINALS,
    vocabulary.BEFORE_A_DAY,
    "fy gj",
]
_OPENINGS = openings_of(" ".join(_DATE_WORDS))
_JOINS_A_RANGE = re.compile(rf"[.,]? ?(?:[-–—]|{any_of(vocabulary.UNTIL)}) ?(?:{LETTER}+,? )?")
_STORED = re.compile(
    r"((?:19|20)\d\d)-(?:(\d\d)(?:-(\d\d)(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?)?|Q([1-4]))"
)
_NAMED = re.compile(rf"(?:{_MONTH}|q[1-4])(?: {_YEAR})?|{_WEEKDAY}|{_YEAR} q[1-4]")


class Date(NamedTuple):
    start: int
    end: int
    parts: Parts
    """Empty for either end of a period, which names no one row."""


def dates_in(text: str, folded: str, words: Words) -> list[Date]:
    places = words.opening_with(_OPENINGS) + [words.starts[index] for index in words.with_digits]
    found = [
        Date(*match.span(), _parts(match))
        for match in matches_at(_DATE, folded, places)
        if not _is_a_plain_word(match, text)
    ]
    return list(_without_periods(found, folded))


def _is_a_plain_word(match: re.Match[str], text: str) -> bool:
    """As in "it may be 12"."""
    return text.startswith(("may", "mar"), match.start()) and match[0] in ("may", "mar", "march")


def _parts(match: re.Match[str]) -> Parts:
    found = {_PART_OF_GROUP[name]: text for name, text in match.groupdict().items() if text}
    if "range" in found:
        return {}
    if "weekday" in found:
        return {"weekday": _place(found["weekday"], _WEEKDAYS) - 1}
    if "fiscal" in found:
        return {"year": 2000 + int(found["fiscal"]) % 100}
    if "hour" in found:
        hour = int(found["hour"])
        return {"hour": hour % 12 + 12 * (found["half"] == "p") if "half" in found else hour}
    parts = {}
    if "year" in found or "early" in found:
        parts["year"] = int(found.get("year") or found["early"])
    if "first" in found:
        return parts | _slashed(int(found["first"]), int(found["second"]))
    if "ordinal" in found:
        return parts | {"quarter": _place(found["ordinal"], _ORDINALS)}
    if "quarter" in found:
        return parts | {"quarter": int(found["quarter"])}
    parts["month"] = _place(found["name"], _MONTHS) if "name" in found else int(found["month"])
    if "day" in found:
        parts["day"] = parts["month"] * 100 + int(re.sub(r"\D", "", found["day"]))
    return parts


def _slashed(first: int, second: int) -> Parts:
    """Nothing for 3/4, which is in March or in April, by where its writer lives."""
    month, day = sorted([first, second])
    return {"month": month, "day": month * 100 + day} if day > 12 or day == month else {}


def _place(name: str, patterns: list[re.Pattern[str]]) -> int:
    spellings = (name, name.removesuffix("s"))
    return next(
        place for place, pattern in enumerate(patterns, 1) if any(map(pattern.fullmatch, spellings))
    )


def _without_periods(dates: list[Date], folded: str) -> Iterator[Date]:
    ends: set[int] = set()
    for index in range(1, len(dates)):
        if _JOINS_A_RANGE.fullmatch(folded, dates[index - 1].end, dates[index].start):
            ends.update((index - 1, index))
    for index, each in enumerate(dates):
        leads_an_end = "weekday" in each.parts and index + 1 in ends
        yield each._replace(parts={}) if index in ends or leads_an_end else each


def stored_parts(cell: str) -> Parts | None:
    """The parts of a cell that is a date, a month, a quarter or a weekday."""
    match = _STORED.fullmatch(cell)
    if match:
        return _numbered_parts(match.groups())
    return _named_parts(cell) if len(cell) < 20 and _NAMED.fullmatch(fold(cell)) else None


@lru_cache(2048)
def _numbered_parts(numbers: tuple[str | None, ...]) -> Parts | None:
    year, month, day, quarter = (int(part or 0) for part in numbers)
    if quarter:
        return {"year": year, "quarter": quarter}
    try:
        moment = date(year, month, day or 1)
    except ValueError:
        return None
    parts = {"year": year} | month_parts(month)
    if day:
        parts |= {"day": month * 100 + day, "weekday": moment.weekday()}
    return parts


def month_parts(month: int) -> Parts:
    return {"month": month, "quarter": (month + 2) // 3}


@lru_cache(256)
def _named_parts(cell: str) -> Parts | None:
    folded = fold(cell)
    dates = dates_in(cell.title(), folded, Words(folded))
    return dates[0].parts if dates else None
