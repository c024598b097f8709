"""Rows that a slice returns. They reach the page as data, and the model never retypes them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Literal, get_args

from frontdesk.core.reads import Cell, ColumnType, Format, TableData
from frontdesk.core.reads import Chart as Chart
from frontdesk.slices.cells import (
    NUMERIC,
    from_cell,
    is_simple,
    plain_column,
    storable,
    to_cell,
    type_of,
)
from frontdesk.slices.formats import guess_format
from frontdesk.slices.grids import to_grid
from frontdesk.slices.links import check_link

MAX_ROWS = 2_000
_LIGHT_CELLS = 500
ChartHint = Chart | Mapping[str, Any] | Literal["bar", "line"]


class Table:
    """A slice's rows: dicts, dataclasses, named tuples, pydantic models, database rows or a frame.

    `columns` picks and orders fields, names the cells of plain tuples, and is what lets the
    attributes of any other object be read. Only the first `max_rows` rows are taken, so a cursor
    or a generator is fine. A slice that cut the rows itself says so with `total`, the number
    that matched, or with `partial`. `href` replaces the slice's link for this read. `note` is
    for the model. `drew_on` lists the grants, beyond the slice's own, that the rows need.

    Making one only takes the rows. They are converted on first use, away from the event loop.
    """

    def __init__(
        self,
        rows: Iterable[Any],
        *,
        columns: Sequence[str] | None = None,
        formats: Mapping[str, Format | None] | None = None,
        chart: ChartHint | None = None,
        href: str | None = None,
        note: str | None = None,
        total: int | None = None,
        partial: bool = False,
        max_rows: int = MAX_ROWS,
        drew_on: Iterable[str] = (),
    ) -> None:
        check_link(href)
        grid = to_grid(rows, columns, max_rows)
        if total is None and not partial:
            total = grid.total
        self.columns = [storable(name) for name in grid.names]
        self.total = None if total is None else max(int(total), len(grid.rows))
        self.partial = partial or grid.cut or (self.total or 0) > len(grid.rows)
        self.row_count = len(grid.rows)
        self.href = href
        self.note = note
        self.drew_on = frozenset(drew_on)
        self._given = grid.rows
        self._formats = dict(formats or {})
        self._chart = _chart_hint(chart) if chart and grid.rows else None
        self._check_names()

    def __repr__(self) -> str:
        return f"Table(columns={self.columns}, rows={self.rows}, partial={self.partial})"

    @property
    def is_light(self) -> bool:
        """Whether converting it costs less than a thread would."""
        is_small = self.row_count * len(self.columns) <= _LIGHT_CELLS
        return is_small and all(map(is_simple, chain.from_iterable(self._given)))

    @cached_property
    def by_column(self) -> list[list[Any]]:
        """The values of each column. A list for each row would slow every garbage collection."""
        places = range(len(self.columns))
        return [plain_column([row[index] for row in self._given]) for index in places]

    @cached_property
    def values(self) -> list[list[Any]]:
        """The rows with their types, such as `Decimal` and `date`."""
        return [[column[row] for column in self.by_column] for row in range(self.row_count)]

    @cached_property
    def rows(self) -> list[list[Cell]]:
        """The rows as JSON has them."""
        return [list(map(to_cell, row)) for row in self.values]

    @cached_property
    def types(self) -> list[ColumnType]:
        return [type_of(column) for column in self.by_column]

    @cached_property
    def formats(self) -> list[Format | None]:
        return [self._format(index) for index in range(len(self.columns))]

    @cached_property
    def chart(self) -> Chart | None:
        if not isinstance(self._chart, str):
            return self._chart
        described = list(zip(self.columns, self.types, self.formats, strict=True))
        amounts = [name for name, kind, form in described[1:] if kind in NUMERIC and form != "id"]
        return Chart(kind=self._chart, x=self.columns[0], y=amounts) if amounts else None

    def _format(self, index: int) -> Format | None:
        name = self.columns[index]
        if name in self._formats:
            return self._formats[name]
        return guess_format(name, self.types[index], self.by_column[index])

    def _check_names(self) -> None:
        if not set(self._formats.values()) <= {None, *get_args(Format)}:
            raise ValueError("formats must give each column money, percent, id or None")
        drawn = [self._chart.x, *self._chart.y] if isinstance(self._chart, Chart) else []
        known = set(self.columns)
        for who, names in (("The chart", drawn), ("formats", self._formats)):
            unknown = [name for name in names if name not in known]
            if unknown and known:
                raise ValueError(f"{who} names {unknown}, but the columns are {self.columns}")


def restored(data: TableData, *, partial: bool, drew_on: Iterable[str]) -> Table:
    """A stored table with its values typed again. Stored without types, its cells stay as is."""
    table = Table(
        data.rows,
        columns=data.columns,
        formats=dict(zip(data.columns, data.formats, strict=False)),
        total=data.total,
        partial=partial,
        max_rows=len(data.rows),
        drew_on=drew_on,
    )
    if data.types:
        table.types = data.types  # An empty column does not tell its own.
        table.by_column = [
            [from_cell(row[index], kind) for row in data.rows]
            for index, kind in enumerate(data.types)
        ]
    return table


def _chart_hint(hint: ChartHint) -> Chart | Literal["bar", "line"]:
    if isinstance(hint, str):
        if hint not in ("bar", "line"):
            raise ValueError('chart must be "bar", "line" or a Chart')
        return hint
    if isinstance(hint, Mapping) and isinstance(hint.get("y"), str):
        hint = {**hint, "y": [hint["y"]]}
    return Chart.model_validate(hint)
