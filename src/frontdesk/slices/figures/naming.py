"""Which of the names in a sentence each of its figures belongs to."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.dates import PARTS
from frontdesk.slices.figures.labels import Mention
from frontdesk.slices.figures.numerals import Numeral
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.words import Span, any_of

_FARTHEST = 60
_MOST_NAMES = 12
_MARKS = r"[ *_`\"“”„«»$€£.]*"
_ARTICLE = rf"(?:{any_of('the der die das dem den el la los las le les')} )?"
_AND = any_of(vocabulary.AND)
_UNIT = rf"(?:(?!{_AND})(?:/|per |pro )?[^\W\d]+{_MARKS})??"
_ASIDE = r"(?:\([^()]*\) )?"
_CONTRAST = re.compile(any_of(vocabulary.CONTRASTS))
_NAME_GLUE = re.compile(rf"{_MARKS}(?:,? ?{_AND}|[,/&、])?{_MARKS}{_ARTICLE}{_MARKS}")
_FIGURE_GLUE = re.compile(
    rf"{_MARKS}{_UNIT}(?:,? ?(?:{_AND}|{any_of('to zu bzw vs versus against')})|[,/、]){_MARKS}"
)
_NAME_FOLLOWS = re.compile(
    rf"{_MARKS}(?:\(|{_UNIT}{_ASIDE}(?:\(|{any_of(vocabulary.BINDERS)}) ?"
    rf"{_ARTICLE}(?:\w+(?:,| de) )??)?{_MARKS}"
)
_FIGURE_FOLLOWS = re.compile(
    rf"(?:'s?)?{_MARKS}"
    rf"(?:[:(=]|,? ?{any_of('with at mit con avec')}|, (?:which|who|where) \w+)?{_MARKS}"
    rf"(?:{any_of(vocabulary.ABOUT + ' only just nur solo')}{_MARKS})?"
)
_NOT_WHILE = "(?<!mientras )(?<!tandis )(?<!alors )"  # After these, "que" is no "than".
_YARDSTICK = re.compile(
    rf"{_NOT_WHILE}{any_of(vocabulary.COMPARISONS)} (?:in |im |en )?{_ARTICLE}{_MARKS}$"
)
_EARLIER_DATE = re.compile(
    r"(?:%|\b(?:up|down|rose|fell))[ *]*(?:up |down |higher |lower )?(?:from|on|zum?|sobre) $"
)


class Name(NamedTuple):
    """The rows of one family that a figure may be about: any of `keys`."""

    keys: frozenset[Hashable]
    distance: int
    """0 in its own clause, 1 elsewhere in its sentence, and more for what it stands under."""
    is_near: bool = True
    """It stands in the figure's own sentence, or heads its row or column."""


def keys_named(mentions: Sequence[Mention]) -> frozenset[Hashable]:
    """None for a list so long that it singles nothing out."""
    if len(mentions) == 1:
        return mentions[0].keys
    if len(mentions) > _MOST_NAMES:
        return frozenset()
    return frozenset().union(*(mention.keys for mention in mentions))


def is_yardstick(folded: str, mention: Mention) -> bool:
    before = (folded, max(0, mention.start - 30), mention.start)
    is_date = mention.family in PARTS
    return bool(_YARDSTICK.search(*before) or (is_date and _EARLIER_DATE.search(*before)))


@dataclass(slots=True)
class _Group:
    """Names in a row, as "North, South and East"."""

    start: int
    end: int
    mentions: list[Mention]
    is_yardstick: bool


