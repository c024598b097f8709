"""A slice from one fixed SQL statement. The database enforces read-only and the deadline."""

import inspect
import os
import re
import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from enum import Enum
from importlib.util import find_spec
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json, to_jsonable_python

from frontdesk.slices.contract import Slice, SliceContext, define_slice
from frontdesk.slices.tables import ChartHint, Table

COUNTED_ROWS = 100_000
_ACTOR = ("actor_id", "actor_team", "actor_scope")
_POSTGRES = re.compile(r"^postgres(?:ql)?(?:\+\w+)?://")
_TOKEN = re.compile(
    r"""\b[Ee]'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|(\$\w*\$).*?\1|--[^\n]*|/\*.*?\*/|::"""
    r"|:(?P<name>[A-Za-z_]\w*)",
    re.DOTALL,
)
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


class _Found(NamedTuple):
    columns: list[str]
    rows: list[Any]
    more: int


def sql_slice(
    id: str,
    *,
    database: str | os.PathLike[str],
    sql: str,
    description: str,
    parameters: Mapping[str, Any] | None = None,
    label: str | None = None,
    href: str | None = None,
    role: str | None = None,
    chart: ChartHint | None = None,
    max_rows: int = 500,
    seconds: float = 10,
) -> Slice:
    """`database` is a SQLite file or a postgresql:// URL.

    `parameters` maps each `:name` in `sql` to a type, or to (type, default). `:actor_id`,
    `:actor_team` and `:actor_scope` are bound from the user. The model gives values, never SQL.
    """
    parameters, target = parameters or {}, os.fspath(database)
    bound = {token["name"] for token in _TOKEN.finditer(sql) if token["name"]}
    if reserved := sorted(parameters.keys() & {*_ACTOR, "ctx"}):
        raise ValueError(f"{id}: {reserved} cannot be given by the model")
    if unmatched := sorted(bound.difference(_ACTOR) ^ parameters.keys()):
        raise ValueError(f"{id}: {unmatched} must be both in the statement and in parameters")
    if _POSTGRES.match(target):
        if not find_spec("psycopg"):
            raise ImportError(f"{id}: PostgreSQL needs `pip install 'frontdesk[postgres]'`")
        query, target = _query_postgres, _POSTGRES.sub("postgresql://", target)
    else:
        query, target = _query_sqlite, _sqlite_uri(id, target)

    def read(ctx: SliceContext, **arguments: Any) -> Table:
        arguments |= zip(_ACTOR, (ctx.actor.id, ctx.actor.team, ctx.actor.scope), strict=True)
        values = {name: _plain(arguments[name]) for name in bound}
        columns, rows, more = query(target, sql, values, max_rows, time.monotonic() + seconds)
        total = len(rows) + more if more < COUNTED_ROWS else None
        return Table(
            rows, columns=columns, chart=chart, total=total, partial=more > 0, max_rows=max_rows
        )

    context = inspect.Parameter("ctx", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature([context, *map(_parameter, parameters, parameters.values())])
    read.__dict__["__signature__"], read.__name__ = signature, id
    return define_slice(read, label=label, href=href, description=description, role=role)


def _parameter(name: str, hint: Any) -> inspect.Parameter:
    hint, default = hint if isinstance(hint, tuple) else (hint, inspect.Parameter.empty)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=default)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(each) for each in value]
    return value.value if isinstance(value, Enum) else value


def _sqlite_uri(id: str, target: str) -> str:
    if "://" in (path := target.removeprefix("sqlite:///")):
        raise ValueError(f"{id}: database must be a SQLite file or a postgresql:// URL")
    return f"{Path(path).resolve().as_uri()}?mode=ro"


def _query_sqlite(
    url: str, sql: str, values: dict[str, Any], max_rows: int, deadline: float
) -> _Found:
    with closing(sqlite3.connect(url, uri=True, timeout=deadline - time.monotonic())) as database:
        database.set_authorizer(_authorize)
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            cursor = database.execute(sql, {name: _for_sqlite(values[name]) for name in values})
            rows = cursor.fetchmany(max_rows)
            more = sum(1 for _ in islice(cursor, COUNTED_ROWS))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise TimeoutError from error
            raise
        return _Found([column[0] for column in cursor.description], rows, more)


def _authorize(action: int, subject: str | None, *_: str | None) -> int:
    """`mode=ro` alone would still let ATTACH and VACUUM INTO make files."""
    # SQLite asks for these itself when it opens json_each or a full-text index.
    own = (action, subject) in (
        (sqlite3.SQLITE_UPDATE, "sqlite_master"),
        (sqlite3.SQLITE_PRAGMA, "data_version"),
    )
    return sqlite3.SQLITE_OK if action in _READING or own else sqlite3.SQLITE_DENY


def _for_sqlite(value: Any) -> Any:
    if isinstance(value, list | dict):
        return to_json(value).decode()
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat(" ") if isinstance(value, datetime) else to_jsonable_python(value)


def _query_postgres(
    url: str, sql: str, values: dict[str, Any], max_rows: int, deadline: float
) -> _Found:
    import psycopg

    def limit_time() -> None:
        left = max(1, int((deadline - time.monotonic()) * 1000))
        database.execute(f"SET LOCAL statement_timeout = {left}")

    statement = _TOKEN.sub(
        lambda token: f"%({token['name']})s" if token["name"] else token[0], sql.replace("%", "%%")
    )
    # The transaction is never committed, and a named cursor takes one query and nothing else.
    with closing(
        psycopg.connect(url, connect_timeout=ceil(deadline - time.monotonic()))
    ) as database:
        database.read_only = True
        try:
            with database.cursor("slice") as cursor:
                limit_time()
                cursor.execute(statement, values)
                limit_time()
                rows = cursor.fetchmany(max_rows)
                limit_time()
                more = database.execute(f"MOVE FORWARD {COUNTED_ROWS} FROM slice").rowcount
                return _Found([column.name for column in cursor.description or ()], rows, more)
        except psycopg.errors.QueryCanceled as error:
            raise TimeoutError from error
