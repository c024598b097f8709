"""From what a host calls its database to that database's one pool."""

import atexit
import os
import re
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from frontdesk.slices.sql.sessions import Connect, Database
lazy from frontdesk.slices.sql import mysql, postgres
lazy from frontdesk.slices.sql.sqlite import Sqlite

Address = tuple[str, Any]
"""The kind of database, and a path, a URL or an engine."""

_SERVERS = {
    "postgres": (re.compile(r"^postgres(?:ql)?(?:\+\w+)?://"), "postgresql://"),
    "mysql": (re.compile(r"^(?:mysql|mariadb)(?:\+\w+)?://"), "mysql://"),
}
_DRIVERS = {"postgres": "psycopg", "mysql": "pymysql"}
_SQLITE = re.compile(r"^sqlite(?:\+\w+)?:///")


def address_of(id: str, database: Any) -> Address:
    """Of a path, a URL or a SQLAlchemy engine. It opens nothing."""
    url = getattr(database, "url", database)
    if hasattr(url, "render_as_string"):
        url = url.render_as_string(hide_password=False)
    target = os.fspath(url) if isinstance(url, str | os.PathLike) else "://"
    for kind, (start, plain_start) in _SERVERS.items():
        if start.match(target):
            require_driver(id, kind)
            is_sync_engine = hasattr(database, "pool") and not database.dialect.is_async
            if is_sync_engine and database.driver == _DRIVERS[kind]:
                return kind, database
            return kind, start.sub(plain_start, target)
    path = _SQLITE.sub("", target)
    if "://" in path or path in ("", ":memory:"):
        raise ValueError(f"{id}: database must be a SQLite file or a postgresql:// or mysql:// URL")
    return "sqlite", str(Path(path).resolve())


def require_driver(id: str, kind: str) -> None:
    if not find_spec(_DRIVERS[kind]):
        raise ImportError(f"{id}: this database needs `pip install 'frontdesk[{kind}]'`")


@cache
def database_at(kind: str, place: Any) -> Database:
    """`place` is as in an `Address`, or a function that connects."""
    connect: Connect = partial(_from_engine, place) if hasattr(place, "pool") else place
    database: Database
    if kind == "postgres":
        database = postgres.Postgres(postgres.by_url(place) if isinstance(place, str) else connect)
    elif kind == "mysql":
        database = mysql.MySql(mysql.by_url(place) if isinstance(place, str) else connect)
    else:
        database = Sqlite(place)
    atexit.register(database.close)
    return database


def _from_engine(engine: Any, seconds: int) -> Any:
    """Made as the host makes its own, with its arguments and listeners, and never given back."""
    lent = engine.pool.recreate().connect()
    connection = lent.driver_connection
    lent.detach()
    connection.commit()
    return connection
