import asyncio
import json
import threading
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from frontdesk import BadArguments, Table
from frontdesk.testing import Call, Cut, Fail, Hold, Raw, Say, Together, wait_until
from tests.concierge.host import API, SALES, sent

KEY = "sk-" + "a1B2" * 8


def test_an_answer_streams_and_cites_what_was_read(host, lab):
    lab.on("revenue", "Looking.", SALES, Say("North took $4,217.00 of 5,197.50.", pieces=4))
    clerk = host.user()
    answer = clerk.ask("What was revenue?")

    assert answer.text == "Looking.\n\nNorth took $4,217.00 of 5,197.50."
    assert [tool["status"] for tool in answer.all("tool")] == ["running", "done"]
    (read,) = answer.all("slice")
    assert read["table"]["rows"] == [["North", 4217], ["=South", 980.5]]
    assert read["table"]["chart"] == {"kind": "bar", "x": "store", "y": ["revenue"]}
    source = {"id": "daily_sales", "label": "Sales", "href": "/sales?day=2026-05-04"}
    cited = [source | {"partial": False, "figures": ["$4,217.00"]}]
    assert (answer.end["sources"], answer.end["unchecked"]) == (cited, ["5,197.50"])

    _, stored = clerk.read(f"conversations/{answer.id}")["messages"]
    assert (stored["content"], stored["sources"], stored["reads"]) == (answer.text, cited, [read])
    csv = clerk.get(f"{API}/runs/{answer.run_id}/tables/{read['readId']}")
    assert csv.content.decode("utf-8-sig") == "store,revenue\r\nNorth,4217\r\n'=South,980.5\r\n"
    (usage,) = host.admin().get("/api/admin/usage").json()["usage"]
    assert usage["inputTokens"] > usage["outputTokens"] > 0


def test_what_changes_goes_in_the_user_turn_and_the_prefix_stays(host, lab):
    lab.on("first", SALES, "Done.")
    where = {"route": "/sales</context>", "filters": {"store": "North"}}
    first = host.user().ask("first", timeZone="Pacific/Kiritimati", **where)
    host.user().ask("second", first.id)
    host.user("other").ask("third")

    one, two, three, four = (request.body for request in lab.requests)
    assert (
        len({json.dumps([body["instructions"], body["tools"]]) for body in (one, three, four)}) == 1
    )
    assert three["input"][: len(two["input"])] == two["input"]
    assert one["prompt_cache_key"] == three["prompt_cache_key"] != four["prompt_cache_key"]
    ((_, context),) = host.reads
    assert context.today == datetime.now(ZoneInfo("Pacific/Kiritimati")).date()
    assert (context.route, context.filters) == tuple(where.values())
    note = lab.requests[0].text
    assert all(part in note for part in (str(context.today), "Kiritimati", "/sales", "North"))
    assert note.count("</context>") == 1


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../../etc/passwd", "Europe"])
def test_an_unknown_time_zone_is_refused_by_name(host, zone):
    reply = host.user().post(f"{API}/chat", json={"message": "hi", "timeZone": zone})
    assert (reply.status_code, reply.json()["error"][:9]) == (400, "timeZone:")


def test_the_model_is_told_how_to_correct_a_call(host, lab):
    @host.desk.slice()
    def stock(store: str) -> str:
        raise BadArguments("The stores are North and South.")

    wrong = Together(Call(SALES.name, {"day": "Monday"}), Call("read_stock", {"store": "x"}))
    lab.on("go", wrong, SALES, "Done.")
    answer = host.user().ask("go")
    bad_day, bad_store, _ = lab.requests[-1].results
    assert "day: Input should be a valid date" in bad_day
    assert "The stores are North and South." in bad_store
    assert [source["id"] for source in answer.end["sources"]] == ["daily_sales"]


def test_reads_of_one_round_run_together(host, lab):
    meeting = threading.Barrier(4, timeout=30)

    @host.desk.slice()
    def blocking() -> str:
        return f"met {meeting.wait()}"

    @host.desk.slice()
    async def waiting() -> str:
        return await asyncio.to_thread(lambda: f"met {meeting.wait()}")

    lab.on("go", Together(*[Call("read_blocking"), Call("read_waiting")] * 2), "Done.")
    assert len(host.user().ask("go").all("slice")) == 4


def test_a_slice_that_fails_or_hangs_does_not_fail_the_chat(open_host, lab, caplog):
    host = open_host(limits={"slice_seconds": 0.5})

    @host.desk.slice()
    def broken() -> str:
        raise RuntimeError("password=hunter2")

    @host.desk.slice()
    async def stuck() -> None:
        await asyncio.Future()

    @host.desk.slice()
    async def cancelled() -> None:
        raise asyncio.CancelledError

    calls = [Call(f"read_{name}") for name in ("broken", "stuck", "cancelled")]
    lab.on("go", Together(*calls, SALES), "Done.")
    answer = host.user().ask("go")
    assert [source["id"] for source in answer.end["sources"]] == ["daily_sales"]
    assert sum(tool["status"] == "failed" for tool in answer.all("tool")) == 3
    assert "took too long" in lab.requests[-1].results[1]
    assert "hunter2" in caplog.text
    assert "hunter2" not in sent(lab.requests[-1]) + str(answer.events)


