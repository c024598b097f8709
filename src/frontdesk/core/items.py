"""A conversation with a model, in no provider's format. A turn's items are stored with it."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from frontdesk.core.wire import Wire

Api = Literal["responses", "chat", "anthropic"]


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool on offer. `parameters` is the JSON Schema of its arguments."""

    name: str
    description: str
    parameters: dict[str, Any]


class UserText(Wire):
    type: Literal["user"] = "user"
    text: str


class ModelText(Wire):
    type: Literal["text"] = "text"
    text: str
    phase: str | None = None
    """Some models label a text as commentary or as the answer, and want the label back."""


class Reasoning(Wire):
    """What a model thought. It goes back unchanged, and only to the model that wrote it."""

    type: Literal["reasoning"] = "reasoning"
    api: Api
    block: dict[str, Any]


class ToolCall(Wire):
    type: Literal["call"] = "call"
    id: str
    name: str
    arguments: str
    """As the model wrote them: meant to be a JSON object, but not checked."""


class ToolResult(Wire):
    type: Literal["result"] = "result"
    call_id: str
    output: str


Item = Annotated[
    UserText | ModelText | Reasoning | ToolCall | ToolResult, Field(discriminator="type")
]