class Sentence:
    def __init__(self, answer: Reading, span: Span, figures: Sequence[Numeral]) -> None:
        self._folded = answer.folded
        self._figures = figures
        self._starts = [figure.start for figure in figures]
        self._start, end = span
        breaks = answer.breaks
        self.breaks = breaks[bisect_left(breaks, self._start) : bisect_left(breaks, end)]
        self._asides = _asides(self._folded, self.breaks)

    def clause_start(self, place: int) -> int:
        index = bisect_left(self.breaks, place)
        return self.breaks[index - 1] if index else self._start

    def names(self, mentions: Sequence[Mention]) -> list[Name | None]:
        """For each figure, its name among the `mentions` of one family."""
        groups = self._groups(mentions)
        names: list[Name | None] = []
        subjects: dict[int | None, _Group] = {}
        waiting: list[Mention] = []
        passed: list[Mention] = []
        upcoming = 0
        while len(names) < len(self._figures):
            figure = self._figures[len(names)]
            own_aside = self._aside(figure.start)
            while upcoming < len(groups) and groups[upcoming].start < figure.start:
                group = groups[upcoming]
                aside = self._aside(group.start)
                subject = self._subject(subjects.get(aside) or subjects.get(None), group, waiting)
                if subject:
                    subjects[aside] = subject
                if aside in (own_aside, None):
                    waiting += group.mentions
                passed += group.mentions
                upcoming += 1
            after = groups[upcoming] if upcoming < len(groups) else None
            in_turn = self._in_turn(len(names), waiting or passed, after)
            if in_turn:
                names += [Name(mention.keys, 0) for mention in in_turn]
            elif names and not waiting and self._only_adds(own_aside, after):
                names.append(names[-1] and names[-1]._replace(distance=1))
            else:
                before = subjects.get(own_aside) or subjects.get(None)
                names.append(self._name(figure, before, after, is_unspent=bool(waiting)))
            waiting = []
        return names

    def _groups(self, mentions: Sequence[Mention]) -> list[_Group]:
        groups: list[_Group] = []
        for mention in mentions:
            last = groups[-1] if groups else None
            if last and self._between(_NAME_GLUE, last.end, mention.start):
                ends_a_clause = self._figure_before(last) and self._figure_after(mention.end)
                if not ends_a_clause:
                    last.mentions.append(mention)
                    last.end = mention.end
                    continue
            yardstick = is_yardstick(self._folded, mention)
            groups.append(_Group(mention.start, mention.end, [mention], yardstick))
        return groups

    def _subject(self, old: _Group | None, new: _Group, waiting: list[Mention]) -> _Group | None:
        """What the next figures are about, once `new` has been named."""
        if new.is_yardstick:
            following = self._next_figure(new.end)
            is_direct = self._figure_after(new.end)
            if is_direct and (not waiting or "(" in self._folded[new.end : following]):
                return new
            if not is_direct and not self._in_one_clause(new.end, following):
                return old
        elif not (old and waiting and self._in_one_clause(old.end, new.start)):
            return new
        kept = old.mentions[-_MOST_NAMES:] if old else []
        return _Group(new.start, new.end, kept + new.mentions, new.is_yardstick)

    def _name(
        self, figure: Numeral, before: _Group | None, after: _Group | None, *, is_unspent: bool
    ) -> Name | None:
        is_own = bool(before and self._in_one_clause(before.end, figure.start))
        is_own = is_own or bool(before and self._between(_FIGURE_FOLLOWS, before.end, figure.start))
        inherited = before.mentions if before else []
        if after and not after.is_yardstick:
            follows = self._between(_NAME_FOLLOWS, figure.end, after.start)
            if (follows or not is_own) and not self._has_own_figure(after):
                if follows:
                    return _named(after.mentions, 0)
                is_next = self._next_figure(figure.end) > after.start
                if is_next and self._in_one_clause(figure.end, after.start):
                    return _named(after.mentions + inherited if is_unspent else after.mentions, 1)
                if not before and self._is_free_for(figure, after):
                    return _named(after.mentions, 1)
        return _named(inherited, 0 if is_own else 1)

    def _is_free_for(self, figure: Numeral, later: _Group) -> bool:
        """Whether a later name has no figure in its own clause, and is not set against this one."""
        is_taken = self._in_one_clause(later.end, self._next_figure(later.end))
        between = (self._folded, figure.end, min(later.start, figure.end + 200))
        return not is_taken and not _CONTRAST.search(*between)

    def _has_own_figure(self, group: _Group) -> bool:
        """As in "12, in North 15", but not in "12 in North (up 5%)"."""
        following = self._next_figure(group.end)
        return self._figure_after(group.end) and "(" not in self._folded[group.end : following]

    def _only_adds(self, aside: int | None, after: _Group | None) -> bool:
        """Whether the figure stands in brackets that name nothing, and so goes with the last."""
        return aside is not None and not (after and self._aside(after.start) == aside)

    def _in_turn(self, index: int, before: list[Mention], after: _Group | None) -> list[Mention]:
        """The names of a list of figures, as in "10 and 20 in May and June, respectively"."""
        if 1 < len(before) <= _MOST_NAMES and self._listed_with(index, len(before)) == len(before):
            return before
        if after and 1 < len(after.mentions) <= _MOST_NAMES:
            listed = self._listed_with(index, len(after.mentions))
            last = self._figures[index + listed - 1]
            if listed == len(after.mentions) and self._between(
                _NAME_FOLLOWS, last.end, after.start
            ):
                return after.mentions
        return []

    def _listed_with(self, index: int, most: int) -> int:
        """How many figures of one kind stand in a row from here, as "10, 20 and 30"."""
        count = 1
        listed = self._figures[index : index + most + 1]
        for figure, following in pairwise(listed):
            is_glued = self._between(_FIGURE_GLUE, figure.end, following.start)
            if not is_glued or figure.kind != following.kind:
                break
            count += 1
        return count

    def _between(self, pattern: re.Pattern[str], start: int, end: int) -> bool:
        return 0 <= end - start <= _FARTHEST and bool(pattern.fullmatch(self._folded[start:end]))

    def _next_figure(self, place: int) -> int:
        index = bisect_left(self._starts, place)
        return self._starts[index] if index < len(self._starts) else len(self._folded) + _FARTHEST

    def _figure_after(self, place: int) -> bool:
        following = self._next_figure(place)
        return following < len(self._folded) and self._between(_FIGURE_FOLLOWS, place, following)

    def _figure_before(self, group: _Group) -> bool:
        index = bisect_left(self._starts, group.start)
        return index > 0 and self._between(_NAME_FOLLOWS, self._figures[index - 1].end, group.start)

    def _in_one_clause(self, start: int, end: int) -> bool:
        is_unbroken = bisect_left(self.breaks, start) == bisect_left(self.breaks, end)
        return is_unbroken and end < len(self._folded)

    def _aside(self, place: int) -> int | None:
        return self._asides[bisect_left(self.breaks, place)]


def _named(mentions: Sequence[Mention], distance: int) -> Name | None:
    return Name(keys_named(mentions), distance) if mentions else None


def _asides(folded: str, breaks: list[int]) -> list[int | None]:
    """For each clause, where the bracket around it opens. A name in brackets holds only there."""
    asides: list[int | None] = [None]
    for place in breaks:
        opened = place if folded[place] == "(" else asides[-1]
        asides.append(None if folded[place] == ")" else opened)
    return asides
