"""A walk through every screen. Each stop yields its name, for a check or a screenshot."""

from playwright.sync_api import expect

from frontdesk.testing import Call, Fail, Hold, Together
from tests.browser.host import ASK_USER, token_for

ANSWER = """North made **$4,217.50** from 31 orders, Harbour about $12k and South $890.25.
So $\\bar{x} = \\frac{1}{n}\\sum x_i$. [The handbook](https://example.com) has more.

| Store | Trend |
|---|--:|
| North | +4% |

- [x] Check `sales.csv`

> A quotation.

```python
def total(rows):  # per store
    return sum(row["revenue"] * 100 for row in rows)
```
"""


def concierge(tab, model, url):
    tab.page.goto(f"{url}/desk/")
    expect(tab.composer).to_be_enabled()
    yield "welcome"
    model.on("Compare the stores", Together(Call("read_sales"), Call("read_orders")), ANSWER)
    expect(tab.ask("Compare the stores").locator(".hljs-keyword").first).to_be_visible()
    yield "answer"
    tab.button("$12k").click()
    expect(tab.dialog.locator("mark")).to_be_visible()
    yield "figure"
    tab.button("Close").click()
    tab.button("Regenerate").click()
    expect(tab.timeline).to_contain_text("2 of 2")
    tab.button("Previous version").scroll_into_view_if_needed()
    yield "versions"
    tab.button("Bad answer").click()
    tab.page.get_by_label("Comment").fill("South is wrong.")
    yield "rating"
    tab.button("Save").click()
    tab.button("Edit message").click()
    yield "edit"
    tab.button("Cancel").click()
    tab.button("Show table").click()
    tab.send(model.script(Fail(402)).marker)
    expect(tab.button("Retry")).to_be_visible()
    tab.button("Chat actions").click()
    expect(tab.page.get_by_role("menuitem").first).to_be_focused()
    yield "failure-and-menu"
    tab.page.get_by_role("menuitem", name="Delete").click()
    expect(tab.dialog).to_be_visible()
    yield "delete"


def operator(tab, model, url):
    tab.page.goto(f"{url}/desk/openclaw?session=")
    tab.page.get_by_label("Agent", exact=True).select_option("careful")
    tab.attach("deploy notes.txt", b"Notes.")
    yield "new-chat"
    tab.composer.fill("/s")
    expect(tab.page.get_by_role("listbox")).to_be_visible()
    yield "commands"
    tab.composer.fill("")
    tab.button("Context").click()
    tab.dialog.get_by_label("Project").select_option(index=1)
    expect(tab.dialog.get_by_label("Preview")).to_contain_text("/srv/shop")
    yield "context"
    tab.button("Use context").click()
    steps = Call("exec", {"command": "df -h ."}), ASK_USER
    model.on("Check the disk", "I will look.", *steps, Hold())
    tab.send("Check the disk")
    expect(tab.button("Deny")).to_be_visible()
    yield "approval"
    tab.button("Deny").click()
    expect(tab.button("Skip")).to_be_enabled()
    yield "question"
    tab.button("Stop").click()
    expect(tab.replies.last).to_contain_text("Stopped")
    tab.button("Jobs").click()
    expect(tab.dialog.locator(".blank, table")).to_be_visible()
    yield "jobs"


def settings(tab, model, url):
    for section in ("features", "concierge", "conversations", "reviews", "usage", "users", "audit"):
        tab.page.goto(f"{url}/desk/settings?section={section}")
        expect(tab.page.locator(".switch, tbody").first).to_be_visible()
        yield f"settings-{section}"
    tab.link("Users").click()
    tab.button("Erase Kim").click()
    yield "erase"


def drawer(tab, model, url):
    tab.page.goto(f"{url}/shop/sales")
    tab.page.evaluate("document.documentElement.style.colorScheme = 'light dark'")
    tab.button("Ask us").click()
    tab.button("Past chats").click()
    expect(tab.button("Compare the stores")).to_be_visible()
    yield "drawer-list"
    tab.button("Compare the stores").click()
    expect(tab.answers).to_be_visible()
    yield "drawer"
    tab.button("New chat").click()
    week = Call("read_daily", {"store": "North", "since": "2026-05-04"})
    search = Call("read_handbook", {"query": "tents"})
    model.on("How was the week?", Together(week, search), "It began with $26,190.60.")
    tab.ask("How was the week?").get_by_text("Handbook").first.click()
    yield "drawer-week"
    hold = Hold()
    tab.send(model.script(hold, "Later.").marker)
    tab.button("Close the chat").click()
    hold.release()
    expect(tab.button("Ask us")).to_have_accessible_description("Reply ready")
    yield "drawer-dot"
    tab.page.goto(f"{url}/shop/sales?agent=desk")
    tab.page.evaluate("document.documentElement.style.colorScheme = 'light dark'")
    tab.button("Ask us").click()
    expect(tab.page.get_by_label("Model", exact=True)).to_be_visible()
    yield "drawer-agent"


def agent(tab, model, url):
    tab.page.goto(f"{url}/desk/?session=")
    tab.ask("Good morning")
    away = {"error": "The gateway is away.", "code": "OPENCLAW_UNREACHABLE"}
    tab.page.route("**/currychat.bootstrap", lambda route: route.fulfill(status=502, json=away))
    tab.page.reload()
    expect(tab.page.get_by_role("alert")).to_contain_text("not available")
    yield "outage"
    tab.page.unroute("**/currychat.bootstrap")


def signed_out(tab, model, url):
    tab.page.context.clear_cookies()
    tab.page.goto(f"{url}/desk/?token={token_for('clerk', name='Alexandra Lindqvist-Okonkwo')}")
    expect(tab.composer).to_be_enabled()
    yield "sign-out"
    tab.button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()
    yield "sign-in"


def every_screen(tab, model, url):
    for walk in (concierge, operator, agent, settings, drawer, signed_out):
        yield from walk(tab, model, url)
