"""Rows as Python values."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, Table, select

from frontdesk.core.events import RunStatus
from frontdesk.core.messages import Feedback, Kind
from frontdesk.core.wire import new_id, now_ms
from frontdesk.store.state import Details, Memo, Request

Json = dict[str, Any]
ConversationStatus = Literal["active", "archived"]
FIRST_EPOCH = "0"


@dataclass(slots=True)
class Conversation:
    kind: Kind
    team: str
    user_id: str
    title: str
    id: str = field(default_factory=new_id)
    status: ConversationStatus = "active"
    created_at: int = field(default_factory=now_ms)
    updated_at: int = field(default_factory=now_ms)
    revision: int = 0
    """Goes up whenever one of its runs is accepted or ends."""
    details: Details = field(default_factory=Details)
    gateway: str | None = None
    session_key: str | None = None
    summary: str | None = None
    idle_since: int | None = None
    """When a concierge conversation last changed. None once it needs no summary."""
    pinned: bool = False


@dataclass(slots=True)
class Run:
    """A question and its reply. `text` and `marks` are stored when the run ends."""

    conversation_id: str
    team: str
    user_id: str
    message: str
    id: str = field(default_factory=new_id)
    seq: int = 0
    """Its order in the conversation. There are gaps."""
    created_at: int = field(default_factory=now_ms)
    status: RunStatus = "running"
    epoch: str = FIRST_EPOCH
    delivered: bool = True
    """False while it is certain that the message has not gone upstream."""
    idempotency_key: str | None = None
    ended_at: int | None = None
    outcome: Json | None = None
    request: Request = field(default_factory=Request)
    memo: Memo = field(default_factory=Memo)
    marks: list[Any] = field(default_factory=list)
    """Pairs of a position in the text and the mark that came there."""
    text: str = ""
    follows: int = 0
    """The `seq` of the turn before it. Turns that follow the same one are versions."""
    shelved: bool = False
    """Another version has taken its place, or that of a turn before it."""
    feedback: Feedback | None = None

    @property
    def cancelled(self) -> bool:
        """It was stopped in the queue, so nothing upstream has seen it."""
        return self.status == "stopped" and not self.delivered

    @property
    def undelivered(self) -> bool:
        """It failed before its message went upstream, so a retry takes its place."""
        return self.status in ("failed", "interrupted") and not self.delivered


class Chunk(NamedTuple):
    """Part of a reply that is under way. `reach` is its end, in characters plus marks."""

    run_id: str
    epoch: str
    reach: int
    chars_before: int
    marks_before: int
    text: str
    marks: list[Any]


def select_as(record: type[Conversation | Run], table: Table) -> Select[*tuple[Any, ...]]:
    """Selects columns in the order that `record(*row)` takes them."""
    return select(*(table.c[each.name] for each in fields(record)))


def row_of(record: Conversation | Run) -> Json:
    return {name: getattr(record, name) for name in record.__slots__}
