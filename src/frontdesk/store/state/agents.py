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


class Delivery(State):
    after: int = 0
    """The transcript's length before the message."""
    http: bool = False
    resent_as: str | None = None
    seqs: dict[str, int] = Field(default_factory=dict)
    """The places of the message and its reply in the transcript, by role."""


class Session(State):
    agent_id: str = ""
    metadata: dict[str, Any] | None = None
    session_id: str | None = None
    model: str | None = None
    model_override: str | None = None
