"""`<frontdesk-chat>` in a host's page."""

from functools import partial

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from frontdesk import Desk, SliceContext, testing
from frontdesk.testing import Call, Hold
from frontdesk.testing.process import free_port
from tests.browser.host import SECRET, SUGGESTION, page_with, token_for
from tests.browser.tab import echo_of

SET_TOKEN = "(chat, token) => chat.setAttribute('token', token)"


@pytest.fixture(scope="module")
def other_origin(model, openclaw, tmp_path_factory):
    """The address of a page that embeds a Frontdesk which runs on another origin."""
    port = free_port()
    origin = f"http://localhost:{port}"
    desk = Desk(
        data_dir=tmp_path_factory.mktemp("data"),
        model="scripted",
        model_url=model.url,
        openclaw=openclaw,
        jwt_secret=SECRET,
        allowed_origins=[origin],
    )

    @desk.slice()
    def whoami(ctx: SliceContext) -> str:
        return ctx.actor.id

    with testing.serve(desk) as url:
        html = page_with(f'<script src="{url}/embed.js"></script>', "<frontdesk-chat>")
        with testing.serve(HTMLResponse(html), port=port, lifespan="off"):
            yield origin


def test_it_passes_the_route_and_filters_of_the_moment(visit, host, model):
    tab = visit("/shop/stock")
    tab.button("Ask us").click()
    tab.ask(model.script(Call("read_sales"), "Read.").marker)
    assert (host.reads[-1].route, host.reads[-1].filters) == ("/shop/stock", {"store": "North"})

    element = tab.page.locator("frontdesk-chat")
    element.evaluate("chat => { history.pushState(0, '', 'orders'); chat.filters = { days: 7 } }")
    tab.ask(model.script(Call("read_sales"), "Read.").marker)
    assert (host.reads[-1].route, host.reads[-1].filters) == ("/shop/orders", {"days": 7})

    element.evaluate("chat => { chat.filters = '{store: North}' }")
    tab.send("And now?")
    expect(tab.questions.last).to_contain_text("are not valid JSON")


def test_it_carries_on_across_page_loads(visit, host, model):
    hold = Hold()
    tab = visit("/shop/stock")
    tab.button("Ask us").click()
    tab.send(model.script(Call("read_sales"), "Before ", hold, "and after.").marker)
    expect(tab.answers).to_have_text(["Before"])
    tab.composer.fill("Half a thought")

    tab.page.goto(f"{host.url}/shop/orders")
    expect(tab.composer).to_have_value("Half a thought")
    expect(tab.composer).not_to_be_focused()
    hold.release()
    tab.link("Sales").click()
    expect(tab.page).to_have_url(f"{host.url}/shop/sales")
    expect(tab.answers).to_have_text(["Before and after."])

    tab.button("Close the chat").click()
    tab.page.reload()
    expect(tab.button("Ask us")).to_be_visible()
    expect(tab.composer).to_have_count(0)


def test_it_works_by_keyboard_and_lists_past_chats(visit):
    tab = visit("/shop/sales")
    expect(tab.button("Ask us")).to_be_visible()
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("Enter")
    expect(tab.composer).to_be_focused()
    tab.ask("About apples")
    tab.button("New chat").press("Enter")
    expect(tab.questions).to_have_count(0)
    tab.button("Past chats").press("Enter")
    tab.button("About apples").press("Enter")
    expect(tab.questions).to_contain_text(["About apples"])
    expect(tab.composer).to_be_focused()

    tab.page.keyboard.press("Escape")
    expect(tab.button("Ask us")).to_be_focused()


def test_the_hosts_styles_stay_out_and_its_variables_come_in(visit):
    tab = visit("/shop/sales?hostile")
    tab.button("Ask us").click()
    expect(tab.button("Send")).to_have_css("background-color", "rgb(0, 110, 80)")
    heading = tab.page.get_by_role("heading", name="Ask us")
    for name, value in {"font-size": "15px", "text-transform": "none"}.items():
        expect(heading).to_have_css(name, value)
    expect(heading).to_have_css("letter-spacing", "normal")


def test_a_chat_that_did_not_load_loads_at_the_next_click(visit):
    tab = visit("/shop/sales")
    tab.page.route("**/assets/drawer-*", lambda route: route.abort(), times=1)
    tab.button("Ask us").click()
    tab.button("The chat did not load. Try again").click()
    expect(tab.composer).to_be_enabled()


def test_it_works_from_another_origin_with_a_token(other_origin, new_tab, model):
    tab = new_tab()
    tab.page.goto(other_origin)
    element = tab.page.locator("frontdesk-chat")
    tab.button("Concierge").click()
    expect(tab.page.get_by_role("heading", name="You are signed out")).to_be_visible()

    element.evaluate(SET_TOKEN, token_for("clerk"))
    script = model.script(Call("read_whoami"), "```sh\necho hello\n```")
    reply = tab.ask(script.marker)
    assert "clerk" in script.requests[-1].results[0]
    expect(reply.locator(".hljs-built_in")).to_have_text("echo")

    # A fresh token changes nothing. Another user's shows nothing of this one.
    renewed = token_for("clerk", 900)
    with tab.page.expect_response("**/api/me"):
        element.evaluate(SET_TOKEN, renewed)
    with tab.page.expect_request("**/runs") as sent:
        tab.ask("Still here")
    assert sent.value.headers["authorization"] == f"Bearer {renewed}"
    expect(tab.questions).to_have_count(2)
    element.evaluate(SET_TOKEN, token_for("buyer"))
    expect(tab.page.get_by_role("heading", name="What would you like to know?")).to_be_visible()


