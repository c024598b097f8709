"""The interface follows the element's `lang`, else the browser."""

import re
from pathlib import Path

from playwright.sync_api import expect

from frontdesk.agents.wording import UNAVAILABLE
from frontdesk.models.causes import EXPLANATIONS
from frontdesk.testing import Call, Fail


def test_a_page_speaks_the_browsers_language_with_the_hosts_changes(visit, model):
    tab = visit("/desk/", locale="de-DE")
    expect(tab.page.locator("html")).to_have_attribute("lang", "de-DE")
    composer = tab.page.get_by_role("textbox", name="Nachricht")
    composer.fill(model.script(Call("read_stock"), Fail(400)).marker)
    tab.button("Abschicken").click()
    expect(tab.replies.locator("summary")).to_have_text("Stock 2.000 Zeilen")
    expect(tab.replies.locator(".problem p")).to_contain_text("Das Modell")


def test_the_drawer_follows_its_element_into_a_language_that_the_host_added(visit):
    tab = visit("/shop/sales", locale="fr-FR")
    element = tab.page.locator("frontdesk-chat")
    tab.button("Ask us").click()
    composer = tab.page.locator(".composer textarea")
    composer.fill("Kept")
    expect(composer).to_have_attribute("placeholder", "Ask a question")

    for lang, placeholder in {"zh-CN": "输入问题", "ar": "اطرح سؤالاً"}.items():
        element.evaluate("(chat, lang) => { chat.lang = lang }", lang)
        expect(composer).to_have_attribute("placeholder", placeholder)
    expect(tab.page.locator(".panel")).to_have_css("direction", "rtl")
    expect(tab.button("Send")).to_be_enabled()


def test_the_servers_texts_that_the_page_translates_are_still_the_servers():
    source = Path(__file__).parents[2] / "web/src/words/server.ts"
    texts = set(re.findall(r'msg\(\s*"(.+)"', source.read_text(encoding="utf-8")))
    assert texts
    assert texts <= {UNAVAILABLE, *(explanation.message for explanation in EXPLANATIONS.values())}
