"""Requests and replies under `/api/concierge`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from frontdesk.core.attachments import Attachments, FileLimits
from frontdesk.core.messages import Message
from frontdesk.core.wire import FreeJson, Line, MessageText, Name, Prose, Wire

ConversationStatus = Literal["active", "archived"]
_MOST_SLICES = 10_000


class Question(Wire):
    message: MessageText
    conversation_id: Name | None = None
    route: Line | None = None
    filters: FreeJson | None = None
    time_zone: Name | None = None
    """An IANA name, such as Europe/Paris. The default is UTC."""
    idempotency_key: Name | None = None
    attachments: Attachments | None = None
    """Files with text in them. An edit that names none keeps those of the run that it replaces."""
    edit_of: Name | None = None
    """The run whose place this takes. That one stays, as an earlier version."""
    retry_of: Name | None = None
    """The run to ask again, with the page, filters and files that it had."""
    after: Name | None = None
    """The run that this follows, to go on from an earlier version."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        places = [each for each in (self.edit_of, self.retry_of, self.after) if each]
        if len(places) > 1:
            raise ValueError("may have only one of editOf, retryOf and after")
        if places and not self.conversation_id:
            raise ValueError("needs conversationId with editOf, retryOf or after")
        return self


class SliceInfo(Wire):
    id: str
    label: str
    href: str | None
    description: str
    role: str | None
    """Several roles, any of which will do, are separated by commas."""


class SliceList(Wire):
    slices: list[SliceInfo]
    file_limits: FileLimits = FileLimits()


class Listing(Wire):
    status: ConversationStatus | Literal[""] | None = None
    q: Line | None = None
    pinned: bool | None = None
    whole_team: bool = Field(False, alias="all")
    user_id: Name | None = None
    """Needs the same role as `all`, unless it is one's own."""
    cursor: Line | None = None
    limit: str | None = None


class ConversationInfo(Wire):
    id: str
    title: str
    status: ConversationStatus
    pinned: bool
    summary: str | None
    summary_hidden: bool
    """It has a summary, which drew on data that the reader may not see."""
    user_id: str
    user_name: str | None
    created_at: str
    updated_at: str


class ConversationList(Wire):
    conversations: list[ConversationInfo]
    next_cursor: str | None


class ConversationDetail(ConversationInfo):
    messages: list[Message]
    next_before: str | None
    """The `before` that gives the next older page; null on the oldest."""


class ConversationChange(Wire):
    title: Name | None = None
    pinned: bool | None = None
    archived: bool | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("needs a title, pinned or archived")
        return self


class ConciergeConfig(Wire):
    persona: Prose | None = None
    model: Name | None = None
    enabled_slices: list[Name] | None = Field(None, max_length=_MOST_SLICES)
    """Null means every slice."""


class ConfigChange(ConciergeConfig):
    """A field left out keeps its value, and null resets it."""

    switches: dict[Name, bool] = Field(default_factory=dict, max_length=_MOST_SLICES)
    """Slices to switch on or off. The others stay as they are now."""


class ConfigReply(ConciergeConfig):
    default_model: str | None
    slices: list[SliceInfo]
    """Every slice that the host defines, for the switches."""
    team: str
    users: int
    """How many people of the team have used Frontdesk."""
