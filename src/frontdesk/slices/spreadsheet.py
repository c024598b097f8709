"""A table as a CSV file."""

import csv
import heapq
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from frontdesk.core.errors import Invalid
from frontdesk.core.reads import Cell, ColumnType, TableData
from frontdesk.slices.cells import NUMERIC, from_cell
from frontdesk.slices.intervals import Interval

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_DIGITS = re.compile(r"[0-9]+")
_SORTED_AT_ONCE = 5000


def to_csv(table: TableData, sort: int | None = None, *, descending: bool = False) -> bytes:
    """Every row, in the order of the column at `sort`. No text is taken for a formula."""
    rows = table.rows if sort is None else _sorted(table, sort, descending)
    out = io.StringIO()
    lines: list[Sequence[Cell]] = [table.columns, *rows]
    csv.writer(out).writerows(map(_inert, line) for line in lines)
    return out.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a BOM.


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _sorted(table: TableData, column: int, descending: bool) -> list[Sequence[Cell]]:
    """As the page sorts: equal rows keep their order, and empty cells come last either way."""
    if not 0 <= column < len(table.columns):
        raise Invalid("sort", "is not a column of this table")
    kind = table.types[column] if table.types else "text"
    filled = [row for row in table.rows if row[column] is not None]
    empty = [row for row in table.rows if row[column] is None]
    ranks = [_rank(row[column], kind) for row in filled]
    return [filled[place] for place in _order(ranks, descending)] + empty


def _order(ranks: Sequence[tuple[int, Any]], descending: bool) -> Iterable[int]:
    """In pieces, since a sort holds up every other thread."""
    places = range(len(ranks))
    pieces = [
        sorted(places[start : start + _SORTED_AT_ONCE], key=ranks.__getitem__, reverse=descending)
        for start in places[::_SORTED_AT_ONCE]
    ]
    return heapq.merge(*pieces, key=ranks.__getitem__, reverse=descending)


def _rank(cell: Cell, kind: ColumnType) -> tuple[int, Any]:
    if isinstance(cell, int | float):
        return 0, cell
    value = from_cell(cell, kind)
    if kind in NUMERIC and value is not None:
        return 0, Decimal(value)
    if isinstance(value, Interval):
        return 0, (value.months * 30 + value.days) * 86_400 + value.microseconds / 1e6
    if kind == "interval":
        return 0, value.total_seconds()
    return 1, _text_rank(str(cell))


def _text_rank(text: str) -> str:
    """Without regard to case and accents, and with "Store 9" before "Store 10"."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    letters = "".join(each for each in decomposed if not unicodedata.combining(each))
    return _DIGITS.sub(_number_rank, letters)


def _number_rank(number: re.Match[str]) -> str:
    """Before any letter, and then by length."""
    digits = number[0].lstrip("0")
    return f"\0{chr(len(digits))}{digits}"
