"""What the scripted model's formats share. Each turns the steps of one reply into SSE bytes."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json

from frontdesk.core.wire import new_id
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.steps import Call

_CHARS_PER_TOKEN = 4


def frame(event: Mapping[str, Any]) -> bytes:
    name = f"event: {event['type']}\n".encode() if "type" in event else b""
    return name + b"data: " + to_json(event) + b"\n\n"


def arguments_of(call: Call) -> str:
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def id_of(call: Call, key: str) -> dict[str, str]:
    if call.id is None:
        return {key: f"call_{new_id()}"}
    return {key: call.id} if call.id else {}


class ReplyWire(ABC):
    def __init__(self, request: ModelRequest, request_bytes: int) -> None:
        self._model = request.body.get("model") or "scripted"
        self._id = new_id()
        self._input_tokens = _tokens(request_bytes)
        self._output_chars = 0

    @property
    def _output_tokens(self) -> int:
        return _tokens(self._output_chars)

    @abstractmethod
    def start(self) -> bytes: ...

    @abstractmethod
    def text(self, piece: str) -> bytes: ...

    @abstractmethod
    def reasoning(self, text: str) -> bytes: ...

    @abstractmethod
    def call(self, call: Call) -> bytes: ...

    @abstractmethod
    def error(self, error: Mapping[str, Any]) -> bytes: ...

    @abstractmethod
    def end(self) -> bytes: ...


def _tokens(chars: int) -> int:
    return -(-chars // _CHARS_PER_TOKEN)
