"""What a slice returned, cut to size, as the model and the page get it."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from frontdesk.core.reads import TableData
from frontdesk.slices.cells import storable
from frontdesk.slices.contract import Result
from frontdesk.slices.tables import Table

_CAUTION = "Tell the user, and do not present a total or a ranking from it as complete."


@dataclass(frozen=True, slots=True)
class Reading:
    output: str
    """JSON for the model, in which a slice's text is only ever a string."""
    text: str = ""
    table: TableData | None = None
    partial: bool = False
    href: str | None = None


def dump(value: Any) -> str:
    return to_json(value).decode()


def fit(result: Result, most_chars: int) -> Reading:
    if isinstance(result, Table):
        return _fit_table(result, most_chars)
    if result is None:
        return Reading(dump({"note": "The slice has no data for this."}))
    text = storable(result[:most_chars])
    if len(text) == len(result):
        return Reading(dump({"text": text}), text)
    # The cut could halve a number, which would then pass for one that was read.
    text = text.rstrip("0123456789.,") or text
    note = f"Only the first {len(text)} of {len(result)} characters are here. {_CAUTION}"
    return Reading(dump({"partial": True, "note": note, "text": text}), text, partial=True)


def _fit_table(table: Table, most_chars: int) -> Reading:
    room, rows = most_chars - len(dump(table.columns)), []
    for row in table.rows:
        room -= len(dump(row)) + 1
        if room < 0:
            break
        rows.append(row)
    partial = table.partial or len(rows) < len(table.rows)
    output: dict[str, Any] = {"columns": table.columns, "rows": rows}
    if partial:
        matched = "more" if table.total is None else table.total
        note = f"Only {len(rows)} rows are here, and {matched} matched. {_CAUTION}"
        output = {"partial": True, "note": note, **output}
    data = TableData(
        columns=table.columns,
        rows=rows,
        types=table.types,
        formats=table.formats,
        total=table.total,
        chart=table.chart,
    )
    return Reading(dump(output), table=data, partial=partial, href=table.href)
