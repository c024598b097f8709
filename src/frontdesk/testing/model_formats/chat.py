"""A scripted reply in Chat Completions."""

from collections.abc import Mapping
from typing import Any

from frontdesk.core.wire import now_ms
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.model_wire import ReplyWire, arguments_of, frame, id_of
from frontdesk.testing.steps import Call


class ChatWire(ReplyWire):
    def __init__(self, request: ModelRequest, request_bytes: int) -> None:
        super().__init__(request, request_bytes)
        self._chunk = {
            "id": f"chatcmpl-{self._id}",
            "object": "chat.completion.chunk",
            "created": now_ms() // 1000,
            "model": self._model,
        }
        self._calls = 0

    def start(self) -> bytes:
        return self._choice({"role": "assistant", "content": ""})

    def text(self, piece: str) -> bytes:
        self._output_chars += len(piece)
        return self._choice({"content": piece})

    def reasoning(self, text: str) -> bytes:
        self._output_chars += len(text)
        return self._choice({"reasoning_content": text})

    def call(self, call: Call) -> bytes:
        function = {"name": call.name, "arguments": arguments_of(call)}
        self._output_chars += len(function["arguments"])
        entry = {"index": self._calls, "type": "function", "function": function}
        self._calls += 1
        return self._choice({"tool_calls": [entry | id_of(call, "id")]})

    def error(self, error: Mapping[str, Any]) -> bytes:
        return frame({"error": error})

    def end(self) -> bytes:
        usage = {
            "prompt_tokens": self._input_tokens,
            "completion_tokens": self._output_tokens,
            "total_tokens": self._input_tokens + self._output_tokens,
        }
        return (
            self._choice({}, "tool_calls" if self._calls else "stop")
            + frame(self._chunk | {"choices": [], "usage": usage})
            + b"data: [DONE]\n\n"
        )

    def _choice(self, delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return frame(self._chunk | {"choices": [choice]})
