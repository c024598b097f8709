"""Anthropic's Messages API."""

from dataclasses import dataclass, field

from pydantic_core import from_json

from frontdesk.core.items import Item, ModelText, Reasoning, ToolCall, ToolSpec, UserText
from frontdesk.models.errors import ModelIncomplete, ModelRefused
from frontdesk.models.reply import MOST_CALLS, Json, ReplyReader, Usage, argument_text, count
from frontdesk.models.request import Request

_VERSION = "2023-06-01"
_MAX_TOKENS = 8192  # The API has no default.
_CACHED = {"cache_control": {"type": "ephemeral"}}
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def headers(key: str | None) -> dict[str, str]:
    return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})


def extras(conversation_id: str) -> Json:
    return {}


def encode(request: Request) -> Json:
    messages: list[Json] = []
    for item in request.items:
        role = "assistant" if isinstance(item, ModelText | Reasoning | ToolCall) else "user"
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"].append(_block(item))
    # One mark caches the tools and instructions for all conversations, and one this one so far.
    messages[-1]["content"][-1] |= _CACHED
    system = [{"type": "text", "text": request.instructions} | _CACHED]
    body: Json = {"max_tokens": _MAX_TOKENS, "system": system, "messages": messages}
    if request.tools:
        body["tools"] = [_tool(tool) for tool in request.tools]
        body["tool_choice"] = {"type": "auto" if request.may_call else "none"}
    return body


def _tool(tool: ToolSpec) -> Json:
    return {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}


def _block(item: Item) -> Json:
    if isinstance(item, UserText | ModelText):
        return {"type": "text", "text": item.text}
    if isinstance(item, Reasoning):
        return item.block
    if isinstance(item, ToolCall):
        arguments = from_json(item.arguments)
        return {"type": "tool_use", "id": item.id, "name": item.name, "input": arguments}
    return {"type": "tool_result", "tool_use_id": item.call_id, "content": item.output}


@dataclass(slots=True)
class _Block:
    start: Json
    pieces: list[str] = field(default_factory=list)
    signature: str = ""

    def item(self) -> Item | None:
        start = self.start
        streamed = "".join(self.pieces)
        match start["type"]:
            case "text":
                return ModelText(text=(start.get("text") or "") + streamed)
            case "tool_use":
                return ToolCall(
                    id=str(start.get("id") or ""),
                    name=str(start.get("name") or ""),
                    arguments=streamed or argument_text(start.get("input")),
                )
            case "thinking":
                thinking = (start.get("thinking") or "") + streamed
                signature = self.signature or start.get("signature") or ""
                block = {"type": "thinking", "thinking": thinking, "signature": signature}
                return Reasoning(api="anthropic", block=block)
            case "redacted_thinking":
                return Reasoning(api="anthropic", block=start)
        return None


class Reader(ReplyReader):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: dict[int, _Block] = {}
        self._calls = 0
        self._counts: dict[str, int] = {}

    def _event(self, event: Json) -> str:
        match event.get("type"):
            case "content_block_delta":
                return self._delta(self._blocks[event["index"]], event["delta"])
            case "content_block_start":
                return self._start(event["index"], event["content_block"])
            case "message_start":
                self._understood = True
                self._count(event["message"].get("usage"))
            case "message_delta":
                self._count(event.get("usage"))
                self._stop(event["delta"].get("stop_reason"))
            case "ping":
                self._understood = True
            case "message_stop":
                self._end()
            case "error" | None if event.get("error"):
                self._end(ModelRefused(None, event))
        return ""

    def _body(self, body: Json) -> str:
        text = "".join(self._start(index, block) for index, block in enumerate(body["content"]))
        self._understood = True
        self._count(body.get("usage"))
        self._stop(body.get("stop_reason"))
        return text

    def _start(self, index: int, start: Json) -> str:
        self._understood = True
        self._calls += start["type"] == "tool_use"
        if self._calls > MOST_CALLS:
            self._end()
            return ""
        self._blocks[index] = _Block(start)
        self.progressed = self.progressed or start["type"] != "text"
        self.output_chars += len(start.get("data") or "")
        return start.get("text") or ""

    def _delta(self, block: _Block, delta: Json) -> str:
        match delta["type"]:
            case "text_delta":
                text: str = delta["text"]
                block.pieces.append(text)
                return text
            case "thinking_delta":
                self._thought(delta["thinking"])
                block.pieces.append(delta["thinking"])
            case "input_json_delta":
                self._argued(delta["partial_json"])
                block.pieces.append(delta["partial_json"])
            case "signature_delta":
                block.signature = delta["signature"]
        return ""

    def _stop(self, reason: str | None) -> None:
        self.is_whole = self.is_whole or reason is not None
        if reason in ("max_tokens", "model_context_window_exceeded"):
            self._error = ModelIncomplete("length")
        elif reason == "refusal":
            self._error = ModelIncomplete("filtered")

    def _count(self, usage: Json | None) -> None:
        """Each count is the total so far. `input_tokens` leaves out the cached ones."""
        counts = self._counts
        for name in (*_INPUT_COUNTS, "output_tokens"):
            counts[name] = count((usage or {}).get(name)) or counts.get(name, 0)
        read = sum(counts[name] for name in _INPUT_COUNTS)
        self.usage = Usage(read, counts["output_tokens"], counts["cache_read_input_tokens"])

    def _items(self) -> list[Item]:
        items = (block.item() for block in self._blocks.values())
        return [item for item in items if item]
