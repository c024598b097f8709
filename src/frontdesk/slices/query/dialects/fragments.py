"""Pieces of a statement: our own fixed text, with bound values and subqueries between."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, TableClause
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import limits

Sql = tuple[str | ClauseElement, ...]
"""Flat, since SQLAlchemy's own tree of operators costs several times as much to compile."""

_PLACE = re.compile(r"\{(\d)\}")


def fill(template: str, *args: Sql) -> Sql:
    """Puts the arguments at {0}, {1} and so on."""
    parts: list[str | ClauseElement] = []
    for piece in _pieces(template):
        parts += args[piece] if isinstance(piece, int) else (piece,)
    if len(parts) > limits.STATEMENT_PARTS:
        raise BadArguments("The query is too complex. Split it with then.")
    return tuple(parts)


@lru_cache(maxsize=2048)
def _pieces(template: str) -> list[str | int]:
    pieces = enumerate(_PLACE.split(template))
    return [int(piece) if index % 2 else piece for index, piece in pieces if piece]


def listed(items: Iterable[Sql], between: str = ", ") -> Sql:
    parts: list[str | ClauseElement] = []
    for item in items:
        parts += (between, *item) if parts else item
    return tuple(parts)


class Expression(ColumnElement[Any]):
    inherit_cache = False

    def __init__(self, sql: Sql) -> None:
        self.sql = sql

    def self_group(self, against: Any = None) -> "Expression":
        return self  # Templates bring their own brackets.


class Rows(TableClause):
    """A subquery with a name."""

    inherit_cache = False

    def __init__(self, name: str, sql: Sql) -> None:
        super().__init__(name)
        self.sql = sql


@compiles(Expression)
def _expression(element: Expression | Rows, compiler: Any, **_: Any) -> str:
    return "".join(
        compiler.post_process_text(part) if isinstance(part, str) else compiler.process(part)
        for part in element.sql
    )


@compiles(Rows)
def _rows(element: Rows, compiler: SQLCompiler, **_: Any) -> str:
    return f"({_expression(element, compiler)}) AS {element.name}"
