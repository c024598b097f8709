"""What the concierge stores with a question, its answer and its conversation."""

from typing import Any

from pydantic import Field

from frontdesk.store.state.base import State


class Asked(State):
    route: str | None = None
    filters: dict[str, Any] | None = None
    time_zone: str | None = None
    roles: list[str] = Field(default_factory=list)
    """The asker's, for a summary that is made while they are away."""


class Talk(State):
    note: str | None = None
    """The context that the model was given with the question."""
    model: str | None = None
    items: list[dict[str, Any]] = Field(default_factory=list)
    """What the model said and was told, if it finished."""


class Summarized(State):
    taint: list[str] | None = None
    """The grants that the summary may have drawn on."""
