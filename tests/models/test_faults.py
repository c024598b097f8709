"""A model that is busy, stuck or stopped: what the user sees, and what it costs them."""

import asyncio
import time
from email.utils import formatdate

import pytest

from frontdesk.models.client import Endpoint, respond
from frontdesk.models.errors import ModelFault
from frontdesk.models.formats import FORMATS
from frontdesk.models.session import Http
from frontdesk.testing import Cut, Fail, Hold, wait_until
from frontdesk.testing.model_wire import frame
from tests.concierge.host import API, sent
from tests.models.server import serving, stream

KEY = "sk-" + "a1B2" * 8


def spent(host, team):
    rows = host.admin(team).get("/api/admin/usage").json()["usage"]
    return sum(row["inputTokens"] for row in rows), sum(row["outputTokens"] for row in rows)


def test_a_busy_server_is_waited_out_a_few_times(clerk, lab):
    busy = lab.script(Fail(429, times=1), Fail(408, times=1), Fail(529, times=1), "Fine.")
    answer = clerk.ask(busy.marker)
    assert answer.text == "Fine."
    assert [status["phase"] for status in answer.all("status")][-2:] == ["retrying", "thinking"]

    down = lab.script(Fail(503))
    assert (clerk.ask(down.marker).end["code"], len(down.requests)) == ("MODEL_FAILED", 4)


@pytest.mark.parametrize("api", ["chat"], indirect=True)
def test_retry_after_is_honoured(clerk, lab):
    times = []

    def noted(request):
        times.append(time.monotonic())
        return []

    script = lab.script(noted, Fail(429, headers={"Retry-After": "0.3"}, times=1), "Fine.")
    assert clerk.ask(script.marker).text == "Fine."
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize("api", ["chat"], indirect=True)
@pytest.mark.parametrize(
    "steps",
    [
        [Fail(429, {"error": {"code": "insufficient_quota"}})],
        [Fail(429, {"error": {"type": "usage_limit_reached"}})],
        [Fail(429, headers={"Retry-After": formatdate(time.time() + 86_400, usegmt=True)})],
        [Fail(400)],
        ["Part", Fail(500)],
    ],
)
def test_what_waiting_cannot_mend_is_not_sent_again(clerk, lab, steps):
    script = lab.script(*steps)
    assert (clerk.ask(script.marker).end["type"], len(script.requests)) == ("error", 1)


def test_a_field_that_the_server_does_not_know_is_left_out_from_then_on(open_host, lab):
    unknown = Fail(400, "Unrecognized request argument supplied: prompt_cache_key")
    lab.default = lambda request: unknown if "prompt_cache_key" in request.body else "Fine."
    clerk = open_host(model_api="chat").user()
    assert [clerk.ask("Hi").text for _ in range(2)] == ["Fine.", "Fine."]
    assert len(lab.requests) == 3


def test_the_providers_words_reach_the_log_masked_and_never_the_user(clerk, lab, caplog):
    answer = clerk.ask(lab.script(Fail(400, f"Bad knob.\n{KEY} is set.")).marker)
    assert "Bad knob." in caplog.text and KEY not in caplog.text
    assert "knob" not in str(answer.events)


@pytest.mark.parametrize("ending", ["stopped", "cut", "failed", "stopped unheard"])
def test_a_round_that_does_not_finish_is_still_counted(host, clerk, lab, team, ending):
    hold = Hold()
    last = {"cut": Cut(), "failed": Fail(500)}.get(ending, hold)
    said = "" if ending == "stopped unheard" else "word " * 200
    run = clerk.begin(lab.script(said and [said], last).marker + " x" * 20_000)
    if last is hold:
        wait_until(lambda: hold.reached)
        with clerk.stream("GET", f"/api/runs/{run['runId']}/events") as events:
            assert not said or any("word" in line for line in events.iter_lines())
        clerk.post(f"/api/runs/{run['runId']}/stop")
    assert clerk.follow(run["runId"]).end["type"] != "done"
    read, written = spent(host, team)
    assert read > 10_000 and len(said) // 4 <= written < 300


def test_failed_rounds_use_up_the_daily_tokens_but_refusals_do_not(open_host, lab):
    clerk = open_host(limits={"daily_tokens": 1000}).user()
    large = " x" * 4000
    clerk.ask(lab.script(Fail(400)).marker + large)
    clerk.ask(lab.script("Part", Cut()).marker + large)
    assert clerk.post(f"{API}/runs", json={"message": "More"}).status_code == 429


@pytest.mark.parametrize("api", ["chat"], indirect=True)
def test_a_question_cancelled_in_the_queue_never_reaches_the_model(clerk, lab):
    hold = Hold()
    first = clerk.begin(lab.script(hold, "First.").marker)
    id = first["conversationId"]
    wait_until(lambda: hold.reached)
    regretted = clerk.begin("a regretted question", id)
    clerk.post(f"/api/runs/{regretted['runId']}/stop").raise_for_status()
    hold.release()
    assert clerk.ask("next", id).end["type"] == "done"
    clerk.archive(id)
    wait_until(lambda: clerk.read(f"conversations/{id}")["summary"])
    assert not any("regretted" in sent(request) for request in lab.requests)


def chat(**delta):
    return frame({"choices": [{"delta": delta}]})


def arguments(piece):
    return chat(tool_calls=[{"index": 0, "function": {"arguments": piece}}])


@pytest.mark.parametrize(
    ("api", "forever", "cause"),
    [
        ("chat", b": keep-alive\n\n", "silent"),
        ("chat", chat(content=""), "silent"),
        ("chat", chat(content="\n"), "silent"),
        ("chat", arguments("1,"), "silent"),
        ("chat", arguments("x" * 200_000), "endless"),
        ("chat", chat(reasoning_content="Hm. "), "endless"),
        ("chat", b"data: " + b"x" * 2_000_000, "malformed"),
        ("anthropic", frame({"type": "ping"}), "silent"),
        ("responses", frame({"type": "response.in_progress"}), "silent"),
        (
            "responses",
            frame({"type": "response.function_call_arguments.delta", "delta": " "}),
            "silent",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_no_stream_holds_a_request_open_for_ever(api, forever, cause):
    async def handler(request):
        response = await stream(request)
        while True:
            await response.write(forever)
            await asyncio.sleep(0.002)

    seconds = {"silence_seconds": 0.1 if cause == "silent" else 60}
    seconds["round_seconds"] = 0.1 if b"Hm." in forever else 120
    async with serving(handler) as url, Http() as http:
        reader = FORMATS[api].reader()
        with pytest.raises(ModelFault) as caught:
            await respond(http, Endpoint(url), {}, on_text=len, reader=reader, **seconds)
    assert caught.value.cause == cause
