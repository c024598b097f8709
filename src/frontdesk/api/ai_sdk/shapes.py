"""The AI SDK's chat request, and our replies to its client."""

from typing import Any, Literal

from pydantic import Field, field_validator

from frontdesk.concierge.client_chats import Place
from frontdesk.concierge.shapes import Question
from frontdesk.core.errors import Invalid
from frontdesk.core.wire import FreeJson, Line, Name, Wire, parse

_MOST_PARTS = 10_000


class ClientPart(Wire):
    type: str
    text: Any = None
    url: Any = None
    filename: Any = None
    media_type: Any = None

    def attachment(self) -> dict[str, Any]:
        if not isinstance(self.url, str) or not self.url.startswith("data:"):
            raise Invalid("messages", "must have each file as a data: URL")
        return {"name": self.filename, "mediaType": self.media_type, "data": self.url}


class ClientMessage(Wire):
    id: Name | None = None
    role: str
    parts: list[ClientPart] = Field(default_factory=list, max_length=_MOST_PARTS)


class ChatRequest(Wire):
    """Other fields, such as assistant-ui's `system` and `tools`, are ignored."""

    id: Name
    messages: list[ClientMessage] = Field(default_factory=list)
    message: ClientMessage | None = None
    """In place of `messages`, from a client that sends only the newest."""
    trigger: Line | None = None
    message_id: Name | None = None
    route: Line | None = None
    filters: FreeJson | None = None
    time_zone: Name | None = None

    @field_validator("messages", mode="before")
    @classmethod
    def _last_two(cls, messages: Any) -> Any:
        """The question and the reply above it. The rest are not even checked."""
        return messages[-2:] if isinstance(messages, list) else messages

    @field_validator("message", mode="before")
    @classmethod
    def _if_a_message(cls, message: Any) -> Any:
        """A client's own `body` may use this name for something else."""
        return message if isinstance(message, dict) else None

    def question(self) -> Question:
        parts = self._newest().parts
        files = [part.attachment() for part in parts if part.type == "file"]
        texts = [part.text for part in parts if part.type == "text"]
        if not all(isinstance(text, str) for text in texts):
            raise Invalid("messages", "must have text in each part of the type text")
        about = {"route": self.route, "filters": self.filters, "timeZone": self.time_zone}
        return parse(
            Question, {"message": "\n\n".join(texts), "attachments": files or None, **about}
        )

    def place(self) -> Place:
        newest = self._newest()
        above = self.messages[-1:] if self.message else self.messages[-2:-1]
        reply_before = above[0].id if above and above[0].role == "assistant" else None
        intent: Literal["ask", "edit", "regenerate"] = "ask"
        if self.trigger == "regenerate-message":
            intent = "regenerate"
        elif self.message_id and self.message_id == newest.id:
            intent = "edit"
        return Place(self.id, newest.id, reply_before, intent)

    def _newest(self) -> ClientMessage:
        newest = self.message or (self.messages[-1] if self.messages else None)
        if newest is None or newest.role != "user":
            raise Invalid("messages", "must end with a message of the user's")
        return newest


class ChatHistory(Wire):
    messages: list[dict[str, Any]]
    """For `useChat`'s option `messages`."""
    conversation_id: str | None = None
    next_before: str | None = None
