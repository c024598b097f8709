"""Texts and searches as SQLite's full-text index needs them."""

import re
import unicodedata
from itertools import pairwise

import regex

# Marks are part of a word in Indian scripts.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"

_UNSPACED = regex.compile(
    r"[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+"
)
# Many times quicker, for the texts that have none.
_MAYBE_UNSPACED = re.compile("[\u0e00-\u19ff\u2e80-\U0010ffff]")
_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_TERMS = 48
_STEM_CHARS = 5


def indexed(text: str) -> str:
    """In a script without spaces, each character is a word."""
    if text.isascii():
        return text
    folded = _folded(text)
    if not _MAYBE_UNSPACED.search(folded):
        return folded
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", folded, concurrent=False)


def search_terms(query: str) -> list[str]:
    """FTS5 phrases. They hold only letters and digits, so no query is taken for syntax."""
    folded = _folded(query)
    terms = [
        # The index stems only English. Elsewhere an ending, or a compound, follows the word.
        f'"{word}"*' if len(word) >= _STEM_CHARS and word.isalpha() else f'"{word}"'
        for word in _WORD.findall(_UNSPACED.sub(" ", folded))
    ]
    for run in _UNSPACED.findall(folded):
        terms += [f'"{first} {second}"' for first, second in pairwise(run)] or [f'"{run}"']
    return list(dict.fromkeys(terms))[:_TERMS]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\xad", "")
