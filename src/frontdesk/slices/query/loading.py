"""A table that was read, as a relation in SQLite."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence, Set
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import Any
from weakref import WeakKeyDictionary

from frontdesk.core.reads import Format
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.cells import to_cell
from frontdesk.slices.intervals import Interval
from frontdesk.slices.query.calendar import Clock, Span, moved
from frontdesk.slices.query.dialects.exact import MOST_DIGITS, encoded
from frontdesk.slices.query.nodes import Node, Value
from frontdesk.slices.query.relations import SAMPLED_ROWS, Column, Relation, Type
from frontdesk.slices.query.samples import moment_type
from frontdesk.slices.sql.sqlite import for_sqlite
from frontdesk.slices.tables import Table

ROW = Column("frontdesk_row", "frontdesk_row", "integer")
_EXACT = ("integer", "decimal")
_ROWS_AT_ONCE = 500
_VALUES_AT_ONCE = 30_000
_described: WeakKeyDictionary[Table, list[Column]] = WeakKeyDictionary()


class Loaded(Relation):
    def __init__(self, name: str, table: Table, clock: Clock, sql_name: str = "") -> None:
        self.table = table
        self._clock = clock
        self._sql_name = sql_name
        super().__init__(name, _columns(table), (f"SELECT * FROM {sql_name}",))

    def store(self, connection: sqlite3.Connection, used: Set[Column], exact: bool) -> None:
        kept = self._values(used)
        names = [f"{ROW.sql_name} INTEGER PRIMARY KEY", *(each.sql_name for each in kept)]
        connection.execute(f"CREATE TABLE {self._sql_name} ({', '.join(names)})")
        stored = [self._stored(column, values, exact) for column, values in kept.items()]
        rows = zip(range(self.table.row_count), *stored, strict=True)
        marks = f"({', '.join('?' * len(names))})"
        # Each statement gives up the interpreter's lock and waits for it again, so make few.
        count = max(1, min(_ROWS_AT_ONCE, _VALUES_AT_ONCE // len(names)))
        for _ in range(0, self.table.row_count, count):
            batch = list(islice(rows, count))
            insert = f"INSERT INTO {self._sql_name} VALUES {', '.join([marks] * len(batch))}"
            connection.execute(insert, list(chain.from_iterable(batch)))

    def outgrows_floats(self, used: Set[Column]) -> bool:
        """Whether the sum of some column of decimals has more digits than a float."""
        return any(
            sum(abs(each) for each in values if each) * 10**column.scale >= 10**15
            for column, values in self._values(used).items()
            if column.scale is not None
        )

    def _values(self, used: Set[Column]) -> dict[Column, Sequence[Any]]:
        every = zip(self.columns, self.table.by_column, strict=True)
        return {column: values for column, values in every if column in used}

    def only_row(self) -> dict[str, Node]:
        """Its cells as constants, by names such as r1.total."""
        cells = zip(self.columns, self.table.values[0], strict=True)
        return {
            f"{self.name}.{column.name}": Value(
                type=column.type,
                value=None if cell is None else self._constant(column.type, cell),
                scale=column.scale,
                format=column.format,
            )
            for column, cell in cells
        }

    def _constant(self, type: Type, cell: Any) -> Any:
        if type == "interval":
            return Span(seconds=Decimal(str(_seconds(cell))))
        if type == "datetime":
            return datetime.fromisoformat(self._instant(cell)).replace(tzinfo=UTC)
        if type == "date":
            return date.fromisoformat(str(cell))
        return _text(cell) if type in ("text", "time") else cell

    def _stored(self, column: Column, values: Sequence[Any], exact: bool) -> Sequence[Any]:
        writers: dict[str, Callable[[Any], Any]] = {
            "text": _text,
            "time": _text,
            "date": str,
            "datetime": self._instant,
            "interval": _seconds,
            "decimal": encoded if exact else float,
        }
        write = writers.get(column.type, for_sqlite)
        return [None if value is None else write(value) for value in values]

    def _instant(self, value: Any) -> str:
        """A time without an offset is as the user saw it."""
        if isinstance(value, str):
            value = datetime.fromisoformat(value)
        elif not isinstance(value, datetime):
            value = datetime.combine(value, time())
        return str(moved(value, self._clock.zone, UTC))


def _columns(table: Table) -> list[Column]:
    """Finding their types reads every value, so it is done once for a table."""
    if table not in _described:
        described = zip(table.columns, table.types, table.formats, table.by_column, strict=True)
        _described[table] = [_column(f"c{index}", *each) for index, each in enumerate(described)]
    return _described[table]


def _column(
    sql_name: str, name: str, type: Type, format: Format | None, values: Sequence[Any]
) -> Column:
    present = [value for value in values if value is not None]
    if type == "text" and not present:
        type = "null"
    elif type == "text" and all(isinstance(value, str) for value in present):
        type = _moments(present) or type
    largest = max((abs(each) for each in present), default=0) if type in _EXACT else 0
    scale = None
    if largest >= 10**MOST_DIGITS:
        type = "float"
    elif type == "decimal" or largest >= 2**63:
        type = "decimal"
        exponents = {int(Decimal(value).as_tuple().exponent) for value in present}
        scale = max(2 if format == "money" else 0, -min(exponents, default=0))
    sample = partial(_some_texts, present) if type == "text" else None
    return Column(name, sql_name, type, scale=scale, format=format, sample=sample)


def _some_texts(values: Sequence[Any]) -> list[str]:
    texts = filter(None, (_text(value).strip() for value in values))
    return list(islice(texts, SAMPLED_ROWS))


def _moments(texts: Sequence[str]) -> Type | None:
    """SQLite and JSON have no dates, so a slice may give them as text."""
    kind = moment_type(texts)
    try:
        for text in set(texts) if kind else ():
            datetime.fromisoformat(text)
    except ValueError:
        return None
    return "datetime" if kind == "wall" else kind


def _text(value: Any) -> str:
    cell = to_cell(value)
    return cell if isinstance(cell, str) else str(cell).lower()


def _seconds(value: Interval | timedelta) -> float:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return Span(value.months, value.days, Decimal(value.microseconds) / 1_000_000).total_seconds()


def constants_of(tables: Mapping[str, Table], clock: Clock) -> dict[str, Node]:
    """A table of one row needs no join."""
    constants: dict[str, Node] = {}
    for name, table in tables.items():
        if table.row_count != 1:
            raise BadArguments(
                f"{name} has {table.row_count} rows, so give it as from or in join. Only a table"
                " of one row can be named without."
            )
        constants |= Loaded(name, table, clock).only_row()
    return constants
