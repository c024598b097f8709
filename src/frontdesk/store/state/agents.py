"""What agent chats store with a message, its reply and its session."""

from typing import Any

from pydantic import Field

from frontdesk.core.messages import Context
from frontdesk.store.state.base import State


class Sent(State):
    context: Context | None = None
    guarded: bool = False
    """It came from a user who is no operator, so its agent must be isolated."""
    checked_at: int = 0
    """When the agent last passed that check."""
    version_of: str | None = None
    """For an edit: the gateway's id of the question's first version."""


class Delivery(State):
    after: int = 0
    """The transcript's length before the message."""
    http: bool = False
    resent_as: str | None = None
    seqs: dict[str, int] = Field(default_factory=dict)
    """The places of the message and its reply in the transcript, by role."""
    fresh_start: bool = False
    """The gateway reset the session just before the message."""


class Fork(State):
    """A session that began as an edit of a question in another."""

    key: str
    conversation_id: str
    version_of: str
    first_key: str
    """The session in which the question's first version was edited."""


class Session(State):
    agent_id: str = ""
    metadata: dict[str, Any] | None = None
    session_id: str | None = None
    model: str | None = None
    model_override: str | None = None
    operator_pinned: bool = False
    """An operator's pin on a user's chat. The user never sees it."""
    drew_on: list[str] = Field(default_factory=list)
    """The grants of all that the agent has read here. It remembers, so any reply may use them."""
    tables_named: int = 0
    inherits: dict[str, int] = Field(default_factory=dict)
    """The conversations that it was forked from, each with the `seq` of its first run left out."""
    forks: list[Fork] = Field(default_factory=list)
    """All the forks of its family, oldest first. Every member has the same list."""
