"""The page in a real browser."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from frontdesk import Desk, SliceContext, Table
from frontdesk.core.settings import GatewaySettings
from frontdesk.testing import Call, Say, ScratchGateway, ScriptedModel, programs, serve

TOKEN = "the-page-benchmarks-owner-token"
MESSAGES = 5_000
TABLE_ROWS = (200, 2_000, 20_000)
DELTA_CHARS, DELTA_SECONDS = 50, 0.005
NETWORKS = {"loopback": (0, -1), "20 Mbit/s, 40 ms": (40, 20_000_000 // 8)}
ANSWER = "Sales were **steady** in `week 12`:\n\n- North rose by 4%\n- South fell by 1%\n\n"
SHAPES = {
    "mixed": ("", f"## Week\n\n{ANSWER}| a | b |\n|--|--|\n| 1 | 2 |\n\n```py\nx = f(1)\n```\n\n"),
    "one list": ("", "- A line of a long list, with **bold** words and a little `code` in it\n"),
    "one table": ("| Store | Note | Sum |\n|--|--|--:|\n", "| North | A steady week | 4,217 |\n"),
    "one code block": ("```python\n", "total = sum(row['revenue'] for row in rows)  # per store\n"),
}
# Both pages word their placeholder alike. The time is the browser's, from the navigation's start.
WATCH_COMPOSER = """window.usable = new Promise((done) => {
  const look = () => {
    const box = document.querySelector("textarea[placeholder^='Message']:enabled");
    if (box?.checkVisibility()) done(performance.now());
    else requestAnimationFrame(look);
  };
  look();
})"""
WATCH_FRAMES = """() => {
  const gaps = (window.gaps = []);
  let last;
  const tick = (now) => {
    if (last) gaps.push(now - last);
    last = now;
    if (window.gaps === gaps) requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);
}"""
SCROLL_UP = """async (box) => {
  for (let step = 0; step < 240; step++) {
    box.scrollTop -= 120;
    await new Promise(requestAnimationFrame);
  }
}"""
SORT = """async (heading) => {
  await new Promise(requestAnimationFrame);
  heading.click();
  for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
}"""
LOAD_ALL = """async (box) => {
  while (box.querySelector(".older")) {
    box.scrollTop = 0;
    await new Promise(requestAnimationFrame);
  }
}"""
# Playwright's own selectors search the whole page at each poll, which would be measured too.
ENDED = "() => !document.querySelector('.composer-actions').querySelector('.stop')"


@contextmanager
def frontdesk(model: ScriptedModel, openclaw: GatewaySettings | None = None) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        desk = Desk(
            data_dir=folder,
            token=TOKEN,
            model="scripted",
            model_url=model.url,
            openclaw=openclaw or GatewaySettings(enabled=False),
            limits={"sends_per_minute": 1_000_000},
        )

        @desk.slice()
        def notes(ctx: SliceContext) -> str:
            return "Nothing."

        @desk.slice()
        def ledger(ctx: SliceContext, count: int) -> Table:
            rows = [
                {"customer": f"Customer {n * 7919 % count}", "units": n % 97, "revenue": n * 1.25}
                for n in range(count)
            ]
            return Table(rows, max_rows=count)

        with serve(desk) as url:
            yield url


@contextmanager
def fresh_page(browser: Browser, url: str) -> Iterator[Page]:
    """A page with an empty cache, signed in to the Frontdesk at `url`."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(300_000)
        context.request.get(f"{url}/?token={TOKEN}", max_redirects=0)
        yield context.new_page()


def cold_load(page: Page, address: str, network: tuple[int, int]) -> tuple[float, float]:
    """Milliseconds and kilobytes until the composer takes text."""
    devtools, arrived = page.context.new_cdp_session(page), []
    devtools.on("Network.loadingFinished", lambda it: arrived.append(it["encodedDataLength"]))
    devtools.send("Network.enable")
    conditions = {"latency": network[0], "downloadThroughput": network[1], "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", {"offline": False, **conditions})
    page.add_init_script(WATCH_COMPOSER)
    page.goto(address, wait_until="commit")
    return page.evaluate("window.usable"), sum(arrived) / 1000


def load(browser: Browser, model: ScriptedModel, rounds: int) -> None:
    with ScratchGateway(model.url) as gateway, frontdesk(model, gateway.settings) as url:
        addresses = [f"{url}/openclaw", f"{gateway.url}/chat/main#token={gateway.token}"]

        def both(network: tuple[int, int]) -> Iterator[tuple[float, float]]:
            for address in addresses:
                with fresh_page(browser, url) as page:
                    yield cold_load(page, address, network)

        list(both(NETWORKS["loopback"]))  # Warms both servers.
        for name, network in NETWORKS.items():
            ours, theirs = zip(*(both(network) for _ in range(rounds)), strict=True)
            (our_ms, our_kb), (their_ms, their_kb) = (
                map(median, zip(*samples, strict=True)) for samples in (ours, theirs)
            )
            print(
                f"Cold load, {name}: {our_ms:.0f} ms and {our_kb:.0f} KB; Control UI "
                f"{their_ms:.0f} ms and {their_kb:.0f} KB; {their_ms / our_ms:.1f}x faster"
            )


