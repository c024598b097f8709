import pytest

from frontdesk.store.database import Database


@pytest.fixture
async def database(database_url, tmp_path):
    opened = Database(database_url, tmp_path)
    await opened.migrate()
    yield opened
    opened.close()
