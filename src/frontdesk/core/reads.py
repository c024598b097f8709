"""A read of a slice, as the page and history get it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, PlainSerializer, SerializeAsAny, SkipValidation

from frontdesk.core.table_json import rows_or_stand_in
from frontdesk.core.wire import Wire

COMPUTE = "compute"
"""The `id` of a table that was worked out from earlier ones."""

Cell = str | int | float | bool | None
ColumnType = Literal[
    "text", "integer", "decimal", "float", "boolean", "date", "datetime", "time", "interval"
]
Format = Literal["money", "percent", "id"]
"""Money has at least two decimals, a percent is stored as a share of 1, and an id (or a year) is
a label made of digits: it is never grouped, summed or drawn."""
_Rows = list[Sequence[Cell]]


class Chart(Wire):
    """How to draw a table: `x` names the column of labels, `y` the columns of numbers."""

    kind: Literal["bar", "line"] = "bar"
    x: str
    y: list[str]


class TableData(Wire):
    columns: list[str]
    # Only our own code makes rows, and checking each cell again would hold up the event loop.
    rows: Annotated[SkipValidation[_Rows], PlainSerializer(rows_or_stand_in, SerializeAsAny[_Rows])]
    types: list[ColumnType] = Field(default_factory=list)
    """One for each column, or none where they are not known. A number that a browser cannot hold
    exactly is text in a numeric column."""
    formats: list[Format | None] = Field(default_factory=list)
    """One for each column, or none where they are not known."""
    total: int | None = None
    """How many rows matched, where that is known."""
    chart: Chart | None = None


class Passage(Wire):
    """Part of a document that a search found."""

    title: str
    text: str
    href: str | None = None


class SliceRead(Wire):
    """A slice was read. `id` is the slice's; `read_id` tells two reads of it apart."""

    type: Literal["slice"] = "slice"
    id: str
    read_id: str
    label: str
    href: str | None = None
    arguments: dict[str, Any] = Field(default_factory=dict)
    in_words: str = ""
    """The arguments, for a person to read."""
    result: str | None = None
    """The table's name in its conversation, such as r1."""
    drew_on: list[str] = Field(default_factory=list)
    """The grants that it needs: ids of slices, and `dataset.field` for a field with a role."""
    partial: bool = False
    """Rows or text are missing, here or in a table that this was worked out from."""
    table: TableData | None = None
    text: str | None = None
    passages: list[Passage] = Field(default_factory=list)

    @property
    def needs(self) -> frozenset[str]:
        """The grants that a user must hold to see what was read."""
        worked_out = self.id == COMPUTE and self.result is not None
        return frozenset(self.drew_on if worked_out else (self.id, *self.drew_on))

    def withheld(self) -> SliceRead:
        """That it was read, and no more. Arguments and links can repeat what earlier reads gave."""
        return SliceRead(id=self.id, read_id=self.read_id, label=self.label, partial=self.partial)
