from contextlib import ExitStack

import pytest

from frontdesk import Table
from frontdesk.core.wire import new_id
from frontdesk.models import exchange
from frontdesk.testing import ScriptedModel
from frontdesk.testing.model import echo
from tests.concierge.host import Host

APIS = ["responses", "chat", "anthropic"]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(exchange, "WAITS_SECONDS", (0.01, 0.02, 0.04))


@pytest.fixture(scope="session")
def shared_lab():
    with ScriptedModel() as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    """A scripted model. Every request that it gets in a test must be a valid one."""
    from tests.models import strict

    shared_lab.default = echo
    shared_lab.requests.clear()
    yield shared_lab
    for request in shared_lab.requests:
        strict.check(request.api, request.body)


@pytest.fixture(scope="module", params=APIS)
def api(request):
    return request.param


@pytest.fixture(scope="module")
def host(api, shared_lab, tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("data")
    with Host(model="m", model_url=shared_lab.url, model_api=api, data_dir=data_dir) as host:

        @host.desk.slice()
        def orders(days: int = 7) -> Table:
            """Every order."""
            return Table([{"order": f"order {n}", "days": days} for n in range(1000)])

        @host.desk.slice()
        def handbook() -> str:
            """The handbook."""
            return "Tents are returned clean and dry. " * 1500

        yield host


@pytest.fixture
def team():
    return new_id()


@pytest.fixture
def clerk(host, lab, team):
    return host.user(team=team)


@pytest.fixture
def open_host(lab):
    defaults = {"model": "m", "model_url": lab.url}
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Host(**defaults | settings))
