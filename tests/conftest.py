"""Fixtures for every test: a scratch home, and the real programs that Frontdesk talks to."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from frontdesk import testing
from frontdesk.testing import MissingProgram, programs
from tests.relay import PROXY_ADDRESS
from tests.rigs.postgres import ScratchPostgres

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests wait for a quarter of their time."""
    cores = yield
    return cores and cores + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A missing program skips the test and says what to install. In CI it is a failure."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance(MissingProgram) and not os.environ.get("CI"):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], f"Skipped: {call.excinfo.value}")
    return report


def _move_into(folder, patch):
    (folder / "home").mkdir()
    patch.setenv("HOME", str(folder / "home"))
    patch.chdir(folder)
    for name in list(os.environ):
        if name.startswith(("FRONTDESK_", "OPENCLAW_")):
            patch.delenv(name)


@pytest.fixture(scope="session", autouse=True)
def real_environment(tmp_path_factory):
    """Moves wider fixtures to a scratch home too. Gives the old environment, for installers."""
    real = dict(os.environ)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(programs.cache_dir().parent))
        if not any(name.lower() == "npm_config_userconfig" for name in real):
            patch.setenv("NPM_CONFIG_USERCONFIG", str(Path.home() / ".npmrc"))
        _move_into(tmp_path_factory.mktemp("session"), patch)
        yield real


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has an empty home, an empty working folder and none of our variables."""
    _move_into(tmp_path_factory.mktemp("scratch"), monkeypatch)
    return Path.home()


@pytest.fixture(scope="session")
def model():
    with testing.ScriptedModel() as model:
        yield model


@pytest.fixture(scope="session")
def gateway(model):
    """One gateway for all. A test that stops or reconfigures it puts it back."""
    config = {"gateway": {"trustedProxies": [PROXY_ADDRESS]}}
    with testing.ScratchGateway(model.url, config) as gateway:
        yield gateway


@pytest.fixture(scope="session")
def postgres():
    with ScratchPostgres() as postgres:
        yield postgres


@pytest.fixture
def postgres_url(postgres):
    url = postgres.create_database()
    yield url
    postgres.start()
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """The `database_url` setting, once for each database."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None
