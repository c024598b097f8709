"""One model reply, built from a stream's bytes without I/O. Each format adds its own events."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from frontdesk.core import limits
from frontdesk.core.items import Item, ToolCall
from frontdesk.core.wire import load_upstream
from frontdesk.models.errors import ModelFault, ModelIncomplete, ModelRefused
from frontdesk.models.sse import EventParser

Json = dict[str, Any]
MOST_CALLS = 32
_MOST_ARGUMENT_CHARS = 500_000
_OPENING_BYTES = 1_000
_STREAM_OPENINGS = (b":", b"data", b"event")
_UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)


@dataclass(slots=True)
class Usage:
    input_tokens: int = 0
    """Cached ones included."""
    output_tokens: int = 0
    cached_tokens: int = 0


@dataclass(slots=True)
class Reply:
    id: str | None = None
    items: list[Item] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0


class ReplyReader(ABC):
    """Feed it the stream's bytes until `ended`. Then `close()`, and `result()` gives the reply."""

    def __init__(self) -> None:
        self.ended = False
        self.progressed = False
        """The model has thought, written or called since this was last cleared. A keep-alive is no
        progress. Nor is a piece of a call's arguments, which a model can repeat without end."""
        self.usage = Usage()
        """As reported so far."""
        self.output_chars = 0
        self._id: str | None = None
        self._has_events = False
        self._understood = False
        self.is_whole = False
        """Nothing is missing but the usage and the last event, which some servers never send."""
        self._error: ModelFault | None = None
        self._argument_chars = 0
        self._parser = EventParser(limits.FRAME_BYTES)
        self._opening = b""
        self._document: bytearray | None = None

    def feed(self, chunk: bytes) -> str:
        """The new text in `chunk`. Text that came before a failure is still returned."""
        if not self._opening:
            self._opening = chunk[:_OPENING_BYTES].strip()
            if self._opening.startswith(b"{"):
                self._document = bytearray()
        text = ""
        try:
            if self._document is not None:
                self._document += chunk
                self.output_chars = len(self._document)
            else:
                for data in self._parser.feed(chunk):
                    text += self._data(data)
                    if self.ended:
                        break
        except _UNREADABLE as error:
            self._end(ModelFault("malformed", repr(error)))
        if text:
            self.output_chars += len(text)
            self.progressed = self.progressed or not text.isspace()
        if self.output_chars > limits.FRAME_BYTES or self._argument_chars > _MOST_ARGUMENT_CHARS:
            self._end(ModelIncomplete("endless"))
        return text

    def close(self) -> str:
        """No more bytes will come. Gives the text of a server that does not stream."""
        text = ""
        if self._document is not None and not self.ended:
            try:
                text = self._unstreamed(load_upstream(bytes(self._document)))
            except _UNREADABLE:
                self._understood = False
        self.ended = self.ended or self.is_whole
        return text

    def result(self) -> Reply:
        if self._error:
            raise self._error
        if self._is_foreign():
            raise ModelFault("wrong_format", self._opening.decode(errors="replace"), status="")
        if not self.ended:
            raise ModelIncomplete("broken")
        try:
            items = _within_most_calls(self._items())
        except _UNREADABLE as error:
            raise ModelFault("malformed", type(error).__name__) from None
        return Reply(self._id, items, self.usage.input_tokens, self.usage.output_tokens)

    @abstractmethod
    def _event(self, event: Json) -> str:
        """Take in one event, and give its text."""

    @abstractmethod
    def _body(self, body: Json) -> str:
        """Take in a whole reply that was not streamed, and give its text."""

    @abstractmethod
    def _items(self) -> list[Item]: ...

    def _done(self) -> None:  # noqa: B027
        """The stream said [DONE]."""

    def _is_foreign(self) -> bool:
        """It sent events of another format, or no events at all, such as a web page."""
        if self._understood or not self._opening:
            return False
        return self._has_events or not self._opening.startswith(_STREAM_OPENINGS)

    def _data(self, data: bytes) -> str:
        if data == b"[DONE]":
            self._done()
        elif data:
            self._has_events = True
            return self._event(load_upstream(data))
        return ""

    def _unstreamed(self, body: Json) -> str:
        if body.get("error"):
            self._end(ModelRefused(None, body))
            return ""
        self.is_whole = True
        return self._body(body)

    def _thought(self, text: str) -> None:
        self.output_chars += len(text)
        self.progressed = self.progressed or bool(text.strip())

    def _argued(self, piece: str) -> None:
        self.output_chars += len(piece)
        self._argument_chars += len(piece)

    def _end(self, error: ModelFault | None = None) -> None:
        self.ended = True
        self._error = self._error or error


def count(tokens: Any) -> int:
    """A count of tokens as a server gave it."""
    return max(0, int(tokens or 0))


def argument_text(arguments: Any) -> str:
    """Some servers send arguments as an object, where the format asks for text."""
    if arguments is None:
        return ""
    return arguments if isinstance(arguments, str) else to_json(arguments).decode()


def _within_most_calls(items: list[Item]) -> list[Item]:
    calls = [place for place, item in enumerate(items) if isinstance(item, ToolCall)]
    return items[: calls[MOST_CALLS - 1] + 1] if len(calls) > MOST_CALLS else items
