"""Text as words that compare equal whatever their case, accents or plural."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which a word's end cannot be seen. Each character counts as a word."""
LETTER = r"[a-zßøłđıæœα-ωа-яіїє]"
"""A folded letter of the scripts that put spaces between words."""

WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0300-\u036f])+")
_ACCENT = re.compile("[\u0300-\u036f]")
_SPACES = "\u00a0\u2007\u2009\u202f"
_PLAIN = {"’": "'", "−": "-", "‑": "-", "٫": ".", "٬": ",", "٪": "%"} | dict.fromkeys(_SPACES, " ")


class Span(NamedTuple):
    start: int
    end: int


class Word(NamedTuple):
    start: int
    end: int
    key: str


def fold(text: str) -> str:
    """In lower case, without accents and with Western digits. No character changes its place."""
    if text.isascii():
        return text.lower()
    return "".join(map(_fold_character, text))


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


def words_in(folded: str) -> list[Word]:
    return [Word(*word.span(), singular(word[0])) for word in WORD.finditer(folded)]


def keys_of(text: str) -> tuple[str, ...]:
    return tuple(map(singular, WORD.findall(fold(text))))


def singular(word: str) -> str:
    if not word.isascii():
        word = _ACCENT.sub("", word)
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        return word[:-1]
    return word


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
