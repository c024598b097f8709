"""Checked figures, and the tables, charts and passages that they lead to."""

from playwright.sync_api import expect

from frontdesk.testing import Call, Hold
from tests.browser.host import SUGGESTION

WEEK = Call("read_daily", {"store": "North", "since": "2026-05-04"})


def test_true_rounded_and_false_figures_are_told_apart(visit, host, model):
    answer = "😀 North made **$4,217.50**. Harbour made about $12k. South made $4,217.50."
    model.on(SUGGESTION, Call("read_sales"), answer)
    tab = visit("/desk/")
    host.may_read.clear()
    tab.button(SUGGESTION).click()
    expect(tab.replies).to_contain_text("Reading Sales…")
    host.may_read.set()

    for _ in ("as it streamed", "from history"):
        figures = tab.answers.locator(".figure")
        expect(figures).to_have_text(["$4,217.50", "$12k", "$4,217.50"])
        assert figures.evaluate_all("all => all.map(figure => figure.title)") == [
            "From Sales",
            "Rounded from Sales",
            "Could not be matched to the data that was read",
        ]
        note = "1 figure could not be matched to the data that was read: $4,217.50"
        expect(tab.replies.get_by_role("note")).to_have_text(note)
        tab.page.reload()

    tab.button("$12k").press("Enter")
    expect(tab.dialog).to_contain_text("It is the marked value, rounded.")
    expect(tab.dialog.get_by_role("row", name="Harbour").locator("mark")).to_have_text("12,040.00")
    tab.page.keyboard.press("Escape")
    expect(tab.button("$12k")).to_be_focused()
    tab.page.get_by_role("list", name="Sources").get_by_role("link", name="Sales").click()
    expect(tab.page).to_have_url(f"{host.url}/shop/sales")


def test_every_figure_of_a_very_long_answer_is_marked(visit, model):
    parts = ["It is $980.25.\n\n", "- It is $980.25.\n", "| South | $980.25 |\n"]
    paragraphs, items, rows = (part * 250 for part in parts)
    text = f"{paragraphs}{items}\n| Store | Revenue |\n|--|--|\n{rows}"
    hold = Hold()
    tab = visit("/desk/")
    tab.send(model.script(Call("read_sales"), text, hold).marker)
    expect(tab.answers.locator("tr")).to_have_count(251)
    hold.release()
    expect(tab.answers.locator(".figure")).to_have_count(750)


def test_a_long_table_is_paged_sorted_downloaded_whole_and_found_from_a_later_turn(visit, model):
    tab = visit("/desk/")
    reply = tab.ask(model.script(Call("read_stock"), "Here.").marker)
    expect(reply.locator("tbody tr")).to_have_count(100)
    tab.button("Next rows").click()
    expect(reply).to_contain_text("101–200 of 2,000")
    tab.button("Units").click()
    tab.button("Units").click()
    expect(reply.locator("tbody tr").first).to_have_text("Tent P199918,993")
    lines = tab.downloaded(tab.button("Download CSV").click).splitlines()
    assert (len(lines), lines[1]) == (2001, "Tent P1999,18993")

    tab.ask(model.script("Tent P1550 has 15,850 units.").marker)
    tab.button("15,850").click()
    expect(tab.dialog.locator("mark")).to_have_text("15,850")
    expect(tab.dialog.locator("mark")).to_be_in_viewport()


def test_a_card_says_what_was_asked_and_draws_each_value_as_it_is(visit, model):
    tab = visit("/shop/stock")
    tab.button("Ask us").click()
    reply = tab.ask(model.script(WEEK, "Here.").marker)
    expect(reply.locator("summary")).to_contain_text("Store: North · Since: 2026-05-04")
    expect(reply.locator("svg .label")).to_have_text([f"May {day}" for day in range(4, 11)])
    reply.get_by_role("img", name="Bar chart of Revenue by Day").hover()
    expect(reply.locator("figcaption")).to_have_text("Revenue21,690.602026-05-07")

    tab.button("Show table").click()
    first_row = reply.locator("tbody tr").first.get_by_role("cell")
    expect(first_row).to_have_text(["2026-05-04", "2026", "90210", "26,190.60", "24.5%"])

    labels = tab.ask(model.script(Call("read_suppliers"), "Here.").marker).locator("svg .label")
    expect(labels).to_have_count(8)
    assert len(set(labels.all_text_contents())) == 8

    reply = tab.ask(model.script(Call("read_orders"), "Some of them.").marker)
    expect(reply.locator("summary")).to_have_text("Orders 20 of 509 rowsPartial")
    expect(reply.get_by_role("list", name="Sources")).to_contain_text("partial")


def test_a_figure_from_a_document_shows_its_passage_and_link(visit, host, model):
    search = Call("read_handbook", {"query": "tents returned"})
    tab = visit("/desk/")
    reply = tab.ask(model.script(search, "Tents can be returned within 45 days.").marker)
    expect(reply.locator("summary")).to_contain_text("1 passage")
    tab.answers.get_by_role("button").click()
    expect(tab.dialog.locator("mark")).to_have_text("45")
    expect(tab.dialog).to_contain_text("<b>receipt</b>")
    tab.dialog.locator(".passage").get_by_role("link", name="Returns").click()
    expect(tab.page).to_have_url(f"{host.url}/shop/returns")
