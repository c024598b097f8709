"""The main journeys, in Firefox and WebKit."""

import pytest
from selenium.webdriver import Keys

from frontdesk import Actor
from frontdesk.core.actor import ADMIN, OPERATOR
from frontdesk.core.wire import new_id
from frontdesk.testing import Call, Hold, wait_until
from tests.browser import engines
from tests.browser.host import cookie_of
from tests.browser.screens import ANSWER

pytestmark = pytest.mark.browsers


@pytest.fixture(scope="module")
def openclaw(gateway):
    return gateway.settings


@pytest.fixture(scope="module", params=[engines.firefox, engines.webkit])
def engine(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as browser:
        browser.set_window_size(1200, 900)
        yield browser


@pytest.fixture
def window(engine, host):
    window = engines.Window(engine)
    window.open(f"{host.url}/shop/sales")
    user = Actor("manager", team=new_id(), roles={ADMIN, OPERATOR})
    engine.add_cookie({"name": "login", "value": cookie_of(user), "path": "/"})
    yield window
    assert window.faults() == []


def test_an_answer_outlives_a_reload_and_is_checked_rated_and_renamed(window, host, model):
    hold = Hold()
    window.open(f"{host.url}/desk/")
    window.send(model.script(Call("read_sales"), "First of all. ", hold, ANSWER).marker)
    window.see(".markdown", "First of all.")
    window.reload()
    window.see(".markdown", "First of all.")
    hold.release()
    for part in (".figure.unchecked", "mfrac", ".hljs-keyword", "svg .series"):
        window.see(part)

    window.press("$12k")
    window.see("dialog[open] mark", "040.00")
    window.press("Close", "dialog button")
    window.press("Good answer")
    window.see("[aria-pressed=true]", "Good answer")
    window.press("Chat actions")
    window.press("Rename", "[role=menuitem]")
    window.replace("dialog[open] input", "Stores")
    window.see("h1", "Stores")


def test_the_drawer_streams_stops_edits_and_closes(window, host, model):
    endless = model.script("This never ends.", Hold())
    window.open(f"{host.url}/shop/sales")
    window.press("Ask us")
    window.send(endless.marker)
    window.see(".markdown", "This never ends.")
    window.press("Stop")
    window.see(".message.assistant[data-status=stopped]")
    window.press("Edit message")
    window.replace(".editor textarea", "Shorter")
    window.see(".markdown", "You said: Shorter")

    window.see(".composer textarea").send_keys("Half a thought")
    window.open(f"{host.url}/shop/orders")
    composer = window.see(".composer textarea")
    assert composer.get_property("value") == "Half a thought"
    composer.send_keys(Keys.ESCAPE)
    window.see(".launcher")


def test_an_operator_sends_a_file_to_an_agent(window, host, model, tmp_path):
    script = model.script(Call("exec", {"command": "echo hello"}), "I have it.")
    notes = tmp_path / "notes.txt"
    notes.write_text("The safe opens with 8-3-1.")
    window.open(f"{host.url}/desk/openclaw?session=")
    window.see("button", "Attach files")
    window.browser.find_element("css selector", "input[type=file]").send_keys(str(notes))
    window.see(".composer .file", "notes.txt")
    window.send(script.marker)
    window.see(".message[data-status=completed]", "I have it.")
    window.see(".tool-status", "Done")
    assert "8-3-1" in str(script.requests[0].body)


def test_an_admin_switches_a_slice_off(window, host):
    window.open(f"{host.url}/desk/settings?section=concierge")
    window.press("Payroll", "[role=switch]")
    window.press("Save changes")
    window.see("[role=status]", "The settings were saved.")
    window.reload()
    wait_until(lambda: window.has("[role=switch]:not(:checked)", "Payroll"))
