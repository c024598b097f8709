"""Each figure of an answer, with all that the words around it say about it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Literal

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.amounts import Amount
from frontdesk.slices.figures.dates import PARTS
from frontdesk.slices.figures.labels import Labels, Mention
from frontdesk.slices.figures.layout import Statement, statements_in
from frontdesk.slices.figures.naming import Name, Sentence, is_yardstick, keys_named
from frontdesk.slices.figures.numerals import Numeral, under_header
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.terms import COUNTS, MONEY, Terms, terms_of
from frontdesk.slices.figures.words import Span, any_of

_REACH = 120
_FAR = 100
_MOST_OUTER_WORDS = 60
_UNIT = re.compile(r"[ *_+$€£-]*(?:[^\W\d]+[ *_-]*){1,2}")
_BINDER = re.compile(rf"[ *_]*{any_of(vocabulary.BINDERS)}")
_OF = rf"{any_of('of out_of von de sur')}(?: {any_of(vocabulary.OWNERS)})?"
_OUT_OF = re.compile(rf"[ *]*(?:/|(?:[^\W\d]+ )?{_OF})[ *]*")


@dataclass(slots=True)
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
    own: Span
    share: Literal["part", "whole"] | None
    """What it is in "7 of 150 vacant", whose words are not each figure's own."""
    context: _Context

    @property
    def terms(self) -> Terms:
        terms = self.context.terms_in(self.own)
        return terms.union(*map(self.context.terms_in, self.statement.captions))

    @property
    def subject(self) -> Terms:
        """The words before it in its clause, and those of no figure that open its sentence."""
        context = self.context
        start = self.numeral.start
        opening = context.terms_in(context.opening) - context.terms_in(context.first_clause)
        return context.terms_in((context.sentence.clause_start(start), start)) | opening

    def column_terms(self) -> Iterator[Terms]:
        """Where to look for its column, nearest first."""
        if self.share != "whole":
            yield self.unit
            yield self.terms
        if self.share:
            return
        outer = self.statement.outer[3:] if self.statement.captions else self.statement.outer
        yield from map(self.context.terms_in, (self.context.opening, *outer))


@dataclass(slots=True)
class _Context:
    """What the figures of one statement share."""

    sentence: Sentence
    opening: Span
    first_clause: Span
    terms_in: Callable[[Span], Terms]


