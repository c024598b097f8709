import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from frontdesk.core.errors import StoreError
from frontdesk.store import meta, migrations, tables
from frontdesk.store.database import Database


async def test_the_migrations_build_the_tables_that_the_queries_use(database):
    def differences(connection):
        options = {
            "version_table": migrations.VERSION_TABLE,
            "include_name": lambda name, *_: (
                not (name or "").startswith(("fd_search_index", "lexemes"))
            ),
        }
        context = MigrationContext.configure(connection, opts=options)
        return compare_metadata(context, tables.metadata)

    assert await database.read(differences) == []


async def test_workers_that_start_together_share_one_schema_and_one_key(database_url, tmp_path):
    async def start(name):
        database = Database(database_url, tmp_path)
        try:
            await database.migrate()
            return await database.write(meta.keep_first, "key", name)
        finally:
            database.close()

    assert len(set(await asyncio.gather(*map(start, "abcd")))) == 1


async def test_a_database_from_a_later_release_is_refused(database):
    await database.write(lambda c: c.execute(text("UPDATE fd_version SET version_num = '9999'")))
    with pytest.raises(StoreError, match="newer Frontdesk"):
        await database.migrate()


async def test_a_failed_write_leaves_nothing_and_logs_no_value(database, caplog):
    def half(connection):
        meta.put(connection, "name", "private words")
        connection.execute(tables.meta.insert(), {"name": "name", "value": "private words"})

    with pytest.raises(StoreError):
        await database.write(half)
    assert await database.read(meta.get, "name") is None
    assert "database failed" in caplog.text
    assert "private" not in caplog.text
