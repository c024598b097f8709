import pytest

from tests.concierge.conftest import lab as lab
from tests.concierge.conftest import open_host as open_host


@pytest.fixture
def host(open_host, database_url):
    return open_host(database_url=database_url)
