"""A result as it may leave the host's function: masked, then cut, since half a key is a leak."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from pydantic_core import to_json

from frontdesk.core import table_json
from frontdesk.core.limits import SECRET_CHARS, TOOL_DETAIL_CHARS
from frontdesk.core.reads import Cell, Chart, Passage, TableData
from frontdesk.core.redaction import RedactedStream, Redactor, map_texts
from frontdesk.slices.cells import NESTED, storable, to_cell
from frontdesk.slices.grids import distinct
from frontdesk.slices.tables import MAX_ROWS, Table

CELL_CHARS = 20_000
COLUMNS = 2_000
TABLE_CHARS = 16_000_000
_NAME_CHARS = 200
_REMEMBERED_CELLS = 10_000
_BATCH_ROWS = 100
_NUMBER_PARTS = "0123456789.,"


class Bounded(NamedTuple):
    data: TableData
    partial: bool
    chars: int


def shortened(text: str, most: int) -> str:
    """A cut could halve a number, which would then pass for one that was read."""
    if len(text) <= most:
        return text
    head = text[: max(0, most - 1)]
    return (head.rstrip(_NUMBER_PARTS) or head) + "…"


def bounded_text(text: str, redact: Redactor, most: int) -> str:
    if len(text) <= most + SECRET_CHARS:
        return shortened(redact(storable(text)), most)
    # The window may end inside a key, which a stream holds back.
    window = storable(text[: most + SECRET_CHARS])
    return shortened(RedactedStream(redact).feed(window) + "…", most)


def bounded_arguments(arguments: dict[str, Any], redact: Redactor) -> dict[str, Any]:
    bounded: dict[str, Any] = map_texts(
        arguments, lambda text: bounded_text(text, redact, TOOL_DETAIL_CHARS)
    )
    return bounded


def bounded_link(href: str | None, redact: Redactor) -> str | None:
    return href and bounded_text(href, redact, CELL_CHARS)


def bounded_passages(passages: list[Passage], redact: Redactor) -> list[Passage]:
    return [
        Passage(
            title=bounded_text(each.title, redact, _NAME_CHARS),
            text=bounded_text(each.text, redact, CELL_CHARS),
            href=bounded_link(each.href, redact),
        )
        for each in passages
    ]


def bounded_table(table: Table, redact: Redactor, most_chars: int = TABLE_CHARS) -> Bounded:
    """Blocks for as long as the table is large."""
    width = min(len(table.columns), COLUMNS)
    names = distinct(bounded_text(name, redact, _NAME_CHARS) for name in table.columns[:width])
    rows: list[Sequence[Cell]] = []
    chars = 0
    for batch, size in _masked_batches(table.by_column[:width], redact):
        if chars + size > most_chars:
            sizes = accumulate(len(to_json(row).decode()) for row in batch)
            batch = batch[: bisect_right(list(sizes), most_chars - chars)]
        # The collector never looks at a tuple of plain values again, but would at each list.
        rows += batch if table.row_count > MAX_ROWS else map(list, batch)
        chars += size
        if chars > most_chars:
            break
    # The rows are of the right types already, and checking them would hold up the event loop.
    data = TableData.model_construct(
        columns=names,
        rows=table_json.encoded(rows) if chars > table_json.LARGE_CHARS else rows,
        types=table.types[:width],
        formats=table.formats[:width],
        total=table.total,
        chart=_renamed(table.chart, dict(zip(table.columns, names, strict=False))),
    )
    cut = chars > most_chars or width < len(table.columns)
    return Bounded(data, table.partial or cut, min(chars, most_chars))


def _masked_batches(
    columns: list[list[Any]], redact: Redactor
) -> Iterator[tuple[list[tuple[Cell, ...]], int]]:
    """Some rows at a time, with the characters of their JSON."""
    safe_cell = _cell_masker(redact)
    for start in range(0, len(columns[0]) if columns else 0, _BATCH_ROWS):
        batch = []
        chars = 0
        for column in columns:
            values = column[start : start + _BATCH_ROWS]
            cells = list(map(to_cell, values))
            line = _line_if_plain(cells, redact)
            if line is None:
                cells = list(map(safe_cell, values))
                line = to_json(cells).decode()
            batch.append(cells)
            chars += len(line) - 1
        yield list(zip(*batch, strict=True)), chars + len(values)


def _line_if_plain(cells: list[Cell], redact: Redactor) -> str | None:
    """Nearly all cells are short and hold no secret, which one look at many of them shows."""
    if sum([len(cell) for cell in cells if type(cell) is str]) > CELL_CHARS:
        return None
    line = to_json(cells).decode()
    return line if "\\" not in line and redact.is_plain(line, 0) else None


def _cell_masker(redact: Redactor) -> Callable[[Any], Cell]:
    """Numbers are masked too, since a host's pattern may match one."""

    @lru_cache(_REMEMBERED_CELLS)
    def safe_text(text: str) -> str:
        return bounded_text(text, redact, CELL_CHARS)

    def safe_cell(value: Any) -> Cell:
        if value is None:
            return None
        cell = to_cell(value)
        text = str(cell)
        safe = safe_text(redact.in_json(text) if isinstance(value, NESTED) else text)
        return cell if safe == text else safe

    return safe_cell


def _renamed(chart: Chart | None, names: dict[str, str]) -> Chart | None:
    if chart is None or chart.x not in names:
        return None
    drawn = [names[name] for name in chart.y if name in names]
    return Chart(kind=chart.kind, x=names[chart.x], y=drawn) if drawn else None
