"""What a database gave, as the same Python values whichever database it was."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Context, Decimal
from functools import partial
from typing import Any

from frontdesk.slices.intervals import Interval
from frontdesk.slices.query.calendar import Span, moved
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.nodes import Node, Value

_EXACT = Context(prec=1000)
_FLOAT_NOISE = Decimal("4e-16")


def typed_rows(
    nodes: Sequence[Node], rows: Sequence[Any], spelling: Spelling
) -> list[tuple[Any, ...]]:
    typed = [_typed(node, [row[i] for row in rows], spelling) for i, node in enumerate(nodes)]
    # One long call of `zip` would keep every other thread waiting.
    return [row for row in zip(*typed, strict=True)]  # noqa: C416


def _typed(node: Node, column: Sequence[Any], spelling: Spelling) -> Sequence[Any]:
    if isinstance(node, Value):  # SQLite would have made a float of it.
        column = [node.value] * len(column)
    elif node.type == "decimal":
        column = [spelling.fetched(value, node.type) for value in column]
    read = _reader(node, spelling.zone)
    if read is None:
        return column
    return [None if value is None else _or_as_it_is(read, value) for value in column]


def _or_as_it_is(read: Callable[[Any], Any], value: Any) -> Any:
    """SQLite lets a column hold anything, and the others have dates such as `infinity`."""
    try:
        return read(value)
    except ValueError, TypeError, ArithmeticError:
        return value


def _reader(node: Node, zone: tzinfo) -> Callable[[Any], Any] | None:
    readers: dict[str, Callable[[Any], Any]] = {
        "integer": _integer,
        "decimal": partial(_decimal, node.scale),
        "float": lambda value: float(value) + 0.0,
        "boolean": lambda value: bool(value) if value in (0, 1) else value,
        "date": lambda value: date.fromisoformat(value) if isinstance(value, str) else value,
        "datetime": partial(_on_clock, zone),
        "interval": _interval,
    }
    return readers.get(node.type)


def _integer(value: Any) -> Any:
    """Where an integer would overflow, SQLite makes a float, whose digits are not exact."""
    is_inexact = isinstance(value, float) and abs(value) > 2**53
    return int(value) if value == int(value) and not is_inexact else value


def _decimal(scale: int | None, value: Any) -> Decimal:
    number = Decimal(str(value))
    if scale is None:
        if isinstance(value, float) and not value.is_integer():
            number = Decimal(f"{value:.15g}")
        return Decimal(f"{_EXACT.plus(_EXACT.normalize(number)):f}")
    fixed = _EXACT.plus(_EXACT.quantize(number, Decimal(1).scaleb(-scale)))
    noise = abs(number) * _FLOAT_NOISE if isinstance(value, float) else 0
    return fixed if abs(fixed - number) <= noise else number


def _on_clock(zone: tzinfo, value: Any) -> datetime:
    return moved(datetime.fromisoformat(value) if isinstance(value, str) else value, UTC, zone)


def _interval(value: Any) -> Interval | timedelta:
    if isinstance(value, Span):
        return Interval(value.months, value.days, int(value.seconds * 1_000_000))
    return value if isinstance(value, Interval) else timedelta(seconds=float(value))
