"""The values that a figure is true of: its own, and those of which it is a fair rounding."""

import re
from dataclasses import dataclass

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.numerals import Numeral
from frontdesk.slices.figures.words import any_of

_LOOSEST = 0.1
"""No rounding to tens, thousands or millions may be further off than this share."""
_LOOSEST_UNSAID = 0.005
"""The same, for a figure such as 26,200 that does not say that it is rounded."""
_NOISE = 2e-15
_JUST_BEFORE = r"[ .*_]*(?:de |los |las |[a-z]{3} ?(?<=(?:usd|eur|chf|gbp) ))?[ *_]*$"
_ABOUT = re.compile(any_of(vocabulary.ABOUT) + _JUST_BEFORE)
_ABOVE = re.compile(any_of(vocabulary.ABOVE) + _JUST_BEFORE)
_BELOW = re.compile(any_of(vocabulary.BELOW) + _JUST_BEFORE)
_DIRECTION = re.compile(f"(?P<fall>{any_of(vocabulary.FALLS)})|{any_of(vocabulary.RISES)}")
_FROM = re.compile(rf"{any_of('from von desde')}[ *]*$")
_LEVEL = re.compile(rf"{any_of('to from auf von hasta')}[ *]*$")


@dataclass(frozen=True, slots=True)
class Amount:
    """`low` and `high` bound the size of a true value, whatever its sign."""

    size: float = 0
    low: float = 0
    high: float = 0
    may_be_positive: bool = False
    may_be_negative: bool = False
    is_fall: bool = False
    """It is said to be a fall or a loss, so a change that it stands for is below zero."""
    is_hedged: bool = False
    is_bound: bool = False
    is_start_of_change: bool = False
    """As in "rose by a fifth from 100"."""

    def is_exactly(self, value: float) -> bool:
        return abs(abs(value) - self.size) <= self.size * _NOISE

    def ranges(self, *, is_change: bool = False) -> list[tuple[float, float]]:
        ranges = []
        if self.may_be_positive and not (is_change and self.is_fall):
            ranges.append((self.low, self.high))
        if self.may_be_negative:
            ranges.append((-self.high, -self.low))
        return ranges


def amount_of(numeral: Numeral, lead: str, head: str, tail: str) -> Amount:
    """`lead` is its sentence up to it, and `head` and `tail` are its own words on either side."""
    if numeral.value is None:
        return Amount()
    size = abs(numeral.value)
    hedge = lead[-40:]
    is_above = bool(_ABOVE.search(hedge)) or tail.startswith("+")
    is_below = not is_above and bool(_BELOW.search(hedge))
    is_hedged = is_above or is_below or bool(_ABOUT.search(hedge))
    margin = _margin(numeral, size, is_hedged=is_hedged)
    low = size - margin
    high = size + margin
    if is_above:
        low = size
        high = size + min(2 * margin, max(size * _LOOSEST, numeral.step / numeral.scale))
    elif is_below:
        low = size - min(2 * margin, max(size * _LOOSEST, numeral.step / numeral.scale))
        high = size
    if numeral.kind == "plain" and (is_above or is_below) and margin == 0.5:
        low = max(low, size - 0.99)  # "More than 12" is not a rounding of 13.
        high = min(high, size + 0.99)
    near = _directions(_BELOW.sub("", head) if is_below else head) or _directions(tail[:24])
    is_fall = bool(near) and near[-1] and not numeral.sign and not _LEVEL.search(head)
    is_bracketed = lead.endswith("(") and not tail
    earlier = _directions(lead)
    may_fall = any(near or earlier[-1:] or _directions(tail)) or is_bracketed
    return Amount(
        size=size,
        low=low - size * _NOISE,
        high=high + size * _NOISE,
        may_be_positive=numeral.sign != "-",
        may_be_negative=numeral.sign == "-" or (may_fall and not numeral.sign),
        is_fall=is_fall,
        is_hedged=is_hedged,
        is_bound=is_above or is_below,
        is_start_of_change=bool(earlier and _FROM.search(head)),
    )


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
