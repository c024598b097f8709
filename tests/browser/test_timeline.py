"""How replies are drawn, and how the timeline scrolls."""

from playwright.sync_api import expect

from frontdesk.testing import Hold, Say

REPORT = """## Report

| Store | Revenue |
|---|--:|
| North | 4,217 |

```python
def total(): return "<b>"
```
"""
HOSTILE = """![chart]({url}/beacon.png)

<img src="{url}/beacon.gif" onerror="window.ran = true"> <script>window.ran = true</script>

[one](javascript:window.ran=true) [two](JaVa&#83;cript:window.ran=true) <javascript:window.ran=1>

[safe](https://example.com/docs)

"""
SIGNS = r"""From $5 to $9: 10~20 tents and 30~40 packs, where $x^2 \ge 0$.

$$
\frac{a}{b} = \begin{pmatrix} 1 & 2 \end{pmatrix}
$$

**合计：**42件 $\nonsense{x}$

Frontdesk هو مساعد للبيانات

1. North
1. South
3. Harbour
"""
GAP_BELOW = "box => box.scrollHeight - box.scrollTop - box.clientHeight"
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def test_markdown_has_tables_coloured_code_and_copy(visit, model):
    tab = visit("/desk/", permissions=["clipboard-read", "clipboard-write"])
    reply = tab.ask(model.script(Say(REPORT, pieces=30)).marker)
    expect(reply.get_by_role("heading")).to_have_text("Report")
    expect(reply.get_by_role("cell", name="4,217")).to_have_css("text-align", "right")
    expect(reply.locator(".hljs-keyword")).to_have_text(["def", "return"])

    tab.button("Copy code").click()
    assert tab.page.evaluate("navigator.clipboard.readText()") == 'def total(): return "<b>"'
    reply.get_by_role("button", name="Copy message").click()
    assert tab.page.evaluate("navigator.clipboard.readText()").strip() == REPORT.strip()


def test_an_answer_whose_code_does_not_load_is_shown_as_it_was_written(visit, model):
    tab = visit("/desk/")
    tab.page.route("**/assets/AnswerBody-*", lambda route: route.abort())
    reply = tab.ask(model.script("**Bold**").marker)
    expect(tab.answers).to_have_text("**Bold**")
    expect(reply).to_contain_text("Reload the page.")


def test_a_models_text_fetches_nothing_and_runs_nothing(visit, host, model):
    # In the drawer, with no content security policy to fall back on.
    tab = visit("/shop/sales", bypass_csp=True)
    requested, hold = [], Hold()
    tab.page.on("request", lambda request: requested.append(request.url))
    tab.button("Ask us").click()
    text = HOSTILE.format(url=host.url)
    tab.send(model.script(Say(text, pieces=80, delay=0.01), hold).marker + "<i>mine</i>")

    for status in ("running", "completed"):
        expect(tab.link("safe")).to_be_visible()
        expect(tab.replies).to_have_attribute("data-status", status)
        expect(tab.answers.locator(".image-placeholder")).to_have_text("chart")
        schemes = tab.answers.locator("a").evaluate_all("all => all.map(a => a.protocol)")
        assert set(schemes) == {"http:", "https:"}
        expect(tab.timeline.locator("img, script, i")).to_have_count(0)
        hold.release()
    assert tab.page.evaluate("window.ran") is None
    assert [url for url in requested if "beacon" in url] == []


def test_200_deltas_are_announced_once_at_the_end(visit, model):
    tab = visit("/desk/")
    expect(tab.composer).to_be_enabled()
    tab.page.evaluate("""() => {
      window.announced = [];
      const live = "[aria-live], [role=status], [role=alert], [role=log]";
      new MutationObserver((changes) => {
        for (const { target } of changes) {
          const region = (target.closest ? target : target.parentElement)?.closest(live);
          if (region?.textContent) announced.push(region.textContent);
        }
      }).observe(document.body, { subtree: true, childList: true, characterData: true });
    }""")
    tab.ask(model.script(Say(["go "] * 200, delay=0.003)).marker)
    [announced] = tab.page.evaluate("announced")
    assert announced.split() == ["Concierge", "replied:", *["go"] * 200]


def test_it_follows_the_bottom_until_the_reader_scrolls_up(visit, model):
    lines = [f"Line {number}.\n\n" for number in range(180)]
    first, second = Hold(), Hold()
    tab = visit("/desk/")
    steps = Say(lines[:60]), first, Say(lines[60:120]), second, Say(lines[120:])
    tab.send(model.script(*steps).marker)
    expect(tab.page.get_by_text("Line 58.")).to_be_in_viewport()

    tab.timeline.hover()
    tab.page.mouse.wheel(0, -700)
    expect(tab.button("Go to the latest")).to_be_visible()
    first.release()
    expect(tab.answers).to_contain_text("Line 118.")
    tab.page.evaluate(TWO_FRAMES)
    expect(tab.page.get_by_text("Line 30.")).to_be_in_viewport()

    tab.button("Go to the latest").click()
    second.release()
    expect(tab.page.get_by_text("Line 179.")).to_be_in_viewport()
    assert tab.timeline.evaluate(GAP_BELOW) < 5


def test_a_long_conversation_opens_small_and_loads_the_rest_in_place(visit, host):
    tab = visit("/desk/")
    tab.ask("Question 0")
    conversation = tab.page.url.partition("conversation=")[2]
    address = tab.page.url
    tab.page.goto("about:blank")
    for number in range(1, 110):
        body = {"message": f"Question {number}", "conversationId": conversation}
        assert tab.page.request.post(f"{host.url}/desk/api/concierge/chat", data=body).ok

    tab.page.goto(address)
    bubbles = tab.questions.locator(".bubble")
    expect(bubbles.last).to_be_in_viewport()
    assert bubbles.count() <= 50
    while (top := bubbles.first.text_content()) != "Question 0":
        tab.timeline.evaluate("box => box.scrollTo(0, 0)")
        expect(bubbles.first).not_to_have_text(top)
        tab.page.evaluate(TWO_FRAMES)
        expect(tab.timeline.get_by_text(top, exact=True)).to_be_in_viewport()
    assert bubbles.all_text_contents() == [f"Question {number}" for number in range(110)]


def test_maths_is_typeset_and_signs_between_numbers_stay(visit, model):
    tab = visit("/desk/")
    reply = tab.ask(model.script(Say(SIGNS, pieces=20)).marker)
    expect(reply.locator("math")).to_have_count(2)
    expect(reply.locator("math[display=block] mfrac")).to_be_visible()
    expect(reply).to_contain_text("From $5 to $9: 10~20 tents and 30~40 packs")
    expect(reply.locator(".formula").last).to_have_text(r"$\nonsense{x}$")
    expect(reply.locator(".markdown strong")).to_have_text("合计：")
    expect(reply.get_by_text("هو مساعد")).to_have_css("direction", "rtl")
    assert reply.locator("ol li").evaluate_all("all => all.map(it => it.value)") == [1, 1, 3]
