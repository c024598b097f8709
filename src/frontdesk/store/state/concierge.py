"""What the concierge stores with a question, its answer and its conversation."""

from typing import Any

from pydantic import Field

from frontdesk.core.items import Item
from frontdesk.store.state.base import State


class FileText(State):
    name: str
    text: str
    """Masked."""


class Asked(State):
    files: list[FileText] = Field(default_factory=list)
    route: str | None = None
    filters: dict[str, Any] | None = None
    time_zone: str | None = None


class Talk(State):
    note: str | None = None
    """The context that the model was given with the question."""
    model: str | None = None
    items: list[Item] = Field(default_factory=list)
    """What the model said and was told, if it finished."""
    named: int | None = None
    """The number in the name of the conversation's newest table."""
    fits_chars: int | None = None
    """How long a request `model` takes, once one has been too long for it."""
    refused: bool | None = None
    """The model would not take the question, and so would not take a reminder of it."""


class Summarized(State):
    taint: list[str] | None = None
    """The grants that the summary may have drawn on."""
    summary_tries: int | None = None
    """How often the summary that is due has failed."""
