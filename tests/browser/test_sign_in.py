"""A page never shows, or acts as, the wrong person."""

from dataclasses import replace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from frontdesk import Desk, SliceContext, testing
from frontdesk.core.actor import ADMIN
from tests.browser.host import SECRET, token_for


@pytest.fixture(scope="module")
def serve_desk(model, openclaw, tmp_path_factory):
    def serve():
        desk = Desk(
            data_dir=tmp_path_factory.mktemp("data"),
            model="scripted",
            model_url=model.url,
            openclaw=openclaw,
            jwt_secret=SECRET,
        )

        @desk.slice()
        def whoami(ctx: SliceContext) -> str:
            return ctx.actor.id

        return testing.serve(desk)

    return serve


@pytest.fixture(scope="module")
def url(serve_desk):
    with serve_desk() as url:
        yield url


def test_a_stranger_signs_in_lands_where_they_were_going_and_signs_out(url, new_tab):
    tab = new_tab()
    tab.page.goto(f"{url}/settings?section=usage")
    tab.page.get_by_label("Token").fill("a guess")
    tab.button("Sign in").click()
    expect(tab.page.get_by_role("alert")).to_have_text("That token is wrong or has expired.")
    tab.page.get_by_label("Token").fill(token_for("manager", roles=["desk:admin"]))
    tab.button("Sign in").click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("Usage")

    other = tab.beside()
    other.button("Sign out").click()
    for each in (tab, other):
        expect(each.button("Sign in")).to_be_visible()
    tab.page.reload()
    expect(tab.button("Sign in")).to_be_visible()


def test_a_bad_link_signs_out_says_why_and_leaves_the_address(url, new_tab):
    tab = new_tab()
    links = {
        "has expired": token_for("buyer", -3600),
        "is too long": token_for("buyer", padding="x" * 4800),
    }
    for why, token in links.items():
        tab.page.goto(f"{url}/?token={token_for('clerk')}")
        expect(tab.composer).to_be_enabled()
        tab.page.goto(f"{url}/?token={token}")
        expect(tab.page.get_by_role("alert")).to_contain_text(why)
        assert tab.page.url == f"{url}/"
    tab.page.reload()
    expect(tab.button("Sign in")).to_be_visible()


def test_a_link_in_a_second_tab_changes_the_first_but_another_frontdesk_does_not(
    url, serve_desk, new_tab
):
    tab = new_tab()
    tab.page.goto(f"{url}/?token={token_for('clerk')}")
    tab.ask("The clerk's question")
    with serve_desk() as elsewhere:
        neighbour = tab.beside(f"{elsewhere}/?token={token_for('buyer')}")
        expect(neighbour.page.locator(".account")).to_contain_text("buyer")
        neighbour.page.close()
    tab.page.reload()
    tab.composer.fill("The clerk's draft")
    expect(tab.page.locator(".account")).to_contain_text("clerk")

    tab.beside(f"{url}/?token={token_for('buyer')}")
    expect(tab.page.locator(".account")).to_contain_text("buyer")
    expect(tab.chats).to_have_text("No chats yet.")
    expect(tab.composer).to_have_value("")
    expect(tab.questions).to_have_count(0)


def test_a_send_after_the_hosts_login_changed_is_refused_and_waits_for_its_writer(
    visit, host, model
):
    script = model.script("Sent as the clerk.")
    tab = visit("/desk/")
    clerk = tab.user
    tab.composer.fill(script.marker)
    expect(tab.chats).to_have_text("No chats yet.")
    expect(tab.button("Sign out")).to_have_count(0)

    tab.log_in(replace(clerk, id="buyer"), host.url)
    tab.composer.press("Enter")
    expect(tab.page.locator(".account")).to_contain_text("buyer")
    expect(tab.chats).to_have_text("No chats yet.")
    expect(tab.questions).to_have_count(0)
    assert script.requests == []

    tab.log_in(clerk, host.url)
    tab.page.reload()
    tab.button("Retry").click()
    expect(tab.answers).to_have_text(["Sent as the clerk."])


def test_the_pages_send_the_csrf_cookie_that_the_setting_names(visit, host, monkeypatch):
    tab = visit("/desk/", ADMIN)

    def issue(token):
        monkeypatch.setattr(host, "csrf_token", token)
        tab.page.context.add_cookies([{"name": "xsrf", "value": quote(token), "url": host.url}])

    issue("a=b")
    tab.ask("Hello")
    issue("rotated")
    tab.link("Settings").click()
    tab.page.get_by_role("switch", name="Concierge").uncheck()
    expect(tab.link("Concierge")).to_have_count(0)
