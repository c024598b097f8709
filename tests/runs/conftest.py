import pytest

from tests.runs.cluster import Cluster


@pytest.fixture
async def cluster(database_url, tmp_path):
    workers = Cluster(database_url, tmp_path)
    yield workers
    await workers.close()
