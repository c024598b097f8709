"""Typing and sending: nothing is lost, and nothing is sent twice."""

from playwright.sync_api import expect

from frontdesk.core.limits import MESSAGE_CHARS
from frontdesk.testing import Cut, Fail, Hold, Say, wait_until
from tests.browser.host import SUGGESTION


def test_enter_and_ctrl_enter_send_and_shift_enter_breaks_the_line(visit):
    tab = visit("/desk/")
    expect(tab.composer).to_be_focused()
    for key in ("Enter", "a", "Shift+Enter", "b", "Enter", "c", "Control+Enter", "d", "Meta+Enter"):
        tab.page.keyboard.press(key)
    expect(tab.answers).to_have_count(3)
    assert tab.questions.locator(".bubble").all_text_contents() == ["a\nb", "c", "d"]


def test_enter_that_accepts_an_input_methods_candidate_does_not_send(visit):
    tab = visit("/desk/")
    expect(tab.composer).to_be_focused()
    devtools = tab.page.context.new_cdp_session(tab.page)
    devtools.send(
        "Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    )
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    devtools.send("Input.insertText", {"text": "日本"})
    expect(tab.composer).to_have_value("日本")

    tab.ask("Frontdesk ما هي مبيعات اليوم؟")
    expect(tab.questions).to_have_count(1)
    expect(tab.questions.locator(".bubble")).to_have_css("direction", "rtl")


def test_a_message_past_the_limit_stays_in_the_composer(visit):
    tab = visit("/desk/")
    tab.send("x " * (MESSAGE_CHARS // 2) + "😀😀")
    expect(tab.page.get_by_role("alert")).to_have_text("The message is 2 characters too long.")
    expect(tab.button("Send")).to_be_disabled()
    assert len(tab.composer.input_value()) == MESSAGE_CHARS + 2


def test_a_message_written_offline_outlives_a_reload_and_is_sent_once(visit, model):
    script = model.script("It arrived.")
    tab = visit("/desk/")
    tab.page.route("**/api/concierge/runs", lambda route: route.abort())
    tab.send(script.marker)
    expect(tab.questions).to_contain_text("No connection")
    tab.page.reload()
    expect(tab.questions).to_contain_text(script.marker)

    tab.page.unroute("**/api/concierge/runs")
    expect(tab.answers).to_have_text(["It arrived."])
    assert len(script.requests) == 1


def test_a_send_whose_acknowledgement_is_lost_is_not_repeated(visit, model):
    script = model.script("Once.")
    tab = visit("/desk/")
    tab.page.route("**/api/concierge/runs", lambda route: route.fetch() and route.abort(), times=1)
    tab.ask(script.marker)
    expect(tab.questions).to_have_count(1)
    expect(tab.chats.get_by_role("link")).to_have_count(1)
    assert len(script.requests) == 1


def test_a_double_click_on_send_does_not_stop_the_reply(visit, model):
    hold = Hold()
    tab = visit("/desk/")
    tab.composer.fill(model.script("Under way.", hold).marker)
    tab.button("Send").hover()
    tab.page.mouse.down()
    tab.page.mouse.up()
    expect(tab.button("Stop")).to_be_enabled()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    expect(tab.answers).to_have_text("Under way.")
    expect(tab.replies).not_to_contain_text("Stopp")
    hold.release()
    expect(tab.replies).to_have_attribute("data-status", "completed")


def test_a_double_click_on_any_other_button_acts_once(visit, model):
    script = model.script(Fail(400, times=1), "It worked.")
    tab = visit("/desk/")
    sent = []
    tab.page.on("request", lambda it: it.method != "GET" and sent.append(it.url.split("/")[-1]))
    tab.button(SUGGESTION).dblclick()
    expect(tab.replies).to_have_attribute("data-status", "completed")
    tab.double_click(tab.button("Good answer"), between=tab.page.get_by_label("Comment"))
    tab.send(script.marker)
    tab.button("Retry").dblclick()
    expect(tab.timeline).to_contain_text("2 of 2")
    expect(tab.button("Regenerate")).to_have_count(2)
    tab.button("Regenerate").last.dblclick()
    expect(tab.timeline).to_contain_text("3 of 3")
    tab.questions.last.get_by_role("button", name="Edit message").click()
    tab.button("Save and send").dblclick()
    expect(tab.timeline).to_contain_text("4 of 4")
    tab.choose("Delete")
    tab.button("Delete").dblclick()
    expect(tab.chats).to_have_text("No chats yet.")
    assert sent[:-1] == ["runs", "feedback", "runs", "runs", "runs", "runs"]


def test_a_stream_that_is_cut_in_a_frame_resumes_with_no_gap_and_no_repeat(visit, host, model):
    hold, words = Hold(), [f"{number} " for number in range(40)]
    tab = visit("/desk/")
    tab.send(model.script(Say(words[:20]), hold, Say(words[20:], delay=0.01)).marker)
    expect(tab.answers).to_contain_text("18")
    host.cutting = True
    with tab.page.expect_request(lambda request: "last-event-id" in request.headers):
        hold.release()
    expect(tab.replies).to_have_attribute("data-status", "completed")
    assert tab.page.locator("[aria-live]").text_content().split()[2:] == list(map(str.strip, words))


def test_a_queued_message_can_be_cancelled(visit, model):
    hold = Hold()
    first, second = model.script("Busy", hold), model.script("Never.")
    tab = visit("/desk/")
    tab.send(first.marker)
    tab.send(second.marker)
    tab.button("Cancel").click()
    expect(tab.timeline).to_contain_text("Cancelled")
    hold.release()
    expect(tab.replies.first).to_have_attribute("data-status", "completed")
    wait_until(lambda: first.requests[0].finished)
    expect(tab.timeline.locator(".bubble, .markdown")).to_have_text(
        [first.marker, "Busy", second.marker]
    )
    expect(tab.replies).to_have_count(1)
    assert second.requests == []


def test_a_failed_reply_keeps_its_text_says_why_and_can_be_retried(visit, model):
    script = model.script(Fail(402, times=1), "Part of it", Cut(times=1), ", and the rest.")
    tab = visit("/desk/")
    tab.send(script.marker)
    expect(tab.replies).to_have_attribute("data-status", "failed")
    tab.button("Retry").click()
    expect(tab.answers).to_have_text(["Part of it"])
    expect(tab.replies).to_have_attribute("data-status", "failed")

    tab.page.reload()
    expect(tab.answers).to_have_text(["Part of it"])
    expect(tab.replies.locator(".problem p")).to_contain_text("model")
    tab.button("Retry").click()
    expect(tab.answers).to_have_text(["Part of it, and the rest."])
    expect(tab.questions).to_have_count(1)
