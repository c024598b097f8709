"""A real browser, in front of an application that has Frontdesk mounted at /desk."""

import pytest
from playwright.sync_api import expect, sync_playwright

from frontdesk import Actor, testing
from frontdesk.core.settings import GatewaySettings
from frontdesk.core.wire import new_id
from frontdesk.testing import programs
from tests.browser.host import Host
from tests.browser.tab import Tab
from tests.gateway.client import another_client

# On a busy machine, a gateway's first turn alone can take half a minute.
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
UNWANTED_FEATURES = (
    # Each new profile would load two pages for its address bar, which costs more than our page.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    # This list replaces Playwright's. These of it keep input steady and the browser off the net.
    "AimEnabled",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
)


@pytest.fixture(scope="package")
def browser():
    # Not for the session: Playwright keeps an event loop in this thread, which async tests need.
    with sync_playwright() as playwright:
        switches = [f"--disable-features={','.join(UNWANTED_FEATURES)}"]
        yield playwright.chromium.launch(executable_path=programs.chromium(), args=switches)


@pytest.fixture(scope="module")
def openclaw():
    """No gateway, unless a module overrides this."""
    return GatewaySettings(enabled=False)


@pytest.fixture(scope="module")
def gateway_calls(gateway):
    with another_client(gateway) as call:
        yield call


@pytest.fixture(scope="module")
def host(model, openclaw, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    app = Host(data_dir=folder, model="scripted", model_url=model.url, openclaw=openclaw)
    with testing.serve(app) as app.url:
        yield app


@pytest.fixture
def new_tab(browser):
    """Opens tabs, each in its own profile. A script error or a blocked request fails the test."""
    contexts, faults = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_tab(**options):
        defaults = {"locale": "en-US", "reduced_motion": "reduce"}
        context = browser.new_context(**defaults | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", note)
        contexts.append(context)
        return Tab(context.new_page())

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def visit(new_tab, host):
    """Opens a path of the host as one of its users. Each test has a team of its own."""
    team = new_id()

    def visit(path, *roles, user="clerk", name=None, **options):
        tab = new_tab(**options)
        tab.log_in(Actor(user, name=name, team=team, roles=roles), host.url)
        tab.page.goto(host.url + path)
        return tab

    return visit
