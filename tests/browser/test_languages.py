"""The interface follows the element's `lang`, else the browser."""

import ast
import json
import re
from pathlib import Path

from playwright.sync_api import expect

import frontdesk
from frontdesk.core.actor import ADMIN, OPERATOR
from frontdesk.core.limits import PROSE_CHARS
from frontdesk.testing import Call, Fail

WORDS = Path(__file__).parents[2] / "web/src/words"


def built_in(tag):
    return json.loads((WORDS / f"languages/{tag}.json").read_bytes())


def test_a_page_speaks_the_browsers_language_with_the_hosts_changes(visit, model):
    tab = visit("/desk/", locale="de-DE")
    expect(tab.page.locator("html")).to_have_attribute("lang", "de-DE")
    composer = tab.page.get_by_role("textbox", name="Nachricht")
    composer.fill(model.script(Call("read_losses"), Call("read_stock"), Fail(400)).marker)
    tab.button("Abschicken").click()
    expect(tab.replies.locator("summary").last).to_have_text("Stock 2.000 Zeilen")
    lowest = tab.replies.locator("svg .value").first
    expect(lowest).to_have_text("-800.000")
    assert lowest.evaluate("text => text.getBBox().x") >= 0
    expect(tab.replies.locator(".problem p")).to_contain_text("Das Modell")


def test_the_drawer_follows_its_element_into_a_language_that_the_host_added(visit):
    tab = visit("/shop/sales", locale="fr-FR")
    element = tab.page.locator("frontdesk-chat")
    tab.button("Ask us").click()
    composer = tab.page.locator(".composer textarea")
    composer.fill("Kept")
    expect(composer).to_have_attribute("placeholder", "Ask a question")

    asks = {tag: built_in(tag)["Ask a question"] for tag in ("de", "es", "fr", "pt", "ja")}
    for lang, placeholder in (asks | {"zh-CN": "输入问题", "ar": "اطرح سؤالاً"}).items():
        element.evaluate("(chat, lang) => { chat.lang = lang }", lang)
        expect(composer).to_have_attribute("placeholder", placeholder)
    expect(tab.page.locator(".panel")).to_have_css("direction", "rtl")
    expect(tab.button("Send")).to_be_enabled()


def test_what_the_server_refuses_is_said_whole_in_the_readers_language(visit):
    tab = visit("/desk/", ADMIN, locale="de-DE")
    refused = {"name": "Preise (alt).xls", "mimeType": "text/plain", "buffer": bytes(range(256))}
    tab.page.locator("input[type=file]").set_input_files(refused)
    tab.page.get_by_role("textbox", name="Nachricht").fill("Und das?")
    tab.button("Abschicken").click()
    expect(tab.questions.locator(".problem p")).to_have_text(
        "Preise (alt).xls hat einen Dateityp, der nicht gelesen werden kann. "
        "Speichern Sie die Datei als XLSX."
    )

    tab.page.goto(tab.page.url + "settings?section=concierge")
    tab.page.get_by_label("Persona").fill("x" * (PROSE_CHARS + 1))
    tab.page.locator("button[type=submit]").click()
    most = f"{PROSE_CHARS:,}".replace(",", ".")
    expect(tab.page.get_by_role("alert")).to_have_text(
        f"Das Feld „Persona“ darf höchstens {most} Zeichen haben."
    )


def test_advice_on_the_gateway_and_the_audit_log_are_translated(visit, host):
    tab = visit("/desk/openclaw", ADMIN, OPERATOR, locale="de-DE")
    expect(tab.page.locator(".blank p")).to_contain_text("OpenClaw ist ausgeschaltet")
    tab.page.request.post(f"{host.url}/desk/api/admin/features", data={"agentChat": False})
    tab.link("Einstellungen").click()
    tab.link("Audit-Protokoll").click()
    expect(tab.page.locator(".detail")).to_have_text("Agenten-Chat Ausgeschaltet")


def test_the_servers_texts_that_the_page_translates_are_still_the_servers():
    """A text that the server words anew must be changed in server.ts and in each language."""
    package = Path(frontdesk.__file__).parent
    written = [(package / "plugins/kitchen/routes.cjs").read_text(encoding="utf-8")]
    for file in package.rglob("*.py"):
        nodes = ast.walk(ast.parse(file.read_bytes()))
        written += [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    server = "\n".join(written)

    source = (WORDS / "server.ts").read_text(encoding="utf-8")
    texts = re.findall(r'^  msg\(\s*"(.+)"', source, re.MULTILINE)
    pieces = [piece.strip() for text in texts for piece in re.split(r"\{\w+\}|\.(?: |$)", text)]
    assert pieces
    assert [piece for piece in pieces if piece not in server] == []
