"""The values that a figure is true of: its own, and those of which it is a fair rounding."""

import re
from functools import cached_property

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.numerals import Numeral
from frontdesk.slices.figures.words import any_of

_LOOSEST = 0.1
"""No rounding to tens, thousands or millions may be further off than this share."""
_LOOSEST_UNSAID = 0.005
"""The same, for a figure such as 26,200 that does not say that it is rounded."""
_NOISE = 2e-15
_JUST_BEFORE = r"[ .*_]*(?:de |los |las |[a-z]{3} ?(?<=(?:usd|eur|chf|gbp) ))?[ *_]*$"
_HEDGES = {
    "above": re.compile(any_of(vocabulary.ABOVE) + _JUST_BEFORE),
    "below": re.compile(any_of(vocabulary.BELOW) + _JUST_BEFORE),
    "about": re.compile(any_of(vocabulary.ABOUT) + _JUST_BEFORE),
}
_DIRECTION = re.compile(f"(?P<fall>{any_of(vocabulary.FALLS)})|{any_of(vocabulary.RISES)}")
# In "ging um 5 % auf 80 € zurück" the direction comes only at the end of the sentence.
_UNTOLD = re.compile(rf"{any_of('ging gingen geht gehen')}\D*um[ *]*$")
_FROM = re.compile(rf"{any_of('from von desde')}[ *]*$")
_LEVEL = re.compile(rf"{any_of('to from auf von hasta')}[ *]*$")
_SIGNS = {"+": (1,), "-": (-1,), "": (1, -1)}


class Amount:
    """`lead` is its sentence up to it, and `head` and `tail` are its own words on either side.

    Most figures are exactly a value above zero, so those words are read only when they matter.
    """

    def __init__(self, numeral: Numeral, lead: str, head: str, tail: str) -> None:
        self.size = abs(numeral.value or 0)
        self.signs = () if numeral.value is None else _SIGNS[numeral.sign]
        """Those that a true value could have, by how the figure is written."""
        self._numeral = numeral
        self._lead = lead
        self._head = head
        self._tail = tail
        self._farthest = 1.01 * max(numeral.step, self.size * _LOOSEST)

    def is_exactly(self, value: float) -> bool:
        return abs(abs(value) - self.size) <= self.size * _NOISE

    def is_true_of(self, value: float, sign: int, *, is_change: bool = False) -> bool:
        """Whether it is, when it is read with one of its `signs`."""
        off = abs(sign * value - self.size)
        if off > self._farthest:
            return False
        if off > self.size * _NOISE and not self.bounds[0] <= sign * value <= self.bounds[1]:
            return False
        if self._numeral.sign:
            return True
        return self._may_fall() if sign < 0 else not (is_change and self._is_fall())

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """Of the size of a true value, whatever its sign."""
        numeral = self._numeral
        size = self.size
        margin = _margin(numeral, size, is_hedged=self.is_hedged)
        below = above = margin
        if self.is_bound:
            reach = min(2 * margin, max(size * _LOOSEST, numeral.step / numeral.scale))
            if numeral.kind == "plain" and margin == 0.5:
                reach = min(reach, 0.99)  # "More than 12" is not a rounding of 13.
            below = reach if self._hedge == "below" else 0
            above = reach - below
        return size - below - size * _NOISE, size + above + size * _NOISE

    @property
    def is_hedged(self) -> bool:
        return self._hedge is not None

    @property
    def is_bound(self) -> bool:
        return self._hedge in ("above", "below")

    @property
    def is_start_of_change(self) -> bool:
        """As in "rose by a fifth from 100"."""
        return bool(_FROM.search(self._head) and _directions(self._lead))

    @cached_property
    def _hedge(self) -> str | None:
        if self._tail.startswith("+"):
            return "above"
        before = self._lead[-40:]
        return next((name for name, words in _HEDGES.items() if words.search(before)), None)

    def _is_fall(self) -> bool:
        """It is said to be a fall or a loss, so a change that it stands for is below zero."""
        return any(self._near_directions()[-1:]) and not _LEVEL.search(self._head)

    def _may_fall(self) -> bool:
        said = self._near_directions() or _directions(self._lead)[-1:] or _directions(self._tail)
        is_bracketed = self._lead.endswith("(") and not self._tail
        return any(said) or is_bracketed or bool(_UNTOLD.search(self._lead))

    def _near_directions(self) -> list[bool]:
        head = _HEDGES["below"].sub("", self._head) if self._hedge == "below" else self._head
        return _directions(head) or _directions(self._tail[:24])


def _directions(words: str) -> list[bool]:
    """For each word of direction, whether it is a fall."""
    return [bool(found["fall"]) for found in _DIRECTION.finditer(words)]


def _margin(numeral: Numeral, size: float, *, is_hedged: bool) -> float:
    margin = numeral.step / 2
    if numeral.step == numeral.scale and size:
        digits = re.sub(r"\D", "", numeral.digits)
        significant = digits.rstrip("0")
        zeros = len(digits) - len(significant)
        coarse = margin * 10**zeros
        if is_hedged:
            is_a_half = zeros and significant.endswith("5") and len(significant) > 1
            margin = max(margin, min(coarse * 5 if is_a_half else coarse, size * _LOOSEST))
        elif zeros > 1:
            margin = max(margin, min(coarse, size * _LOOSEST_UNSAID))
    return min(margin, size * _LOOSEST) if numeral.scale > 1 else margin
