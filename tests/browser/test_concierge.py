"""The concierge's conversations: their versions, drafts and list."""

import json
import re

from playwright.sync_api import expect

from frontdesk.core.actor import ADMIN
from frontdesk.testing import Call, Fail, Hold
from tests.browser.host import SAVED_FILES
from tests.browser.tab import echo_of


def test_each_conversation_has_an_address_and_keeps_what_was_not_sent(visit):
    tab = visit("/desk/")
    tab.ask("About apples")
    apples = tab.page.url
    tab.composer.fill("Half a thought")
    tab.button("Bad answer").click()
    comment = tab.page.get_by_label("Comment")
    comment.fill("Half a comment")
    tab.button("Edit message").click()
    editor = tab.page.get_by_role("textbox", name="Edit message")
    editor.fill("Half an edit")
    tab.link("New chat").click()
    expect(tab.composer).to_have_value("")
    tab.ask("About pears")
    expect(tab.chats.get_by_role("link")).to_have_text(["About pears", "About apples"])

    tab.page.go_back()
    expect(tab.page).to_have_url(apples)
    expect(tab.composer).to_have_value("Half a thought")
    tab.page.reload()
    expect(editor).to_have_value("Half an edit")
    expect(comment).to_have_value("Half a comment")
    expect(tab.composer).to_have_value("Half a thought")
    expect(tab.composer).to_be_focused()
    tab.button("Cancel").click()
    tab.page.reload()
    expect(tab.questions).to_contain_text(["About apples"])


def test_conversations_are_exported_archived_reopened_and_deleted(visit, model, monkeypatch):
    tab = visit("/desk/")
    tab.ask("About apples")
    exported = json.loads(tab.downloaded(lambda: tab.choose("Export as JSON")))
    assert exported["messages"][0]["content"] == "About apples"

    tab.composer.fill("Still typing")
    summary = Hold()
    with monkeypatch.context() as patch:
        patch.setattr(model, "default", lambda request: [summary, "A summary."])
        tab.choose("Archive")
        expect(tab.chats).to_have_text("No chats yet.")
    summary.release()
    expect(tab.composer).to_have_value("Still typing")
    tab.link("New chat").click()
    tab.page.get_by_role("searchbox").fill("apples")
    tab.link("About apples").click()
    tab.page.reload()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("About apples")
    archived = tab.page.get_by_text("This chat is archived.")
    expect(archived).to_be_visible()
    tab.ask("One more thing")
    expect(archived).to_be_hidden()

    # With the model down, and with a file that waits for its message.
    tab.attach("notes.txt", b"Notes.")
    monkeypatch.setattr(model, "default", Fail(400))
    tab.choose("Archive")
    expect(tab.page.get_by_role("status")).to_have_text("The chat was archived.")
    expect(archived).to_be_visible()
    expect(tab.button("Remove notes.txt")).to_be_visible()

    address = tab.page.url
    tab.choose("Delete")
    tab.button("Delete").click()
    expect(tab.questions).to_have_count(0)
    tab.page.goto(address)
    expect(tab.page.get_by_role("heading", name="No such chat")).to_be_visible()


def test_older_chats_are_one_click_away_and_a_pinned_one_stays_on_top(visit, host):
    tab = visit("/desk/")
    for number in range(35):
        sent = tab.page.request.post(
            f"{host.url}/desk/api/concierge/chat", data={"message": f"Chat {number}"}
        )
        assert sent.ok
    expect(tab.chats.get_by_role("link").first).to_have_text("Chat 34")
    expect(tab.chats.get_by_role("link")).to_have_count(30)
    tab.button("Show older chats").click()
    expect(tab.chats.get_by_role("link")).to_have_count(35)
    expect(tab.button("Show older chats")).to_be_hidden()

    tab.link("Chat 0").click()
    tab.choose("Pin")
    expect(tab.chats.get_by_role("heading")).to_have_text(["Pinned", "Today"])
    tab.page.reload()
    expect(tab.chats.get_by_role("link").first).to_have_text("Chat 0")
    tab.choose("Unpin")
    expect(tab.chats.get_by_role("heading")).to_have_text(["Today"])


def test_an_edit_and_a_regeneration_keep_the_earlier_versions(visit):
    tab = visit("/desk/")
    for question in ("One", "Two", "Three"):
        tab.ask(question)
    tab.edit(tab.questions.nth(1), "Second")
    expect(tab.answers).to_have_text([echo_of("One"), echo_of("Second")])
    expect(tab.composer).to_be_focused()
    tab.replies.last.get_by_role("button", name="Regenerate").click()
    expect(tab.questions.last).to_contain_text("3 of 3")

    tab.page.reload()
    for shown in ("2 of 3", "1 of 3"):
        tab.button("Previous version").click()
        expect(tab.questions.nth(1)).to_contain_text(shown)
    expect(tab.bubbles).to_have_text(["One", "Two", "Three"])
    tab.ask("Four")
    tab.page.reload()
    expect(tab.bubbles).to_have_text(["One", "Two", "Three", "Four"])


