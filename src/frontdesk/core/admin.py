"""What an admin sees and sets for a team."""

from typing import Any, Literal

from frontdesk.core.messages import Kind, Message
from frontdesk.core.wire import Wire


class Features(Wire):
    """In a POST, a switch left out keeps its value."""

    operator_chat: bool = True
    agent_chat: bool = True
    concierge: bool = True
    mcp: bool = True


Feature = Literal["operator_chat", "agent_chat", "concierge", "mcp"]


class TeamSettings(Features):
    """All that a team's admins can set."""

    persona: str | None = None
    model: str | None = None
    enabled_slices: list[str] | None = None
    """None means every slice."""


class User(Wire):
    id: str
    name: str | None


class UserList(Wire):
    users: list[User]


class AuditEntry(Wire):
    id: int
    at: str
    user_id: str
    user_name: str | None
    action: str
    detail: dict[str, Any]
    owner_name: str | None
    """The name of the user whom `detail` gives as `owner`."""
    hidden: bool
    """Its arguments are left out: they may repeat data that the reader may not see."""


class AuditPage(Wire):
    entries: list[AuditEntry]
    next_cursor: str | None


class Spending(Wire):
    runs: int
    """Replies: messages that got an answer, or part of one."""
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    """The part of the input that the provider had cached."""


class UsageRow(Spending):
    day: str
    user_id: str
    user_name: str | None


class ModelUsage(Spending):
    model: str | None
    """Null where the upstream named none."""


class UsageReport(Wire):
    usage: list[UsageRow]
    models: list[ModelUsage]


Reason = Literal["up", "down", "unchecked", "failedRead"]


class Review(Wire):
    """A turn that was rated, or that has an unchecked figure or a failed read."""

    run_id: str
    kind: Kind
    conversation_id: str | None
    session_key: str | None
    user_id: str
    user_name: str | None
    reasons: list[Reason]
    question: Message
    answer: Message


class ReviewPage(Wire):
    reviews: list[Review]
    next_cursor: str | None


class Erased(Wire):
    conversations: int
    files: int
    audit_entries: int
    """Those that lost their arguments. The entries stay."""
    gateway_sessions: list[str]
    """The sessions that held some of it, and that the gateway still has."""
