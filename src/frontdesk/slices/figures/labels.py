"""The names of rows, and where an answer mentions them.

Columns that hold the same kind of name, in whichever read, are one family: stores, say.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.terms import FILLERS, is_known, meanings, name_keys, terms_of
from frontdesk.slices.figures.words import Word, any_of, keys_of

Label = tuple[str, ...]

LONGEST_LABEL = 100
_MOST_NAMESAKES = 5
_SHORT = 3
_COMMON = re.compile(
    any_of(
        f"{vocabulary.OPENERS} {vocabulary.ABOUT} {vocabulary.ABOVE} {vocabulary.BELOW} down "
        f"{vocabulary.TOTALS} {vocabulary.EXTREMES} {vocabulary.COMPARISONS} {vocabulary.RECENT}"
    )
)
_ALONE_IN_ITS_CELL = re.compile(r"(?:^|\n)[ |*-]*\Z")


class Mention(NamedTuple):
    start: int
    end: int
    family: str
    keys: frozenset[Hashable]


class Labels:
    def __init__(self) -> None:
        self._families: dict[Label, set[str]] = defaultdict(set)
        self._family_of_column: dict[Label, str] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._by_word: dict[str, set[Label]] = defaultdict(set)
        self._lower_case_ends: set[str] = set()
        self._short_spellings: set[str] = set()
        self._by_meaning: dict[str, set[Label]] = defaultdict(set)
        self._nouns: dict[str, frozenset[str]] = {}
        self.column_words: set[str] = set()

    def add(self, column: str, spellings: Collection[str]) -> tuple[str, dict[str, Label]]:
        """The column's family, and each spelling's label."""
        labels = {spelling: keys_of(spelling) for spelling in spellings}
        family = self._family(name_keys(column), labels.values())
        for spelling, label in labels.items():
            if not label:
                continue
            self._families[label].add(family)
            self._lengths[label[0]].add(len(label))
            if len(spelling) <= _SHORT:
                self._short_spellings.add(spelling)
            if len(label) > 1:
                for word in label:
                    self._by_word[word].add(label)
                if spelling.rpartition(" ")[2].islower():
                    self._lower_case_ends.add(label[-1])
        known = [label for label in set(labels.values()) if label and all(map(is_known, label))]
        if len(known) > 1 and 2 * len(known) > len(labels):
            for label in known:
                for meaning in meanings(label[0]):
                    self._by_meaning[meaning].add(label)
        return family, labels

    def _family(self, column: Label, labels: Collection[Label]) -> str:
        if column not in self._family_of_column:
            worded = (label for label in labels if not "".join(label).isdigit())
            shared = Counter(family for label in worded for family in self._families.get(label, ()))
            family = f"column {' '.join(column)}"
            if shared and max(shared.values()) * 2 > len(labels):
                family = max(sorted(shared), key=shared.__getitem__)
            self._family_of_column[column] = family
            self._nouns.setdefault(family, terms_of(column))
        return self._family_of_column[column]

    def mentions_in(self, answer: Reading) -> Iterator[Mention]:
        keys = [word.key for word in answer.words]
        numbers = {each.end: each for each in answer.numerals}
        done = 0
        for index, word in enumerate(answer.words):
            may_name = word.key in self._lengths or word.key in self._by_word or self._by_meaning
            if index < done or not may_name:
                continue
            label = self._longest_at(keys, index)
            if not label:
                yield from self._other_forms(answer, word)
                continue
            done = index + len(label)
            end = answer.words[done - 1].end
            families: Iterable[str] = ()
            if "".join(label).isdigit():
                number = numbers.get(end)
                if number and number.is_whole and number.start == word.start:
                    families = self._numbered(answer, index, label)
            elif self._is_meant(answer, word.start, end):
                families = self._families[label]
            yield from (Mention(word.start, end, each, frozenset([label])) for each in families)

    def _longest_at(self, keys: list[str], index: int) -> Label:
        for length in sorted(self._lengths.get(keys[index], ()), reverse=True):
            label = tuple(keys[index : index + length])
            if label in self._families:
                return label
        return ()

    def _is_meant(self, answer: Reading, start: int, end: int) -> bool:
        """Not "us" for the country US, or the start of 12.5 for the label "Aisle 12"."""
        if re.match(r"\d[.,]\d", answer.folded[end - 1 : end + 2]):
            return False
        written = answer.text[start:end]
        return len(written) > _SHORT or not written.isascii() or written in self._short_spellings

    def _numbered(self, answer: Reading, index: int, label: Label) -> Iterator[str]:
        """A small id is a name only as "store 3", as "#3" or at the head of a row."""
        start = answer.words[index].start
        before = answer.folded[max(0, start - 8) : start]
        is_clear = len(label[0]) > _SHORT or before.endswith("#")
        heads_a_row = "\n" in before and _ALONE_IN_ITS_CELL.search(before) and "|" in before
        noun = meanings(answer.words[index - 1].key) if index else frozenset()
        is_next_to_it = index and answer.words[index - 1].end == start - 1
        for family in self._families[label]:
            if is_clear or heads_a_row or (is_next_to_it and noun & self._nouns[family]):
                yield family

    def _other_forms(self, answer: Reading, word: Word) -> Iterator[Mention]:
        labels = self._translated(word) if is_known(word.key) else self._shortened(answer, word)
        for family in {family for label in labels for family in self._families[label]}:
            meant = frozenset(label for label in labels if family in self._families[label])
            yield Mention(word.start, word.end, family, meant)

    def _translated(self, word: Word) -> set[Label]:
        """As "Ausgaben" for Expenses, where most of a column's names are such known words."""
        return {label for each in meanings(word.key) for label in self._by_meaning.get(each, ())}

    def _shortened(self, answer: Reading, word: Word) -> set[Label]:
        """As "Peacock" for Margaret Peacock, and "the tent" for Two-person tent."""
        start, end, key = word
        labels = self._by_word.get(key, set())
        if not 0 < len(labels) <= _MOST_NAMESAKES or len(key) < _SHORT or not key.isalpha():
            return set()
        is_common = key in FILLERS or key in self.column_words
        is_common = is_common or bool(_COMMON.fullmatch(answer.folded, start, end))
        is_name = answer.text[start].isupper() or key in self._lower_case_ends
        return labels if is_name and not is_common else set()
