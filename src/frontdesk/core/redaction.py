"""The one policy that masks secrets, in whole texts and in streams."""

from collections.abc import Iterable
from typing import Any

import regex

MASK = "[redacted]"
_SHORTEST_SECRET = 8
_LOOK_BEHIND = 32

# Every repeat is bounded, so a stream holds back a bounded tail.
_PATTERNS = (
    r"\bsk-[A-Za-z0-9_-]{16,1000}",
    r"\b[rs]k_(?:live|test)_[A-Za-z0-9]{16,250}",
    r"\b(?:gh[pousr]|github_pat)_[A-Za-z0-9_]{20,250}",
    r"\bglpat-[A-Za-z0-9_-]{20,250}",
    r"\bxox[abeprs]-[A-Za-z0-9-]{10,250}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"\bAIza[A-Za-z0-9_-]{35}",
    r"\bfdp_[A-Za-z0-9_-]{20,250}",
    r"\beyJ[A-Za-z0-9_-]{8,2000}\.[A-Za-z0-9_-]{8,8000}\.[A-Za-z0-9_-]{8,2000}",
    r"\bBearer [A-Za-z0-9._~+/=-]{24,8000}",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z0-9+/=\s\\]{0,16000}"
    r"(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?",
)


class Redactor:
    """Masks well-known key formats, the host's `patterns`, and the literal `secrets`."""

    def __init__(self, patterns: Iterable[str] = (), secrets: Iterable[str | None] = ()) -> None:
        literals = {secret for secret in secrets if secret and len(secret) >= _SHORTEST_SECRET}
        # ASCII word boundaries, so that a key straight after a Chinese word is still found.
        built_in = "(?a:" + "|".join(_PATTERNS) + ")"
        longest_first = map(regex.escape, sorted(literals, key=len, reverse=True))
        either = "|".join([*longest_first, built_in, *(f"(?:{own})" for own in patterns)])
        self.secret = regex.compile(either)
        # The suffix never matches, so a partial match marks where a secret may be unfinished.
        self.unfinished = regex.compile(f"(?:{either})\ud800")

    def __call__(self, text: str) -> str:
        return self.secret.sub(MASK, text)

    def everywhere(self, value: Any) -> Any:
        """A JSON value with each of its strings masked."""
        if isinstance(value, dict):
            return {self(key): self.everywhere(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.everywhere(item) for item in value]
        return self(value) if isinstance(value, str) else value


class RedactedStream:
    """Masks a text that arrives in pieces. The pieces given out add up to `redactor(whole)`."""

    __slots__ = ("_held", "_redactor", "_shown")

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._shown = ""
        self._held = ""

    def feed(self, piece: str, *, last: bool = False) -> str:
        text, at = self._shown + self._held + piece, len(self._shown)
        end = len(text) if last else self._first_doubt(text, at)
        out = []
        for secret in self._redactor.secret.finditer(text, at):
            if secret.start() >= end:
                break
            out += [text[at : secret.start()], MASK]
            at = secret.end()
            if at > end:
                end = self._first_doubt(text, at)
        out.append(text[at:end])
        self._shown, self._held = text[max(0, end - _LOOK_BEHIND) : end], text[end:]
        return "".join(out)

    def _first_doubt(self, text: str, start: int) -> int:
        doubt = self._redactor.unfinished.search(text, start, partial=True)
        return doubt.start() if doubt else len(text)
