"""Cited answers, their tables and charts, and past conversations."""

import json

from playwright.sync_api import expect

from frontdesk.testing import Call
from tests.browser.host import SUGGESTION


def test_a_suggested_question_gets_an_answer_that_can_be_checked(visit, host, model):
    model.on(SUGGESTION, Call("read_sales"), "North made $4,217.50, about 24% of all.")
    tab = visit("/desk/")
    host.may_read.clear()
    tab.button(SUGGESTION).click()
    expect(tab.replies).to_contain_text("Reading Sales…")
    host.may_read.set()

    # What was read is tied to its source. What the model worked out is not.
    expect(tab.answers.get_by_title("From Sales")).to_have_text(["$4,217.50"])
    tab.page.reload()
    expect(tab.answers.get_by_title("From Sales")).to_have_text(["$4,217.50"])
    tab.page.get_by_role("list", name="Sources").get_by_role("link", name="Sales").click()
    expect(tab.page).to_have_url(f"{host.url}/shop/sales")


def test_a_table_is_charted_sorted_and_downloaded(visit, model):
    tab = visit("/desk/")
    reply = tab.ask(model.script(Call("read_sales"), "Here.").marker)
    reply.get_by_role("img", name="Bar chart of Revenue by Store").hover()
    expect(reply.locator("figcaption")).to_have_text("Revenue980.25South")

    tab.button("Show table").click()
    revenue = reply.locator("td:nth-child(2)")
    tab.button("Revenue").click()
    expect(revenue).to_have_text(["980.25", "4,217.50", "12,040.00"])
    tab.button("Revenue").click()
    expect(revenue).to_have_text(["12,040.00", "4,217.50", "980.25"])

    lines = tab.downloaded(tab.button("Download CSV").click).splitlines()
    assert lines[0::3] == ["store,revenue,orders", "'=Harbour,12040,96"]


def test_a_cut_result_says_that_it_is_partial(visit, model):
    tab = visit("/desk/")
    reply = tab.ask(model.script(Call("read_orders"), "Some of them.").marker)
    expect(reply.locator("summary")).to_have_text("Orders20 of 509 rowsPartial")
    expect(reply.get_by_role("list", name="Sources")).to_contain_text("partial")


def test_each_conversation_has_an_address_and_a_draft(visit):
    tab = visit("/desk/")
    tab.ask("About apples")
    apples = tab.page.url
    tab.composer.fill("Half a thought")
    tab.link("New chat").click()
    expect(tab.composer).to_have_value("")
    tab.ask("About pears")
    expect(tab.chats.get_by_role("link")).to_have_text(["About pears", "About apples"])

    tab.page.go_back()
    expect(tab.page).to_have_url(apples)
    expect(tab.composer).to_have_value("Half a thought")
    tab.page.reload()
    expect(tab.questions).to_contain_text(["About apples"])
    expect(tab.composer).to_have_value("Half a thought")


def test_conversations_are_exported_archived_reopened_and_deleted(visit):
    tab = visit("/desk/")
    tab.ask("About apples")
    exported = json.loads(tab.downloaded(lambda: tab.choose("Export as JSON")))
    assert exported["messages"][0]["content"] == "About apples"

    tab.choose("Archive")
    expect(tab.chats).to_have_text("No chats yet.")
    tab.page.get_by_role("searchbox").fill("apples")
    tab.link("About apples").click()
    expect(tab.page.get_by_text("This chat is archived.")).to_be_visible()
    tab.ask("One more thing")
    expect(tab.page.get_by_text("This chat is archived.")).to_be_hidden()

    address = tab.page.url
    tab.choose("Delete")
    tab.button("Delete").click()
    expect(tab.chats).to_have_text("No chat matches.")
    tab.page.goto(address)
    expect(tab.page.get_by_role("heading", name="No such chat")).to_be_visible()


def test_older_chats_are_one_click_away(visit, host):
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
