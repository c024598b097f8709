"""A column of numbers: what it measures, and which figures can be among its values."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from frontdesk.core.reads import Format
from frontdesk.slices.figures.dates import stored_parts
from frontdesk.slices.figures.numerals import Kind
from frontdesk.slices.figures.terms import (
    COUNTS,
    MONEY,
    TIMES,
    is_known,
    meanings,
    name_keys,
    terms_of,
)

Sorted = list[tuple[float, int]]
"""Values with their rows, smallest first."""

_SCALES = {"cent": 0.01, "k": 1e3, "thousand": 1e3, "million": 1e6}
_IN_POINTS = re.compile(r"%|pct|percent|prozent|porcent", re.IGNORECASE)
_LARGEST_SHARE = 5


class Column:
    def __init__(
        self, index: int, name: str, format: Format | None, values: dict[int, float]
    ) -> None:
        self.index = index
        self.values = values
        self.sorted: Sorted = sorted((value, row) for row, value in values.items())
        keys = [key for key in name_keys(name) if key not in _SCALES]
        months = [parts["month"] for parts in map(stored_parts, keys) if parts and "month" in parts]
        self.words = [meanings(key) for key in keys if meanings(key)]
        self.terms = terms_of(keys) | {f"month {month}" for month in months}
        self.is_understood = bool(self.words) and all(
            is_known(key) for key in keys if meanings(key)
        )
        self.is_whole = all(value.is_integer() for value in values.values())
        self.is_change = "change" in self.terms
        self._scale = next((_SCALES[key] for key in name_keys(name) if key in _SCALES), 1)
        self._factors = self._factors_by_kind(name, format)

    def factors(self, kind: Kind) -> Sequence[float]:
        """What a value is multiplied by to be written as this kind. None if it cannot be."""
        return self._factors[kind]

    def _factors_by_kind(self, name: str, format: Format | None) -> dict[Kind, list[float]]:
        as_stored = sorted({1, self._scale})
        if format == "percent":
            return {"plain": [1, 100], "money": [], "percent": [100]}
        largest = max(-self.sorted[0][0], self.sorted[-1][0])
        in_points = bool(_IN_POINTS.search(name))
        is_ratio = in_points or bool(self.terms & {"ratio", "change", "discount"})
        is_counted = self.is_understood and all(word & (COUNTS | TIMES) for word in self.words)
        is_money = format == "money" or bool(self.terms & MONEY)
        is_count = self.is_whole and ("count" in name_keys(name) or (is_counted and not is_money))
        is_measured = is_count or (is_money and "profit" not in self.terms and largest >= 1)
        percent: list[float] = []
        if is_ratio or (largest <= 100 and not is_measured):
            if largest <= (1 if in_points else _LARGEST_SHARE):
                percent.append(100)
            if largest > 1 or in_points:
                percent.append(1)
        money = [] if in_points or is_count else [self._scale]
        return {"plain": as_stored, "money": money, "percent": percent}


def nearest(values: Sorted, low: float, high: float, target: float) -> tuple[float, int] | None:
    place = bisect_left(values, (target, -1))
    near = [each for each in values[max(0, place - 1) : place + 1] if low <= each[0] <= high]
    return min(near, key=lambda each: abs(each[0] - target), default=None)


def count_between(values: Sorted, low: float, high: float) -> int:
    return bisect_left(values, (high, -1)) - bisect_left(values, (low, -1))
