import pytest

from tests.site import Site


@pytest.fixture(scope="module")
def site(gateway, tmp_path_factory):
    with Site(openclaw=gateway.settings, data_dir=tmp_path_factory.mktemp("data")) as served:
        yield served


@pytest.fixture
def owner(site):
    return site.owner
