"""The names of rows, and where an answer mentions them.

Columns that hold the same kind of name, in whichever read, are one family: stores, say.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import compress, count
from typing import NamedTuple

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.terms import FILLERS, is_known, meanings, name_keys, name_terms
from frontdesk.slices.figures.words import any_of, keys_of_each

Label = tuple[str, ...]

LONGEST_LABEL = 100
_MOST_NAMESAKES = 5
_FEW = 100
_SHORT = 3
_BAND = re.compile(r"\d+ ?[-–—] ?\d+")
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)[.,]\d")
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
    """`spoken` has the keys of the answer's and the question's words. Other names cost little."""

    def __init__(self, spoken: set[str]) -> None:
        self._spoken = spoken
        self._spellings_of_family: dict[str, set[str]] = defaultdict(set)
        self._families: dict[Label, dict[str, None]] = {}
        self._family_of_column: dict[Label, str] = {}
        self._longest: dict[str, int] = {}
        self._by_word: dict[str, set[Label]] = defaultdict(set)
        self._lower_case_ends: set[str] = set()
        self._short_spellings: set[str] = set()
        """Also those that start with a number. Such names must be written as they are stored."""
        self._by_meaning: dict[str, set[Label]] = defaultdict(set)
        self._nouns: dict[str, frozenset[str]] = {}
        self.column_words: set[str] = set()

    def add(self, column: str, spellings: list[str]) -> tuple[str, dict[str, Label]]:
        """The column's family, and each spelling's label. Of many, only those that are spoken."""
        family = self._family(column, set(map(str.casefold, spellings)))
        are_few = len(spellings) <= _FEW
        labels = {}
        for spelling, label in zip(spellings, keys_of_each(spellings), strict=True):
            if label and (self._index(spelling, label) or are_few):
                labels[spelling] = label
                self._families.setdefault(label, {})[family] = None
        if are_few:
            self._index_meanings(set(labels.values()))
        return family, labels

    def _index(self, spelling: str, label: Label) -> bool:
        """Whether it may be mentioned: in full, or by a word that few other names have."""
        spoken = self._spoken.intersection(label)
        if not spoken:
            return False
        is_wanted = spoken.issuperset(label)
        if is_wanted:
            self._longest[label[0]] = max(len(label), self._longest.get(label[0], 0))
        if len(spelling) <= _SHORT or label[0].isdigit():
            self._short_spellings.add(spelling)
        for word in spoken if len(label) > 1 else ():
            if len(self._by_word[word]) <= _MOST_NAMESAKES:
                self._by_word[word].add(label)
                is_wanted = True
                if word == label[-1] and spelling.rpartition(" ")[2].islower():
                    self._lower_case_ends.add(word)
        return is_wanted

    def _index_meanings(self, labels: set[Label]) -> None:
        """Where most of a column's names are words for measures, they can be translated."""
        known = [each for each in labels if is_known(each[-1]) and all(map(is_known, each))]
        if len(known) > 1 and 2 * len(known) > len(labels):
            for label in known:
                for meaning in meanings(label[0]):
                    self._by_meaning[meaning].add(label)

    def _family(self, column: str, spellings: set[str]) -> str:
        keys = name_keys(column)
        if keys not in self._family_of_column:
            shared = {
                family: sum(not each.isdigit() for each in spellings & theirs)
                for family, theirs in self._spellings_of_family.items()
            }
            family = f"column {' '.join(keys)}"
            if shared and max(shared.values()) * 2 > len(spellings):
                family = max(sorted(shared), key=shared.__getitem__)
            self._family_of_column[keys] = family
            self._nouns.setdefault(family, name_terms(column))
        family = self._family_of_column[keys]
        self._spellings_of_family[family] |= spellings
        return family

    def mentions_in(self, answer: Reading) -> Iterator[Mention]:
        words = answer.words
        naming = self._longest.keys() | self._by_word.keys()
        if self._by_meaning:
            naming.update(filter(is_known, set(words.keys)))
        whole_numbers = {(each.start, each.end) for each in answer.numerals if each.is_whole}
        done = 0
        for index in compress(count(), map(naming.__contains__, words.keys)):
            if index < done:
                continue
            label = self._longest_at(words.keys, index)
            if not label:
                yield from self._other_forms(answer, index)
                continue
            done = index + len(label)
            start = words.starts[index]
            end = words.ends[done - 1]
            families: Iterable[str] = ()
            if not "".join(label).isdigit():
                families = self._families[label] if self._is_meant(answer, start, end) else ()
            elif self._is_a_band(answer, start, end):
                families = self._families[label]
            elif (start, end) in whole_numbers:
                families = self._numbered(answer, index, label)
            for family in families:
                yield Mention(start, end, family, frozenset([label]))

    def _longest_at(self, keys: list[str], index: int) -> Label:
        label = tuple(keys[index : index + self._longest.get(keys[index], 0)])
        while label and label not in self._families:
            label = label[:-1]
        return label

    def _is_meant(self, answer: Reading, start: int, end: int) -> bool:
        """Not "us" for the country US, or the start of 12.5 for the label "Aisle 12"."""
        if _INSIDE_A_NUMBER.match(answer.folded, end):
            return False
        written = answer.text[start:end]
        return len(written) > _SHORT or not written.isascii() or written in self._short_spellings

    def _is_a_band(self, answer: Reading, start: int, end: int) -> bool:
        """As "31-60" or "90+", where a row is called so."""
        if _BAND.fullmatch(answer.folded, start, end):
            return not _INSIDE_A_NUMBER.match(answer.folded, end)
        with_a_sign = (answer.text[start - 1 : end], answer.text[start : end + 1])
        return any(each in self._short_spellings and not each.isdigit() for each in with_a_sign)

    def _numbered(self, answer: Reading, index: int, label: Label) -> Iterator[str]:
        """A small id is a name only as "store 3", as "#3" or at the head of a row."""
        start = answer.words.starts[index]
        before = answer.folded[max(0, start - 8) : start]
        is_clear = len(label[0]) > _SHORT or before.endswith("#")
        heads_a_row = "\n" in before and _ALONE_IN_ITS_CELL.search(before) and "|" in before
        noun = meanings(answer.words.keys[index - 1]) if index else frozenset()
        is_next_to_it = index and answer.words.ends[index - 1] == start - 1
        for family in self._families[label]:
            if is_clear or heads_a_row or (is_next_to_it and noun & self._nouns[family]):
                yield family

    def _other_forms(self, answer: Reading, index: int) -> Iterator[Mention]:
        key = answer.words.keys[index]
        start = answer.words.starts[index]
        end = answer.words.ends[index]
        is_measure = is_known(key)
        labels = self._translated(key) if is_measure else self._shortened(answer, start, end, key)
        for family in sorted({family for label in labels for family in self._families[label]}):
            meant = frozenset(label for label in labels if family in self._families[label])
            yield Mention(start, end, family, meant)

    def _translated(self, key: str) -> set[Label]:
        """As "Ausgaben" for Expenses."""
        return {label for each in meanings(key) for label in self._by_meaning.get(each, ())}

    def _shortened(self, answer: Reading, start: int, end: int, key: str) -> set[Label]:
        """As "Peacock" for Margaret Peacock, and "the tent" for Two-person tent."""
        labels = self._by_word.get(key, set())
        if not 0 < len(labels) <= _MOST_NAMESAKES or len(key) < _SHORT or not key.isalpha():
            return set()
        is_common = key in FILLERS or key in self.column_words
        is_common = is_common or bool(_COMMON.fullmatch(answer.folded, start, end))
        is_name = answer.text[start].isupper() or key in self._lower_case_ends
        return labels if is_name and not is_common else set()
