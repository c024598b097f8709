"""What can be done with an agent's turns, on the real gateway."""

import re

import pytest
from playwright.sync_api import expect

from frontdesk.core.actor import ADMIN, AUDITOR, OPERATOR
from frontdesk.core.wire import new_id
from frontdesk.testing import Fail, Hold, wait_until
from frontdesk.testing.gateway_config import SECOND_MODEL
from tests.browser.host import ASK_USER, PIXEL
from tests.relay import Relay
from tests.site import Caller

NEW_CHAT = "/desk/openclaw?session="
OWN_CHAT = "/desk/?session="
DRAWER = "/shop/sales?agent=desk"


@pytest.fixture(scope="module")
def relay(gateway):
    with Relay(gateway) as relay:
        yield relay


@pytest.fixture(scope="module")
def openclaw(relay):
    return relay.settings()


@pytest.mark.parametrize(("path", "roles"), [(NEW_CHAT, [OPERATOR]), (OWN_CHAT, [])])
def test_a_chat_is_edited_regenerated_given_another_model_and_pinned(visit, model, path, roles):
    script = model.script("From the second model.")
    first = f"One {new_id()}"
    tab = visit(path, *roles)
    if roles:
        tab.choose_plain_agent()
    tab.ask(first)
    tab.ask("Two")
    tab.edit(tab.questions.last, "Second")
    expect(tab.answers).to_have_text([f"You said: {first}", "You said: Second"])
    tab.replies.last.get_by_role("button", name="Regenerate").click()
    expect(tab.questions.last).to_contain_text("3 of 3")
    for shown in ("2 of 3", "1 of 3"):
        tab.button("Previous version").click()
        expect(tab.questions.last).to_contain_text(shown)
    expect(tab.bubbles).to_have_text([first, "Two"])
    tab.button("Next version").click()
    expect(tab.bubbles).to_have_text([first, "Second"])
    expect(tab.chats.get_by_role("link", name=first)).to_have_count(1)

    with tab.page.expect_response(lambda it: SECOND_MODEL in (it.request.post_data or "")):
        tab.page.get_by_label("Model", exact=True).select_option(SECOND_MODEL)
    tab.ask(script.marker)
    assert script.requests[0].body["model"] == "second"
    tab.button("Good answer").last.click()
    expect(tab.button("Good answer").last).to_have_attribute("aria-pressed", "true")
    tab.choose("Pin")
    pinned = tab.chats.locator("div", has=tab.page.get_by_role("heading", name="Pinned"))
    expect(pinned).to_contain_text(first)
    tab.page.reload()
    expect(tab.page.get_by_label("Model", exact=True)).to_have_value(SECOND_MODEL)
    expect(tab.button("Good answer").last).to_have_attribute("aria-pressed", "true")
    tab.choose("Unpin")
    expect(pinned.filter(has_text=first)).to_have_count(0)


def test_the_drawer_changes_model_retries_edits_shows_files_and_deletes(visit, model, gateway):
    failing = model.script(Fail(400, times=1), "It worked.")
    last = model.script(Fail(400, times=1), "That too.")
    tab = visit(DRAWER)
    tab.button("Ask us").click()
    tab.send(failing.marker)
    expect(tab.timeline.locator(".problem")).to_be_visible()
    assert failing.requests[0].api == "chat"
    with tab.page.expect_response("**/currychat.sessions.patch"):
        tab.page.get_by_label("Model", exact=True).select_option(SECOND_MODEL)
    tab.ask("In between")
    tab.button("Retry").click()
    expect(tab.answers).to_have_text(["You said: In between", "It worked."])
    expect(tab.bubbles).to_have_text(["In between", failing.marker])
    assert [request.body["model"] for request in failing.requests] == ["scripted", "second"]

    # The last turn is retried in a new version, where the agent has not seen it before.
    tab.send(last.marker)
    tab.button("Retry").click()
    expect(tab.answers.last).to_have_text("That too.")
    expect(tab.questions.last).to_contain_text("2 of 2")
    assert str(last.requests[-1].body["messages"]).count(last.marker) == 1

    report = gateway.state_dir / "workspace-desk" / f"{new_id()}.csv"
    report.write_text("day,units")
    sending = model.script(f"Here.\nMEDIA:{report}")
    tab.edit(tab.questions.last, sending.marker)
    expect(tab.replies.get_by_title(f"Download {report.name}")).to_be_visible()
    tab.page.reload()
    expect(tab.bubbles).to_have_text(["In between", failing.marker, sending.marker])
    download = tab.replies.get_by_title(f"Download {report.name}")
    with tab.page.expect_request("**/api/files/*") as fetched:
        assert tab.downloaded(download.click) == "day,units"
    stranger = visit("/desk/healthz", ADMIN, AUDITOR, user="manager")
    assert stranger.page.request.get(fetched.value.url).status == 404

    tab.choose("Delete")
    tab.button("Delete").click()
    tab.button("Past chats").click()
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

    operator = visit(NEW_CHAT + tab.session, OPERATOR, user="manager", name="Lee")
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


