"""OpenAI's Chat Completions, and the dialects of the many servers that copy it."""

from dataclasses import dataclass, field
from typing import Any

from frontdesk.core.items import (
    Item,
    ModelText,
    Reasoning,
    ToolCall,
    ToolResult,
    ToolSpec,
    UserText,
)
from frontdesk.models.errors import ModelIncomplete, ModelRefused
from frontdesk.models.reply import MOST_CALLS, Json, ReplyReader, Usage, argument_text, count
from frontdesk.models.request import Request

_THOUGHT_FIELDS = ("reasoning_content", "reasoning")
_DETAILS = "reasoning_details"
_CALL_EXTRA = "extra_content"
"""Where Gemini signs a call. Its reasoning item stands straight after that call."""


def extras(conversation_id: str) -> Json:
    return {"stream_options": {"include_usage": True}, "prompt_cache_key": conversation_id}


def encode(request: Request) -> Json:
    messages: list[Json] = [{"role": "system", "content": request.instructions}]
    for item in request.items:
        _add(messages, item)
    body: Json = {"messages": messages}
    if request.tools:
        body["tools"] = [_tool(tool) for tool in request.tools]
        body["tool_choice"] = "auto" if request.may_call else "none"
    return body


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _add(messages: list[Json], item: Item) -> None:
    """Neighbours with one role share a message, since many chat templates insist on turns."""
    if isinstance(item, ToolResult):
        messages.append({"role": "tool", "tool_call_id": item.call_id, "content": item.output})
        return
    role = "user" if isinstance(item, UserText) else "assistant"
    if messages[-1]["role"] != role:
        messages.append({"role": role, "content": None})
    message = messages[-1]
    if isinstance(item, UserText | ModelText):
        message["content"] = "\n\n".join(filter(None, (message["content"], item.text)))
    elif isinstance(item, ToolCall):
        function = {"name": item.name, "arguments": item.arguments}
        call = {"id": item.id, "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    elif _CALL_EXTRA not in item.block:
        message.update(item.block)
    elif "tool_calls" in message:
        message["tool_calls"][-1].update(item.block)


@dataclass(slots=True)
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Any = None

    def goes_on_in(self, id: str, name: str) -> bool:
        """Some servers give every call the same index, or none, and no id."""
        if id and self.id:
            return id == self.id and not (name and self._is_whole())
        return not (name and self._is_whole())

    def _is_whole(self) -> bool:
        if not self.name or not self.arguments:
            return False
        text = "".join(self.arguments)
        return text.rstrip().endswith("}") and text.count("{") == text.count("}")


class Reader(ReplyReader):
    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._thoughts: dict[str, list[str]] = {}
        self._details: list[Json] = []
        self._calls: list[_Call] = []

    def _event(self, event: Json) -> str:
        text = ""
        choices = event.get("choices")
        self._understood = self._understood or choices is not None
        if choices:
            text = self._choice(choices[0], choices[0].get("delta") or {})
        if event.get("usage"):
            self._count(event["usage"])
        if event.get("error") or event.get("object") == "error":
            self._end(ModelRefused(None, event))
        return text

    def _body(self, body: Json) -> str:
        choice = body["choices"][0]
        self._understood = True
        self._count(body.get("usage") or {})
        return self._choice(choice, choice["message"])

    def _done(self) -> None:
        self._end()

    def _choice(self, choice: Json, delta: Json) -> str:
        text = delta.get("content") or delta.get("refusal") or ""
        if isinstance(text, list):  # Mistral's reasoning models send parts.
            self.progressed = True
            text = "".join(part["text"] for part in text if part["type"] == "text")
        if text:
            self._pieces.append(text)
        if not text or len(delta) > 1:
            self._beside_text(delta)
        if choice.get("finish_reason"):
            self._finish(choice["finish_reason"])
        return text

    def _beside_text(self, delta: Json) -> None:
        for name in _THOUGHT_FIELDS:
            if delta.get(name):
                self._thought(delta[name])
                self._thoughts.setdefault(name, []).append(delta[name])
        for detail in delta.get(_DETAILS) or ():
            self._add_detail(detail)
        for part in delta.get("tool_calls") or ():
            if not self.ended:
                self._add_to_call(part)

    def _add_detail(self, detail: Json) -> None:
        """OpenRouter sends each block of reasoning in pieces, and wants it back whole."""
        self.output_chars += len(detail.get("data") or "")
        last = self._details[-1] if self._details else {}
        same = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if not last or not same or "data" in detail:
            self._details.append(detail)
            return
        for key, value in detail.items():
            if key in ("text", "summary"):
                last[key] = (last.get(key) or "") + (value or "")
            elif value:
                last[key] = value

    def _add_to_call(self, part: Json) -> None:
        function = part.get("function") or {}
        id = str(part.get("id") or "")
        name = str(function.get("name") or "")
        index = part.get("index")
        call = next((each for each in reversed(self._calls) if each.index == index), None)
        if call is None or not call.goes_on_in(id, name):
            if len(self._calls) == MOST_CALLS:
                self._end()
                return
            call = _Call(index)
            self._calls.append(call)
            self.progressed = True
        call.id = call.id or id
        call.name = call.name or name
        call.extra = call.extra or part.get(_CALL_EXTRA)
        piece = argument_text(function.get("arguments"))
        self._argued(piece)
        call.arguments.append(piece)

    def _finish(self, reason: str) -> None:
        """The usage is still to come."""
        self.is_whole = True
        if reason in ("length", "model_length"):
            self._error = ModelIncomplete("length")
        elif reason.startswith("content_filter"):
            self._error = ModelIncomplete("filtered")
        elif reason in ("error", "abort"):
            self._error = ModelRefused(None, f"finish_reason: {reason}")

    def _count(self, usage: Json) -> None:
        details = usage.get("prompt_tokens_details") or {}
        self.usage = Usage(
            count(usage.get("prompt_tokens")),
            count(usage.get("completion_tokens")),
            count(details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")),
        )

    def _items(self) -> list[Item]:
        items: list[Item] = []
        thoughts: Json = {name: "".join(pieces) for name, pieces in self._thoughts.items()}
        if self._details:
            thoughts[_DETAILS] = self._details
        if thoughts:
            items.append(Reasoning(api="chat", block=thoughts))
        if self._pieces:
            items.append(ModelText(text="".join(self._pieces)))
        for call in self._calls:
            items.append(ToolCall(id=call.id, name=call.name, arguments="".join(call.arguments)))
            if call.extra:
                items.append(Reasoning(api="chat", block={_CALL_EXTRA: call.extra}))
        return items
