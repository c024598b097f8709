from contextlib import ExitStack

import pytest

from frontdesk.testing import ScriptedModel
from tests.concierge.host import Host


@pytest.fixture
def lab():
    """A model of this test's own, so that `lab.requests` is all that was ever sent."""
    with ScriptedModel() as lab:
        yield lab


@pytest.fixture
def open_host(lab):
    defaults = {"model": "scripted", "model_url": lab.url, "codex_url": lab.url}
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Host(**defaults | settings))


@pytest.fixture
def host(open_host):
    return open_host()