def test_an_operator_completes_commands_stops_another_client_and_searches(
    visit, model, gateway_calls
):
    word = f"quokka{new_id()}"
    tab = visit(NEW_CHAT, OPERATOR)
    tab.composer.fill("/sta")
    expect(tab.page.get_by_role("option", name="/status")).to_be_visible()
    tab.page.keyboard.type("tu")
    tab.page.keyboard.press("Enter")
    expect(tab.composer).to_have_value(re.compile(r"^/status ?$"))
    expect(tab.questions).to_have_count(0)

    tab.choose_plain_agent()
    tab.ask("Hello")
    script = model.script(f"About the {word},", Hold())
    gateway_calls("chat.send", sessionKey=tab.session, message=script.marker, idempotencyKey=word)
    expect(tab.answers.last).to_have_text(f"About the {word},")
    expect(tab.questions.last.locator(".byline strong")).to_have_text("Another client")
    tab.button("Stop").click()
    wait_until(lambda: script.hung_up)
    for _ in ("as it streamed", "from history"):
        expect(tab.replies.last).to_contain_text("Stopped")
        expect(tab.answers).to_have_text(["You said: Hello", f"About the {word},"])
        tab.page.reload()

    tab.page.get_by_role("searchbox").fill(word)
    expect(tab.chats.get_by_role("link")).to_contain_text([word])


def test_an_operator_retries_and_stops_the_reply_of_a_client_over_http(visit, model, gateway):
    failing = model.script(Fail(400, times=1), "It worked.")
    script = model.script("Begun.", Hold())
    tab = visit(NEW_CHAT, OPERATOR)
    tab.choose_plain_agent()
    tab.send(failing.marker)
    tab.button("Retry").click()
    expect(tab.replies).to_have_attribute("data-status", "completed")
    expect(tab.bubbles).to_have_text([failing.marker])
    expect(tab.chats.get_by_role("link", name=failing.marker)).to_have_count(1)
    assert str(failing.requests[-1].body["messages"]).count(failing.marker) == 1

    body = {"model": "openclaw/desk", "input": script.marker, "stream": True}
    session = {"x-openclaw-session-key": tab.session}
    with (
        Caller(gateway.url, gateway.token) as other,
        other.stream("POST", "/v1/responses", json=body, headers=session),
    ):
        expect(tab.answers.last).to_have_text("Begun.")
        tab.button("Stop").click()
        wait_until(lambda: script.hung_up)
    expect(tab.button("Stop")).to_be_hidden()
    tab.send("And on")
    expect(tab.answers).to_have_text(["It worked.", "Begun.", "You said: And on"])


def test_a_users_page_and_drawer_follow_the_gateway_going_away_and_forgetting(
    visit, relay, gateway_calls
):
    tab, drawer = visit(OWN_CHAT), visit(DRAWER)
    drawer.button("Ask us").click()
    expect(drawer.page.get_by_role("heading", name="Chat with")).to_be_visible()
    tab.ask("Before")
    relay.refusing = True
    try:
        relay.cut()
        for each in (tab, drawer):
            expect(each.page.get_by_text("The assistant is not available")).to_be_visible()
            expect(each.composer).to_be_disabled()
            expect(each.page.get_by_text("OpenClaw")).to_have_count(0)
    finally:
        relay.refusing = False
    for each in (tab, drawer):
        expect(each.composer).to_be_enabled()

    gateway_calls("sessions.reset", key=tab.session)
    tab.ask("After")
    tab.page.reload()
    parts = tab.timeline.locator(".bubble, .fresh-start")
    expect(parts).to_have_text(["Before", re.compile("remembers nothing"), "After"])
