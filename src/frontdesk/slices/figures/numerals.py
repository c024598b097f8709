"""Numbers as people write them: notation, sign, currency, percent and scale."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.words import LETTER, Phrases, Words, any_of

Kind = Literal["plain", "money", "percent"]
Point = Literal[".", ","]

_LONGEST = 40
_LONGEST_PREFIX = len("-us")
_NO_DIGIT = re.compile("[^0-9]")
_SYMBOLS = "$€£¥₹₩₽"
_SYMBOL = f"[{_SYMBOLS}]"
_DIGIT_OR_SYMBOL = re.compile(f"[0-9{_SYMBOLS}]")
_CURRENCY = any_of(vocabulary.CURRENCIES)
_SCALE_WORD = any_of(" ".join(vocabulary.SCALES.values()))
_SCALES = {factor: re.compile(any_of(words)) for factor, words in vocabulary.SCALES.items()}
_SCALE_LETTERS = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e3}
_NUMERAL = re.compile(
    rf"(?=[-+–.\d]|[a-z]{{0,2}}+{_SYMBOL})"  # Most places are passed over by this alone.
    rf"(?P<sign>(?<![\w%)])[-+]|(?<=[^\x00-\u2e7f])[-+]|(?<![^\s(*|])–)?"
    rf"(?P<symbol>(?:(?<!{LETTER})(?:us|r|a|c|ca|mx))?{_SYMBOL} ?)?(?P<late_sign>(?<={_SYMBOL})-)?"
    rf"(?<![\d_])(?<!{LETTER})"
    r"(?P<digits>\d{1,3}(?: \d{3}(?!\d)){1,5}(?:[.,]\d+)?|\d+(?:(?:[.,']|\{[.,]\})\d+)*"
    r"|(?<![\w.)*%])\.\d+)"
    rf"(?: ?(?P<scale>{_SCALE_WORD})"
    rf"|(?P<letter>[kmb](?!{LETTER}|\d)| [kmt](?= ?{_SYMBOL})| [km](?!\w)))?"
    r"(?P<percent> ?\\?%)?"
)
_SCALE_IN_HEADER = re.compile(
    rf"({_SCALE_WORD})|(?:(?<=[($€£])|(?<=[$€£] )|(?<=in ))([kmb])\b|\b([kmt])(?=[$€£]|eur|usd)"
)
_PERCENT_AFTER = re.compile(rf"[ -]?{any_of(vocabulary.PERCENT)}")
_MONEY_AFTER = re.compile(rf"[.*]{{0,3}} ?(?:de |d')?(?:{_SYMBOL}(?! ?\d)|{_CURRENCY})")
_CODES = "|".join(code for code in vocabulary.CURRENCIES.split() if re.fullmatch("[a-z]{3}", code))
_MONEY_BEFORE = re.compile(rf"(?<=(?<!{LETTER})(?:{_CODES}) )|(?<=(?<!{LETTER})kr )|(?<=euro )")
_RANGE = re.compile(rf" ?(?:[-–~]|{any_of('to bis a')}) ?")
_WITH_A_POINT = re.compile(
    r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d{1,3}(?:[ ']\d{3})+)(?:\.\d+)?"
)
_WITH_A_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|\d{1,3}(?:[ ']\d{3})+)(?:,\d+)?")
_LANGUAGES: dict[Point | None, Phrases] = {
    ".": Phrases(vocabulary.POINT_LANGUAGES),
    ",": Phrases(vocabulary.COMMA_LANGUAGES),
    None: Phrases(vocabulary.EITHER_LANGUAGES),
}


@dataclass(slots=True)
class Numeral:
    start: int
    end: int
    digits: str
    sign: str
    kind: Kind
    scale: float
    points: str
    """The decimal points with which its digits are a number."""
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


def numerals_in(text: str, folded: str, words: Words) -> list[Numeral]:
    """The numbers of `folded`, in which all that is no figure has been blanked."""
    found: list[Numeral] = []
    for match in _matches(folded):
        found += _numerals(match, text)
    for first, second in pairwise(found):
        if _RANGE.fullmatch(folded, first.end, second.start):
            _join_as_a_range(first, second)
    marked = [numeral for numeral in found if not numeral.digits.isdigit()]
    point = _decimal_point(marked, folded, words) if marked else None
    for numeral in found:
        _set_value(numeral, point)
    return found


def _matches(folded: str) -> Iterator[re.Match[str]]:
    """As `finditer`, but it leaps over the words between numbers."""
    done = 0
    while True:
        sign = _DIGIT_OR_SYMBOL.search(folded, done)
        match = sign and _NUMERAL.search(folded, max(done, sign.start() - _LONGEST_PREFIX))
        if not match:
            return
        yield match
        done = match.end()


def under_header(numeral: Numeral, captions: str, corner: str) -> Numeral:
    """A header such as "Revenue (k€)" or "Share (%)" gives its cells their scale and kind."""
    if numeral.value is None:
        return numeral
    if numeral.kind == "plain" and "%" in captions + corner:
        return replace(numeral, kind="percent")
    found = _SCALE_IN_HEADER.search(f"{captions} {corner}")
    if not found or numeral.scale != 1 or numeral.kind == "percent":
        return numeral
    scale = _scale_of(next(filter(None, found.groups())))
    return replace(numeral, scale=scale, value=numeral.value * scale, step=numeral.step * scale)


def _scale_of(word: str) -> float:
    if word in _SCALE_LETTERS:
        return _SCALE_LETTERS[word]
    return next(factor for factor, words in _SCALES.items() if words.fullmatch(word))


def _numerals(match: re.Match[str], text: str) -> list[Numeral]:
    sign, symbol, late_sign, digits, scale, letter, percent = match.groups("")
    if "{" in digits:
        digits = digits.replace("{", "").replace("}", "")  # LaTeX writes 26{,}190.
    if len(digits) > _LONGEST:
        return []
    points = _points(digits)
    if not points:
        return _listed(digits, match.start("digits"))
    folded = match.string
    start, end = match.span()
    is_money = bool(symbol or _MONEY_AFTER.match(folded, end) or _MONEY_BEFORE.match(folded, start))
    scale = scale or letter.strip()
    is_length = scale in ("m", "mm", "mi") and not is_money and "M" not in text[start:end]
    if is_length and (scale != "m" or letter == " m"):
        scale = ""
        end = match.end("digits")
    kind: Kind = "money" if is_money else "plain"
    if percent or _PERCENT_AFTER.match(folded, end):
        kind = "percent"
    sign = "-" if sign == "–" else sign or late_sign
    return [Numeral(start, end, digits, sign, kind, _scale_of(scale) if scale else 1, points)]


def _listed(digits: str, start: int) -> list[Numeral]:
    """A list such as 10,20,30. With points it is a version or an address."""
    if "," not in digits or "." in digits.rpartition(",")[0]:
        return []
    return [
        Numeral(start + part.start(), start + part.end(), part[0], "", "plain", 1, _points(part[0]))
        for part in re.finditer("[^,]+", digits)
    ]


def _join_as_a_range(first: Numeral, second: Numeral) -> None:
    """In "5 to 7%" and "$1.2-1.5M" a unit or a scale is written once, and holds for both."""
    is_alike = len(first.digits) <= len(second.digits) + 1
    if first.scale == 1 and is_alike and first.kind == "plain":
        first.kind = second.kind
    if first.kind == "money" and second.kind == "plain" and second.start == first.end + 1:
        second.kind = "money"
    if first.scale == 1 and is_alike and first.kind == second.kind and len(first.digits) <= 4:
        first.scale = second.scale


def _points(digits: str) -> str:
    if digits.isdigit():
        return ".,"
    point = "." if _WITH_A_POINT.fullmatch(digits) else ""
    return f"{point}," if _WITH_A_COMMA.fullmatch(digits) else point


def _decimal_point(numerals: list[Numeral], folded: str, words: Words) -> Point | None:
    """By the numbers that can be read in one way only, or else by the language."""
    votes = [each.points for each in numerals]
    lead = votes.count(".") - votes.count(",")
    if lead:
        return "." if lead > 0 else ","
    if any(folded[each.start] in "$£" and "," in each.digits for each in numerals):
        return "."
    counts = {point: len(words.places_of(phrases)) for point, phrases in _LANGUAGES.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] else None


def _set_value(numeral: Numeral, point: str | None) -> None:
    if point is None:
        # Three digits after a mark are far more often thousands than decimals.
        point = numeral.points[-1:] if "." in numeral.digits else numeral.points[:1]
    if not point or point not in numeral.points:
        numeral.step = 0
        return
    whole, _, decimals = numeral.digits.partition(point)
    if not whole.isdigit():
        whole = _NO_DIGIT.sub("", whole)
    size = float(f"{whole}.{decimals}0") * numeral.scale
    numeral.value = -size if numeral.sign == "-" else size
    numeral.step = 10.0 ** -len(decimals) * numeral.scale
