"""Thoughts and tool calls that a server left in the text, where no user should see them."""

import re
from collections.abc import Container, Iterable
from typing import Literal

_THOUGHTS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "[THINK]": "[/THINK]",
}
_LONE_CLOSING = "</think>"
_CALLS = (
    "<tool_call>",
    "<tool_calls>",
    "<function=",
    "<function_call",
    "<|tool_call",
    "<|python_tag|>",
    "<｜tool▁call",
    "[TOOL_CALLS]",
)
_ANYWHERE = (*_THOUGHTS, _LONE_CLOSING, *_CALLS)
_LONGEST = max(map(len, _ANYWHERE))
_MARKER = re.compile("|".join(map(re.escape, _ANYWHERE)))
_BRACKET = re.compile(r"[<\[]")
_CALL_SIGN = re.compile(r'"(arguments|parameters)"\s*:|<function=|<arg_key>|<invoke|\[ARGS\]')
_BARE_CALL = re.compile(
    r'\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"name":\s*"([^"]*)",\s*"(?:arguments|parameters)":'
)

State = Literal["opening", "thinking", "answering", "calling"]


class AnswerFilter:
    """Gives the part of a streamed text that is the answer, however the text is cut into pieces.

    A thought comes before the answer. A tag within the answer, or in Markdown code, is only text.
    """

    def __init__(self) -> None:
        self.retracted = False
        """All that was given before the last piece turned out to be thought. Clear it when seen."""
        self._state: State = "opening"
        self._held = ""
        self._calling: list[str] = []
        self._closing = ""
        self._backticks = 0
        self._may_retract = True
        self._last_shown = ""

    def feed(self, piece: str) -> str:
        plain = self._state == "answering" and not self._held
        if plain and "<" not in piece and "[" not in piece:
            return self._noted(piece)
        rest = self._held + piece
        self._held = ""
        shown: list[str] = []
        while rest:
            match self._state:
                case "opening":
                    rest = self._open(rest)
                case "thinking":
                    rest = self._think(rest)
                case "answering":
                    rest = self._answer(rest, shown)
                case "calling":
                    self._calling.append(rest)
                    break
        return "".join(shown)

    def wrote_call(self, tools: Iterable[str]) -> bool:
        """Whether the text ends in a call. `tools` are the names on offer."""
        written = "".join(self._calling)
        return bool(_CALL_SIGN.search(written)) or any(name in written for name in tools)

    def rest(self) -> str:
        """What was held back, for a text that has ended and holds no call."""
        return "" if self._state == "thinking" else self._held + "".join(self._calling)

    def _open(self, text: str) -> str:
        """Blank space before the answer is dropped."""
        text = text.lstrip()
        if text:
            self._state = "answering"
        return text

    def _think(self, text: str) -> str:
        _, closed, after = text.partition(self._closing)
        if closed:
            self._state = "opening"
        else:
            self._held = text[-len(self._closing) :]
        return after

    def _answer(self, text: str, shown: list[str]) -> str:
        marker = _MARKER.search(text)
        end = marker.start() if marker else _first_doubt(text)
        shown.append(self._noted(text[:end]))
        if not marker:
            self._held = text[end:]
            return ""
        tag = marker[0]
        if self._is_only_text(tag):
            shown.append(self._noted(tag))
        elif tag in _CALLS:
            self._state = "calling"
            return text[end:]
        elif tag == _LONE_CLOSING:
            # Some chat templates put the opening tag into the prompt.
            shown.clear()
            self.retracted = True
            self._last_shown = ""
            self._state = "opening"
        else:
            self._closing = _THOUGHTS[tag]
            self._state = "thinking"
        self._may_retract = False
        return text[marker.end() :]

    def _is_only_text(self, tag: str) -> bool:
        if self._backticks % 2:
            return True
        if tag == _LONE_CLOSING:
            return not self._may_retract or self._last_shown in (" ", '"', "'", "(")
        return tag in _THOUGHTS and bool(self._last_shown)

    def _noted(self, shown: str) -> str:
        self._backticks += shown.count("`")
        self._last_shown = shown[-1:] or self._last_shown
        return shown


def is_bare_call(text: str, tools: Container[str]) -> bool:
    """Whether a whole text is a call in JSON, with no tag to tell it by beforehand."""
    call = _BARE_CALL.match(text)
    return call is not None and call[1] in tools


def answer_in(text: str) -> str:
    """Of a whole text."""
    answer_filter = AnswerFilter()
    shown = answer_filter.feed(text)
    return shown if answer_filter.wrote_call(()) else shown + answer_filter.rest()


def _first_doubt(text: str) -> int:
    """Where a marker may have begun that the next piece will finish."""
    for bracket in _BRACKET.finditer(text, max(0, len(text) - _LONGEST)):
        tail = text[bracket.start() :]
        if any(marker.startswith(tail) for marker in _ANYWHERE):
            return bracket.start()
    return len(text)
