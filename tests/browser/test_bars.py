"""Size, accessibility, small screens and the keyboard."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from frontdesk.core.actor import ADMIN, AUDITOR, OPERATOR
from frontdesk.testing import programs
from tests.browser.host import token_for
from tests.browser.screens import every_screen

LISTED = 30
TITLE = "Which of the stores sold the most tents in the week before last, and why?"
AXE = "axe-core@4.14.2"
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
# The rule "region" is slow, and finds nothing that is serious.
FINDINGS = """async () => (
  await axe.run({ resultTypes: ["violations"], rules: { region: { enabled: false } } })
).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`))"""
# Boxes that scroll sideways on purpose are marked .scroller. A row's menu is clipped until hover.
STICKING_OUT = """(elements) => elements
  .filter((it) => it.checkVisibility() && !it.parentElement?.closest(".scroller, .clip, .thread"))
  .filter((it) => it.getBoundingClientRect().right > innerWidth + 1)
  .map((it) => `too wide: ${it.outerHTML.slice(0, 80)}`)"""
TRANSFERRED = """() => Object.fromEntries(performance.getEntries()
  .filter((entry) => entry.transferSize).map((entry) => [entry.name, entry.transferSize]))"""


@pytest.fixture(scope="module")
def openclaw(gateway):
    return gateway.settings


@pytest.fixture(scope="module")
def axe():
    def install(folder):
        folder.mkdir()
        (folder / "package.json").write_text(json.dumps({"private": True}))
        env = os.environ | {"PATH": programs.path_with_node()}
        fix = "axe-core is fetched from the npm registry."
        programs.run_installer(["npm", "install", "--no-audit", AXE], fix, cwd=folder, env=env)

    folder = programs.cached(AXE.replace("@", "-"), install)
    return (folder / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")


def fill_conversations(request, api):
    for number in range(LISTED):
        assert request.post(f"{api}/concierge/chat", data={"message": f"{TITLE} {number}"}).ok


def fill_sessions(request, api):
    made_by_other_tests = request.get(f"{api}/openclaw/sessions").json()["sessions"]
    for number in range(len(made_by_other_tests), LISTED):
        session = {"agentId": "desk", "title": f"{TITLE} {number}"}
        assert request.post(f"{api}/openclaw/sessions", data=session).ok


@pytest.mark.parametrize(
    ("path", "fill_list"),
    [("/desk/", fill_conversations), ("/desk/openclaw?session=", fill_sessions)],
)
def test_a_usable_composer_costs_under_100_kb_from_this_server_alone(visit, host, path, fill_list):
    """With the largest language and a full list of chats, once the page asks for nothing more."""
    tab = visit("/desk/healthz", OPERATOR, locale="ja")
    fill_list(tab.page.request, f"{host.url}/desk/api")
    tab.page.goto(host.url + path, wait_until="networkidle")
    expect(tab.page.locator(".composer textarea")).to_be_enabled()
    expect(tab.page.locator(".thread").nth(LISTED - 1)).to_be_attached()
    expect(tab.page.locator(".composer input[type=file]")).to_be_attached()
    sizes = tab.page.evaluate(TRANSFERRED)
    assert any("/assets/ja-" in url for url in sizes)
    assert all(url.startswith(f"{host.url}/desk/") for url in sizes)
    assert sum(sizes.values()) < 100_000


def test_a_closed_drawer_costs_under_10_kb(visit, host):
    tab = visit("/shop/sales")
    expect(tab.button("Ask us")).to_be_visible()
    ours = {url: size for url, size in tab.page.evaluate(TRANSFERRED).items() if "/desk/" in url}
    assert list(ours) == [f"{host.url}/desk/embed.js"]
    assert sum(ours.values()) < 10_000


def test_every_screen_passes_axe_and_fits_in_both_themes_and_widths(visit, host, model, axe):
    """With SCREENSHOTS set to a folder, it also saves a picture of each."""
    tab = visit("/desk/", ADMIN, AUDITOR, OPERATOR, user="manager", name="Kim", viewport=WIDE)
    page, found, folder = tab.page, {}, os.environ.get("SCREENSHOTS")
    page.add_init_script(axe)
    looks = [("dark", NARROW), ("light", WIDE)]
    if folder:
        looks[:0] = [("light", NARROW), ("dark", WIDE)]
    for screen in every_screen(tab, model, host.url):
        for theme, size in looks:
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size(size)
            page.evaluate("new Promise(requestAnimationFrame)")
            name = f"{screen}-{theme}-{size['width']}"
            faults = page.evaluate(FINDINGS) + page.locator("body *").evaluate_all(STICKING_OUT)
            found |= {name: faults} if faults else {}
            if folder:
                page.screenshot(path=Path(folder) / f"{name}.png")
    assert not found, json.dumps(found, indent=1)


def test_the_sidebar_of_a_phone_opens_and_closes_by_keyboard(visit):
    tab = visit("/desk/", viewport=NARROW)
    tab.ask("About apples")
    tab.button("Open the sidebar").press("Enter")
    expect(tab.button("Close the sidebar")).to_be_focused()
    tab.page.keyboard.press("Escape")
    expect(tab.button("Open the sidebar")).to_be_focused()

    tab.page.keyboard.press("Enter")
    tab.link("New chat").press("Enter")
    expect(tab.chats).to_be_hidden()
    expect(tab.questions).to_have_count(0)


def test_on_a_phone_sign_out_is_in_the_sidebar(new_tab, host):
    tab = new_tab(viewport=NARROW, has_touch=True, is_mobile=True)
    tab.page.goto(f"{host.url}/desk/?token={token_for('clerk', name='Alexandra ' * 8)}")
    tab.button("Open the sidebar").tap()
    expect(tab.button("Sign out")).to_be_in_viewport(ratio=1)
    tab.button("Sign out").tap()
    expect(tab.button("Sign in")).to_be_in_viewport(ratio=1)


def test_a_dialog_of_the_sidebar_stays_when_the_screen_narrows(visit):
    tab = visit("/desk/", viewport=WIDE)
    tab.ask("About apples")
    tab.link("About apples").hover()
    tab.choose("Rename", menu="Actions for About apples")
    tab.page.set_viewport_size(NARROW)
    tab.dialog.get_by_label("Title").fill("Fruit")
    tab.button("Rename").click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("Fruit")
    expect(tab.chats).to_be_hidden()


def test_a_chat_is_renamed_with_the_keyboard_alone(visit):
    tab = visit("/desk/")
    tab.ask("About apples")
    keyboard = tab.page.keyboard
    tab.link("About apples").focus()
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(tab.page.get_by_role("menuitem", name="Rename")).to_be_focused()
    keyboard.press("ArrowUp")
    expect(tab.page.get_by_role("menuitem", name="Delete")).to_be_focused()
    keyboard.press("Home")
    keyboard.press("Enter")
    expect(tab.dialog.get_by_label("Title")).to_be_focused()
    keyboard.type("Fruit")
    keyboard.press("Enter")
    expect(tab.button("Actions for Fruit")).to_be_focused()


def test_a_chosen_theme_beats_the_systems_and_is_kept(visit):
    tab = visit("/desk/", color_scheme="light")
    tab.choose("Dark", menu="Theme")
    tab.page.reload()
    expect(tab.page.locator(".desk")).to_have_css("background-color", "rgb(22, 23, 28)")


def test_the_page_can_be_installed(visit, host):
    tab = visit("/desk/")
    devtools = tab.page.context.new_cdp_session(tab.page)
    assert devtools.send("Page.getAppManifest")["manifest"]["startUrl"] == f"{host.url}/desk/"
    errors = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    # A test's profile is a private one.
    assert {error["errorId"] for error in errors} <= {"in-incognito"}
