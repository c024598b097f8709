"""Firefox and WebKit as the system has them, over WebDriver. Playwright drives only its own."""

import os
import shutil
from contextlib import ExitStack, contextmanager, suppress

from selenium import webdriver
from selenium.common import StaleElementReferenceException

from frontdesk.testing import MissingProgram, programs, wait_until
from frontdesk.testing.process import Child

# WebDriver's own selectors stop at the drawer's shadow root.
FIND = """
const [selector, text] = arguments;
const root = document.querySelector("frontdesk-chat")?.shadowRoot ?? document;
return [...root.querySelectorAll(selector)].findLast((it) =>
  it.getClientRects().length && (it.ariaLabel === text || it.textContent.includes(text)));
"""
WATCH_ERRORS = """
window.faults = [];
addEventListener("error", ({ message }) => faults.push(message));
addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
addEventListener("securitypolicyviolation", (it) => faults.push(it.violatedDirective));
"""


def installed(package, *names):
    for name in names:
        if found := shutil.which(name):
            return found
    raise MissingProgram(f"Install {names[0]} (apt-get install {package}).")


@contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox-esr", "firefox")
    options.add_argument("--headless")
    driver = shutil.which("geckodriver")
    if not driver:
        fix = "Install geckodriver."
        driver = programs.from_conda("geckodriver", "geckodriver", fix) / "geckodriver"
    service = webdriver.FirefoxService(str(driver), log_output=str(folder / "driver.log"))
    with webdriver.Firefox(options, service) as browser:
        yield browser


@contextmanager
def webkit(folder):
    driver = installed("webkit2gtk-driver", "WebKitWebDriver")
    log = folder / "screen.log"
    with ExitStack() as stack:
        # It writes the number of a free display once that is ready.
        screen = Child([installed("xvfb", "Xvfb"), "-displayfd", "1", "-nolisten", "tcp"], log)
        stack.callback(screen.stop)

        def displays():
            return [line for line in log.read_text().splitlines() if line.isdigit()]

        screen.wait_ready(displays)
        env = os.environ | {"DISPLAY": f":{displays()[0]}", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(driver, env=env, log_output=str(folder / "driver.log"))
        yield stack.enter_context(webdriver.WebKitGTK(service=service))


class Window:
    """Each step waits for what it needs."""

    def __init__(self, browser):
        self.browser = browser

    def open(self, url):
        faults = self.faults()
        assert not faults, faults
        self.browser.get(url)
        self.browser.execute_script(WATCH_ERRORS)

    def reload(self):
        self.open(self.browser.current_url)

    def faults(self):
        return self.browser.execute_script("return window.faults?.splice(0) ?? []")

    def has(self, selector, text=""):
        return self.browser.execute_script(FIND, selector, text)

    def see(self, selector, text=""):
        return wait_until(lambda: self.has(selector, text))

    def press(self, text, selector="button:enabled:not([aria-disabled=true]), a"):
        def pressed():
            # It may be drawn anew between the look and the click.
            with suppress(StaleElementReferenceException):
                self.see(selector, text).click()
                return True

        wait_until(pressed)

    def replace(self, selector, text):
        field = self.see(selector)
        field.clear()
        field.send_keys(text + webdriver.Keys.ENTER)

    def send(self, text):
        self.see(".composer textarea:enabled").send_keys(text + webdriver.Keys.ENTER)
