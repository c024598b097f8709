"""Brings a database to this release's schema, once, however many workers start together."""

from importlib import import_module

from sqlalchemy import Connection, inspect, text

from frontdesk.core.errors import StoreError

_STEPS = ("0001_first_schema", "0002_trust")
HEAD = _STEPS[-1][:4]
VERSION_TABLE = "fd_version"
_VERSION_COLUMN = "version_num VARCHAR(32) NOT NULL PRIMARY KEY"
_POSTGRES_LOCK = 0x66726F6E74


def version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return found


def upgrade(connection: Connection, to: str = HEAD) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(text("SET LOCAL lock_timeout = 0"))
        connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})"))
    found = version(connection)
    if found == to:
        return
    if found and found > HEAD:
        raise StoreError("The database was written by a newer Frontdesk. Upgrade this one.")
    if not found:
        connection.execute(text(f"CREATE TABLE {VERSION_TABLE} ({_VERSION_COLUMN})"))
        connection.execute(text(f"INSERT INTO {VERSION_TABLE} VALUES ('')"))
    for name in _STEPS:
        if (found or "") < name[:4] <= to:
            import_module(f"{__name__}.versions.{name}").upgrade(connection)
    connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = :to"), {"to": to})