class Claims:
    def __init__(self, answer: Reading, labels: Labels, question: Claims | None = None) -> None:
        self._answer = answer
        self._folded = answer.folded
        named = list(labels.mentions_in(answer))
        self._in_a_name: set[int] = set()
        for mention in named:
            self._in_a_name.update(range(mention.start, mention.end))
        self._figures: list[Numeral] = []
        years: list[Numeral] = []
        for numeral in answer.numerals:
            if numeral.kind == "plain" and numeral.end - 1 in self._in_a_name:
                continue
            (years if self._is_a_year(numeral) else self._figures).append(numeral)
        self._mentions = sorted([*named, *self._dates(years)], key=lambda each: each.start)
        self._mention_starts = [mention.start for mention in self._mentions]
        self._months = [mention for mention in self._mentions if mention.family == "month"]
        self._names: dict[Span, dict[str, Name]] = {}
        self._terms: dict[Span, Terms] = {}
        self._asked_about = question.names() if question else {}
        for mention in self._mentions if self._asked_about else ():
            asked = self._asked_about.get(mention.family)
            if mention.family in PARTS:
                for part in PARTS:
                    self._asked_about.pop(part, None)
            elif asked and asked.keys != mention.keys:
                del self._asked_about[mention.family]

    def names(self) -> dict[str, Name]:
        """What a question names holds for an answer that names nothing else of that family."""
        named = self._names_in((0, len(self._folded)))
        return {family: Name(name.keys, _FAR, is_near=False) for family, name in named.items()}

    def __iter__(self) -> Iterator[Claim]:
        starts = [figure.start for figure in self._figures]
        for statement in self._statements:
            start, end = statement.span
            figures = self._figures[bisect_left(starts, start) : bisect_left(starts, end)]
            if figures:
                yield from self._claims(statement, figures)

    @cached_property
    def _statements(self) -> list[Statement]:
        return statements_in(self._answer)

    def _is_a_year(self, numeral: Numeral) -> bool:
        if not numeral.may_be_year or self._answer.counts_something(numeral):
            return False
        place = bisect_right(self._statements, numeral.start, key=lambda each: each.span[0])
        captions = self._statements[place - 1].captions
        if len(captions) < 2:
            return True
        measured = terms_of(self._answer.words.keys[self._answer.words.between(*captions[0])])
        return "year" in measured or measured.isdisjoint(COUNTS | MONEY)

    def _dates(self, years: list[Numeral]) -> Iterator[Mention]:
        for start, end, parts in self._answer.dates:
            if start not in self._in_a_name:
                for part, value in parts.items():
                    yield Mention(start, end, part, frozenset([value]))
        for year in years:
            if not self._answer.bounds_a_period(year):
                yield Mention(year.start, year.end, "year", frozenset([int(year.digits)]))

    def _mentions_in(self, span: Span) -> dict[str, list[Mention]]:
        first = bisect_left(self._mention_starts, span[0])
        last = bisect_left(self._mention_starts, span[1])
        by_family = defaultdict(list)
        for mention in self._mentions[first:last]:
            by_family[mention.family].append(mention)
        return by_family

    def _names_in(self, span: Span) -> dict[str, Name]:
        if span not in self._names:
            self._names[span] = {}
            for family, mentions in self._mentions_in(span).items():
                subjects = list(
                    takewhile(lambda each: not is_yardstick(self._folded, each), mentions)
                )
                if subjects:
                    self._names[span][family] = Name(keys_named(subjects), 0)
        return self._names[span]

    def _terms_in(self, span: Span) -> Terms:
        if span not in self._terms:
            words = self._answer.words.between(*span)
            terms = terms_of(self._answer.marked_keys[words][:_MOST_OUTER_WORDS])
            if self._months:  # So that "January" finds a column called `jan`.
                months = self._mentions_in(span).get("month", ())
                terms |= {f"month {month}" for mention in months for month in mention.keys}
            self._terms[span] = terms
        return self._terms[span]

    def _outer_names(self, statement: Statement) -> dict[str, Name]:
        names = dict(self._asked_about)
        for distance, span in reversed(list(enumerate(statement.outer, 2))):
            for family, name in self._names_in(span).items():
                names[family] = Name(name.keys, distance, span in statement.captions)
        return names

    def _claims(self, statement: Statement, figures: Sequence[Numeral]) -> Iterator[Claim]:
        folded = self._folded
        start = statement.span[0]
        sentence = Sentence(self._answer, statement.span, figures)
        mentions = self._mentions_in(statement.span)
        own_names = [(family, sentence.names(each)) for family, each in mentions.items()]
        outer_names = self._outer_names(statement)
        captions = " ".join([folded[slice(*span)][:_REACH] for span in statement.captions])
        corner = folded[slice(*statement.corner)][:_REACH]
        clauses = list(self._clauses(statement.span, figures, sentence.breaks))
        shares = self._shares(figures)
        context = _Context(sentence, (start, figures[0].start), clauses[0], self._terms_in)
        for index, (figure, clause) in enumerate(zip(figures, clauses, strict=True)):
            names = outer_names.copy()
            for family, named in own_names:
                name = named[index]
                if name:
                    names[family] = name
            numeral = under_header(figure, captions, corner) if captions else figure
            lead = f"{captions} {folded[max(start, figure.start - _REACH) : figure.start]}"
            head = f"{captions} {folded[clause[0] : figure.start]}"
            tail = folded[figure.end : clause[1]]
            yield Claim(
                numeral=numeral,
                amount=Amount(numeral, lead, head, tail),
                statement=statement,
                names=names,
                lead=f"{lead} {tail}",
                clause=f"{head} {tail}",
                unit=self._unit(figure, clause),
                own=clause,
                share=shares.get(figure.start),
                context=context,
            )

    def _shares(self, figures: Sequence[Numeral]) -> dict[int, Literal["part", "whole"]]:
        shares: dict[int, Literal["part", "whole"]] = {}
        for part, whole in pairwise(figures):
            is_less = (part.value or 0) <= (whole.value or 0) and part.kind == whole.kind
            if is_less and _OUT_OF.fullmatch(self._folded, part.end, whole.start):
                shares[part.start] = "part"
                shares[whole.start] = "whole"
        return shares

    def _unit(self, figure: Numeral, clause: Span) -> Terms:
        unit = figure.kind == "plain" and _UNIT.match(self._folded, figure.end, clause[1])
        if not unit or _BINDER.match(self._folded, figure.end):
            return frozenset()
        return self._terms_in(unit.span())

    def _clauses(self, span: Span, figures: Sequence[Numeral], breaks: list[int]) -> Iterator[Span]:
        """Each figure's own words: from the break before it to the break or link after it."""
        done, last_end = span
        links = self._answer.links
        for index, figure in enumerate(figures, 1):
            place = bisect_left(breaks, figure.start)
            start = max(done, breaks[place - 1] if place else 0, figure.start - _REACH)
            following = figures[index].start if index < len(figures) else last_end
            done = _first_from(breaks, figure.end, min(following, figure.end + _REACH))
            if done == following and index < len(figures):  # It shares its clause with the next.
                done = _first_from(links, figure.end, done)
            yield start, done


def _first_from(places: list[int], start: int, end: int) -> int:
    """The first of `places` between the two, or else `end`."""
    index = bisect_left(places, start)
    return places[index] if index < len(places) and places[index] < end else end
