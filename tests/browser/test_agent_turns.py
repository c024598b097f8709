"""What can be done with an agent's turns, on the real gateway."""

import re

import pytest
from playwright.sync_api import expect

from frontdesk.core.actor import OPERATOR
from frontdesk.core.wire import new_id
from frontdesk.testing import Hold
from frontdesk.testing.gateway_config import SECOND_MODEL
from tests.browser.host import ASK_USER, PIXEL
from tests.relay import Relay

NEW_CHAT = "/desk/openclaw?session="
OWN_CHAT = "/desk/?session="


@pytest.fixture(scope="module")
def relay(gateway):
    with Relay(gateway) as relay:
        yield relay


@pytest.fixture(scope="module")
def openclaw(relay):
    return relay.settings()


def key_of(tab):
    return tab.page.url.partition("session=")[2]


def test_a_user_edits_changes_model_pins_and_deletes(visit, model):
    script = model.script("From the second model.")
    tab = visit(OWN_CHAT)
    tab.ask("One")
    tab.ask("Two")
    tab.questions.last.get_by_role("button", name="Edit message").click()
    tab.page.get_by_role("textbox", name="Edit message").fill("Second")
    tab.button("Save and send").click()
    expect(tab.answers).to_have_text(["You said: One", "You said: Second"])
    tab.button("Previous version").click()
    expect(tab.bubbles).to_have_text(["One", "Two"])
    tab.button("Next version").click()
    expect(tab.bubbles).to_have_text(["One", "Second"])
    expect(tab.chats.get_by_role("link")).to_have_count(1)

    with tab.page.expect_response("**/currychat.sessions.patch"):
        tab.page.get_by_label("Model", exact=True).select_option(SECOND_MODEL)
    tab.ask(script.marker)
    assert script.requests[0].body["model"] == "second"
    tab.button("Good answer").last.click()
    tab.choose("Pin")
    expect(tab.chats.get_by_role("heading")).to_have_text(["Pinned"])
    tab.page.reload()
    expect(tab.page.get_by_label("Model", exact=True)).to_have_value(SECOND_MODEL)
    expect(tab.button("Good answer").last).to_have_attribute("aria-pressed", "true")

    tab.choose("Delete")
    tab.button("Delete").click()
    expect(tab.chats).to_have_text("No chats yet.")


def test_a_cancelled_message_stands_after_the_answer_and_an_operator_is_named(visit, model):
    hold = Hold()
    first = model.script("The answer.", hold)
    tab = visit(OWN_CHAT, name="Kim")
    tab.send(first.marker)
    expect(tab.answers).to_have_text(["The answer."])
    tab.send("B")
    tab.send("C")
    tab.questions.nth(1).get_by_role("button", name="Cancel").click()
    expect(tab.questions.nth(1)).to_contain_text("Cancelled")
    hold.release()
    in_order = [first.marker, "The answer.", "B", "C", "You said: C"]
    for _ in ("as it streamed", "from history"):
        expect(tab.timeline.locator(".bubble, .markdown")).to_have_text(in_order)
        expect(tab.replies).to_have_count(2)
        expect(tab.replies.last).to_have_attribute("data-status", "completed")
        tab.page.reload()

    operator = visit(NEW_CHAT + key_of(tab), OPERATOR, user="manager", name="Lee")
    expect(operator.page.get_by_text("This chat belongs to Kim")).to_be_visible()
    operator.ask("From support")
    names = operator.questions.locator(".byline strong")
    expect(names.first).to_have_text("Kim")
    expect(names.last).to_have_text("You")
    expect(tab.questions.last.locator(".byline")).to_contain_text("LeeOperator")


def test_an_agent_asks_in_a_form_and_sends_a_picture(visit, model, gateway):
    picture = gateway.state_dir / "workspace-main" / f"{new_id()}.png"
    picture.parent.mkdir(exist_ok=True)
    picture.write_bytes(PIXEL)
    script = model.script(ASK_USER, f"Here.\nMEDIA:{picture}")
    tab = visit(NEW_CHAT, OPERATOR)
    tab.hide()
    tab.send(script.marker)
    form = tab.page.get_by_role("form", name="has a question")
    expect(tab.page).to_have_title(re.compile("^● Answer needed"))
    expect(tab.button("Answer")).to_be_disabled()
    form.get_by_label("Large").check()
    tab.button("Answer").click()
    expect(form).to_have_count(0)
    expect(tab.replies.get_by_role("img")).to_have_js_property("naturalWidth", 1)
    assert "Large" in script.requests[-1].results[-1]

    tab.page.reload()
    tab.replies.get_by_role("img").click()
    with tab.page.expect_download() as download:
        tab.button("Download").click()
    assert download.value.path().read_bytes() == PIXEL


def test_an_operator_completes_commands_follows_another_client_and_searches(visit, model, gateway):
    word = f"quokka{new_id()}"
    hold = Hold()
    tab = visit(NEW_CHAT, OPERATOR)
    tab.composer.fill("/sta")
    expect(tab.page.get_by_role("option", name="/status")).to_be_visible()
    tab.page.keyboard.type("tu")
    tab.page.keyboard.press("Enter")
    expect(tab.composer).to_have_value(re.compile(r"^/status ?$"))
    expect(tab.questions).to_have_count(0)

    tab.ask("Hello")
    script = model.script(f"About the {word}", hold, ", and more.")
    gateway.call(
        "chat.send",
        {"sessionKey": key_of(tab), "message": script.marker, "idempotencyKey": new_id()},
    )
    expect(tab.answers.last).to_have_text(f"About the {word}")
    expect(tab.questions.last.locator(".byline strong")).to_have_text("Another client")
    expect(tab.button("Stop")).to_be_visible()
    hold.release()
    expect(tab.button("Stop")).to_be_hidden()
    expect(tab.answers).to_have_text(["You said: Hello", f"About the {word}, and more."])

    tab.page.get_by_role("searchbox").fill(word)
    expect(tab.chats.get_by_role("link")).to_contain_text([word])


def test_a_users_page_follows_the_gateway_going_away_and_forgetting(visit, relay, gateway):
    tab = visit(OWN_CHAT)
    tab.ask("Before")
    relay.refusing = True
    try:
        relay.cut()
        expect(tab.page.get_by_role("alert")).to_contain_text("The assistant is not available")
        expect(tab.composer).to_be_disabled()
        expect(tab.page.locator("main")).not_to_contain_text("OpenClaw")
    finally:
        relay.refusing = False
    expect(tab.composer).to_be_enabled()

    gateway.call("sessions.reset", {"key": key_of(tab)})
    tab.ask("After")
    tab.page.reload()
    parts = tab.timeline.locator(".bubble, .fresh-start")
    expect(parts).to_have_text(["Before", re.compile("remembers nothing"), "After"])
