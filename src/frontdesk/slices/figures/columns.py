"""A column of numbers: what it measures, and which figures can be among its values."""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from frontdesk.core.reads import Format
from frontdesk.slices.figures.dates import stored_parts
from frontdesk.slices.figures.numerals import Kind
from frontdesk.slices.figures.terms import (
    MONEY,
    NAMES_REMEMBERED,
    UNITS,
    Terms,
    is_known,
    meanings,
    name_keys,
    terms_of,
    with_bases,
)

Sorted = list[int]
"""Rows, in the order of their values in one column."""

_SCALES = {"cent": 0.01, "k": 1e3, "thousand": 1e3, "million": 1e6}
_IN_POINTS = re.compile(r"%|pct|percent|prozent|porcent", re.IGNORECASE)
_LARGEST_SHARE = 5


class _Meaning(NamedTuple):
    """What a column's name alone says."""

    terms: Terms
    is_understood: bool
    is_counted: bool
    scale: float


@lru_cache(NAMES_REMEMBERED)
def _meaning(name: str) -> _Meaning:
    keys = [key for key in name_keys(name) if key not in _SCALES and meanings(key)]
    months = [parts["month"] for parts in map(stored_parts, keys) if parts and "month" in parts]
    is_understood = bool(keys) and all(map(is_known, keys))
    return _Meaning(
        terms=terms_of(key for key in with_bases(name_keys(name)) if key not in _SCALES)
        | {f"month {month}" for month in months},
        is_understood=is_understood,
        is_counted=is_understood and all(meanings(key) & UNITS for key in keys),
        scale=next((_SCALES[key] for key in name_keys(name) if key in _SCALES), 1),
    )


class Column:
    def __init__(
        self, index: int, name: str, format: Format | None, values: dict[int, float]
    ) -> None:
        meaning = _meaning(name)
        self.index = index
        self.values = values
        self.sorted: Sorted = sorted(values, key=values.__getitem__)
        self.terms = meaning.terms
        self.is_understood = meaning.is_understood
        self.is_whole = all(map(float.is_integer, values.values()))
        self.is_change = "change" in self.terms
        self.factors = self._factors(name, meaning, format)
        """What a value is multiplied by to be written as each kind. None if it cannot be."""

    def beside(self, rows: Sorted, target: float) -> Sorted:
        """The rows whose values are on either side of `target`, the nearer first."""
        place = self._place(rows, target)
        if not 0 < place < len(rows):
            return rows[-1:] if place else rows[:1]
        below = rows[place - 1]
        above = rows[place]
        is_lower_nearer = target - self.values[below] <= self.values[above] - target
        return [below, above] if is_lower_nearer else [above, below]

    def count_between(self, rows: Sorted, low: float, high: float) -> int:
        return self._place(rows, high) - self._place(rows, low)

    def _place(self, rows: Sorted, value: float) -> int:
        return bisect_left(rows, value, key=self.values.__getitem__)

    def _factors(
        self, name: str, meaning: _Meaning, format: Format | None
    ) -> dict[Kind, list[float]]:
        if format == "percent":
            return {"plain": [1, 100], "money": [], "percent": [100]}
        largest = max(-self.values[self.sorted[0]], self.values[self.sorted[-1]])
        in_points = bool(_IN_POINTS.search(name))
        is_ratio = in_points or bool(self.terms & {"ratio", "change", "discount"})
        is_money = format == "money" or bool(self.terms & MONEY)
        is_counted = "count" in name_keys(name) or (meaning.is_counted and not is_money)
        is_count = self.is_whole and is_counted
        is_measured = is_count or (is_money and "profit" not in self.terms and largest >= 1)
        percent: list[float] = []
        if is_ratio or (largest <= 100 and not is_measured):
            if largest <= (1 if in_points else _LARGEST_SHARE):
                percent.append(100)
            if largest > 1 or in_points:
                percent.append(1)
        money = [] if in_points or is_count else [meaning.scale]
        return {"plain": sorted({1, meaning.scale}), "money": money, "percent": percent}
