"""A browser tab, in the words of someone who uses the chat."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.host import cookie_of

SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
# Playwright looks again only every half second. This just shortens the wait that follows it.
ENDED = """async (reply) => {
  for (let tries = 0; tries < 500 && reply.isConnected && reply.ariaBusy === "true"; tries++) {
    await new Promise((again) => setTimeout(again, 20));
  }
}"""


def echo_of(text):
    """The scripted model's answer to a question that no script is for."""
    return re.compile(f"^You said: {re.escape(text)}")


class Tab:
    def __init__(self, page, user=None):
        self.page = page
        self.user = user
        self.composer = page.get_by_role("textbox", name="Message", exact=True)
        self.timeline = page.get_by_role("region", name="Messages")
        self.questions = page.locator(".message.user")
        self.bubbles = self.questions.locator(".bubble")
        self.replies = page.locator(".message.assistant")
        self.answers = self.replies.locator(".markdown")
        self.chats = page.get_by_role("navigation", name="Chats")
        self.dialog = page.locator("dialog[open]")

    @property
    def session(self):
        """The key of the agent chat that the address names."""
        return self.page.url.partition("session=")[2]

    def log_in(self, user, url):
        """To the host, and so in every tab of this profile."""
        self.user = user
        self.page.context.add_cookies([{"name": "login", "value": cookie_of(user), "url": url}])

    def beside(self, url=None):
        """Another tab of the same profile."""
        tab = Tab(self.page.context.new_page(), self.user)
        tab.page.goto(url or self.page.url)
        return tab

    def hide(self, hidden=True):
        """A headless browser has no tab in the background, so the page is told that it is."""
        self.page.evaluate(SET_HIDDEN, hidden)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def send(self, text):
        self.composer.fill(text)
        self.composer.press("Enter")

    def ask(self, text):
        """Send, and wait for the whole reply."""
        reply = self.replies.nth(self.replies.count())
        self.send(text)
        reply.evaluate(ENDED)
        expect(reply).to_have_attribute("data-status", "completed")
        return reply

    def choose_plain_agent(self):
        """For an operator's new chat. An agent with no tools takes the gateway less time."""
        self.page.get_by_label("Agent", exact=True).select_option("desk")

    def attach(self, name, data, media_type="text/plain"):
        with self.page.expect_file_chooser() as chooser:
            self.button("Attach files").click()
        chooser.value.set_files({"name": name, "mimeType": media_type, "buffer": data})

    def edit(self, question, text):
        question.get_by_role("button", name="Edit message").click()
        self.page.get_by_role("textbox", name="Edit message").fill(text)
        self.page.keyboard.press("Enter")

    def choose(self, item, menu="Chat actions"):
        self.button(menu).click()
        self.page.get_by_role("menuitem", name=item, exact=True).click()

    def double_click(self, control, between):
        """The second click comes once `between` is there, however long that takes."""
        control.click()
        expect(between).to_be_visible()
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)

    def downloaded(self, action):
        with self.page.expect_download() as download:
            action()
        return Path(download.value.path()).read_text(encoding="utf-8-sig")
