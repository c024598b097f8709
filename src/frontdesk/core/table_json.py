"""JSON that may hold large tables.

A call that encodes or parses JSON holds up every other thread. So a large table is encoded once,
in pieces, and its rows keep that JSON for the store and for each reader. It is parsed row by row.
"""

import json
import re
import secrets
from collections.abc import Sequence
from typing import Any

from pydantic import SerializationInfo
from pydantic_core import from_json, to_json

LARGE_CHARS = 100_000
_PIECE_CELLS = 5000
# No text from outside can hold this, since it never leaves the process.
_STAND_IN = secrets.token_hex(16)
_WRITTEN_STAND_IN = re.compile(rb'"%b(\d+)"' % _STAND_IN.encode())
_ROWS_KEY = '"rows":'
_DECODER = json.JSONDecoder()


class EncodedRows(list[Sequence[Any]]):
    """Rows with their JSON. They must not be changed."""

    def __init__(self, rows: Sequence[Sequence[Any]], as_json: bytes) -> None:
        super().__init__(rows)
        self.as_json = as_json


class _SetAside(list[bytes]):
    """The JSON of the tables that `dump` has met."""


def encoded(rows: Sequence[Sequence[Any]]) -> EncodedRows:
    """Blocks for as long as the table is large."""
    step = max(1, _PIECE_CELLS // len(rows[0])) if rows else 1
    pieces = [to_json(rows[start : start + step])[1:-1] for start in range(0, len(rows), step)]
    return EncodedRows(rows, b"[%b]" % b",".join(pieces))


def rows_or_stand_in(rows: Any, info: SerializationInfo) -> Any:
    """The serializer of a field of rows."""
    if isinstance(rows, EncodedRows) and isinstance(info.context, _SetAside):
        info.context.append(rows.as_json)
        return f"{_STAND_IN}{len(info.context) - 1}"
    return rows


def dump(value: Any) -> bytes:
    """As `to_json`, and quick however large its tables are."""
    tables = _SetAside()
    outline = to_json(value, context=tables, inf_nan_mode="null")
    if not tables:
        return outline
    return _WRITTEN_STAND_IN.sub(lambda found: tables[int(found[1])], outline)


def load(data: str | bytes) -> Any:
    """As `from_json`, for what `dump` wrote. Blocks for as long as its tables are large."""
    if len(data) < LARGE_CHARS:
        return from_json(data)
    text = data if isinstance(data, str) else data.decode()
    outline = []
    tables: list[EncodedRows] = []
    end = 0
    while True:
        key = text.find(_ROWS_KEY + "[[", end)  # Inside a string, its quotes would be escaped.
        if key < 0:
            break
        start = key + len(_ROWS_KEY)
        outline += [text[end:start], json.dumps({_STAND_IN: len(tables)})]
        rows, end = _array_at(text, start)
        tables.append(EncodedRows(rows, text[start:end].encode()))
    outline.append(text[end:])

    def with_tables(fields: dict[str, Any]) -> Any:
        return tables[fields[_STAND_IN]] if _STAND_IN in fields else fields

    return json.loads("".join(outline), object_hook=with_tables)


def _array_at(text: str, start: int) -> tuple[list[Any], int]:
    """Its items, and where it ends."""
    items = []
    at = start
    while text[at] != "]":
        item, at = _DECODER.raw_decode(text, at + 1)
        items.append(item)
    return items, at + 1
