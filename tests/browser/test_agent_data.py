"""A user's agent that reads slices and asks questions, in a real gateway of its own."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from frontdesk import testing
from frontdesk.core.actor import ADMIN, AUDITOR, OPERATOR
from frontdesk.testing import Call, Hold, ScratchGateway
from frontdesk.testing.gateway_config import reading_agent
from tests.browser.host import ASK_USER, Host, plugin_token

pytestmark = pytest.mark.restarts

READ_SALES = Call("frontdesk_read", {"slice": "sales"})


@pytest.fixture(scope="module")
def host(model, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    token = plugin_token(data, "openclaw")
    config = reading_agent("desk")
    config["agents"]["entries"]["desk"]["tools"]["allow"].append("ask_user")
    with closing(ScratchGateway(model.url, config)) as gateway:
        app = Host(data_dir=data, openclaw=gateway.settings, agent_slices={"desk": ["sales"]})
        with testing.serve(app) as app.url:
            gateway.add_plugin(f"{app.url}/desk", token)
            gateway.start()
            yield app


def test_the_drawer_shows_an_agents_table_figures_and_source(visit, host, model):
    tab = visit("/shop/stock?agent=desk")
    tab.button("Ask us").click()
    tab.ask(model.script(READ_SALES, "North made $4,217.50 from 500 orders.").marker)
    assert (host.reads[-1].route, host.reads[-1].filters) == ("/shop/stock", {"store": "North"})

    for _ in ("as it streamed", "from history"):
        expect(tab.replies.locator("summary")).to_have_text(["Sales 3 rows"])
        expect(tab.replies.get_by_role("img", name="Bar chart of Revenue")).to_be_visible()
        expect(tab.answers.locator(".unchecked")).to_have_text("500")
        tab.button("$4,217.50").click()
        expect(tab.dialog.locator("mark")).to_have_text("4,217.50")
        tab.page.reload()
    assert "North,4217.5,31" in tab.downloaded(tab.button("Download CSV").click)
    tab.link("Sales").click()
    expect(tab.page).to_have_url(f"{host.url}/shop/sales")


def test_a_figure_opens_an_earlier_table_for_its_user_and_an_auditor_only(visit, model):
    tab = visit("/desk/?session=")
    tab.ask(model.script(READ_SALES, "Here.").marker)
    tab.ask(model.script("South made $980.25.").marker)
    tab.button("Bad answer").last.click()
    expect(tab.page.get_by_label("Comment")).to_be_visible()

    auditor = visit("/desk/settings?section=reviews", ADMIN, AUDITOR, user="manager")
    for each in (tab, auditor):
        each.button("$980.25").click()
        expect(each.dialog.get_by_role("row", name="South").locator("mark")).to_have_text("980.25")
    # Only the concierge's turns can be evaluated.
    expect(auditor.page.get_by_text("Export as a test case")).to_have_count(0)

    operator = visit(f"/desk/openclaw?session={tab.session}", OPERATOR, user="support")
    expect(operator.replies).to_contain_text(["This answer is hidden."] * 2)
    assert "980.25" not in operator.page.content()


def test_a_user_answers_a_question_in_the_page_in_their_own_words(visit, model):
    script = model.script(ASK_USER, "Noted.")
    tab = visit("/desk/?session=")
    tab.hide()
    tab.send(script.marker)
    expect(tab.page).to_have_title(re.compile("^● Answer needed"))
    own_answer = tab.page.get_by_label("Your own answer")
    own_answer.fill("The green one")
    tab.page.reload()
    expect(own_answer).to_have_value("The green one")
    tab.button("Answer").dblclick()
    expect(tab.answers).to_have_text("Noted.")
    expect(tab.page.get_by_role("status")).to_be_empty()
    assert "The green one" in script.requests[-1].results[-1]


def test_a_closed_drawer_says_that_a_question_waits_and_takes_a_choice_or_none(visit, model):
    hold = Hold()
    script = model.script(hold, ASK_USER, ASK_USER, "Noted.")
    tab = visit("/shop/stock?agent=desk")
    tab.button("Ask us").click()
    tab.send(script.marker)
    tab.button("Past chats").click()
    tab.button("Close the chat").click()
    hold.release()
    expect(tab.button("Ask us")).to_have_accessible_description("Answer needed")
    tab.button("Ask us").click()
    large = tab.page.get_by_label("Large")
    large.check()
    tab.button("Answer").click()
    expect(large).not_to_be_checked()
    tab.button("Skip").click()
    expect(tab.answers).to_have_text("Noted.")
    expect(tab.composer).to_be_focused()
    chosen, skipped = script.requests[-1].results
    assert "Large" in chosen
    assert "Large" not in skipped
