"""One reply as SSE bytes, in the Responses API or in chat completions."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json

from frontdesk.core.wire import new_id, now_ms
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.steps import Call

_CHARS_PER_TOKEN = 4


def frame(event: Mapping[str, Any]) -> bytes:
    name = f"event: {event['type']}\n".encode() if "type" in event else b""
    return name + b"data: " + to_json(event) + b"\n\n"


def _arguments(call: Call) -> str:
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def _tokens(chars: int) -> int:
    return -(-chars // _CHARS_PER_TOKEN)


class ResponsesWire:
    def __init__(self, request: ModelRequest, request_bytes: int) -> None:
        self._response = {
            "id": f"resp_{new_id()}",
            "object": "response",
            "created_at": now_ms() // 1000,
            "model": request.body.get("model"),
        }
        self._input_tokens = _tokens(request_bytes)
        self._output_chars = 0
        self._output: list[dict[str, Any]] = []
        self._pieces: list[str] = []
        self._place: dict[str, Any] = {}
        self._sequence = -1

    def start(self) -> bytes:
        response = self._response | {"status": "in_progress", "output": []}
        return self._event("created", response=response)

    def text(self, piece: str) -> bytes:
        opening = b"" if self._pieces else self._open_message()
        self._pieces.append(piece)
        self._output_chars += len(piece)
        return opening + self._event("output_text.delta", **self._place, delta=piece)

    def call(self, call: Call) -> bytes:
        closing, arguments = self._close_message(), _arguments(call)
        self._output_chars += len(arguments)
        item = {"type": "function_call", "id": f"fc_{new_id()}", "call_id": f"call_{new_id()}"}
        item["name"] = call.name
        place = {"item_id": item["id"], "output_index": len(self._output)}
        return (
            closing
            + self._add(item | {"arguments": ""})
            + self._event("function_call_arguments.delta", **place, delta=arguments)
            + self._event("function_call_arguments.done", **place, arguments=arguments)
            + self._finish(item | {"arguments": arguments})
        )

    def error(self, error: Mapping[str, Any]) -> bytes:
        return self._event("failed", response=self._response | {"status": "failed", "error": error})

    def end(self) -> bytes:
        closing, output_tokens = self._close_message(), _tokens(self._output_chars)
        usage = {
            "input_tokens": self._input_tokens,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": self._input_tokens + output_tokens,
        }
        response = self._response | {"status": "completed", "output": self._output, "usage": usage}
        return closing + self._event("completed", response=response)

    def _open_message(self) -> bytes:
        self._place = {
            "item_id": f"msg_{new_id()}",
            "output_index": len(self._output),
            "content_index": 0,
        }
        return self._add(self._message([])) + self._event(
            "content_part.added", **self._place, part=self._part("")
        )

    def _close_message(self) -> bytes:
        if not self._pieces:
            return b""
        text, self._pieces = "".join(self._pieces), []
        return (
            self._event("output_text.done", **self._place, text=text)
            + self._event("content_part.done", **self._place, part=self._part(text))
            + self._finish(self._message([self._part(text)]))
        )

    def _message(self, content: list[dict[str, Any]]) -> dict[str, Any]:
        identity = self._place["item_id"]
        return {"type": "message", "id": identity, "role": "assistant", "content": content}

    @staticmethod
    def _part(text: str) -> dict[str, Any]:
        return {"type": "output_text", "text": text, "annotations": []}

    def _add(self, item: dict[str, Any]) -> bytes:
        item = item | {"status": "in_progress"}
        return self._event("output_item.added", output_index=len(self._output), item=item)

    def _finish(self, item: dict[str, Any]) -> bytes:
        self._output.append(item := item | {"status": "completed"})
        return self._event("output_item.done", output_index=len(self._output) - 1, item=item)

    def _event(self, kind: str, **fields: Any) -> bytes:
        self._sequence += 1
        return frame({"type": f"response.{kind}", "sequence_number": self._sequence, **fields})


class ChatWire:
    def __init__(self, request: ModelRequest, request_bytes: int) -> None:
        self._chunk = {
            "id": f"chatcmpl-{new_id()}",
            "object": "chat.completion.chunk",
            "created": now_ms() // 1000,
            "model": request.body.get("model"),
        }
        self._input_tokens = _tokens(request_bytes)
        self._output_chars = 0
        self._calls = 0

    def start(self) -> bytes:
        return self._choice({"role": "assistant", "content": ""})

    def text(self, piece: str) -> bytes:
        self._output_chars += len(piece)
        return self._choice({"content": piece})

    def call(self, call: Call) -> bytes:
        function = {"name": call.name, "arguments": _arguments(call)}
        self._output_chars += len(function["arguments"])
        self._calls += 1
        entry = {"index": self._calls - 1, "id": f"call_{new_id()}", "type": "function"}
        return self._choice({"tool_calls": [entry | {"function": function}]})

    def error(self, error: Mapping[str, Any]) -> bytes:
        return frame({"error": error})

    def end(self) -> bytes:
        output_tokens = _tokens(self._output_chars)
        usage = {
            "prompt_tokens": self._input_tokens,
            "completion_tokens": output_tokens,
            "total_tokens": self._input_tokens + output_tokens,
        }
        return (
            self._choice({}, "tool_calls" if self._calls else "stop")
            + frame(self._chunk | {"choices": [], "usage": usage})
            + b"data: [DONE]\n\n"
        )

    def _choice(self, delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return frame(self._chunk | {"choices": [choice]})
