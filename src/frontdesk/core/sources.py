"""What an answer rests on."""

from collections.abc import Mapping

from pydantic import Field

from frontdesk.core.reads import SliceRead
from frontdesk.core.wire import Wire


class Source(Wire):
    """A slice that an answer drew on, with those of its figures that the slice supports."""

    id: str
    label: str
    href: str | None = None
    partial: bool = False
    figures: list[str] = Field(default_factory=list)


class Figure(Wire):
    """A number in an answer, and what supports it. Without `read_id` it is unchecked.

    With `row` and `column` it is a cell of the read's table. With `offset` it stands in a text:
    the cell's, the passage's, or else the read's own. With none of these it is the number of rows.
    """

    text: str
    start: int
    """Its place in the answer's Markdown, in code points."""
    run_id: str | None = None
    """The earlier turn that made the read. Null if this turn did."""
    read_id: str | None = None
    row: int | None = None
    column: int | None = None
    passage: int | None = None
    offset: int | None = None
    """The number's place in that text, in code points."""
    rounded: bool = False


def cell_of(figure: Figure, reads: Mapping[str, SliceRead]) -> float | None:
    """The number that a figure is tied to, if that is a cell of one of `reads`, by read id."""
    read = reads.get(figure.read_id or "")
    if not read or not read.table or figure.offset is not None:
        return None
    if figure.row is None or figure.column is None:
        return None
    return float(read.table.rows[figure.row][figure.column] or 0)
