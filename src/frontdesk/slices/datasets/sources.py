"""A dataset's rows for one user, as a statement and the database that runs it."""

import asyncio
import inspect
import re
from typing import Any, NamedTuple

from sqlalchemy import URL, Dialect
from sqlalchemy.dialects import registry
from sqlalchemy.sql import ClauseElement

from frontdesk.slices.contract import SliceContext
from frontdesk.slices.datasets.dataset import Dataset
from frontdesk.slices.sql.databases import address_of, database_at
from frontdesk.slices.sql.sessions import Database
from frontdesk.slices.sql.statements import Bound, Statement, actor_values, split, with_values

_DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql.psycopg", "mysql": "mysql.pymysql"}
_NAMED = re.compile(r"%\(([^)]+)\)s|%%")
_POSITIONAL = re.compile(r"%s|%%")
_LIBPQ = ("sslmode", "sslrootcert", "sslcert", "sslkey", "options", "service", "passfile")


class Source(NamedTuple):
    database: Database
    statement: Statement
    from_django: bool = False


def source_of(dataset: Dataset, context: SliceContext) -> Source:
    rows = dataset.sql(context) if callable(dataset.sql) else dataset.sql
    if inspect.iscoroutine(rows):
        rows = asyncio.run(rows)
    if hasattr(rows, "query") and hasattr(rows, "values_list"):
        return _from_django(dataset.id, rows)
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
    return _pieces(expanded.statement, _NAMED, lambda found: Bound(found[1], values[found[1]]))


def _from_django(id: str, queryset: Any) -> Source:
    from django.db import connections

    if queryset._fields is None:
        queryset = queryset.values()
    connection = connections[queryset.db]
    query = queryset.query.clone()
    if not query.is_sliced and not query.distinct_fields:
        query.clear_ordering(force=True)  # A model's own order would be sorted for nothing.
    # Without `elide_empty=False`, `.none()` has no SQL.
    sql, values = query.get_compiler(connection=connection, elide_empty=False).as_sql()
    numbered = enumerate(values)
    statement = _pieces(sql, _POSITIONAL, lambda found: _numbered(*next(numbered)))
    return Source(database_at(*_django_address(id, connection)), statement, from_django=True)


def _numbered(index: int, value: Any) -> Bound:
    return Bound(f"p{index}", value)


def _django_address(id: str, connection: Any) -> tuple[str, str]:
    settings = connection.settings_dict
    if connection.vendor == "sqlite":
        name = str(settings["NAME"])
        return ("sqlite", name) if name.startswith("file:") else address_of(id, name)
    host = settings["HOST"] or ""
    options = {name: str(value) for name, value in settings["OPTIONS"].items() if name in _LIBPQ}
    if host.startswith("/"):
        options["unix_socket" if connection.vendor == "mysql" else "host"] = host
    if connection.vendor == "mysql" and isinstance(settings["OPTIONS"].get("ssl"), dict):
        options |= {f"ssl_{name}": str(value) for name, value in settings["OPTIONS"]["ssl"].items()}
    url = URL.create(
        connection.vendor,
        settings["USER"] or None,
        settings["PASSWORD"] or None,
        None if host.startswith("/") else host or None,
        int(settings["PORT"]) if settings["PORT"] else None,
        settings["NAME"],
        options,
    )
    return address_of(id, url)


def _pieces(sql: str, placeholder: re.Pattern[str], bound: Any) -> Statement:
    pieces: list[str | Bound] = []
    start = 0
    for found in placeholder.finditer(sql):
        pieces += [sql[start : found.start()], "%" if found[0] == "%%" else bound(found)]
        start = found.end()
    return (*pieces, sql[start:])
