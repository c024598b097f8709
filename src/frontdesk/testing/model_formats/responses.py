"""A scripted reply in the Responses API."""

from collections.abc import Mapping
from typing import Any

from frontdesk.core.wire import new_id, now_ms
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.model_wire import ReplyWire, arguments_of, frame, id_of
from frontdesk.testing.steps import Call


class ResponsesWire(ReplyWire):
    def __init__(self, request: ModelRequest, request_bytes: int) -> None:
        super().__init__(request, request_bytes)
        self._response: dict[str, Any] = {
            "id": f"resp_{self._id}",
            "object": "response",
            "created_at": now_ms() // 1000,
            "model": self._model,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }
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
        return opening + self._event("output_text.delta", **self._place, delta=piece, logprobs=[])

    def reasoning(self, text: str) -> bytes:
        closing = self._close_message()
        self._output_chars += len(text)
        item: dict[str, Any] = {"type": "reasoning", "id": f"rs_{new_id()}", "summary": []}
        place = {"item_id": item["id"], "output_index": len(self._output), "content_index": 0}
        return (
            closing
            + self._add(item)
            + self._event("reasoning_text.delta", **place, delta=text)
            + self._finish(item | {"content": [{"type": "reasoning_text", "text": text}]})
        )

    def call(self, call: Call) -> bytes:
        closing = self._close_message()
        arguments = arguments_of(call)
        self._output_chars += len(arguments)
        item = {"type": "function_call", "id": f"fc_{new_id()}", "name": call.name}
        item |= id_of(call, "call_id")
        place = {"item_id": item["id"], "output_index": len(self._output)}
        whole = {"name": call.name, "arguments": arguments}
        return (
            closing
            + self._add(item | {"arguments": ""})
            + self._event("function_call_arguments.delta", **place, delta=arguments)
            + self._event("function_call_arguments.done", **place, **whole)
            + self._finish(item | whole)
        )

    def error(self, error: Mapping[str, Any]) -> bytes:
        failed = {"status": "failed", "output": self._output, "error": error}
        return self._event("failed", response=self._response | failed)

    def end(self) -> bytes:
        closing = self._close_message()
        usage = {
            "input_tokens": self._input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": self._output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": self._input_tokens + self._output_tokens,
        }
        response = self._response | {"status": "completed", "output": self._output, "usage": usage}
        return closing + self._event("completed", response=response)

    def _open_message(self) -> bytes:
        self._place = {
            "item_id": f"msg_{new_id()}",
            "output_index": len(self._output),
            "content_index": 0,
        }
        opening = self._add(self._message([]))
        return opening + self._event("content_part.added", **self._place, part=_part(""))

    def _close_message(self) -> bytes:
        if not self._pieces:
            return b""
        text = "".join(self._pieces)
        self._pieces = []
        return (
            self._event("output_text.done", **self._place, text=text, logprobs=[])
            + self._event("content_part.done", **self._place, part=_part(text))
            + self._finish(self._message([_part(text)]))
        )

    def _message(self, content: list[dict[str, Any]]) -> dict[str, Any]:
        identity = self._place["item_id"]
        return {"type": "message", "id": identity, "role": "assistant", "content": content}

    def _add(self, item: dict[str, Any]) -> bytes:
        item = item | {"status": "in_progress"}
        return self._event("output_item.added", output_index=len(self._output), item=item)

    def _finish(self, item: dict[str, Any]) -> bytes:
        item = item | {"status": "completed"}
        self._output.append(item)
        return self._event("output_item.done", output_index=len(self._output) - 1, item=item)

    def _event(self, kind: str, **fields: Any) -> bytes:
        self._sequence += 1
        return frame({"type": f"response.{kind}", "sequence_number": self._sequence, **fields})


def _part(text: str) -> dict[str, Any]:
    return {"type": "output_text", "text": text, "annotations": []}
