"""What an admin sees and sets for a team."""

from typing import Any

from frontdesk.core.wire import Wire


class Features(Wire):
    """In a POST, a switch left out keeps its value."""

    operator_chat: bool = True
    agent_chat: bool = True
    concierge: bool = True
    mcp: bool = True


class AuditEntry(Wire):
    id: int
    at: str
    user_id: str
    action: str
    detail: dict[str, Any]


class AuditPage(Wire):
    entries: list[AuditEntry]
    next_cursor: str | None


class UsageRow(Wire):
    day: str
    user_id: str
    runs: int
    input_tokens: int
    output_tokens: int


class UsageReport(Wire):
    usage: list[UsageRow]
