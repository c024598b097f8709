"""A read of a slice, as the page and history get it."""

from typing import Literal

from frontdesk.core.wire import Wire

Cell = str | int | float | bool | None


class Chart(Wire):
    """How to draw a table: `x` names the column of labels, `y` the columns of numbers."""

    kind: Literal["bar", "line"] = "bar"
    x: str
    y: list[str]


class TableData(Wire):
    columns: list[str]
    rows: list[list[Cell]]
    total: int | None = None
    """How many rows matched, where that is known."""
    chart: Chart | None = None


class SliceRead(Wire):
    """A slice was read. `id` is the slice's; `read_id` tells two reads of it apart."""

    type: Literal["slice"] = "slice"
    id: str
    read_id: str
    label: str
    href: str | None = None
    partial: bool = False
    table: TableData | None = None
