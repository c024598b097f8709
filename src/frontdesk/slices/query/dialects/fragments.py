"""Pieces of a statement: our own fixed text, with bound values and subqueries between."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Dialect, TableClause
from sqlalchemy.ext.compiler import compiles

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import limits

Sql = tuple[str | ClauseElement, ...]
"""Flat, since SQLAlchemy's own tree of operators costs several times as much to compile."""

_APART = "frontdesk_subqueries"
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

    def self_group(self, against: Any = None) -> Expression:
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
def _rows(element: Rows, compiler: Any, **_: Any) -> str:
    return f"({_expression(element, compiler)}) AS {element.name}"


@compiles(Rows, "sqlite")
def _rows_apart(element: Rows, compiler: Any, **_: Any) -> str:
    """SQLite parses only about ten subqueries within one another, but any number in a WITH."""
    name = f"frontdesk_{element.name}"  # It must hide no table of the host's.
    sql = _expression(element, compiler)
    vars(compiler).setdefault(_APART, {})[name] = sql
    return f"{name} AS {element.name}"


def compiled(statement: ClauseElement, dialect: Dialect) -> tuple[str, dict[str, Any]]:
    done: Any = statement.compile(dialect=dialect)
    apart = ", ".join(f"{name} AS ({sql})" for name, sql in vars(done).get(_APART, {}).items())
    return f"WITH {apart} {done.string}" if apart else done.string, dict(done.params)
