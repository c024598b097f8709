"""An agent that reads slices, through the plugin in a real gateway of its own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from frontdesk import Desk, testing
from frontdesk.core.actor import ADMIN, AUDITOR, OPERATOR
from frontdesk.testing import Call, ScratchGateway
from frontdesk.testing.gateway_config import reading_agent
from tests.browser.host import Host

pytestmark = pytest.mark.restarts

READ_SALES = Call("frontdesk_read", {"slice": "sales"})


async def plugin_token(data):
    desk = Desk(data_dir=data)
    async with desk.lifespan():
        return await desk.issue_plugin_token("openclaw")


@pytest.fixture(scope="module")
def host(model, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    with ThreadPoolExecutor() as pool:
        token = pool.submit(asyncio.run, plugin_token(data)).result()
    with closing(ScratchGateway(model.url, reading_agent("desk"))) as gateway:
        app = Host(data_dir=data, openclaw=gateway.settings, agent_slices={"desk": ["sales"]})
        with testing.serve(app) as app.url:
            gateway.add_plugin(f"{app.url}/desk", token)
            gateway.start()
            yield app


def test_the_drawer_shows_an_agents_table_figures_and_source(visit, host, model):
    tab = visit("/shop/stock?agent")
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