def test_a_token_function_is_asked_again_when_its_token_has_expired(other_origin, new_tab):
    tab = new_tab()
    tab.page.goto(other_origin)
    tab.page.locator("frontdesk-chat").evaluate(
        "(chat, tokens) => { chat.token = async () => tokens.shift(); chat.open = true }",
        [token_for("manager", -600), token_for("manager")],
    )
    expect(tab.ask("Hello")).to_contain_text("You said: Hello")


def test_on_a_phone_it_keeps_the_focus_and_makes_way_for_a_source(visit, host, model):
    model.on(SUGGESTION, Call("read_sales"), "North leads.")
    tab = visit("/shop/stock", viewport={"width": 375, "height": 700})
    tab.button("Ask us").click()
    tab.button(SUGGESTION).press("Enter")
    expect(tab.composer).to_be_focused()
    expect(tab.replies).to_have_attribute("data-status", "completed")
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("Tab")
    expect(tab.button("New chat")).to_be_focused()
    tab.page.keyboard.press("Shift+Tab")
    expect(tab.button("Attach files")).to_be_focused()

    # It comes back over the next page, which the keys must not reach either.
    tab.page.reload()
    expect(tab.page.get_by_role("heading", name="Ask us")).to_be_focused()
    tab.link("Sales").click()
    expect(tab.page).to_have_url(f"{host.url}/shop/sales")
    expect(tab.button("Ask us")).to_be_visible()
    tab.button("Ask us").click()
    expect(tab.answers).to_have_text(["North leads."])

    tab.choose("Delete")
    tab.button("Delete").press("Enter")
    expect(tab.questions).to_have_count(0)
    expect(tab.composer).to_be_focused()
    tab.page.get_by_role("heading", name="What would you like to know?").click()
    tab.page.keyboard.press("Escape")
    expect(tab.button("Ask us")).to_be_focused()


def test_a_chat_is_renamed_and_pinned_by_keyboard_and_escape_still_closes(visit):
    tab = visit("/shop/sales")
    keyboard = tab.page.keyboard
    tab.button("Ask us").click()
    tab.ask("About apples")
    tab.button("Past chats").press("Enter")
    tab.button("About apples").focus()
    keyboard.press("Tab")
    keyboard.press("Enter")
    tab.page.get_by_role("menuitem", name="Rename").press("Enter")
    tab.dialog.get_by_label("Title").fill("Fruit")
    keyboard.press("Enter")
    expect(tab.button("Actions for Fruit")).to_be_focused()
    keyboard.press("Enter")
    tab.page.get_by_role("menuitem", name="Pin").press("Enter")
    expect(tab.chats.get_by_role("heading")).to_have_text(["Pinned"])
    keyboard.press("Escape")
    expect(tab.button("Ask us")).to_be_focused()


def test_after_any_action_by_keyboard_escape_still_closes_it(visit, model):
    tab = visit("/shop/sales")
    item = partial(tab.page.get_by_role, "menuitem", exact=True)

    def press(*controls, then):
        for control in controls:
            expect(control).to_be_enabled()
            control.press("Enter")
        expect(then).to_be_visible()
        tab.page.keyboard.press("Escape")
        expect(tab.button("Ask us")).to_be_focused()
        tab.page.keyboard.press("Enter")

    tab.button("Ask us").click()
    tab.attach("notes.txt", b"Notes.")
    press(tab.button("Remove notes.txt"), then=tab.page.get_by_placeholder("Ask a question"))
    tab.ask("About apples")
    press(tab.button("Regenerate"), then=tab.page.get_by_text("2 of 2"))
    press(tab.button("Previous version"), then=tab.page.get_by_text("1 of 2"))
    press(tab.button("Edit message"), tab.button("Cancel"), then=tab.bubbles)
    press(tab.button("Bad answer"), tab.button("Save"), then=tab.page.get_by_text("was saved"))
    tab.send(model.script("Busy", Hold()).marker)
    tab.send("Queued behind it")
    press(tab.button("Cancel"), then=tab.page.get_by_text("Cancelled"))
    press(tab.button("Stop"), then=tab.replies.get_by_text("Stopped"))
    press(tab.button("Chat actions"), item(name="Archive"), then=tab.button(SUGGESTION))


def test_its_button_says_that_a_reply_came_while_it_was_closed(visit, model):
    hold = Hold()
    tab = visit("/shop/sales")
    tab.button("Ask us").click()
    tab.send(model.script("It is ", hold, "$x^2$.").marker)
    expect(tab.answers).to_have_text("It is")
    tab.page.locator("frontdesk-chat").evaluate(
        "chat => chat.addEventListener('attention', ({ detail }) => { document.title = detail })"
    )
    tab.button("Close the chat").click()
    hold.release()
    expect(tab.button("Ask us")).to_have_accessible_description("Reply ready")
    expect(tab.page).to_have_title("Reply ready")
    tab.button("Ask us").click()
    expect(tab.answers.locator("msup")).to_be_visible()
    tab.button("Close the chat").click()
    expect(tab.button("Ask us")).to_have_accessible_description("")


def test_it_sends_the_hosts_csrf_token(visit, host, monkeypatch):
    monkeypatch.setattr(host, "csrf_token", "a=b")
    tab = visit("/shop/sales")
    element = tab.page.locator("frontdesk-chat")
    tab.button("Ask us").click()
    tab.send("Hello")
    expect(tab.questions).to_contain_text("CSRF token")
    element.evaluate("chat => chat.setAttribute('csrf-token', 'a=b')")
    tab.button("Retry").click()
    expect(tab.answers).to_have_text([echo_of("Hello")])

    host.csrf_token = "rotated"
    element.evaluate("""chat => {
      document.cookie = "csrftoken=rotated";
      chat.removeAttribute("csrf-token");
      chat.setAttribute("csrf-cookie", "csrftoken");
    }""")
    tab.ask("Again")
