"""Finds a figure in a text that was read: a text result, a passage or a cell of text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from frontdesk.core.reads import SliceRead
from frontdesk.slices.figures.claims import Claim
from frontdesk.slices.figures.grids import Grid
from frontdesk.slices.figures.numerals import Numeral
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.terms import UNITS, Terms, terms_of

_STOP = re.compile(r"[.!?](?=\s)|[\n}。]")
_SEPARATED_VALUES = re.compile(r"^(?=.*,[^\W\d]|.*[^\W\d],\d)(?!.*, ).*$", re.MULTILINE)
_NOUN = re.compile(r"[ -]*(?:[^\W\d]+ ?){1,2}")
_REACH = 200
_MOST_COMPARED = 50
_FEW_NUMBERS = 6


@dataclass(frozen=True, slots=True)
class Text:
    read: SliceRead
    text: str
    passage: int | None = None
    cell: tuple[Grid, int, int] | None = None


@dataclass(frozen=True, slots=True)
class Quote:
    """A number in a text, with the words that are about it."""

    source: Text
    numeral: Numeral
    value: float
    unit: Terms
    terms: Terms
    is_one_of_few: bool


class Prose:
    def __init__(self, texts: Iterable[Text]) -> None:
        quotes = [quote for text in texts for quote in _quotes(text)]
        self._quotes = sorted(quotes, key=lambda quote: quote.value)
        self._values = [quote.value for quote in self._quotes]
        self._by_term: dict[str, list[Quote]] = defaultdict(list)
        for quote in quotes:
            for term in quote.terms:
                self._by_term[term].append(quote)

    def has(self, value: float) -> bool:
        return bisect_left(self._values, value) < bisect_right(self._values, value)

    def find(self, claim: Claim) -> tuple[Quote, bool] | None:
        """The number, and whether the figure is exactly that."""
        if not self._quotes:
            return None
        words = claim.terms | claim.subject
        fitting = [each for each in self._of_its_value(claim) if _fits(claim, words, each[0])]
        best = max(fitting, key=lambda each: (len(words & each[0].terms), each[1]), default=None)
        return None if not best or self._is_anothers(claim, words, best[0]) else best

    def _of_its_value(self, claim: Claim) -> Iterator[tuple[Quote, bool]]:
        amount = claim.amount
        for factor in (1, 100) if claim.numeral.kind == "percent" else (1,):
            for sign in amount.signs:
                low, high = sorted(sign * bound / factor for bound in amount.bounds)
                first = bisect_left(self._values, low)
                last = min(bisect_right(self._values, high), first + 10 * _MOST_COMPARED)
                for quote in self._quotes[first:last]:
                    is_share = quote.numeral.kind == "plain" and abs(quote.value) < 1
                    value = quote.value * factor
                    if (factor == 1 or is_share) and amount.is_true_of(value, sign):
                        yield quote, amount.is_exactly(value)

    def _is_anothers(self, claim: Claim, words: Terms, quote: Quote) -> bool:
        """Whether the same read has a like number that the figure's words fit better."""
        shared = words & quote.terms
        for term in words - shared:
            for rival in islice(self._by_term.get(term, ()), _MOST_COMPARED):
                is_alike = rival.numeral.kind == quote.numeral.kind and _same_unit(claim, rival)
                if rival.source.read is not quote.source.read or rival.source.cell or not is_alike:
                    continue
                theirs = words & rival.terms
                if rival.value != quote.value and (
                    shared < theirs or len(theirs) > len(shared) + 1
                ):
                    return True
        return False


def _fits(claim: Claim, words: Terms, quote: Quote) -> bool:
    kinds = {claim.numeral.kind, quote.numeral.kind}
    if kinds == {"money", "percent"} or not _same_unit(claim, quote):
        return False
    if claim.numeral.kind != "plain" and quote.unit & UNITS:
        return False
    if claim.numeral.kind == "plain" and quote.numeral.kind != "plain" and claim.unit & UNITS:
        return False
    is_singled_out = quote.is_one_of_few
    if quote.source.cell:
        grid, row, _ = quote.source.cell
        rows = grid.rows(claim.names)
        if not rows or (rows.named is not None and row not in rows.named):
            return False
        is_singled_out = grid.size == 1 or len(rows.named or ()) == 1
    is_small = claim.numeral.is_whole and claim.amount.size < 100
    return not is_small or is_singled_out or bool(words & quote.terms)


def _same_unit(claim: Claim, quote: Quote) -> bool:
    ours = claim.unit & UNITS
    theirs = quote.unit & UNITS
    return not ours or not theirs or bool(ours & theirs)


def _quotes(source: Text) -> Iterator[Quote]:
    # In a line of CSV a comma is never part of a number.
    text = _SEPARATED_VALUES.sub(lambda line: line[0].replace(",", ";"), source.text)
    reading = Reading(text)
    numerals = reading.numerals
    starts = [numeral.start for numeral in numerals]
    stops = [0, *(stop.end() for stop in _STOP.finditer(reading.folded)), len(text) + 1]
    breaks = sorted(stops + reading.breaks)

    def terms(start: int, end: int) -> Terms:
        words = reading.words.between(start, end)
        return terms_of(key for key in reading.marked_keys[words] if not key.isdigit())

    for index, numeral in enumerate(numerals):
        if numeral.value is None:
            continue
        sentence = bisect_right(stops, numeral.start)
        start = max(stops[sentence - 1], numeral.start - _REACH)
        end = min(stops[sentence], numeral.end + _REACH)
        # Up to the clauses of the numbers on either side, whose words are theirs.
        opening: Terms = frozenset()
        if index and numerals[index - 1].start >= start:
            first_clause = breaks[bisect_right(breaks, start)]
            if first_clause < numerals[bisect_left(starts, start)].start:
                opening = terms(start, first_clause)
            after_last = breaks[bisect_left(breaks, numerals[index - 1].end)]
            start = after_last if after_last <= numeral.start else numerals[index - 1].end
        if index + 1 < len(numerals) and numerals[index + 1].start < end:
            before_next = breaks[bisect_right(breaks, numerals[index + 1].start) - 1]
            end = before_next if before_next >= numeral.end else numerals[index + 1].start
        noun = _NOUN.match(reading.folded, numeral.end, max(end, numeral.end))
        unit = terms(*noun.span()) if noun and numeral.kind == "plain" else frozenset()
        is_one_of_few = len(numerals) <= _FEW_NUMBERS
        yield Quote(
            source, numeral, numeral.value, unit, terms(start, end) | opening, is_one_of_few
        )