def smoothness(page: Page, name: str, action: Callable[[], Any]) -> None:
    """Print the gaps between frames, and the main thread's work, while `action` runs."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")

    def busy() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return float(next(it["value"] for it in metrics if it["name"] == "TaskDuration"))

    page.evaluate(WATCH_FRAMES)
    began, before = time.monotonic(), busy()
    action()
    seconds, work = time.monotonic() - began, busy() - before
    gaps = page.evaluate("() => { const all = gaps; gaps = null; return all }")
    print(
        f"{name}: frame gap p95 {quantiles(gaps, n=20, method='inclusive')[-1]:.0f} ms, worst "
        f"{max(gaps):.0f} ms; main thread busy {work:.2f} s of {seconds:.1f} s"
    )


def streamed(page: Page, model: ScriptedModel, name: str, shape: str, size: int) -> None:
    head, unit = SHAPES[shape]
    text = head + unit * (size // len(unit))
    reply = Say(text, pieces=len(text) // DELTA_CHARS, delay=DELTA_SECONDS)
    page.keyboard.insert_text(model.script(reply).marker)

    def send() -> None:
        page.keyboard.press("Enter")
        page.wait_for_function(f"() => !({ENDED})()", polling=20)
        page.wait_for_function(ENDED, polling=100)

    smoothness(page, name, send)


def stream(browser: Browser, model: ScriptedModel) -> None:
    with frontdesk(model) as url:
        for shape, size in [("mixed", 10_000), *((shape, 100_000) for shape in SHAPES)]:
            with fresh_page(browser, url) as page:
                page.goto(url)
                page.locator("textarea").focus()
                streamed(page, model, f"Streaming {size // 1000} KB, {shape}", shape, size)


def conversation_of(page: Page, url: str, messages: int) -> str:
    conversation = None
    for number in range(messages // 2):
        body = {"message": f"How was week {number}?", "conversationId": conversation}
        events = page.request.post(f"{url}/api/concierge/chat", data=body).text()
        start = next(line for line in events.splitlines() if line.startswith("data:"))
        conversation = json.loads(start.removeprefix("data:"))["conversationId"]
    return f"{url}/?conversation={conversation}"


def history(browser: Browser, model: ScriptedModel, rounds: int) -> None:
    def opening_ms(address: str) -> float:
        with fresh_page(browser, url) as page:
            page.goto(address, wait_until="commit")
            shown = "() => document.querySelector('.message') && performance.now()"
            return float(page.wait_for_function(shown).json_value())

    with frontdesk(model) as url, fresh_page(browser, url) as page:
        short, long = (conversation_of(page, url, count) for count in (100, MESSAGES))
        times = [(opening_ms(short), opening_ms(long)) for _ in range(rounds)]
        short_ms, long_ms = map(median, zip(*times, strict=True))
        print(f"Opening {MESSAGES} messages: {long_ms:.0f} ms; 100 messages: {short_ms:.0f} ms")

        page.goto(long)
        timeline = page.wait_for_selector(".timeline")
        assert timeline
        smoothness(page, "Loading every older page", lambda: timeline.evaluate(LOAD_ALL))
        count = page.evaluate("document.querySelectorAll('.message').length")
        timeline.evaluate("box => box.scrollTo(0, box.scrollHeight)")
        smoothness(page, f"Scrolling, {count} loaded", lambda: timeline.evaluate(SCROLL_UP))
        smoothness(page, f"Typing, {count} loaded", lambda: page.keyboard.type("a " * 50, delay=30))
        streamed(page, model, f"Streaming 10 KB, {count} loaded", "mixed", 10_000)


def tables(browser: Browser, model: ScriptedModel) -> None:
    with frontdesk(model) as url:
        for count in TABLE_ROWS:
            with fresh_page(browser, url) as page:
                page.goto(url)
                page.locator("textarea").fill(
                    model.script(Call("read_ledger", {"count": count}), "Here.").marker
                )
                smoothness(page, f"Showing {count} rows", partial(show_table, page))
                heading = page.wait_for_selector(".data-table th button")
                assert heading
                smoothness(page, f"Sorting {count} rows", partial(heading.evaluate, SORT))


def show_table(page: Page) -> None:
    page.keyboard.press("Enter")
    page.wait_for_function("() => document.querySelector('.rating')", polling=100)


def page(rounds: int) -> None:
    """Cold load beside OpenClaw's Control UI, a long history, long replies and large tables."""
    with ScriptedModel(ANSWER, record=False) as model, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=programs.chromium())
        print(f"Chromium {browser.version}, headless, 1280 by 800")
        load(browser, model, 2 * rounds + 1)
        history(browser, model, 2 * rounds + 1)
        stream(browser, model)
        tables(browser, model)
