"""Brings a database to this release's schema, once, however many workers start together."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from frontdesk.core.errors import StoreError

HEAD = "0002"
VERSION_TABLE = "fd_version"
_POSTGRES_LOCK = 0x66726F6E74


def version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return found


def upgrade(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(text("SET LOCAL lock_timeout = 0"))
        connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})"))
    found = version(connection)
    if found == HEAD:
        return
    if found and found > HEAD:
        raise StoreError("The database was written by a newer Frontdesk. Upgrade this one.")
    # Alembic takes longer to import than a start without it takes in all.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, HEAD)
