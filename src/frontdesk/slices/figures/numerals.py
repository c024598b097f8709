"""Numbers as people write them: notation, sign, currency, percent and scale."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.words import LETTER, any_of

Kind = Literal["plain", "money", "percent"]
Point = Literal[".", ","]

_LONGEST = 40
_SYMBOL = "[$€£¥₹₩₽]"
_CURRENCY = any_of(vocabulary.CURRENCIES)
SCALE_WORD = any_of(" ".join(vocabulary.SCALES.values()))
_SCALES = {factor: re.compile(any_of(words)) for factor, words in vocabulary.SCALES.items()}
_SCALE_LETTERS = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e3}
_NUMERAL = re.compile(
    rf"(?=[-+–.\d]|[a-z]{{0,2}}+{_SYMBOL})"  # Most places are passed over by this alone.
    rf"(?P<sign>(?<![\w%)])[-+]|(?<=[^\x00-\u2e7f])[-+]|(?<![^\s(*|])–)?"
    rf"(?P<symbol>(?:(?<!{LETTER})(?:us|r|a|c|ca|mx))?{_SYMBOL} ?)?(?P<late_sign>(?<={_SYMBOL})-)?"
    rf"(?<![\d_])(?<!{LETTER})"
    r"(?P<digits>\d{1,3}(?: \d{3}(?!\d)){1,5}(?:[.,]\d+)?|\d+(?:(?:[.,']|\{[.,]\})\d+)*"
    r"|(?<![\w.)*%])\.\d+)"
    rf"(?: ?(?P<scale>{SCALE_WORD})"
    rf"|(?P<letter>[kmb](?!{LETTER}|\d)| [kmt](?= ?{_SYMBOL})| [km](?!\w)))?"
    r"(?P<percent> ?\\?%)?"
)
_PERCENT_AFTER = re.compile(rf"[ -]?{any_of(vocabulary.PERCENT)}")
_MONEY_AFTER = re.compile(rf"[.*]{{0,3}} ?(?:de |d')?(?:{_SYMBOL}(?! ?\d)|{_CURRENCY})")
_MONEY_BEFORE = re.compile(rf"{_CURRENCY} $")
_RANGE = re.compile(rf" ?(?:[-–~]|{any_of('to bis a')}) ?")
_NOTATIONS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d{1,3}(?:[ ']\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|\d{1,3}(?:[ ']\d{3})+)(?:,\d+)?"),
}
_LANGUAGES: dict[Point | None, re.Pattern[str]] = {
    ".": re.compile(any_of(vocabulary.POINT_LANGUAGES)),
    ",": re.compile(any_of(vocabulary.COMMA_LANGUAGES)),
    None: re.compile(any_of(vocabulary.EITHER_LANGUAGES)),
}
_ENOUGH_TO_TELL_A_LANGUAGE = 2000


@dataclass(frozen=True, slots=True)
class Numeral:
    start: int
    end: int
    digits: str
    sign: str
    kind: Kind
    scale: float
    value: float | None = None
    """Signed and scaled. None if it is no number in the notation of the text around it."""
    step: float = 1
    """What its last digit is worth."""

    @property
    def is_whole(self) -> bool:
        """Written as a count is: with no sign, symbol, scale or decimals."""
        return self.kind == "plain" and not self.sign and self.scale == 1 and self.step == 1

    @property
    def may_be_year(self) -> bool:
        return self.is_whole and len(self.digits) == 4 and 1900 <= int(self.digits) <= 2100


def numerals_in(text: str, folded: str) -> list[Numeral]:
    """The numbers of `folded`, in which all that is no figure has been blanked."""
    found = [each for match in _NUMERAL.finditer(folded) for each in _numerals(match, text)]
    for index in range(1, len(found)):
        if _RANGE.fullmatch(folded, found[index - 1].end, found[index].start):
            found[index - 1 : index + 1] = _as_a_range(found[index - 1], found[index])
    point = _decimal_point(found, folded)
    return [_valued(numeral, point) for numeral in found]


def scale_of(word: str) -> float:
    if word in _SCALE_LETTERS:
        return _SCALE_LETTERS[word]
    return next(factor for factor, words in _SCALES.items() if words.fullmatch(word))


def _numerals(match: re.Match[str], text: str) -> Iterator[Numeral]:
    digits = match["digits"].replace("{", "").replace("}", "")  # LaTeX writes 26{,}190.
    folded = match.string
    if len(digits) > _LONGEST:
        return
    if not _points(digits):
        # A list such as 10,20,30. With points it is a version or an address.
        if "." not in digits.rpartition(",")[0] and "," in digits:
            for part in re.finditer("[^,]+", digits):
                start = match.start("digits") + part.start()
                yield Numeral(start, start + len(part[0]), part[0], "", "plain", 1)
        return
    end = match.end()
    is_money = bool(
        match["symbol"]
        or _MONEY_AFTER.match(folded, end)
        or _MONEY_BEFORE.search(folded, max(0, match.start() - 5), match.start())
    )
    scale = (match["scale"] or match["letter"] or "").strip()
    is_length = scale in ("m", "mm", "mi") and not is_money and "M" not in text[match.start() : end]
    if is_length and (scale != "m" or match["letter"] == " m"):
        scale = ""
        end = match.end("digits")
    kind: Kind = "money" if is_money else "plain"
    if match["percent"] or _PERCENT_AFTER.match(folded, end):
        kind = "percent"
    sign = (match["sign"] or match["late_sign"] or "").replace("–", "-")
    yield Numeral(match.start(), end, digits, sign, kind, scale_of(scale) if scale else 1)


def _as_a_range(first: Numeral, second: Numeral) -> list[Numeral]:
    """In "5 to 7%" and "$1.2-1.5M" a unit or a scale is written once, and holds for both."""
    is_alike = len(first.digits) <= len(second.digits) + 1
    if first.scale == 1 and is_alike and first.kind == "plain":
        first = replace(first, kind=second.kind)
    if first.kind == "money" and second.kind == "plain" and second.start == first.end + 1:
        second = replace(second, kind="money")
    if first.scale == 1 and is_alike and first.kind == second.kind and len(first.digits) <= 4:
        first = replace(first, scale=second.scale)
    return [first, second]


@lru_cache(256)
def _points(digits: str) -> list[str]:
    """The decimal points with which this is a number."""
    return [point for point, notation in _NOTATIONS.items() if notation.fullmatch(digits)]


def _decimal_point(numerals: list[Numeral], folded: str) -> Point | None:
    """By the numbers that can be read in one way only, or else by the language."""
    votes = [_points(each.digits) for each in numerals if not each.digits.isdigit()]
    lead = votes.count(["."]) - votes.count([","])
    if lead:
        return "." if lead > 0 else ","
    if any(folded[each.start] in "$£" and "," in each.digits for each in numerals):
        return "."
    sample = folded[:_ENOUGH_TO_TELL_A_LANGUAGE]
    counts = {point: len(words.findall(sample)) for point, words in _LANGUAGES.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] else None


def _valued(numeral: Numeral, point: str | None) -> Numeral:
    points = _points(numeral.digits)
    if point is None:
        # Three digits after a mark are far more often thousands than decimals.
        point = points[-1] if "." in numeral.digits else points[0]
    if point not in points:
        return replace(numeral, step=0)
    whole, _, decimals = numeral.digits.partition(point)
    size = float(f"{re.sub(r'[^0-9]', '', whole)}.{decimals}0") * numeral.scale
    value = -size if numeral.sign == "-" else size
    return replace(numeral, value=value, step=10.0 ** -len(decimals) * numeral.scale)
