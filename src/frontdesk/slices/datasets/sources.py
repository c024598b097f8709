"""A dataset's rows for one user, as a statement and the database that runs it."""

import asyncio
import inspect
import re
from typing import Any, NamedTuple

from sqlalchemy import Dialect
from sqlalchemy.dialects import registry
from sqlalchemy.sql import ClauseElement

from frontdesk.slices.contract import SliceContext
from frontdesk.slices.datasets.dataset import Dataset
from frontdesk.slices.sql.databases import database_at
from frontdesk.slices.sql.sessions import Database
from frontdesk.slices.sql.statements import (
    Bound,
    Statement,
    actor_values,
    from_driver,
    split,
    with_values,
)
lazy from frontdesk.slices.datasets.querysets import from_queryset

_DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql.psycopg", "mysql": "mysql.pymysql"}
_NAMED = re.compile(r"%\(([^)]+)\)s|%%")


class Source(NamedTuple):
    database: Database
    statement: Statement
    from_django: bool = False


def source_of(dataset: Dataset, context: SliceContext) -> Source:
    rows = dataset.sql(context) if callable(dataset.sql) else dataset.sql
    if inspect.iscoroutine(rows):
        rows = asyncio.run(rows)
    if hasattr(rows, "values_list"):
        return Source(*from_queryset(dataset.id, rows), from_django=True)
    rows = getattr(rows, "statement", rows)  # A query of SQLAlchemy's older kind.
    if dataset.address is None:
        raise ValueError(f"{dataset.id}: only a Django queryset can do without a database")
    database = database_at(*dataset.address)
    if isinstance(rows, ClauseElement):
        return Source(database, _from_sqlalchemy(rows, database.kind))
    if not isinstance(dataset.sql, str):
        # Text that a function has put together is how values end up in SQL.
        raise TypeError(f"{dataset.id}: sql must return a SQLAlchemy select or a Django queryset")
    return Source(database, with_values(split(rows, database.kind), actor_values(context.actor)))


def _from_sqlalchemy(select: ClauseElement, kind: str) -> Statement:
    dialect_class: Any = registry.load(_DRIVERS[kind])
    dialect: Dialect = dialect_class(paramstyle="pyformat", dbapi=dialect_class.import_dbapi())
    compiled: Any = select.compile(dialect=dialect)
    expanded = compiled.construct_expanded_state(escape_names=False)
    processors = dict(compiled._bind_processors) | dict(expanded.processors)
    escaped = compiled.escaped_bind_names
    values = {
        escaped.get(name, name): processors[name](value) if name in processors else value
        for name, value in expanded.parameters.items()
    }
    return from_driver(expanded.statement, _NAMED, lambda found: Bound(found[1], values[found[1]]))