def test_retry_and_a_delayed_send_keep_their_own_text_page_and_filters(visit, host, model):
    key = "sk-" + "a1B2" * 10
    failing = model.script(Fail(400, times=1), Call("read_sales"), "It worked.")
    delayed = model.script(Call("read_sales"), "It came through.")
    move_to = "(chat, page) => { history.pushState(0, '', page); chat.filters = { page } }"
    tab = visit("/shop/stock")
    element = tab.page.locator("frontdesk-chat")
    tab.button("Ask us").click()
    tab.send(f"{failing.marker} {key}")
    expect(tab.replies).to_have_attribute("data-status", "failed")
    tab.ask("In between")

    element.evaluate(move_to, "orders")
    tab.button("Retry").press("Enter")
    expect(tab.answers).to_have_text([echo_of("In between"), "It worked."])
    expect(tab.questions).to_have_count(2)
    expect(tab.composer).to_be_focused()
    assert failing.requests[-1].text == failing.requests[0].text
    assert (host.reads[-1].route, host.reads[-1].filters) == ("/shop/stock", {"store": "North"})

    tab.page.route("**/api/concierge/runs", lambda route: route.abort())
    tab.send(delayed.marker)
    expect(tab.questions.last).to_contain_text("No connection")
    element.evaluate(move_to, "staff")
    tab.page.unroute("**/api/concierge/runs")
    expect(tab.answers.last).to_have_text("It came through.")
    assert (host.reads[-1].route, host.reads[-1].filters) == ("/shop/orders", {"page": "orders"})


def test_a_send_from_one_tab_leaves_another_tabs_draft(visit):
    tab = visit("/desk/")
    tab.ask("About apples")
    tab.composer.fill("Half a thought")
    other = tab.beside()
    expect(other.composer).to_have_value("Half a thought")
    other.ask("Something else")
    tab.page.reload()
    expect(tab.composer).to_have_value("Half a thought")

    tab.page.close()
    expect(other.beside().composer).to_have_value("Half a thought")


def test_someone_elses_conversation_names_them_and_hides_what_drew_on_data(visit, model):
    clerk = visit("/desk/", "finance", name="Kim")
    clerk.ask("Good morning")
    clerk.ask(model.script(Call("read_payroll"), "We paid 52,300.").marker)
    path = "/desk/?" + clerk.page.url.partition("?")[2]

    admin = visit(path, ADMIN, user="manager")
    expect(admin.questions.locator(".byline strong")).to_have_text(["Kim", "Kim"])
    expect(admin.page.get_by_text("This conversation belongs to Kim.")).to_be_visible()
    expect(admin.replies.last).to_contain_text("This answer is hidden.")
    expect(admin.answers).to_have_text([echo_of("Good morning")])
    expect(admin.composer).to_have_count(0)
    expect(admin.timeline.get_by_role("button", name="Edit message")).to_have_count(0)
    assert "52,300" not in admin.page.content()


def test_a_hidden_tab_says_that_a_reply_is_ready(visit, model):
    hold = Hold()
    tab = visit("/desk/")
    tab.send(model.script("Soon.", hold).marker)
    expect(tab.answers).to_have_text("Soon.")
    tab.hide()
    hold.release()
    expect(tab.page).to_have_title(re.compile("^● Reply ready"))
    tab.hide(False)
    expect(tab.page).not_to_have_title(re.compile("●"))


def test_a_file_is_read_or_refused_by_name(visit, model):
    script = model.script("I read it.")
    tab = visit("/desk/")
    for name, (data, _) in SAVED_FILES.items():
        tab.attach(name, data, "application/octet-stream")
    tab.ask(script.marker)
    for _, text in SAVED_FILES.values():
        assert text in str(script.requests[0].body)

    tab.attach("tool.exe", bytes(range(256)), "application/octet-stream")
    tab.send("And this?")
    problem = tab.questions.locator(".problem p")
    expect(problem).to_contain_text("tool.exe")
    expect(problem).not_to_contain_text("attachments")
    tab.button("Edit").click()
    expect(tab.composer).to_have_value("And this?")
    expect(tab.button("Remove tool.exe")).to_be_visible()
