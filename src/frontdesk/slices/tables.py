"""Rows that a slice returns. They reach the page as data, and the model never retypes them."""

import csv
import dataclasses
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from datetime import date, time
from decimal import Decimal
from enum import Enum
from itertools import islice
from numbers import Integral, Real
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import to_json

from frontdesk.core.reads import Cell, TableData
from frontdesk.core.reads import Chart as Chart
from frontdesk.slices.links import check_link

MAX_ROWS = 2_000
ChartHint = Chart | Mapping[str, Any] | Literal["bar", "line"]

_EXACT_IN_JAVASCRIPT = 2**53
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


class Table:
    """A slice's rows: dicts, dataclasses, named tuples, pydantic models or database rows.

    `columns` picks and orders fields, names the cells of plain tuples, and is what lets the
    attributes of any other object be read. Only the first `max_rows` rows are taken, so a cursor
    or a generator is fine. A slice that cut the rows itself says so with `total`, the number
    that matched, or with `partial`. `href` replaces the slice's link for this read.
    """

    __slots__ = ("chart", "columns", "href", "partial", "rows", "total")

    def __init__(
        self,
        rows: Iterable[Any],
        *,
        columns: Sequence[str] | None = None,
        chart: ChartHint | None = None,
        href: str | None = None,
        total: int | None = None,
        partial: bool = False,
        max_rows: int = MAX_ROWS,
    ) -> None:
        if isinstance(rows, str | bytes | Mapping):
            raise TypeError("Table takes a list of rows, such as [{'store': 'North'}]")
        check_link(href)
        taken = list(islice(rows, max_rows + 1))
        cut = len(taken) > max_rows
        del taken[max_rows:]
        if total is None and not partial:
            total = len(taken) if not cut else len(rows) if isinstance(rows, Sized) else None

        names, values = _grid(taken, columns, getattr(rows, "description", None))
        self.columns = [storable(str(name)) for name in names]
        self.rows = [[_cell(value) for value in row] for row in values]
        self.total = None if total is None else max(int(total), len(taken))
        self.partial = partial or cut or (self.total or 0) > len(taken)
        self.href = href
        self.chart = self._chart(chart) if chart and taken else None

    def __repr__(self) -> str:
        return f"Table(columns={self.columns}, rows={self.rows}, partial={self.partial})"

    def _chart(self, hint: ChartHint) -> Chart | None:
        if isinstance(hint, str):
            numeric = [
                name
                for index, name in enumerate(self.columns)
                if index and any(type(row[index]) in (int, float) for row in self.rows)
            ]
            return Chart(kind=hint, x=self.columns[0], y=numeric) if numeric else None
        if isinstance(hint, Mapping) and isinstance(hint.get("y"), str):
            hint = {**hint, "y": [hint["y"]]}
        chart = Chart.model_validate(hint)
        if unknown := [name for name in (chart.x, *chart.y) if name not in self.columns]:
            raise ValueError(f"The chart names {unknown}, but the columns are {self.columns}")
        return chart


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _grid(
    rows: list[Any], columns: Sequence[str] | None, description: Any
) -> tuple[Sequence[Any], Sequence[Sequence[Any]]]:
    described = [column[0] for column in description or ()]
    if rows and type(rows[0]) in (tuple, list):
        names = described or columns
        if not names or any(len(row) != len(names) for row in rows):
            raise TypeError("Plain tuples need columns=[...], with one name for each cell")
        if not (described and columns):
            return names, rows
        rows = [dict(zip(described, row, strict=True)) for row in rows]
    records = [_record(row, columns) for row in rows]
    found = dict.fromkeys(name for record in records for name in record)
    if records and (unknown := [name for name in columns or () if name not in found]):
        raise ValueError(f"No row has the columns {unknown}")
    names = columns or list(found) or described
    return names, [[record.get(name) for name in names] for record in records]


def _record(row: Any, columns: Sequence[str] | None) -> Mapping[Any, Any]:
    if isinstance(row, Mapping):
        return row
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    if hasattr(row, "keys"):
        return dict(row)
    if columns:
        return {name: getattr(row, name) for name in columns}
    if isinstance(row, BaseModel):
        return row.model_dump()
    if dataclasses.is_dataclass(row):
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    # An ORM object holds fields that nobody meant to show, so none is taken unnamed.
    raise TypeError(f"A row of type {type(row).__name__} needs columns=[...] to name its fields")


def _cell(value: Any) -> Cell:
    if isinstance(value, Enum):
        return _cell(value.value)
    if isinstance(value, str):
        return storable(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < _EXACT_IN_JAVASCRIPT else str(value)
    if isinstance(value, Decimal):
        if value.is_finite() and Decimal(f"{float(value):.15g}") != value:
            return f"{value:f}"
        value = float(value)
    if isinstance(value, Real):
        # Fifteen digits drop the noise that sums of floats gather.
        number = float(f"{float(value):.15g}")
        return number if math.isfinite(number) else None if math.isnan(number) else str(number)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | bytearray | memoryview):
        return f"({len(value)} bytes)"
    if isinstance(value, dict | list | tuple):
        return to_json(value, fallback=str, bytes_mode="base64").decode()
    return storable(str(value))


def to_csv(table: TableData) -> bytes:
    """The table for a spreadsheet, in which no text is taken for a formula."""
    out = io.StringIO()
    lines: list[Sequence[Cell]] = [table.columns, *table.rows]
    csv.writer(out).writerows(map(_inert, line) for line in lines)
    return out.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a BOM.


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
