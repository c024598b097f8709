"""A text with its figures found, and all that only looks like one left out."""

import re
from collections.abc import Iterable
from functools import cached_property

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.dates import dates_in
from frontdesk.slices.figures.numerals import Numeral, numerals_in
from frontdesk.slices.figures.terms import BASE, UNITS, meanings, with_bases
from frontdesk.slices.figures.words import (
    LETTER,
    Phrases,
    Span,
    Words,
    any_of,
    fold,
    matches_at,
    singular,
)

BLANK = "\0"

_NOT_PROSE = re.compile(
    r"^ {0,8}(?P<fence>```|~~~)(?s:.*?)(?:^ {0,8}(?P=fence)|\Z)"
    r"|(?<=\])\([^()\s]{0,2000}\)|https?://[^\s)|]+|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+"
    r"|&#?\w{1,8};|\[\^?\d{1,2}\](?!\()|【[^】\n]{0,40}】",
    re.MULTILINE,
)
_SIGN_OF_NO_PROSE = re.compile(r"```|~~~|://|\]|@|&|【")
_MATHS = re.compile(
    r"\$\$[^$]{1,500}\$\$|\\\(.{1,500}?\\\)|\\\[(?s:.{1,500}?)\\\]|\$(?![\d\s])[^$\n]{1,200}\$(?!\d)"
)
_CONSTANT = re.compile(r"(?<![\d.,])(?<![.,]\})(?:\d|100)(?!\d|[.,]\d|\{[.,])")
_SPAN_OF_TIME = any_of(vocabulary.SPANS_OF_TIME)
_NO_NUMBER = (
    r"\d{1,4}/\d\d?/\d{1,4}|(?:0\d/\d\d|\d\d/0\d|24/7)(?!\d)",
    r"(?:19|20)\d\d[/–-]\d\d(?![.,]?\d)",  # A season, as 2025/26.
    rf"\d++(?:st|nd|rd|th|er|eme|e|\.?[oa])(?!{LETTER})",
    r"\d++(?:-\d+){2,}|(?<=\+)\d{1,3}(?: \(?\d{1,4}\)?){1,4}[ -]\d{4,}",  # A phone.
    r"(?<=\()\d\)(?= \w)",
)
_NO_WORD = (
    rf"{LETTER}{{1,12}}+-?\d+(?:[-_]\d+)*(?![\d.,]*%)(?:\.\d+)*",  # A code, as SKU-104.
    r"(?:im|am|zum|den|dem|der) \d\d?\.(?= )",  # A German ordinal.
    r"(?:on|el|le) \d\d?/\d\d?(?![\d/])",
)
_NO_FIGURE = re.compile(
    rf"(?=\d)(?<![\d.,])(?:{'|'.join(_NO_NUMBER)})"
    rf"|(?={LETTER}++[- ]?\d)(?:{'|'.join(_NO_WORD)})"
)
_LIST_NUMBER = re.compile(r"\n[ \t>#*_-]{0,12}(\d{1,4}[.)])(?=[*_]{0,2}\s)")
_SIGN_OF_A_PERIOD = re.compile(rf"[0-9](?:[ -]?{_SPAN_OF_TIME}| dernier| ultim)")
_RECENT_PERIOD = re.compile(
    rf"{any_of(vocabulary.RECENT)} ?\d{{1,3}}[ -]?{_SPAN_OF_TIME}"
    rf"|(?<![\d.,])\d{{1,3}} {any_of('derniers dernieres ultimos ultimas')} {_SPAN_OF_TIME}"
)
_BREAKING_MARK = re.compile("[,;()—、|–-](?:(?<![–-])|(?<= .)(?= ))")
_BREAKING_WORDS = Phrases(vocabulary.BREAKS)
_LINKING_WORDS = Phrases(vocabulary.LINKS)
_SLASH = re.compile("/(?=[a-z])")
_BEFORE_A_YEAR = re.compile(
    any_of("in for of the our your its all year fy fiscal im jahr fur en del ano") + r"[ *]*$"
)
_NOUN = re.compile(rf"[*_]* ({LETTER}+)")
_PERIOD = re.compile(rf"\d{{4}} ?(?:[-–]|{any_of(vocabulary.UNTIL)}) ?\d{{4}}")


class Reading:
    def __init__(self, text: str, *, keeps_periods: bool = False) -> None:
        self.text = text
        self.folded = fold(text)
        if _SIGN_OF_NO_PROSE.search(self.folded):
            self.folded = _blanked(self.folded, _spans(_NOT_PROSE, self.folded))
        self.words = Words(self.folded)
        self.dates = dates_in(text, self.folded, self.words)
        rest = _blanked(self.folded, [(each.start, each.end) for each in self.dates])
        if not keeps_periods and _SIGN_OF_A_PERIOD.search(rest):
            rest = _blanked(rest, _spans(_RECENT_PERIOD, rest))
        formulas = _spans(_MATHS, rest)
        rest = _blanked(rest, [c.span() for at in formulas for c in _CONSTANT.finditer(rest, *at)])
        self.bare = self._without_labels(rest)
        """The folded text, with `BLANK` over each date and all else that is no figure."""
        self.numerals = numerals_in(text, self.bare, self.words)

    def _without_labels(self, rest: str) -> str:
        """Blanks the numbers of a list, and codes."""
        items = _LIST_NUMBER.finditer(f"\n{rest}")
        rest = _blanked(rest, [(item.start(1) - 1, item.end(1) - 1) for item in items])
        starts = self.words.starts
        places = {starts[near] for index in self.words.with_digits for near in (index - 1, index)}
        return _blanked(rest, [each.span() for each in matches_at(_NO_FIGURE, rest, places)])

    @cached_property
    def marked_keys(self) -> list[str]:
        """The keys of its words, with `BASE` before those that a figure is set against."""
        keys = list(with_bases(self.words.keys))
        for slash in _SLASH.finditer(self.folded):
            index = self.words.between(slash.end(), slash.end()).start
            keys[index] = BASE + self.words.keys[index]
        return keys

    @cached_property
    def breaks(self) -> list[int]:
        """Where one clause ends and the next begins."""
        marks = [mark.start() for mark in _BREAKING_MARK.finditer(self.folded)]
        return sorted(marks + self.words.places_of(_BREAKING_WORDS))

    @cached_property
    def links(self) -> list[int]:
        return self.words.places_of(_LINKING_WORDS)

    def counts_something(self, numeral: Numeral) -> bool:
        """Whether a number that could be a year is a quantity, as in "sold 2019 units"."""
        if _BEFORE_A_YEAR.search(self.folded, max(0, numeral.start - 20), numeral.start):
            return False
        noun = _NOUN.match(self.folded, numeral.end)
        return bool(noun and meanings(singular(noun[1])) & UNITS and noun[1] != "sales")

    def bounds_a_period(self, year: Numeral) -> bool:
        before = self.folded[max(0, year.start - 12) : year.start]
        after = self.folded[year.end : year.end + 12]
        return bool(_PERIOD.search(f"{before}{year.digits}") or _PERIOD.match(year.digits + after))


def _spans(pattern: re.Pattern[str], folded: str) -> list[Span]:
    return [match.span() for match in pattern.finditer(folded)]


def _blanked(folded: str, spans: Iterable[Span]) -> str:
    pieces = []
    done = 0
    for start, end in spans:
        pieces += [folded[done:start], BLANK * (end - start)]
        done = end
    return "".join([*pieces, folded[done:]])
