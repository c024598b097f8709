"""The events of a run, exactly as they are sent over SSE.

A run is `start`, then text (`delta`) mixed with marks (`status`, `tool`, `slice`), then one
outcome (`done`, `stopped` or `error`). A `snapshot` replaces all that came before it.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from frontdesk.core import limits
from frontdesk.core.errors import Code
from frontdesk.core.reads import SliceRead
from frontdesk.core.sources import Figure, Source
from frontdesk.core.wire import Wire

RunStatus = Literal["queued", "running", "completed", "stopped", "failed", "interrupted"]


class Start(Wire):
    type: Literal["start"] = "start"
    run_id: str
    conversation_id: str | None = None
    session_key: str | None = None


class Delta(Wire):
    type: Literal["delta"] = "delta"
    text: str


class Status(Wire):
    """What the run is waiting for."""

    type: Literal["status"] = "status"
    phase: Literal["queued", "preparing", "thinking", "retrying", "reconnecting"]


class Tool(Wire):
    """A tool call or a slice read. A later event with the same `id` replaces the earlier one."""

    type: Literal["tool"] = "tool"
    id: str
    name: str
    label: str | None = None
    status: Literal["running", "done", "failed"]
    arguments: str | None = None
    result: str | None = None
    truncated: bool = False

    def redacted(self, redact: Callable[[str], str]) -> Tool:
        """With secrets masked and long details cut, in that order: half a key is still a leak."""
        most = limits.TOOL_DETAIL_CHARS
        change: dict[str, Any] = {}
        for name in ("arguments", "result"):
            detail = getattr(self, name)
            if detail:
                masked = redact(detail[: most + limits.SECRET_CHARS])
                change[name] = masked[:most]
                if max(len(detail), len(masked)) > most:
                    change["truncated"] = True
        return self.model_copy(update=change) if change else self


Mark = Annotated[Status | Tool | SliceRead, Field(discriminator="type")]


class Snapshot(Wire):
    type: Literal["snapshot"] = "snapshot"
    text: str
    marks: list[Mark]


class Attachment(Wire):
    id: str | None = None
    """For `GET /api/files/{id}`. Null when Frontdesk does not hold the bytes."""
    kind: Literal["image", "file"]
    name: str
    media_type: str
    size: int | None = None
    url: str | None = None


class Done(Wire):
    type: Literal["done"] = "done"
    sources: list[Source] = Field(default_factory=list)
    unchecked: list[str] = Field(default_factory=list)
    """The answer's figures, as written, that no read or computation supports."""
    figures: list[Figure] = Field(default_factory=list)
    attachments: list[Attachment] = Field(default_factory=list)
    """The pictures and files that an agent sent with its reply."""


class Stopped(Wire):
    type: Literal["stopped"] = "stopped"


class Failed(Wire):
    type: Literal["error"] = "error"
    code: Code
    message: str


Outcome = Annotated[Done | Stopped | Failed, Field(discriminator="type")]
Event = Start | Delta | Status | Tool | SliceRead | Snapshot | Done | Stopped | Failed


def status_of(outcome: Outcome) -> RunStatus:
    if isinstance(outcome, Failed):
        return "interrupted" if outcome.code == "INTERRUPTED" else "failed"
    return "completed" if isinstance(outcome, Done) else "stopped"
