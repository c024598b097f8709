"""A text with its figures found, and all that only looks like one left out."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.dates import dates_in
from frontdesk.slices.figures.numerals import Numeral, numerals_in
from frontdesk.slices.figures.terms import COUNTS, TIMES, meanings
from frontdesk.slices.figures.words import LETTER, Span, Word, any_of, fold, singular, words_in

BLANK = "\0"

_NOT_PROSE = re.compile(
    r"^ {0,8}(?P<fence>```|~~~)(?s:.*?)(?:^ {0,8}(?P=fence)|\Z)"
    r"|(?<=\])\([^()\s]{0,2000}\)|https?://[^\s)|]+|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+"
    r"|&#?\w{1,8};|\[\^?\d{1,2}\](?!\()|【[^】\n]{0,40}】",
    re.MULTILINE,
)
_MATHS = re.compile(
    r"\$\$[^$]{1,500}\$\$|\\\(.{1,500}?\\\)|\\\[(?s:.{1,500}?)\\\]|\$(?![\d\s])[^$\n]{1,200}\$(?!\d)"
)
_CONSTANT = re.compile(r"(?<![\d.,])(?<![.,]\})(?:\d|100)(?!\d|[.,]\d|\{[.,])")
_SPAN_OF_TIME = any_of(vocabulary.SPANS_OF_TIME)
_NO_NUMBER = (
    r"\d{1,4}/\d\d?/\d{1,4}|(?:0\d/\d\d|\d\d/0\d|24/7)(?!\d)",
    r"(?:19|20)\d\d[/–-]\d\d(?![.,]?\d)",  # A season, as 2025/26.
    rf"\d++(?:st|nd|rd|th|er|eme|e|\.?[oa])(?!{LETTER})",
    r"\d++(?:-\d+){2,}|\+\d{1,3}(?: \(?\d{1,4}\)?){1,4}[ -]\d{4,}",  # A phone.
    r"\(\d\)(?= \w)",
)
_NO_WORD = (
    rf"{LETTER}{{1,12}}+-?\d+(?:[-_]\d+)*(?![\d.,]*%)(?:\.\d+)*",  # A code, as SKU-104.
    r"(?:im|am|zum|den|dem|der) \d\d?\.(?= )",  # A German ordinal.
    r"(?:on|el|le) \d\d?/\d\d?(?![\d/])",
)
_NO_FIGURE = re.compile(
    r"^[ \t>#*_-]{0,12}\d{1,4}[.)](?=[*_]{0,2}\s)"  # An item of a numbered list.
    rf"|(?=[\d+(])(?<![\d.,])(?:{'|'.join(_NO_NUMBER)})"
    rf"|(?<!{LETTER})(?={LETTER}++[- ]?\d)(?:{'|'.join(_NO_WORD)})",
    re.MULTILINE,
)
_RECENT_PERIOD = re.compile(
    rf"{any_of(vocabulary.RECENT)} ?\d{{1,3}}[ -]?{_SPAN_OF_TIME}"
    rf"|(?<![\d.,])\d{{1,3}} {any_of('derniers dernieres ultimos ultimas')} {_SPAN_OF_TIME}"
)
_BEFORE_A_YEAR = re.compile(
    any_of("in for of the our your its all year fy fiscal im jahr fur en del ano") + r"[ *]*$"
)
_NOUN = re.compile(rf"[*_]* ({LETTER}+)")
_PERIOD = re.compile(rf"\d{{4}} ?(?:[-–]|{any_of(vocabulary.UNTIL)}) ?\d{{4}}")


class Reading:
    def __init__(self, text: str, *, keeps_periods: bool = False) -> None:
        self.text = text
        folded = fold(text)
        self.folded = _blanked(folded, _spans(_NOT_PROSE, folded))
        self.words = words_in(self.folded)
        self.dates = dates_in(text, self.folded, self.words)
        self._starts = [word.start for word in self.words]
        rest = _blanked(self.folded, (Span(each.start, each.end) for each in self.dates))
        if not keeps_periods:
            rest = _blanked(rest, _spans(_RECENT_PERIOD, rest))
        formulas = _spans(_MATHS, rest)
        constants = (Span(*c.span()) for each in formulas for c in _CONSTANT.finditer(rest, *each))
        rest = _blanked(rest, constants)
        self.bare = _blanked(rest, _spans(_NO_FIGURE, rest))
        """The folded text, with `BLANK` over each date and all else that is no figure."""
        self.numerals = numerals_in(text, self.bare)

    def words_between(self, start: int, end: int) -> list[Word]:
        return self.words[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def counts_something(self, numeral: Numeral) -> bool:
        """Whether a number that could be a year is a quantity, as in "sold 2019 units"."""
        if _BEFORE_A_YEAR.search(self.folded, max(0, numeral.start - 20), numeral.start):
            return False
        noun = _NOUN.match(self.folded, numeral.end)
        return bool(noun and meanings(singular(noun[1])) & (COUNTS | TIMES) and noun[1] != "sales")

    def bounds_a_period(self, year: Numeral) -> bool:
        before = self.folded[max(0, year.start - 12) : year.start]
        after = self.folded[year.end : year.end + 12]
        return bool(_PERIOD.search(f"{before}{year.digits}") or _PERIOD.match(year.digits + after))


def _spans(pattern: re.Pattern[str], folded: str) -> list[Span]:
    return [Span(*match.span()) for match in pattern.finditer(folded)]


def _blanked(folded: str, spans: Iterable[Span]) -> str:
    pieces = []
    done = 0
    for start, end in spans:
        pieces += [folded[done:start], BLANK * (end - start)]
        done = end
    return "".join([*pieces, folded[done:]])
