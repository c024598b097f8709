"""Operator chat and users' agent chat, on the real gateway."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from frontdesk.core.actor import ADMIN, OPERATOR
from frontdesk.core.wire import new_id
from frontdesk.testing import Call, Hold
from frontdesk.testing.gateway_config import SECOND_MODEL
from tests.browser.host import PIXEL, SAVED_FILES, plugin_token
from tests.site import Caller

NEW_CHAT = "/desk/openclaw?session="
LISTING = "**/api/openclaw/sessions?*"
HAND_OVER = """(element, [how, name]) => {
  const data = new DataTransfer();
  data.items.add(new File(["text"], name, { type: "text/plain" }));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  element.dispatchEvent(new (how === "drop" ? DragEvent : ClipboardEvent)(how, options));
}"""


@pytest.fixture(scope="module")
def openclaw(gateway):
    return gateway.settings


def test_operator_chat_opens_on_the_main_session_and_shows_the_runtime(visit, gateway_calls):
    job = {"name": "Nightly stock check", "schedule": {"kind": "cron", "expr": "0 3 1 1 *"}}
    payload = {"sessionTarget": "main", "payload": {"kind": "systemEvent", "text": "Check."}}
    gateway_calls("cron.add", **job, **payload, enabled=False, wakeMode="now")
    tab = visit("/desk/openclaw", OPERATOR)
    expect(tab.page).to_have_url(re.compile(r"/desk/openclaw\?session=agent:main:main$"))
    expect(tab.composer).to_be_focused()

    tab.page.get_by_text("Connected").click()
    expect(tab.page.get_by_role("region", name="Runtime")).to_contain_text("ReachableYes")
    tab.button("Jobs").click()
    expect(tab.dialog.get_by_role("row", name="Nightly stock check")).to_contain_text("Paused")
    tab.page.keyboard.press("Escape")
    tab.button("Sub-agents").click()
    expect(tab.dialog.locator(".blank, table")).to_be_visible()


def test_a_new_chat_has_the_chosen_agent_model_and_context_also_after_a_reload(visit, model):
    script = model.script("Noted.")
    tab = visit(NEW_CHAT, OPERATOR)
    tab.page.get_by_label("Agent", exact=True).select_option("desk")
    tab.page.get_by_label("Model", exact=True).select_option(SECOND_MODEL)
    tab.composer.fill(script.marker)
    tab.page.reload()
    expect(tab.page.get_by_label("Agent", exact=True)).to_have_value("desk")
    tab.button("Context").click()
    tab.dialog.get_by_label("Project").select_option(label="Shop · /srv/shop")
    tab.dialog.get_by_label("Directory").fill("x" * 2001)
    expect(tab.dialog.locator(".problem p")).to_have_text(
        "Directory must be at most 2,000 characters."
    )
    tab.dialog.get_by_label("Directory").clear()
    tab.dialog.get_by_label("Extra instructions").fill("Change nothing.")
    preview = tab.dialog.get_by_label("Preview")
    expect(preview).to_contain_text("Change nothing.")
    promised = preview.text_content()
    tab.button("Use context").click()
    tab.ask(script.marker)

    [request] = script.requests
    assert (request.text, request.body["model"]) == (promised, "second")
    assert "/srv/shop" in promised
    assert "session=agent:desk:" in tab.page.url
    # A search that it does not match keeps it out of the list, as its age would.
    tab.page.route(LISTING, lambda route: route.continue_(url=f"{route.request.url}&q={new_id()}"))
    tab.page.reload()
    expect(tab.chats).to_have_text("No chats yet.")
    expect(tab.page.get_by_role("heading", level=1)).to_contain_text(script.marker)
    expect(tab.replies.locator(".byline strong")).to_have_text("desk")
    expect(tab.bubbles).to_have_text(script.marker)
    tab.page.get_by_text("Sent with context").click()
    expect(tab.questions).to_contain_text("/srv/shop")
    assert "/srv/shop" in tab.downloaded(lambda: tab.choose("Export as Markdown"))

    # A session's key holds "desk", which nobody wrote.
    tab.page.unroute(LISTING)
    with tab.page.expect_response("**/sessions?q=desk*") as found:
        tab.page.get_by_role("searchbox").fill("desk")
    assert tab.session not in [each["id"] for each in found.value.json()["sessions"]]


def test_a_reload_before_the_first_token_brings_back_the_tool_and_the_queue(visit, model):
    hold = Hold()
    first = model.script(Call("exec", {"command": "echo $((6 * 7))x"}), hold, "It printed that.")
    second = model.script("And this is the second answer.")
    tab = visit(NEW_CHAT, OPERATOR)
    tab.send(first.marker)
    expect(tab.replies.locator("summary")).to_contain_text("Done")
    tab.send(second.marker)
    expect(tab.questions.last).to_contain_text("Queued")

    tab.page.reload()
    expect(tab.questions).to_contain_text([first.marker, "Queued"])
    expect(tab.button("Stop")).to_be_visible()
    expect(tab.replies.locator("summary")).to_contain_text("Done")
    expect(tab.timeline).not_to_contain_text("42x")
    tab.replies.locator("summary").click()
    expect(tab.replies.get_by_label("Result")).to_contain_text("42x")

    hold.release()
    expect(tab.answers).to_have_text(["It printed that.", "And this is the second answer."])
    assert "42x" in tab.downloaded(lambda: tab.choose("Export as Markdown"))


def test_files_come_by_picker_drop_and_paste_and_bad_ones_are_refused_by_name(visit, host, model):
    script = model.script("I have them.")
    tab = visit("/desk/?session=")
    tab.attach("empty.txt", b"")
    expect(tab.page.get_by_role("alert")).to_have_text("empty.txt is empty.")
    tab.attach("huge.png", bytes(7 * 1024 * 1024), "image/png")
    expect(tab.page.get_by_role("alert")).to_contain_text("huge.png is too large")

    tab.attach("pixel.png", PIXEL, "image/png")
    tab.attach("unwanted.txt", b"No.")
    tab.button("Remove unwanted.txt").click()
    for name, (data, _) in SAVED_FILES.items():
        tab.attach(name, data, "application/octet-stream")
    tab.composer.evaluate(HAND_OVER, ["drop", "dropped.txt"])
    tab.composer.evaluate(HAND_OVER, ["paste", "вставка.txt"])
    tab.ask(script.marker)
    for part in ("data:image/", *(text for _, text in SAVED_FILES.values())):
        assert part in str(script.requests[0].body)

    with tab.page.expect_request("**/api/files/*") as picture:
        tab.page.reload()
    expect(tab.questions.locator(".file")).to_contain_text(["dropped.txt", "вставка.txt"])
    expect(tab.questions.get_by_alt_text("pixel.png")).to_have_js_property("naturalWidth", 1)
    with Caller(host.url, plugin_token(host.desk.settings.data_dir, "kitchen")) as kitchen:
        team = {"X-Frontdesk-Team": tab.user.team}
        assert kitchen.get(picture.value.url, headers=team).status_code == 404


@pytest.mark.parametrize(("path", "roles"), [(NEW_CHAT, [OPERATOR]), ("/desk/?session=", [])])
def test_a_chat_is_renamed_found_exported_archived_restored_and_deleted(visit, model, path, roles):
    title = f"Plan {new_id()}"
    tab = visit(path, *roles)
    if roles:
        tab.choose_plain_agent()
    tab.ask(model.script("Kept for the record.").marker)
    tab.choose("Rename")
    tab.dialog.get_by_label("Title").fill(title)
    tab.button("Rename").click()
    expect(tab.page).to_have_title(f"{title} · Frontdesk")
    assert "Kept for the record." in tab.downloaded(lambda: tab.choose("Export as Markdown"))

    tab.page.get_by_role("searchbox").fill(title)
    expect(tab.chats.get_by_role("link")).to_contain_text([title])
    tab.choose("Archive")
    expect(tab.chats).to_have_text("No chat matches.")
    tab.button("Show archived chats").click()
    tab.chats.get_by_role("link", name=title).click()
    expect(tab.answers).to_have_text(["Kept for the record."])
    tab.page.reload()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(title)
    tab.choose("Restore")
    expect(tab.page.get_by_text("This chat is archived.")).to_be_hidden()
    expect(tab.chats).to_contain_text(title)
    if not roles:
        address = tab.page.url
        tab.choose("Delete")
        tab.button("Delete").click()
        expect(tab.chats).to_have_text("No chats yet.")
        tab.page.goto(address)
        expect(tab.page.get_by_role("heading", name="No such chat")).to_be_visible()


def test_a_users_chat_is_live_in_their_other_tab_and_closed_to_others(visit, model):
    tab = visit("/desk/?session=")
    tab.ask("The first message")
    path = "/desk/?" + tab.page.url.partition("?")[2]
    other_tab, stranger = visit(path), visit(path, user="buyer")
    expect(other_tab.questions).to_have_count(1)

    tab.send(model.script("Seen in both.", Hold()).marker)
    expect(other_tab.answers.last).to_have_text("Seen in both.")
    other_tab.button("Stop").click()
    expect(tab.replies.last).to_contain_text("Stopped")
    expect(stranger.page.get_by_role("heading", name="No such chat")).to_be_visible()
    expect(stranger.composer).to_be_disabled()
    expect(stranger.link("OpenClaw")).to_have_count(0)


def test_a_lost_answer_to_the_first_send_makes_no_second_chat(visit, model):
    tab = visit(NEW_CHAT, OPERATOR)
    made = []

    def lose_the_first(route):
        response = route.fetch()
        made.append(response.json()["session"]["id"])
        return route.abort() if len(made) == 1 else route.fulfill(response=response)

    tab.page.route("**/api/openclaw/sessions", lose_the_first)
    tab.choose_plain_agent()
    tab.ask(model.script("Once.").marker)
    assert made == [made[0]] * 2


def ask_for_approvals(desk, *commands, seconds):
    """As a worker of the same desk: the gateway shows a device only its own approvals."""

    async def ask():
        async with desk.lifespan():
            socket = (await desk.parts()).gateways.for_team("default").socket
            for command in commands:
                params = {"command": command, "timeoutMs": seconds * 1000, "twoPhase": True}
                await socket.call("exec.approval.request", **params)

    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, ask()).result()


def is_shown_before_it_expires(tab, desk, seconds):
    ask_for_approvals(desk, "echo", seconds=seconds)
    try:
        expect(tab.page.locator(".approval")).to_have_count(2, timeout=seconds * 1000)
    except AssertionError:
        return False
    return True


def test_each_approval_has_one_card_and_the_first_answer_wins_in_every_tab(
    visit, host, model, gateway
):
    command = f"touch {gateway.home / new_id()}"
    tab = visit("/shop/sales?agent=careful", OPERATOR, ADMIN)
    other_tab = visit("/desk/?session=", OPERATOR, user="manager")
    tab.button("Ask us").click()
    tab.send(model.script(Call("exec", {"command": command}), "It is done.").marker)
    cards = [each.page.get_by_role("region", name=command) for each in (tab, other_tab)]
    for card in cards:
        expect(card).to_have_count(1)
        expect(card).to_have_css("border-top-style", "solid")

    # This one is never answered, and expires. A busy machine needs longer to draw it first.
    assert any(is_shown_before_it_expires(other_tab, host.desk, each) for each in (2, 8, 32))
    # The drawer shows those of its own chat only.
    assert tab.page.locator(".approval").count() == 1
    expect(other_tab.page.locator(".approval")).to_have_count(1)
    other_tab.button("Open its chat").click()
    expect(other_tab.page.get_by_text("This chat belongs to clerk")).to_be_visible()

    late = []
    other_tab.page.route("**/approvals/*", lambda route: late.append(route))
    cards[1].get_by_role("button", name="Deny").click()
    cards[0].get_by_role("button", name="Allow once").click()
    for card in cards:
        expect(card).to_have_count(0)
    late[0].continue_()
    expect(other_tab.page.get_by_role("status")).to_contain_text("already answered")
    expect(tab.answers.last).to_have_text("It is done.")
    assert (gateway.home / command.rpartition("/")[2]).exists()

    tab.page.goto(f"{host.url}/desk/settings?section=audit")
    expect(tab.page.get_by_role("row", name="Decision Allow once")).to_contain_text("clerk")


def test_a_double_click_answers_one_approval_and_a_hidden_tab_says_that_one_waits(visit, host):
    tab = visit(NEW_CHAT, OPERATOR)
    expect(tab.composer).to_be_enabled()
    tab.hide()
    ask_for_approvals(host.desk, "one", "two", seconds=180)
    expect(tab.page).to_have_title(re.compile("^● Approval needed"))
    cards = tab.page.locator(".approval")
    expect(cards).to_have_count(2)
    answers = []
    tab.page.on("request", lambda request: "/approvals/" in request.url and answers.append(request))

    tab.button("Allow once").last.click()
    expect(cards).to_have_count(1)
    # However late the second click comes, it is not for the card that has moved under it.
    expect(tab.button("Allow once")).to_be_enabled()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.button("Deny").click()
    expect(cards).to_have_count(0)
    assert [request.post_data_json["decision"] for request in answers] == ["allow-once", "deny"]
