"""What a model is told of a read: JSON, in which a slice's text is only ever a string.

It gets a small table whole. Of a large one it gets the first rows, and computes or pages for the
rest, while the user has them all.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from pydantic_core import to_json

from frontdesk.core.reads import Cell, SliceRead, TableData
from frontdesk.slices.bounding import shortened

_WHOLE_ROWS = 100
_WHOLE_CHARS = 4_000
_FIRST_ROWS = 10
_FIRST_CHARS = 2_000
_PAGE_CHARS = 16_000
_SHORT_CELL = 200
_ENVELOPE_CHARS = 400
_NOTE_CHARS = 2_000
_CAUTION = "Tell the user, and do not present a total or a ranking from it as complete."


class _Window(NamedTuple):
    """Which rows to show, in how many characters, and how much of a long cell."""

    offset: int
    rows: int
    chars: int
    cell_chars: int


def dump(value: Any) -> str:
    return to_json(value).decode()


def told(read: SliceRead, note: str | None, most_chars: int, *, whole: bool = False) -> str:
    """At most about `most_chars`. `whole` is for a caller that cannot come back for more rows."""
    notes = [shortened(note, min(_NOTE_CHARS, most_chars // 4))] if note else []
    room = most_chars - _ENVELOPE_CHARS - len(dump(notes))
    if read.table and whole:
        return _table(read, read.table, notes, _spread(0, len(read.table.rows), room), room)
    if read.table:
        return _table(read, read.table, notes, _opening(read.table, room), room)
    if read.passages:
        passages = [each.model_dump(exclude_none=True) for each in read.passages]
        return _with_notes({"passages": _fitting(passages, room)}, notes)
    if read.text is None:
        return _with_notes({}, notes or ["The slice has no data for this."])
    text = _text_within(read.text, room)
    if text == read.text and not read.partial:
        return _with_notes({"text": text}, notes)
    notes.append(f"Only the first {len(text)} characters are here. {_CAUTION}")
    return _with_notes({"partial": True, "text": text}, notes)


def page(read: SliceRead, offset: int, limit: int | None, most_chars: int) -> str:
    assert read.table
    room = most_chars - _ENVELOPE_CHARS
    window = _spread(offset, limit or len(read.table.rows), min(room, _PAGE_CHARS))
    return _table(read, read.table, [], window, room)


def listed(slices: list[dict[str, Any]], most_chars: int) -> str:
    shown = _fitting(slices, most_chars - _ENVELOPE_CHARS)
    notes = []
    if len(shown) < len(slices):
        notes.append(f"Only {len(shown)} of {len(slices)} are here. Ask by names or a search.")
    return _with_notes({"slices": shown}, notes)


def _spread(offset: int, count: int, chars: int) -> _Window:
    """No one cell takes the room of the other rows, unless it is asked for alone."""
    return _Window(offset, count, chars, max(_SHORT_CELL, chars // (2 if count <= 1 else 8)))


def _opening(table: TableData, room: int) -> _Window:
    chars = min(room, _WHOLE_CHARS)
    count = len(table.rows)
    if count <= _WHOLE_ROWS and len(_fitting(table.rows, chars)) == count:
        return _Window(0, count, chars, cell_chars=_WHOLE_CHARS)
    if count <= _FIRST_ROWS:  # Few and long, such as one ticket: the text is what was asked for.
        chars = min(room, _PAGE_CHARS)
        return _Window(0, count, chars, cell_chars=max(_SHORT_CELL, chars // count // 2))
    return _Window(0, _FIRST_ROWS, min(room, _FIRST_CHARS), cell_chars=_SHORT_CELL)


def _table(read: SliceRead, table: TableData, notes: list[str], window: _Window, room: int) -> str:
    columns = _fitting(table.columns, room // 3)
    room -= len(dump(columns))
    wanted = table.rows[window.offset : window.offset + window.rows]
    shown = (_short_row(row[: len(columns)], window.cell_chars) for row in wanted)
    rows = _fitting(shown, min(window.chars, room))
    if wanted and not rows:
        rows = _fitting([_short_row(wanted[0][: len(columns)], _SHORT_CELL)], room)

    count = len(table.rows)
    pages = read.result is not None
    if len(columns) < len(table.columns):
        notes.append(f"Only {len(columns)} of {len(table.columns)} columns are here.")
    if any(row != list(full[: len(row)]) for row, full in zip(rows, wanted, strict=False)):
        notes.append("Cells that end in … are cut.")
    if pages and len(rows) < count:
        notes.append(
            f"Only {len(rows)} of its rows are shown to you; the user sees all. Use compute for"
            f" all rows, or with offset {window.offset + len(rows)} for the next."
        )
    kept = count if pages else len(rows)
    partial = read.partial or kept < count
    if partial:
        notes.append(f"{_missing(table, kept)} {_CAUTION}")

    body: dict[str, Any] = {"result": read.result} if pages else {}
    if partial:
        body["partial"] = True
    return _with_notes(body | {"columns": columns, "rowCount": kept, "rows": rows}, notes)


def _missing(table: TableData, kept: int) -> str:
    if table.total is not None and table.total <= kept:
        return "Some of the data behind this table was cut."
    matched = "more" if table.total is None else table.total
    return f"Only {kept} rows are here, and {matched} matched."


def _short_row(row: Sequence[Cell], most: int) -> list[Cell]:
    return [shortened(cell, most) if isinstance(cell, str) else cell for cell in row]


def _fitting[T](items: Iterable[T], room: int) -> list[T]:
    taken = []
    for item in islice(items, max(0, room)):
        room -= len(dump(item)) + 1
        if room < 0:
            break
        taken.append(item)
    return taken


def _text_within(text: str, room: int) -> str:
    """JSON makes a text longer, by up to six times."""
    room = max(room, 1)
    text = shortened(text, room)
    while len(text) > 1 and len(dump(text)) > room + 2:
        text = shortened(text, len(text) * room // len(dump(text)))
    return text


def _with_notes(body: dict[str, Any], notes: list[str]) -> str:
    return dump(body | {"note": " ".join(notes)} if notes else body)
