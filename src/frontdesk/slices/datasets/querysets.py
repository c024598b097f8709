"""A Django queryset as a statement, on connections of our own with Django's settings."""

import re
from functools import cache, partial
from typing import Any

from django.db import connections
lazy import psycopg
lazy import pymysql
lazy from psycopg.sql import SQL, Identifier

from frontdesk.slices.sql.databases import address_of, database_at, require_driver
from frontdesk.slices.sql.sessions import Database
from frontdesk.slices.sql.statements import Bound, Statement, from_driver

_POSITIONAL = re.compile(r"%s|%%")


def from_queryset(id: str, queryset: Any) -> tuple[Database, Statement]:
    queryset = queryset.all()  # It may be a manager.
    if queryset._fields is None:
        queryset = queryset.values()
    connection = connections[queryset.db]
    query = queryset.query.clone()
    if not query.is_sliced and not query.distinct_fields:
        query.clear_ordering(force=True)  # A model's own order would be sorted for nothing.
    # Without `elide_empty=False`, `.none()` has no SQL.
    sql, values = query.get_compiler(connection=connection, elide_empty=False).as_sql()
    bound = (Bound(f"p{index}", value) for index, value in enumerate(values))
    return _database(id, connection), from_driver(sql, _POSITIONAL, lambda found: next(bound))


def _database(id: str, connection: Any) -> Database:
    settings = connection.settings_dict
    name = str(settings["NAME"])
    if connection.vendor == "sqlite":
        return database_at(
            *(("sqlite", name) if name.startswith("file:") else address_of(id, name))
        )
    kind = {"postgresql": "postgres", "mysql": "mysql"}.get(connection.vendor)
    if kind is None:
        raise ValueError(f"{id}: the database must be SQLite, PostgreSQL or MySQL")
    require_driver(id, kind)
    # Tests rename a database, and some hosts change its options for each tenant.
    place = repr([settings[key] for key in ("NAME", "HOST", "PORT", "USER", "OPTIONS")])
    return _server(kind, connection.alias, place)


@cache
def _server(kind: str, alias: str, place: str) -> Database:
    return database_at(kind, partial(_postgres if kind == "postgres" else _mysql, alias))


def _postgres(alias: str, seconds: int) -> Any:
    django = connections[alias]
    # Asked each time, since a backend may make a new password for each connection.
    given = django.get_connection_params()
    options = {key: given[key] for key in given.keys() - {"cursor_factory", "context"}}
    options |= {"connect_timeout": seconds, "autocommit": True}
    connection = psycopg.connect(**options)
    role = django.settings_dict["OPTIONS"].get("assume_role")
    if role:
        connection.execute(SQL("SET ROLE {}").format(Identifier(role)))
    return connection


def _mysql(alias: str, seconds: int) -> Any:
    given = connections[alias].get_connection_params()
    options = {key: given[key] for key in given.keys() - {"conv", "multi_statements"}}
    options["connect_timeout"] = seconds
    return pymysql.connect(**options)
