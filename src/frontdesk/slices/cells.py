"""A value as a cell that JSON carries exactly, and back again."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any

from pydantic_core import to_json

from frontdesk.core.reads import Cell, ColumnType
from frontdesk.core.redaction import map_texts
from frontdesk.slices.intervals import Interval, interval_text, parse_interval

NUMERIC: frozenset[ColumnType] = frozenset({"integer", "decimal", "float"})

NESTED = (dict, frozendict, list, tuple, set, frozenset)
_EXACT_IN_JAVASCRIPT = 2**53
_CENTS_NEED_16_DIGITS = 1e13
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TYPES: dict[type, ColumnType] = {
    str: "text",
    bool: "boolean",
    int: "integer",
    Decimal: "decimal",
    float: "float",
    datetime: "datetime",
    date: "date",
    time: "time",
    timedelta: "interval",
    Interval: "interval",
}
_NEVER_MISSING = {*_TYPES, type(None)} - {float, Decimal}
_SHORT_TEXT = 200
_READERS: dict[ColumnType, Callable[[Any], Any]] = {
    "integer": int,
    "decimal": lambda cell: Decimal(str(cell)),
    "float": float,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
    "interval": parse_interval,
}


def storable(text: str) -> str:
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def plain(value: Any) -> Any:
    """As one of Python's own types, with None for each library's way to say "missing"."""
    kind = type(value)
    if kind is float:
        return None if math.isnan(value) else value
    if kind is Decimal:
        return None if value.is_nan() else value
    if value is None or kind in _TYPES:
        return value
    return _from_library(value)


def _from_library(value: Any) -> Any:
    kind = type(value)
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, Enum):
        return plain(value.value)
    if kind.__module__ == "numpy":
        return plain(_from_numpy(value))
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return plain(float(value))
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())
    if isinstance(value, Decimal):
        return plain(Decimal(value))
    if isinstance(value, timedelta):
        return timedelta(value.days, value.seconds, value.microseconds)
    if isinstance(value, bytes | bytearray | memoryview):
        return f"({len(value)} bytes)"
    if isinstance(value, NESTED):
        return value
    return str.__str__(str(value))  # A subclass of str may give itself.


def _from_numpy(value: Any) -> Any:
    kind = value.dtype.kind
    if value.dtype.name == "datetime64[D]":
        return value.tolist()
    if kind in "Mm":  # In nanoseconds, a time would become a bare integer.
        return value.astype(f"{kind}8[us]").tolist()
    if kind == "f" and not value.shape:  # Widened as it is, a float32's 0.1 gains digits.
        return float(str(value))
    return value.tolist()


def type_of(values: Iterable[Any]) -> ColumnType:
    """The type of a column of `plain` values. One that mixes kinds is text."""
    kinds = set(map(type, values)) - {type(None)}
    found = {_TYPES.get(kind, "text") for kind in kinds}
    if len(found) == 1:
        return found.pop()
    if found and found <= NUMERIC:
        return "float" if "float" in found else "decimal"
    return "datetime" if found == {"date", "datetime"} else "text"


def plain_column(values: list[Any]) -> list[Any]:
    kinds = set(map(type, values))
    return values if kinds <= _NEVER_MISSING else list(map(plain, values))


def is_simple(value: Any) -> bool:
    """Whether it is converted at once, and with no code of the host's."""
    return type(value) in _WRITERS and not (isinstance(value, str) and len(value) > _SHORT_TEXT)


def to_cell(value: Any) -> Cell:
    """Takes a `plain` value."""
    return _WRITERS.get(type(value), _json_cell)(value)


def _json_cell(value: Any) -> str:
    value = map_texts(value, storable)
    return to_json(value, fallback=plain, bytes_mode="base64", inf_nan_mode="strings").decode()


def _integer_cell(value: int) -> int | str:
    return value if abs(value) < _EXACT_IN_JAVASCRIPT else str(value)


def _decimal_cell(value: Decimal) -> float | str:
    number = _float_cell(float(value))
    return number if Decimal(str(number)) == value else f"{value:f}"


def _float_cell(value: float) -> float | str:
    if not math.isfinite(value):
        return str(value)
    if value.is_integer() or abs(value) >= _CENTS_NEED_16_DIGITS:
        return value
    return float(f"{value:.15g}")  # This drops the noise that sums of floats gather.


_WRITERS: dict[type, Callable[[Any], Cell]] = {
    type(None): lambda value: None,
    bool: bool,
    str: storable,
    int: _integer_cell,
    float: _float_cell,
    Decimal: _decimal_cell,
    datetime: datetime.isoformat,
    date: date.isoformat,
    time: time.isoformat,
    timedelta: interval_text,
    Interval: interval_text,
}


def from_cell(cell: Cell, kind: ColumnType) -> Any:
    """The value that `to_cell` was given. None for one that was masked beyond reading."""
    read = _READERS.get(kind)
    if cell is None or read is None:
        return cell
    try:
        return read(cell)
    except ValueError, ArithmeticError:
        return None
