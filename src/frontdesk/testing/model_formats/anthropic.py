"""A scripted reply in Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.model_wire import ReplyWire, arguments_of, frame, id_of
from frontdesk.testing.steps import Call


class AnthropicWire(ReplyWire):
    def __init__(self, request: ModelRequest, request_bytes: int) -> None:
        super().__init__(request, request_bytes)
        self._index = -1
        self._open_block: str | None = None
        self._stop_reason = "end_turn"

    def start(self) -> bytes:
        message: dict[str, Any] = {
            "id": f"msg_{self._id}",
            "type": "message",
            "role": "assistant",
            "model": self._model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": self._input_tokens, "output_tokens": 1},
        }
        return frame({"type": "message_start", "message": message})

    def text(self, piece: str) -> bytes:
        self._output_chars += len(piece)
        opening = b"" if self._open_block == "text" else self._open(type="text", text="")
        return opening + self._delta(type="text_delta", text=piece)

    def reasoning(self, text: str) -> bytes:
        self._output_chars += len(text)
        return (
            self._open(type="thinking", thinking="", signature="")
            + self._delta(type="thinking_delta", thinking=text)
            + self._delta(type="signature_delta", signature=f"signed-{self._id}")
        )

    def call(self, call: Call) -> bytes:
        arguments = arguments_of(call)
        self._output_chars += len(arguments)
        self._stop_reason = "tool_use"
        opening = self._open(type="tool_use", name=call.name, input={}, **id_of(call, "id"))
        return opening + self._delta(type="input_json_delta", partial_json=arguments)

    def error(self, error: Mapping[str, Any]) -> bytes:
        return frame({"type": "error", "error": {"type": "api_error", **error}})

    def end(self) -> bytes:
        delta = {"stop_reason": self._stop_reason, "stop_sequence": None}
        usage = {"output_tokens": self._output_tokens}
        return (
            self._close()
            + frame({"type": "message_delta", "delta": delta, "usage": usage})
            + frame({"type": "message_stop"})
        )

    def _open(self, **block: Any) -> bytes:
        closing = self._close()
        self._index += 1
        self._open_block = block["type"]
        start = {"type": "content_block_start", "index": self._index, "content_block": block}
        return closing + frame(start)

    def _delta(self, **delta: Any) -> bytes:
        return frame({"type": "content_block_delta", "index": self._index, "delta": delta})

    def _close(self) -> bytes:
        if not self._open_block:
            return b""
        self._open_block = None
        return frame({"type": "content_block_stop", "index": self._index})
