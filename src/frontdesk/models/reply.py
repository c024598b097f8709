"""One model reply, built from Responses events without I/O."""

from dataclasses import dataclass, field
from typing import Any

from frontdesk.core import limits
from frontdesk.core.errors import ModelError
from frontdesk.core.wire import load_upstream
from frontdesk.models.errors import ModelIncomplete, ModelRefused
from frontdesk.models.sse import EventParser

Item = dict[str, Any]


@dataclass(slots=True)
class Reply:
    id: str | None = None
    items: list[Item] = field(default_factory=list)
    """Messages, function calls and reasoning, as the server sent them."""
    spoke: bool = False
    """Some text was given."""
    input_tokens: int = 0
    output_tokens: int = 0


class ReplyReader:
    """Feed it the stream's bytes until `ended`; then `result()` gives the reply or raises."""

    __slots__ = ("_error", "_item_bytes", "_parser", "_reply", "_spoke", "ended")

    def __init__(self) -> None:
        self._parser = EventParser(limits.FRAME_BYTES)
        self._reply = Reply()
        self._error: ModelError | None = None
        self._item_bytes = 0
        self._spoke = False
        self.ended = False

    def feed(self, chunk: bytes) -> str:
        """The new text in `chunk`. Text that came before a failure is still returned."""
        text = ""
        try:
            for data in self._parser.feed(chunk):
                if data == b"[DONE]" or not data:
                    continue
                event = load_upstream(data)
                if event.get("type") in ("response.output_text.delta", "response.refusal.delta"):
                    text += event["delta"]
                    self._spoke = self._spoke or bool(text)
                    continue
                text += self._other(event, len(data))
                if self.ended:
                    break
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            self._end(ModelError("The model server sent a malformed or oversized event."))
        return text

    def result(self) -> Reply:
        if not self.ended:
            raise ModelIncomplete("The model's stream ended before the answer was complete.")
        if self._error:
            raise self._error
        return self._reply

    def _other(self, event: dict[str, Any], size: int) -> str:
        match event.get("type"):
            case "response.output_item.added" if self._spoke and event["item"]["type"] == "message":
                return "\n\n"
            case "response.output_item.done":
                self._item_bytes += size
                if self._item_bytes > limits.FRAME_BYTES:
                    raise ValueError
                self._reply.items.append(event["item"])
            case "response.completed":
                return self._complete(event.get("response") or {})
            case "response.incomplete":
                self._stop_short(event.get("response") or {})
            case "response.failed":
                self._end(ModelRefused(None, event.get("response")))
            case "error":
                self._end(ModelRefused(None, event))
        return ""

    def _complete(self, response: dict[str, Any]) -> str:
        if response.get("status") == "incomplete":
            self._stop_short(response)
            return ""
        if response.get("status") in ("failed", "cancelled"):
            self._end(ModelRefused(None, response))
            return ""
        reply, usage = self._reply, response.get("usage") or {}
        reply.id = response.get("id")
        reply.items = reply.items or response.get("output") or []
        reply.input_tokens = int(usage.get("input_tokens") or 0)
        reply.output_tokens = int(usage.get("output_tokens") or 0)
        texts = [text_of(item) for item in reply.items if item["type"] == "message"]
        reply.spoke = self._spoke or any(texts)
        self._end(None)
        return "" if self._spoke else "\n\n".join(texts)

    def _stop_short(self, response: dict[str, Any]) -> None:
        filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        cause = "its content filter" if filtered else "its length limit"
        self._end(ModelIncomplete(f"The model's answer was cut short by {cause}."))

    def _end(self, error: ModelError | None) -> None:
        self.ended, self._error = True, error


def text_of(message: Item) -> str:
    parts = message.get("content") or []
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)
