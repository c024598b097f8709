"""Text as words that compare equal whatever their case, accents or plural."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, compress
from operator import itemgetter

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which a word's end cannot be seen. Each character counts as a word."""
LETTER = r"[a-zßøłđıæœα-ωа-яіїє]"
"""A folded letter of the scripts that put spaces between words."""

_SPACED = rf"[^\W_{UNSPACED}]"
WORD = re.compile(rf"({_SPACED}+(?:[\u0300-\u036f]+{_SPACED}*)*|[{UNSPACED}])")
_ASCII_WORD = re.compile("([a-z0-9]+)")
_NO_WORD = re.compile(r"[^\w\u0300-\u036f]")
_WORD_OR_END = re.compile(f"\0|{WORD.pattern[1:-1]}")
_NOT_ASCII = re.compile("[^\0-\x7f]")
_ACCENT = re.compile("[\u0300-\u036f]")
_PLURAL_IES = re.compile(r"ies(?<=\S{5})(?!\S)")
_PLURAL_S = re.compile(r"s(?<=\S\S[^\ss]s)(?!\S)")
_ASCII_GAPS = {code: " " for code in range(1, 128) if not chr(code).isalnum()}
_opening_of = itemgetter(slice(3))
_BATCH = 500
_STRETCH_CHARS = 50_000
_SPACES = "\u00a0\u2007\u2009\u202f"
_PLAIN = {"’": "'", "−": "-", "‑": "-", "٫": ".", "٬": ",", "٪": "%"} | dict.fromkeys(_SPACES, " ")

Span = tuple[int, int]


def fold(text: str) -> str:
    """In lower case, without accents and with Western digits. No character changes its place."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _fold_character(found[0]), text)
    return text.lower()


@lru_cache(8192)
def _fold_character(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    is_wide = "\uff01" <= character <= "\uff5e"
    if is_wide or (character.isalpha() and character < "\u2000"):
        character = unicodedata.normalize("NFKD", character)[0]
    return character.lower()[0]


class Phrases:
    """Words as `any_of` takes them, for `Words.places_of` to find."""

    def __init__(self, listed: str) -> None:
        self.pattern = re.compile(any_of(listed))
        self.openings = openings_of(listed)


class Words:
    """The words of a folded text. They are lists side by side, as an object for each is slow."""

    def __init__(self, folded: str) -> None:
        self._folded = folded
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.keys: list[str] = []
        self.with_digits: list[int] = []
        self._openings: list[str] = []
        self._any_opening: set[str] = set()
        start = 0
        while start < len(folded):  # In stretches, since each step on a text holds the GIL.
            gap = _NO_WORD.search(folded, start + _STRETCH_CHARS)
            end = gap.end() if gap else len(folded)
            self._add(folded[start:end], start)
            start = end

    def _add(self, stretch: str, start: int) -> None:
        pieces = (_ASCII_WORD if stretch.isascii() else WORD).split(stretch)
        edges = list(accumulate(map(len, pieces), initial=start))
        written = pieces[1::2]
        numbered = enumerate(written, len(self.starts))
        openings = list(map(_opening_of, written))
        self.with_digits += [index for index, word in numbered if not word.isalpha()]
        self.starts += edges[1:-1:2]
        self.ends += edges[2::2]
        self.keys += singular(" ".join(written)).split()
        self._openings += openings
        self._any_opening.update(openings)

    def between(self, start: int, end: int) -> slice:
        """Where in the lists the words are that start between two places."""
        return slice(bisect_left(self.starts, start), bisect_left(self.starts, end))

    def opening_with(self, openings: frozenset[str]) -> list[int]:
        if openings.isdisjoint(self._any_opening):
            return []
        return list(compress(self.starts, map(openings.__contains__, self._openings)))

    def places_of(self, phrases: Phrases) -> list[int]:
        starts = self.opening_with(phrases.openings)
        return [start for start in starts if phrases.pattern.match(self._folded, start)]


def openings_of(listed: str) -> frozenset[str]:
    return frozenset(_opening_of(WORD.findall(phrase)[0]) for phrase in fold(listed).split())


def matches_at(
    pattern: re.Pattern[str], text: str, places: Iterable[int]
) -> Iterator[re.Match[str]]:
    """As `finditer`, but tried only at `places`: most of a search is spent where nothing starts."""
    done = 0
    for found in filter(None, [pattern.match(text, place) for place in sorted(places)]):
        if found.start() >= done:
            done = found.end()
            yield found


def keys_of_each(texts: list[str]) -> Iterator[tuple[str, ...]]:
    """The keys of each text's words. Many are taken in one step, but not so many as to stall."""
    for start in range(0, len(texts), _BATCH):
        batch = [text.replace("\0", " ") for text in texts[start : start + _BATCH]]
        joined = fold(" \0 ".join(batch))
        if joined.isascii():
            spaced = joined.translate(_ASCII_GAPS)
        else:
            spaced = " ".join(_WORD_OR_END.findall(joined))
        yield from map(tuple, map(str.split, singular(spaced).split("\0")))


def singular(words: str) -> str:
    """Takes one folded word, or many with spaces between them."""
    if not words.isascii():
        words = _ACCENT.sub("", words)
    return _PLURAL_S.sub("", _PLURAL_IES.sub("y", words))


def any_of(listed: str) -> str:
    """A pattern for folded text, from words with spaces between them.

    `_` is a space inside a phrase, and a last `*` stands for any ending.
    """
    words = sorted(fold(listed).split(), key=len, reverse=True)
    whole: list[str] = []
    unspaced: list[str] = []
    for word in words:
        pattern = re.escape(word).replace("_", " ").replace(r"\*", f"{LETTER}*")
        (whole if re.match(LETTER, word) else unspaced).append(pattern)
    choices = [f"(?<!{LETTER})(?:{'|'.join(whole)})(?!{LETTER})", *unspaced]
    # One look at the first character spares most places the whole list.
    first = re.escape("".join(sorted({word[0] for word in words})))
    return f"(?:(?=[{first}])(?:{'|'.join(choices)}))"
