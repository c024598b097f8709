"""The one policy that masks secrets, in whole texts, in values and in streams."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import regex
from pydantic_core import from_json, to_json

MASK = "[redacted]"
_SHORTEST_SECRET = 8
_LOOK_BEHIND = 32
_SHORT_HOLD = 64
_TOKEN = "[A-Za-z0-9_-]"

# How each kind of key starts, and its rest. Every repeat is bounded, so a stream holds back a
# bounded tail. A rest that can fail late must not run over another start: that keeps it linear.
_KEYS = (
    ("sk-", _TOKEN + "{16,1000}"),
    *((start, "(?:live|test)_[A-Za-z0-9]{16,250}") for start in ("sk_", "rk_")),
    *((f"gh{kind}_", "[A-Za-z0-9_]{20,250}") for kind in "pousr"),
    ("github_pat_", "[A-Za-z0-9_]{20,250}"),
    ("glpat-", _TOKEN + "{20,250}"),
    ("xox", "[abeprs]-[A-Za-z0-9-]{10,250}"),
    *((start, "[A-Z0-9]{16}") for start in ("AKIA", "ASIA")),
    ("AIza", _TOKEN + "{35}"),
    ("fdp_", _TOKEN + "{20,250}"),
    ("eyJ", rf"(?:[A-Za-z0-9]|[_-](?!eyJ)){{8,2000}}+\.{_TOKEN}{{8,8000}}+\.{_TOKEN}{{8,2000}}"),
    ("Bearer ", "[A-Za-z0-9._~+/=-]{24,8000}"),
)
_PEM_START = "-----BEGIN "
_PEM_REST = (
    r"[A-Z ]{0,20}PRIVATE KEY-----[A-Za-z0-9+/=\s\\]{0,16000}+"
    r"(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
)
# A key starts a word, or follows an escape in JSON or in a URL.
_BEFORE_KEY = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrtbf])|(?<=\\u[0-9A-Fa-f]{4})|(?<=%[0-9A-Fa-f]{2}))"
_ANY_KEY = "|".join(start + rest for start, rest in _KEYS)
_BUILT_IN = f"(?a:{_BEFORE_KEY}(?:{_ANY_KEY})|{_PEM_START}{_PEM_REST})"
_LONG_WORD = re.compile(r"\S{200,}")


class Redactor:
    """Masks well-known key formats, the host's `patterns`, and the literal `secrets`."""

    def __init__(self, patterns: Iterable[str] = (), secrets: Iterable[str | None] = ()) -> None:
        literals = {secret for secret in secrets if secret and len(secret) >= _SHORTEST_SECRET}
        own = [f"(?:{pattern})" for pattern in patterns]
        longest_first = map(regex.escape, sorted(literals, key=len, reverse=True))
        either = "|".join([*longest_first, _BUILT_IN, *own])
        self._has_patterns = bool(own)
        self._secret = regex.compile(either)
        # The suffix never matches, so a partial match marks where a secret may be unfinished.
        self._unfinished = regex.compile(f"(?:{either})\ud800")

        of_keys = [start for start, _ in _KEYS]
        anywhere = [_PEM_START, *(literal[:_SHORTEST_SECRET] for literal in literals)]
        self._start = re.compile("|".join(map(re.escape, of_keys + anywhere)))
        self._hint = re.compile("|".join([self._start.pattern, *_cut_off(of_keys + anywhere)]))
        self._open_end = re.compile(
            "|".join([f"{_BEFORE_KEY}(?:{'|'.join(_cut_off(of_keys))})", *_cut_off(anywhere)])
        )

    def __call__(self, text: str) -> str:
        if not self._has_patterns and not self._start.search(text):
            return text
        # A host's pattern may be quadratic, as one for e-mail addresses is on a very long word.
        # What cannot be searched in time is masked.
        try:
            return self._masked(text)
        except TimeoutError:
            shorter = _LONG_WORD.sub(MASK, text)
        try:
            return self._masked(shorter)
        except TimeoutError:
            return MASK

    def everywhere(self, value: Any) -> Any:
        """A JSON value with each of its strings masked."""
        return map_texts(value, self)

    def in_json(self, text: str) -> str:
        """Masks the values of a JSON text, so that no escape hides a key and it stays JSON."""
        try:
            value = from_json(text)
        except ValueError:
            return self(text)
        masked = self.everywhere(value)
        return text if masked == value else to_json(masked).decode()

    def is_plain(self, text: str, start: int) -> bool:
        """A quick test that no secret begins at `start` or later, whatever follows `text`."""
        if self._has_patterns:
            return False
        hint = self._hint.search(text, start)
        if not hint:
            return True
        return not (self._start.search(text, start) or self._open_end.search(text, hint.start()))

    def settled(self, text: str, start: int, *, last: bool) -> tuple[str, int]:
        """`text` from `start`, masked, as far as no sequel can change it; and where that ends."""
        end = len(text) if last else self._first_doubt(text, start)
        pieces = []
        for secret in self._secret.finditer(text, start, **self._options(text)):
            if secret.start() >= end:
                break
            pieces += [text[start : secret.start()], MASK]
            start = secret.end()
            if start > end:
                end = self._first_doubt(text, start)
        return "".join(pieces) + text[start:end], end

    def _masked(self, text: str) -> str:
        return self._secret.sub(MASK, text, **self._options(text))

    def _first_doubt(self, text: str, start: int) -> int:
        doubt = self._unfinished.search(text, start, partial=True, **self._options(text))
        return doubt.start() if doubt else len(text)

    def _options(self, text: str) -> dict[str, Any]:
        # Taking the GIL back can cost more than a short search does.
        seconds = 0.05 + len(text) * 2e-6 if self._has_patterns and len(text) > 500 else None
        return {"concurrent": len(text) > 20_000, "timeout": seconds}


def _cut_off(starts: Iterable[str]) -> list[str]:
    """Patterns for a text that ends within one of `starts`."""
    parts = {start[:end] for start in starts for end in range(1, len(start))}
    return [re.escape(part) + r"\Z" for part in sorted(parts)]


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """`value` with `change` applied to each text in it, keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict | frozendict):
        return {map_texts(key, change): map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_texts(item, change) for item in value]
    return value


class RedactedStream:
    """Masks a text that arrives in pieces. The pieces given out add up to `redactor(whole)`."""

    __slots__ = ("_held", "_look_again_at", "_redactor", "_shown")

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._shown = ""
        self._held = ""
        self._look_again_at = 0

    def feed(self, piece: str, *, last: bool = False) -> str:
        self._held += piece
        if len(self._held) < self._look_again_at and not last:
            return ""
        text = self._shown + self._held
        if self._redactor.is_plain(text, len(self._shown)):
            plain = self._held
            self._shown = text[-_LOOK_BEHIND:]
            self._held = ""
            self._look_again_at = 0
            return plain
        try:
            masked, end = self._redactor.settled(text, len(self._shown), last=last)
        except TimeoutError:
            masked = self._redactor(self._held) if last else ""
            end = len(text) if last else len(self._shown)
        self._shown = text[max(0, end - _LOOK_BEHIND) : end]
        self._held = text[end:]
        # Searching a long tail anew for each piece would be quadratic.
        self._look_again_at = len(self._held) * 3 // 2 if len(self._held) > _SHORT_HOLD else 0
        return masked
