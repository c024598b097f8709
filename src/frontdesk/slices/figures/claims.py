"""Each figure of an answer, with all that the words around it say about it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.amounts import Amount, amount_of
from frontdesk.slices.figures.dates import PARTS
from frontdesk.slices.figures.labels import Labels, Mention
from frontdesk.slices.figures.layout import Statement, statements_in
from frontdesk.slices.figures.naming import Name, Sentence, is_yardstick, keys_named
from frontdesk.slices.figures.numerals import SCALE_WORD, Numeral, scale_of
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.terms import COUNTS, MONEY, Terms, terms_of
from frontdesk.slices.figures.words import Span, any_of

_REACH = 120
_FAR = 100
_MOST_OUTER_WORDS = 60
_LINK = re.compile(any_of(vocabulary.LINKS))
_UNIT = re.compile(r"[ *_+$€£-]*(?:[^\W\d]+[ *_-]*){1,2}")
_BINDER = re.compile(rf"[ *_]*{any_of(vocabulary.BINDERS)}")
_SCALE_IN_HEADER = re.compile(
    rf"({SCALE_WORD})|(?:(?<=[($€£])|(?<=[$€£] )|(?<=in ))([kmb])\b|\b([kmt])(?=[$€£]|eur|usd)"
)


@dataclass(frozen=True, slots=True)
class Claim:
    numeral: Numeral
    amount: Amount
    statement: Statement
    names: dict[str, Name]
    """By family, the rows that it is said of."""
    lead: str
    """Its sentence up to it, and its own words after it, folded."""
    clause: str
    """The words that are its own, folded. For a cell they are its captions too."""
    unit: Terms
    """What it counts: the words straight after it."""
    terms: Terms
    subject: Terms
    """The words before it in its clause, and those that open its sentence and are no figure's."""
    outer_terms: tuple[Terms, ...]
    """Where to look for its column if its own words name none, nearest first."""


