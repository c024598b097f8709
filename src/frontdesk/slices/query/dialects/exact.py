"""SQLite in memory, with decimals of any length.

A decimal is held as text of one width, raised by an offset so that it is never negative. Text
then compares, sorts and groups as the numbers do, and only arithmetic needs Python.
"""

import math
import sqlite3
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from frontdesk.slices.query.dialects.fragments import Sql, fill, listed
from frontdesk.slices.query.dialects.spelling import Spell
from frontdesk.slices.query.dialects.sqlite import SqliteSpelling
from frontdesk.slices.query.dialects.sqlite_functions import EXACT, null_for_null
from frontdesk.slices.query.nodes import Call, Node
from frontdesk.slices.query.relations import Type
from frontdesk.slices.sql.sqlite import for_sqlite

MOST_DIGITS = 45
_OFFSET = Decimal(10) ** MOST_DIGITS
_LAYOUT = f"0{MOST_DIGITS * 2 + 2}.{MOST_DIGITS}f"
_AMONG_EQUALS = frozenset(
    {"eq", "ne", "lt", "le", "gt", "ge", "in", "same_as"}
    | {"case", "coalesce", "nullif", "greatest", "least"}
)


def encoded(number: Decimal | float) -> str:
    value = Decimal(str(number))
    if not value.copy_abs() < _OFFSET:
        raise OverflowError
    return format(EXACT.add(value, _OFFSET), _LAYOUT)


def decoded(held: str | float) -> Decimal:
    if isinstance(held, str):
        return EXACT.normalize(EXACT.subtract(Decimal(held), _OFFSET))
    return Decimal(str(held))


def _rounded(number: Decimal, places: Decimal) -> Decimal:
    return EXACT.quantize(number, Decimal(1).scaleb(-int(places)))


_WORK: dict[str, Callable[..., Any]] = {
    "add": lambda left, right: encoded(EXACT.add(left, right)),
    "subtract": lambda left, right: encoded(EXACT.subtract(left, right)),
    "multiply": lambda left, right: encoded(EXACT.multiply(left, right)),
    "modulo": lambda left, right: encoded(EXACT.remainder(left, right)) if right else None,
    "divide": lambda left, right: float(EXACT.divide(left, right)) if right else None,
    "negate": lambda number: encoded(number.copy_negate()),
    "abs": lambda number: encoded(number.copy_abs()),
    "round": lambda number, places: encoded(_rounded(number, places)),
    "round_whole": lambda number, places: for_sqlite(int(_rounded(number, places))),
    "floor": lambda number: for_sqlite(math.floor(number)),
    "ceil": lambda number: for_sqlite(math.ceil(number)),
    "truncate": lambda number: for_sqlite(int(number)),
    "sign": lambda number: int(number.compare(0)),
    "to_float": float,
    "fixed_text": lambda number, places: f"{number:.{int(places)}f}",
    "decimal_text": lambda number: f"{number:f}",
}


class ExactSpelling(SqliteSpelling):
    def value(self, value: Any, type: Type) -> Sql:
        if type == "decimal" and value is not None:
            return self.bind(encoded(value))
        return super().value(value, type)

    def fetched(self, value: Any, type: Type) -> Any:
        return decoded(value) if type == "decimal" and value is not None else value

    def call(self, node: Call, spell: Spell) -> Sql:
        has_decimals = any(each.type == "decimal" for each in node.args)
        if node.op in _WORK and (has_decimals or node.type == "decimal"):
            return fill(f"exact_{node.op}({{0}})", listed(map(spell, node.args)))
        if node.op in _AMONG_EQUALS and has_decimals:
            return super().call(node, partial(_as_held, spell))
        sql = super().call(node, spell)
        is_made = node.op in ("to_decimal", "parse_number")
        return fill("exact_held({0})", sql) if is_made else sql

    def aggregate(
        self, op: str, operand: Node, sql: Sql, distinct: bool, detail: Any = None, over: Sql = ()
    ) -> Sql:
        if op == "sum" and operand.type == "decimal":
            return fill(f"exact_sum({'DISTINCT ' * distinct}{{0}}){{1}}", sql, over)
        return super().aggregate(op, operand, sql, distinct, detail, over)


def _as_held(spell: Spell, node: Node) -> Sql:
    return fill("exact_held({0})", spell(node)) if node.type == "integer" else spell(node)


class _Sum:
    def __init__(self) -> None:
        self._count = 0
        self._total = Decimal()

    def step(self, held: str | None, sign: int = 1) -> None:
        if held is not None:
            self._count += sign
            self._total = EXACT.fma(sign, decoded(held), self._total)

    def inverse(self, held: str | None) -> None:
        self.step(held, -1)

    def value(self) -> str | None:
        return encoded(self._total) if self._count else None

    finalize = value


def _on_decimals(work: Callable[..., Any], *held: Any) -> Any:
    return work(*map(decoded, held))


def add_exact_functions(connection: sqlite3.Connection) -> None:
    functions: dict[str, Callable[..., Any]] = {"held": encoded}
    functions |= {name: partial(_on_decimals, work) for name, work in _WORK.items()}
    for name, function in functions.items():
        connection.create_function(f"exact_{name}", -1, null_for_null(function), deterministic=True)
    aggregates: Any = connection  # The stubs allow aggregates only of integers.
    aggregates.create_window_function("exact_sum", 1, _Sum)
