import pytest

from tests.gateway.client import another_client
from tests.relay import Relay
from tests.site import Site


@pytest.fixture(scope="module")
def site(gateway, tmp_path_factory):
    with Site(openclaw=gateway.settings, data_dir=tmp_path_factory.mktemp("data")) as served:
        yield served


@pytest.fixture
def owner(site):
    return site.owner


@pytest.fixture
def relay(gateway):
    with Relay(gateway) as relay:
        yield relay


@pytest.fixture
def relayed(relay):
    """A desk whose gateway is behind `relay`."""
    with Site(openclaw=relay.settings()) as site:
        yield site


@pytest.fixture
def gateway_calls(gateway):
    with another_client(gateway) as call:
        yield call
