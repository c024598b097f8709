"""OpenAI's Responses API."""

from frontdesk.core.items import Item, ModelText, Reasoning, ToolCall, ToolSpec, UserText
from frontdesk.models.errors import ModelFault, ModelIncomplete, ModelRefused
from frontdesk.models.reply import MOST_CALLS, Json, ReplyReader, Usage, argument_text, count
from frontdesk.models.request import Request

_PHASES = ("commentary", "final_answer")
_REASONING_FIELDS = ("id", "summary", "content", "encrypted_content")


def extras(conversation_id: str) -> Json:
    return {
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "prompt_cache_key": conversation_id,
    }


def encode(request: Request) -> Json:
    body: Json = {"instructions": request.instructions}
    if request.tools:
        body["tools"] = [_tool(tool) for tool in request.tools]
        body["tool_choice"] = "auto" if request.may_call else "none"
    body["input"] = [_input(item) for item in request.items]
    return body


def _tool(tool: ToolSpec) -> Json:
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        "strict": False,  # Strict mode would make every optional argument required.
    }


def _input(item: Item) -> Json:
    if isinstance(item, UserText):
        content = [{"type": "input_text", "text": item.text}]
        return {"type": "message", "role": "user", "content": content}
    if isinstance(item, ModelText):
        # A strict server takes `output_text` only with the id that it gave, but always a string.
        message = {"type": "message", "role": "assistant", "content": item.text}
        return message | {"phase": item.phase} if item.phase else message
    if isinstance(item, Reasoning):
        return item.block
    if isinstance(item, ToolCall):
        call = {"call_id": item.id, "name": item.name, "arguments": item.arguments}
        return {"type": "function_call", **call}
    return {"type": "function_call_output", "call_id": item.call_id, "output": item.output}


class Reader(ReplyReader):
    def __init__(self) -> None:
        super().__init__()
        self._output: list[Item] = []
        self._calls = 0
        self._pieces: list[str] = []

    def _event(self, event: Json) -> str:
        kind = event.get("type")
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            self._understood = True
            piece: str = event["delta"]
            if piece:
                self._pieces.append(piece)
            return piece
        self._understood = self._understood or str(kind).startswith("response.")
        match kind:
            case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
                self._thought(event["delta"])
            case "response.function_call_arguments.delta":
                self._argued(argument_text(event["delta"]))
            case "response.output_item.added":
                if self._pieces and event["item"]["type"] == "message":
                    self._pieces.append("\n\n")
                    return "\n\n"
            case "response.output_item.done":
                self._finished(event["item"])
            case "response.completed":
                return self._body(event.get("response") or {})
            case "response.incomplete" | "response.failed":
                status = kind.removeprefix("response.")
                return self._body((event.get("response") or {}) | {"status": status})
            case "error" | None if kind or event.get("error"):
                self._end(ModelRefused(None, event))
        return ""

    def _finished(self, output: Json) -> None:
        item = _item(output)
        if item is None:
            return
        self.progressed = True
        self._output.append(item)
        if isinstance(item, Reasoning):
            self.output_chars += len(item.block.get("encrypted_content", ""))
        self._calls += isinstance(item, ToolCall)
        if self._calls > MOST_CALLS:
            self._end()

    def _body(self, body: Json) -> str:
        self._understood = self._understood or "output" in body
        self._id = body.get("id")
        usage = body.get("usage") or {}
        self.usage = Usage(
            count(usage.get("input_tokens")),
            count(usage.get("output_tokens")),
            count((usage.get("input_tokens_details") or {}).get("cached_tokens")),
        )
        if not self._output:
            self._output = [item for item in map(_item, body.get("output") or []) if item]
        self._end(_fault(body))
        if self._pieces:
            return ""
        return "\n\n".join(item.text for item in self._output if isinstance(item, ModelText))

    def _items(self) -> list[Item]:
        if not self._pieces or any(isinstance(item, ModelText) for item in self._output):
            return self._output
        # Some servers send only deltas.
        thoughts = [item for item in self._output if isinstance(item, Reasoning)]
        calls = [item for item in self._output if isinstance(item, ToolCall)]
        return [*thoughts, ModelText(text="".join(self._pieces)), *calls]


def _fault(response: Json) -> ModelFault | None:
    if response.get("status") in ("failed", "cancelled"):
        return ModelRefused(None, response.get("error"))
    if response.get("status") == "incomplete":
        reason = (response.get("incomplete_details") or {}).get("reason")
        return ModelIncomplete("filtered" if reason == "content_filter" else "length")
    return None


def _item(output: Json) -> Item | None:
    match output["type"]:
        case "message":
            parts = output.get("content") or []
            text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
            phase = output.get("phase")
            return ModelText(text=text, phase=phase if phase in _PHASES else None) if text else None
        case "function_call":
            return ToolCall(
                id=str(output.get("call_id") or ""),
                name=str(output.get("name") or ""),
                arguments=argument_text(output.get("arguments")),
            )
        case "reasoning":
            kept = {name: output[name] for name in _REASONING_FIELDS if output.get(name)}
            # A server that stores nothing can make nothing of an id alone.
            if kept.keys() - {"id"}:
                return Reasoning(api="responses", block={"type": "reasoning", "summary": []} | kept)
    return None
