"""What a read's arguments say of all its rows: that they are North's, say, or of 2026."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from frontdesk.slices.figures.dates import month_parts

_CONDITION = re.compile(
    r"(?P<field>[\w.]{1,80})\"?\)? *(?:=|ilike|like|in) *\(? *"
    r"(?P<values>'(?:[^']|'')*'(?: *, *'(?:[^']|'')*')*)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_DOUBTFUL = re.compile(r"\b(?:or|not)\b", re.IGNORECASE)
_DAY = re.compile(r"(?P<before>< *(?:date *)?')?(?P<day>(?:19|20)\d\d-\d\d-\d\d)", re.IGNORECASE)
_MONTH = re.compile(r"(?<![\d-])((?:19|20)\d\d)-(0[1-9]|1[0-2])(?![\d-])")
_YEAR = re.compile(r"year\b[^=<>]{0,40}= *'?((?:19|20)\d\d)\b", re.IGNORECASE)
_QUERY_PARTS = frozenset(
    ["select", "where", "having", "order", "limit", "distinct", "then", "from"]
)
_MOST_MONTHS = 240


def named_values(arguments: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Each field that the read was narrowed by, with the names that it was narrowed to."""
    for name, value in arguments.items():
        values = value if isinstance(value, list) else [value]
        if name not in _QUERY_PARTS and values and all(isinstance(each, str) for each in values):
            yield name, values
    where = str(arguments.get("where") or "")
    if not _DOUBTFUL.search(_QUOTED.sub("", where)):
        for condition in _CONDITION.finditer(where):
            quoted = _QUOTED.findall(condition["values"])
            yield condition["field"], [each.replace("''", "'").strip("%") for each in quoted]


def period(arguments: Mapping[str, Any]) -> dict[str, set[int]]:
    """The years, quarters and months that the read covers, if its arguments bound them."""
    plain = (f"{name} = {value}" for name, value in arguments.items() if name not in _QUERY_PARTS)
    text = " ".join([*plain, str(arguments.get("where") or "")])
    months = [int(year) * 12 + int(month) - 1 for year, month in _MONTH.findall(text)]
    days = list(_days(text))
    if len(days) > 1:
        months += [day.year * 12 + day.month - 1 for day in days]
    is_open = len(months) == 1 and re.search(r"[<>]|since|from|start|after|until|before", text)
    if not months or is_open or max(months) - min(months) > _MOST_MONTHS:
        years = {int(year) for year in _YEAR.findall(text)}
        return {"year": years} if years else {}
    covered: dict[str, set[int]] = {"year": set(), "quarter": set(), "month": set()}
    for month in range(min(months), max(months) + 1):
        for part, value in ({"year": month // 12} | month_parts(month % 12 + 1)).items():
            covered[part].add(value)
    return covered


def _days(text: str) -> Iterator[date]:
    for found in _DAY.finditer(text):
        try:
            day = date.fromisoformat(found["day"])
        except ValueError:
            continue
        yield day - timedelta(1) if found["before"] else day


def texts_of(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from texts_of(each)
    elif value is not None:
        yield str(value)
