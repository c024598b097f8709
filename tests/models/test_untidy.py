"""Servers that stray from their format, and the answer that the user gets all the same."""

import json

import pytest

from frontdesk.testing import Call, Fail, Say, Together
from tests.concierge.host import SALES, sent

TOO_LONG = {
    "llama.cpp": (
        400,
        {
            "error": {
                "code": 400,
                "type": "exceed_context_size_error",
                "message": "request ({got} tokens) exceeds the available context size (4000)",
            }
        },
    ),
    "without numbers": (400, {"message": "The prompt exceeds the max_model_len.", "code": 400}),
}


def stored_text(clerk, answer):
    return clerk.read(f"conversations/{answer.id}")["messages"][-1]["content"]


def test_odd_calls_get_their_results_and_the_next_requests_are_valid(clerk, lab):
    odd = Together(
        Call(SALES.name, SALES.arguments, id=""),
        Call(SALES.name, '{"store":', id=""),
        Call("read_orders", {"days": None}, id="same"),
        Call("read_orders", "", id="same"),
        Call("read_orders", "[1]"),
        Call("functions.read orders<|end|>"),
    )
    script = lab.script(odd, Call("read_orders", {"days": 2}, id="same"), "Done.")
    answer = clerk.ask(script.marker)
    assert answer.text == "Done."
    sales, broken, null, empty, array, misnamed, later = map(json.loads, lab.requests[-1].results)
    assert sales["rows"][0] == ["North", 4217]
    assert [result["rows"][0][1] for result in (null, empty, later)] == [7, 7, 2]
    assert all("error" in result for result in (broken, array, misnamed))
    assert clerk.ask("And now?", answer.id).end["type"] == "done"


@pytest.mark.parametrize(
    "thought", ["<think>\nIt is secret.\n</think>\n\n", "It is secret.\n</think>\n\n"]
)
def test_a_thought_in_the_text_is_neither_kept_nor_recalled(clerk, lab, thought):
    before, after = Say(thought + "Looking.", pieces=9), Say(thought + "Done.", pieces=9)
    answer = clerk.ask(lab.script(before, SALES, after).marker)
    assert stored_text(clerk, answer) == "Looking.\n\nDone."
    if thought.startswith("<think>"):
        assert "secret" not in str(answer.events)
    clerk.ask("More?", answer.id)
    assert "is secret" not in sent(lab.requests[-1])


def test_a_call_written_as_text_is_an_error_that_names_the_cause(clerk, lab):
    written = 'Looking. <tool_call>\n{"name": "read_daily_sales", "arguments": {}}\n</tool_call>'
    answer = clerk.ask(lab.script(Say(written, pieces=12)).marker)
    assert (answer.text, answer.end["code"]) == ("Looking. ", "MODEL_FAILED")
    assert "not set up for tools" in answer.end["message"]

    bare = clerk.ask(lab.script('```json\n{\n "name": "read_orders",\n "arguments": {}}```').marker)
    assert (stored_text(clerk, bare), bare.end["message"]) == ("", answer.end["message"])


@pytest.mark.parametrize(("status", "error"), TOO_LONG.values(), ids=TOO_LONG)
def test_history_and_results_shrink_until_they_fit_and_the_size_is_remembered(
    clerk, lab, status, error
):
    refused = []

    def small_model(request):
        size = len(sent(request))
        if size > 16_000:
            refused.append(request)
            return Fail(status, json.loads(json.dumps(error).replace("{got}", str(size // 4))))
        return "Clean and dry." if request.results else Call("read_handbook")

    lab.default = small_model
    id = None
    refusals = []
    for number in range(8):
        answer = clerk.ask(f"question {number} " + "x" * 500, id)
        assert answer.text == "Clean and dry."
        assert "Tents are returned" in json.loads(lab.requests[-1].results[0])["text"]
        id = answer.id
        refusals.append(len(refused))
    assert 0 < refusals[0] == refusals[-1]
    assert "question 6" in sent(lab.requests[-1])


def test_a_question_that_is_too_long_or_filtered_does_not_end_its_conversation(clerk, lab):
    def fussy(request):
        if "rude" in sent(request):
            return Fail(400, {"error": {"code": "content_filter"}})
        if len(sent(request)) > 20_000:
            return Fail(400, {"error": {"message": "prompt is too long"}})
        return "Fine."

    lab.default = fussy
    id = clerk.ask("first").id
    assert "too long for the model's context" in clerk.ask("x" * 30_000, id).end["message"]
    assert "content filter" in clerk.ask("rude", id).end["message"]
    assert clerk.ask("last", id).text == "Fine."
    assert "first" in sent(lab.requests[-1])


def test_20_000_calls_in_a_round_leave_the_next_request_within_the_limit(open_host, lab, api):
    host = open_host(model_api=api, limits={"context_chars": 14_000})
    flood = [Call("read_nothing", {"filler": "x" * 5_000})] * 40 + [SALES] * 20_000
    lab.default = lambda request: "Done." if request.results else Together(*flood)
    assert host.user().ask("go").text == "Done."
    assert max(len(sent(request)) for request in lab.requests) < 15_000


def test_thanks_after_large_reads_is_cheap_and_the_tables_can_still_be_used(clerk, lab):
    large = Together(Call("read_orders"), Call("read_orders", {"days": 3}), Call("read_handbook"))
    id = clerk.ask(lab.script(large, "Here they are.").marker).id
    clerk.ask("thanks", id)
    assert len(sent(lab.requests[-1])) - len(sent(lab.requests[0])) < 8_000

    total = Call("compute", {"from": "r2", "select": ["sum(days) as days"]})
    answer = clerk.ask(lab.script(total, "That is 3,000 days.").marker, id)
    (read,) = answer.all("slice")
    assert (read["result"], read["table"]["rows"], answer.end["unchecked"]) == ("r3", [[3000]], [])