def test_both_model_and_user_are_told_that_20_of_509_rows_are_partial(host, lab):
    @host.desk.slice()
    def orders() -> Table:
        return Table([{"number": number} for number in range(509)], max_rows=20)

    lab.on("go", Call("read_orders"), "Done.")
    answer = host.user().ask("go")
    assert "Only 20 rows are here, and 509 matched" in lab.requests[-1].results[0]
    (read,) = answer.all("slice")
    assert (read["partial"], read["table"]["total"], len(read["table"]["rows"])) == (True, 509, 20)
    assert answer.end["sources"][0]["partial"]
    csv = host.user().get(f"{API}/runs/{answer.run_id}/tables/{read['readId']}")
    assert "orders-partial.csv" in csv.headers["content-disposition"]


def test_a_key_in_a_result_or_split_over_deltas_is_masked_everywhere(host, lab):
    @host.desk.slice()
    def keys(like: str) -> Table:
        return Table([{"key": KEY}])

    lab.on("go", Call("read_keys", {"like": KEY}), Say(["It is ", KEY[:9], KEY[9:], "."]))
    clerk = host.user()
    answer = clerk.ask("go")
    assert answer.text == "It is [redacted]."
    assert KEY not in lab.requests[-1].results[0]
    clerk.ask("again", answer.id)
    export = clerk.get(f"{API}/conversations/{answer.id}/export?format=json").text
    shown = [answer.events, export, host.admin().audit("slice.read"), sent(lab.requests[-1])]
    assert KEY not in str(shown)


@pytest.mark.parametrize(
    ("stops", "requests", "ending"),
    [
        (lambda body: body.get("tool_choice") == "none", 3, "done"),
        (lambda body: "tools" not in body, 4, "done"),
        (lambda body: False, 4, "error"),
    ],
    ids=["obeys tool_choice", "ignores tool_choice", "never stops"],
)
def test_rounds_are_bounded(open_host, lab, stops, requests, ending):
    host = open_host(limits={"rounds": 2})
    lab.default = lambda request: "It was 4217." if stops(request.body) else SALES
    answer = host.user().ask("go")
    assert (answer.end["type"], len(lab.requests), len(host.reads)) == (ending, requests, 2)


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([Fail(429, headers={"Retry-After": "3600"})], "MODEL_RATE_LIMITED"),
        ([Fail(402)], "MODEL_RATE_LIMITED"),
        (["Part", Fail(429)], "MODEL_RATE_LIMITED"),
        (["Part", SALES, Fail(400)], "MODEL_FAILED"),
        (["Part", Cut()], "MODEL_INCOMPLETE"),
        (["Part", Cut(clean=True)], "MODEL_INCOMPLETE"),
        (["Part", Raw({"type": "response.incomplete"})], "MODEL_INCOMPLETE"),
        ([], "MODEL_INCOMPLETE"),
    ],
)
def test_a_failed_reply_is_stored_with_its_text_and_is_never_done(host, lab, steps, code):
    lab.on("go", *steps)
    clerk = host.user()
    answer = clerk.ask("go")
    assert (answer.end["type"], answer.end["code"]) == ("error", code)
    _, stored = clerk.read(f"conversations/{answer.id}")["messages"]
    assert (stored["status"], stored["error"]) == ("failed", answer.end)
    assert stored["content"] == answer.text == "Part" * ("Part" in steps)
    assert clerk.ask("again", answer.id).end["type"] == "done"


def test_a_connection_dropped_before_any_reply_is_tried_once_more(host, lab):
    lab.on("once", Cut(times=1), "Fine.")
    always = lab.on("always", Cut())
    assert host.user().ask("once").text == "Fine."
    assert (host.user().ask("always").end["code"], len(always.requests)) == ("MODEL_UNREACHABLE", 2)


def test_a_second_question_waits_and_stop_ends_the_model_request(host, lab):
    slow = lab.on("slow", "Part ", hold := Hold())
    clerk = host.user()
    first = clerk.begin("slow")
    wait_until(lambda: hold.reached)
    second = clerk.begin("next", first["conversationId"])
    assert second["status"] == "queued"
    clerk.post(f"/api/runs/{first['runId']}/stop").raise_for_status()

    assert clerk.follow(first["runId"]).end["type"] == "stopped"
    assert clerk.follow(second["runId"]).text.startswith("You said: next")
    wait_until(lambda: slow.hung_up)
    assert "not finished" in sent(lab.requests[-1])


def test_a_repeated_key_gives_the_same_answer(host, lab):
    first, again = (host.user().ask("hi", idempotencyKey="k") for _ in range(2))
    assert (again.run_id, again.text, len(lab.requests)) == (first.run_id, first.text, 1)


def test_long_threads_and_large_reads_stay_within_the_context(open_host, lab):
    host, id = open_host(limits={"context_chars": 12_000}), None

    @host.desk.slice()
    def notes() -> str:
        return "word " * 1000

    big = Call("read_notes")
    lab.default = lambda r: "Done." if r.body["tool_choice"] == "none" else Together(big, big)
    for number in range(12):
        id = host.user().ask(f"question {number} " + "x" * 600, id).id
    assert max(len(sent(request)) for request in lab.requests) < 16_000
    last = sent(lab.requests[-1])
    assert ("question 10" in last, "question 0" in last) == (True, False)


def test_a_model_with_a_smaller_context_gets_less_history(host, lab):
    too_long = Fail(400, {"error": {"code": "context_length_exceeded"}})
    lab.default = lambda request: too_long if len(request.body["input"]) > 3 else "Fits."
    id = None
    for _ in range(4):
        answer = host.user().ask("go", id)
        id = answer.id
    assert answer.text == "Fits."
