"""A message as history shows it, on every surface."""

from typing import Literal

from pydantic import Field

from frontdesk.core.events import Attachment, Failed, RunStatus, Tool
from frontdesk.core.reads import SliceRead
from frontdesk.core.sources import Figure, Source
from frontdesk.core.wire import Line, Prose, Wire

Kind = Literal["operator", "agent", "concierge"]


class Context(Wire):
    """What an operator says about where they are working."""

    app_name: Line | None = None
    repo_path: Line | None = None
    directory_path: Line | None = None
    extra_instructions: Prose | None = None


class Sender(Wire):
    id: str
    name: str | None = None
    operator: bool = False
    """They wrote in someone else's chat, as its operator."""


class Feedback(Wire):
    rating: Literal["up", "down"]
    comment: Line | None = None


class Message(Wire):
    """A question or a reply. The two messages of a turn sent through Frontdesk share `run_id`.

    A question is `queued` until its turn comes, and has no reply until then; it is `failed` if
    it never reached the agent. A reply has its run's status.
    """

    id: str
    role: Literal["user", "assistant"]
    content: str
    created_at: str
    status: RunStatus = "completed"
    run_id: str | None = None
    seq: int | None = None
    """Position in the gateway's transcript. Null for what is not in it."""
    attachments: list[Attachment] = Field(default_factory=list)
    context: Context | None = None
    tools: list[Tool] = Field(default_factory=list)
    reads: list[SliceRead] = Field(default_factory=list)
    sources: list[Source] = Field(default_factory=list)
    unchecked: list[str] = Field(default_factory=list)
    figures: list[Figure] = Field(default_factory=list)
    error: Failed | None = None
    truncated: bool = False
    """The gateway gave less than the whole text."""
    sender: Sender | None = None
    """Who wrote a question. Null on a reply, and on what another client sent."""
    hidden: bool = False
    """The reply drew on data that the reader may not see, so its content is left out."""
    feedback: Feedback | None = None
    versions: list[str] = Field(default_factory=list)
    """On a question that was edited or asked again: the ids of its versions, oldest first."""
    fresh_start: bool = False
    """The agent remembers nothing from before this message."""


class Accepted(Wire):
    """A message is stored. Its reply is at `GET /api/runs/{runId}/events`."""

    run_id: str
    status: RunStatus
    conversation_id: str | None = None
    session_key: str | None = None
