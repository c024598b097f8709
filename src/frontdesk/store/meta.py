"""Values that all workers share: the device key, and the hashes of plugin tokens."""

from sqlalchemy import Connection, bindparam, delete, select

from frontdesk.store import tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.upserts import upsert

_GET = Prepared(select(tables.meta.c.value).where(tables.meta.c.name == bindparam("name")))
_PUT = upsert(tables.meta, value="excluded.value")
_PUT_IF_NEW = upsert(tables.meta)


def get(connection: Connection, name: str) -> str | None:
    value: str | None = _GET.scalar(connection, name=name)
    return value


def put(connection: Connection, name: str, value: str) -> None:
    connection.execute(_PUT, {"name": name, "value": value})


def keep_first(connection: Connection, name: str, value: str) -> str:
    """Store `value` unless there is one already. Returns the one that stands."""
    connection.execute(_PUT_IF_NEW, {"name": name, "value": value})
    return get(connection, name) or value


def drop_below(connection: Connection, prefix: str, value: str) -> None:
    """Delete the values whose names start with `prefix` and that sort before `value`."""
    named = tables.meta.c.name.startswith(prefix, autoescape=True)
    connection.execute(delete(tables.meta).where(named, tables.meta.c.value < value))
