"""From what a host calls its database to that database's one pool."""

import atexit
import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from frontdesk.slices.sql.sessions import Database

_POSTGRES = re.compile(r"^postgres(?:ql)?(?:\+\w+)?://")
_MYSQL = re.compile(r"^(?:mysql|mariadb)(?:\+\w+)?://")
_SQLITE = re.compile(r"^sqlite(?:\+\w+)?:///")


def address_of(id: str, database: Any) -> tuple[str, str]:
    """The kind and the address of a path, a URL or a SQLAlchemy engine. It opens nothing."""
    url = getattr(database, "url", database)
    if hasattr(url, "render_as_string"):
        url = url.render_as_string(hide_password=False)
    target = os.fspath(url) if isinstance(url, str | os.PathLike) else "://"
    if _POSTGRES.match(target):
        _require(id, "psycopg", "PostgreSQL", "postgres")
        return "postgres", _POSTGRES.sub("postgresql://", target)
    if _MYSQL.match(target):
        _require(id, "pymysql", "MySQL", "mysql")
        return "mysql", _MYSQL.sub("mysql://", target)
    path = _SQLITE.sub("", target)
    if "://" in path or path in ("", ":memory:"):
        raise ValueError(f"{id}: database must be a SQLite file or a postgresql:// or mysql:// URL")
    return "sqlite", str(Path(path).resolve())


@cache
def database_at(kind: str, address: str) -> Database:
    database: Database
    if kind == "postgres":
        from frontdesk.slices.sql.postgres import Postgres

        database = Postgres(address)
    elif kind == "mysql":
        from frontdesk.slices.sql.mysql import MySql

        database = MySql(address)
    else:
        from frontdesk.slices.sql.sqlite import Sqlite

        database = Sqlite(address)
    atexit.register(database.close)
    return database


def _require(id: str, driver: str, product: str, extra: str) -> None:
    if not find_spec(driver):
        raise ImportError(f"{id}: {product} needs `pip install 'frontdesk[{extra}]'`")
