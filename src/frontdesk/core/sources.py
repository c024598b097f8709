"""What an answer rests on."""

from pydantic import Field

from frontdesk.core.wire import Wire


class Source(Wire):
    """A slice that an answer read, with the answer's figures that stand in its result."""

    id: str
    label: str
    href: str | None = None
    partial: bool = False
    figures: list[str] = Field(default_factory=list)


class Figure(Wire):
    """A number in an answer, and the cell that supports it. Without `read_id` it is unchecked."""

    text: str
    start: int
    """Its place in the answer, in code points."""
    run_id: str | None = None
    read_id: str | None = None
    row: int | None = None
    column: int | None = None
    rounded: bool = False