class Claims:
    def __init__(self, answer: Reading, labels: Labels, question: "Claims | None" = None) -> None:
        self._answer = answer
        self._folded = answer.folded
        named = list(labels.mentions_in(answer))
        self._in_a_name = {place for each in named for place in range(each.start, each.end)}
        self._statements = statements_in(answer)
        self._numerals = [each for each in answer.numerals if not self._is_in_a_name(each)]
        self._mentions = sorted([*named, *self._dates()], key=lambda each: each.start)
        self._names_in = cache(self._find_names_in)
        self._terms_in = cache(self._find_terms_in)
        self._asked_about = question.names() if question else {}
        for mention in self._mentions:
            for family in PARTS if mention.family in PARTS else [mention.family]:
                self._asked_about.pop(family, None)

    def names(self) -> dict[str, Name]:
        """What a question names holds for an answer that names nothing of that family."""
        named = self._find_names_in(Span(0, len(self._folded)))
        return {family: Name(name.keys, _FAR, is_near=False) for family, name in named.items()}

    def __iter__(self) -> Iterator[Claim]:
        numerals = [each for each in self._numerals if not self._is_a_year(each)]
        starts = [numeral.start for numeral in numerals]
        for statement in self._statements:
            start, end = statement.span
            figures = numerals[bisect_left(starts, start) : bisect_left(starts, end)]
            if figures:
                yield from self._claims(statement, figures)

    def _is_in_a_name(self, numeral: Numeral) -> bool:
        return numeral.kind == "plain" and numeral.end - 1 in self._in_a_name

    def _is_a_year(self, numeral: Numeral) -> bool:
        if not numeral.may_be_year or self._answer.counts_something(numeral):
            return False
        place = bisect_right(self._statements, numeral.start, key=lambda each: each.span.start)
        captions = self._statements[place - 1].captions
        header = self._answer.words_between(*captions[0]) if captions else []
        measured = terms_of(word.key for word in header)
        return "year" in measured or measured.isdisjoint(COUNTS | MONEY) or len(captions) < 2

    def _dates(self) -> Iterator[Mention]:
        for start, end, parts in self._answer.dates:
            if start not in self._in_a_name:
                for part, value in parts.items():
                    yield Mention(start, end, part, frozenset([value]))
        for numeral in filter(self._is_a_year, self._numerals):
            if not self._answer.bounds_a_period(numeral):
                yield Mention(numeral.start, numeral.end, "year", frozenset([int(numeral.digits)]))

    def _mentions_in(self, span: Span) -> dict[str, list[Mention]]:
        first, last = (bisect_left(self._mentions, at, key=lambda each: each.start) for at in span)
        by_family = defaultdict(list)
        for mention in self._mentions[first:last]:
            by_family[mention.family].append(mention)
        return by_family

    def _find_names_in(self, span: Span) -> dict[str, Name]:
        names = {}
        for family, mentions in self._mentions_in(span).items():
            subjects = list(takewhile(lambda each: not is_yardstick(self._folded, each), mentions))
            if subjects:
                names[family] = Name(keys_named(subjects), 0)
        return names

    def _find_terms_in(self, span: Span) -> Terms:
        words = self._answer.words_between(*span)[:_MOST_OUTER_WORDS]
        return terms_of(word.key for word in words) | self._date_terms(span)

    def _date_terms(self, span: Span) -> Terms:
        """So that "January" finds a column called `jan`."""
        months = self._mentions_in(span).get("month", ())
        return frozenset(f"month {month}" for mention in months for month in mention.keys)

    def _claims(self, statement: Statement, figures: Sequence[Numeral]) -> Iterator[Claim]:
        sentence = Sentence(self._folded, *statement.span, figures)
        mentions = self._mentions_in(statement.span)
        own_names = {family: sentence.names(each) for family, each in mentions.items()}
        outer_names = dict(self._asked_about)
        for distance, span in reversed(list(enumerate(statement.outer, 2))):
            for family, name in self._names_in(span).items():
                outer_names[family] = Name(name.keys, distance, span in statement.captions)
        captions = " ".join(self._folded[slice(*span)][:_REACH] for span in statement.captions)
        corner = self._folded[slice(*statement.corner)][:_REACH]
        caption_terms = frozenset().union(*map(self._terms_in, statement.captions))
        above = statement.outer[3:] if statement.captions else statement.outer
        outer_terms = tuple(map(self._terms_in, above))
        clauses = list(_clauses(self._folded, statement.span, figures, sentence.breaks))
        opening = self._terms_in(Span(statement.span.start, figures[0].start))
        for index, (figure, clause) in enumerate(zip(figures, clauses, strict=True)):
            named = {family: each[index] for family, each in own_names.items()}
            numeral = _under_header(figure, captions, corner)
            lead = self._folded[max(statement.span.start, figure.start - _REACH) : figure.start]
            tail = self._folded[figure.end : clause.end]
            head = self._folded[clause.start : figure.start]
            yield Claim(
                numeral=numeral,
                amount=amount_of(numeral, f"{captions} {lead}", f"{captions} {head}", tail),
                statement=statement,
                names=outer_names | {family: name for family, name in named.items() if name},
                lead=f"{captions} {lead} {tail}",
                clause=f"{captions} {head} {tail}",
                unit=self._unit(figure, clause),
                terms=self._terms_in(clause) | caption_terms,
                subject=self._terms_in(Span(sentence.clause_start(figure.start), figure.start))
                | (opening - self._terms_in(clauses[0])),
                outer_terms=(opening, *outer_terms),
            )

    def _unit(self, figure: Numeral, clause: Span) -> Terms:
        unit = _UNIT.match(self._folded, figure.end, clause.end)
        if not unit or figure.kind != "plain" or _BINDER.match(self._folded, figure.end):
            return frozenset()
        return self._terms_in(Span(*unit.span()))


def _clauses(
    folded: str, span: Span, figures: Sequence[Numeral], breaks: list[int]
) -> Iterator[Span]:
    """Each figure's own words: from the last break before it to the first break or link after."""
    done = span.start
    for index, figure in enumerate(figures):
        place = bisect_left(breaks, figure.start)
        start = max(done, breaks[place - 1] if place else 0, figure.start - _REACH)
        following = figures[index + 1].start if index + 1 < len(figures) else span.end
        place = bisect_left(breaks, figure.end)
        end = min(following, *breaks[place : place + 1], figure.end + _REACH)
        link = _LINK.search(folded, figure.end, end)
        is_last_in_clause = end < following or index + 1 == len(figures)
        done = link.start() if link and not is_last_in_clause else end
        yield Span(start, done)


def _under_header(numeral: Numeral, captions: str, corner: str) -> Numeral:
    """A header such as "Revenue (k€)" or "Share (%)" gives its cells their scale and kind."""
    if not captions or numeral.value is None:
        return numeral
    if numeral.kind == "plain" and "%" in captions + corner:
        return replace(numeral, kind="percent")
    found = _SCALE_IN_HEADER.search(f"{captions} {corner}")
    if not found or numeral.scale != 1 or numeral.kind == "percent":
        return numeral
    scale = scale_of(next(filter(None, found.groups())))
    return replace(numeral, scale=scale, value=numeral.value * scale, step=numeral.step * scale)
