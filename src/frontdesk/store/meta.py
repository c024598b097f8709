"""Values that all workers share: the device key, and the hashes of plugin tokens."""

from sqlalchemy import Connection, bindparam, select, text

from frontdesk.store import tables

_GET = select(tables.meta.c.value).where(tables.meta.c.name == bindparam("name"))
_INSERT = "INSERT INTO fd_meta (name, value) VALUES (:name, :value) ON CONFLICT (name) DO "


def get(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(_GET, {"name": name})
    return value


def put(connection: Connection, name: str, value: str) -> None:
    connection.execute(text(_INSERT + "UPDATE SET value = :value"), {"name": name, "value": value})


def keep_first(connection: Connection, name: str, value: str) -> str:
    """Store `value` unless there is one already. Returns the one that stands."""
    connection.execute(text(_INSERT + "NOTHING"), {"name": name, "value": value})
    return get(connection, name) or value
