"""Frontdesk alone at the root of a server, behind the owner's sign-in link."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from frontdesk import Desk, testing
from frontdesk.core.settings import GatewaySettings
from frontdesk.testing import Hold, Say, wait_until
from frontdesk.testing.process import free_port

TOKEN = "the-owners-token-for-these-tests"


@pytest.fixture
def serve_desk():
    with ExitStack() as stack:
        yield lambda openclaw: stack.enter_context(
            testing.serve(Desk(token=TOKEN, openclaw=openclaw))
        )


def test_send_a_file_reload_in_mid_reply_and_stop_the_next(serve_desk, gateway, model, new_tab):
    url, tab = serve_desk(gateway.settings), new_tab()
    middle = Hold()
    first = model.script(Say("The first half, ", pieces=4), middle, Say("and the rest.", pieces=3))
    tab.page.goto(f"{url}/?token={TOKEN}")
    tab.link("OpenClaw").click()
    tab.link("New chat").click()
    assert TOKEN not in tab.page.url

    tab.choose_plain_agent()
    tab.attach("notes.txt", b"The safe opens with 8-3-1.")
    tab.send(first.marker)
    expect(tab.answers).to_have_text(["The first half,"])
    assert "The safe opens with 8-3-1." in str(first.requests[0].body)

    tab.page.reload()
    expect(tab.answers).to_have_text(["The first half,"])
    expect(tab.button("Stop")).to_be_visible()
    middle.release()
    expect(tab.replies).to_have_attribute("data-status", "completed")
    expect(tab.answers).to_have_text(["The first half, and the rest."])
    expect(tab.questions).to_contain_text(["notes.txt"])
    assert len(first.requests) == 1

    second = model.script("This one never ends.", Hold())
    tab.send(second.marker)
    expect(tab.answers.last).to_have_text("This one never ends.")
    tab.button("Stop").click()
    expect(tab.replies.last).to_contain_text("Stopped")
    wait_until(lambda: second.hung_up)

    tab.page.reload()
    expect(tab.answers).to_have_text(["The first half, and the rest.", "This one never ends."])
    expect(tab.replies.last).to_contain_text("Stopped")
    expect(tab.questions.locator(".bubble")).to_have_text([first.marker, second.marker])
    assert tab.downloaded(tab.page.get_by_title("Download notes.txt").click).endswith("8-3-1.")


@pytest.mark.parametrize(
    ("configured", "heading", "state"),
    [
        (False, "OpenClaw is not set up yet", "Not set up"),
        (True, "OpenClaw Runtime cannot be reached", "Unreachable"),
    ],
)
def test_no_gateway_is_a_calm_state(serve_desk, new_tab, configured, heading, state):
    port = free_port()
    absent = GatewaySettings(enabled=configured, base_url=f"http://127.0.0.1:{port}")
    url, tab = serve_desk(absent), new_tab()
    tab.page.goto(f"{url}/?token={TOKEN}")
    tab.page.goto(f"{url}/openclaw")

    expect(tab.page.get_by_role("heading", name=heading)).to_be_visible()
    expect(tab.page.get_by_role("region", name="Runtime")).to_contain_text(state)
    expect(tab.composer).to_be_disabled()
    expect(tab.page.locator(".problem")).to_have_count(0)
    assert str(port) not in tab.page.content()
