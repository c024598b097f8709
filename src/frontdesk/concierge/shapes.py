"""Requests and replies under `/api/concierge`."""

from typing import Literal

from pydantic import Field

from frontdesk.core.messages import Message
from frontdesk.core.wire import FreeJson, Line, MessageText, Name, Prose, Wire

ConversationStatus = Literal["active", "archived"]


class Question(Wire):
    message: MessageText
    conversation_id: Name | None = None
    route: Line | None = None
    filters: FreeJson | None = None
    time_zone: Name | None = None
    """An IANA name, such as Europe/Paris. The default is UTC."""
    idempotency_key: Name | None = None


class SliceInfo(Wire):
    id: str
    label: str
    href: str | None
    description: str
    role: str | None


class SliceList(Wire):
    slices: list[SliceInfo]


class ConversationInfo(Wire):
    id: str
    title: str
    status: ConversationStatus
    summary: str | None
    user_id: str
    created_at: str
    updated_at: str


class ConversationList(Wire):
    conversations: list[ConversationInfo]
    next_cursor: str | None


class ConversationDetail(ConversationInfo):
    messages: list[Message]
    next_before: str | None
    """The `before` that gives the next older page; null on the oldest."""


class Rename(Wire):
    title: Name


class ConciergeConfig(Wire):
    """A team's settings. In a POST, a field left out keeps its value and null resets it."""

    persona: Prose | None = None
    model: Name | None = None
    enabled_slices: list[Name] | None = Field(None, max_length=10_000)
    """Null means every slice."""


class ConfigReply(ConciergeConfig):
    default_model: str | None
    slices: list[SliceInfo]
    """Every slice that the host defines, for the switches."""
