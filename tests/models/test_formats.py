"""A conversation in each format. The `lab` fixture checks every request against its types."""

import anthropic
import openai
import pytest

from frontdesk.testing import Call, Raw, Say, Think, Together
from tests.concierge.host import SALES, sent
from tests.models import strict

TWO_READS = Together(SALES, Call("read_orders"))


def test_a_conversation_reads_in_parallel_replays_reasoning_and_goes_on(host, clerk, lab, team):
    said = Say("North took 4,217.", pieces=4)
    first = lab.script(Think("Sales, I think."), "Looking.", TWO_READS, said)
    answer = clerk.ask(first.marker)
    assert answer.text == "Looking.\n\nNorth took 4,217."
    assert [read["id"] for read in answer.all("slice")].count("orders") == 1
    assert (answer.end["type"], answer.end["unchecked"]) == ("done", [])
    assert "4217" in first.requests[1].results[0]
    assert "Sales, I think." in sent(first.requests[1])

    second = lab.script("As I said, 4,217.")
    again = clerk.ask(second.marker, answer.id)
    assert "North took 4,217." in sent(second.requests[0])
    assert [figure["runId"] for figure in again.end["figures"]] == [answer.run_id]

    (usage,) = host.admin(team).get("/api/admin/usage").json()["usage"]
    reported = sum(-(-int(each.headers["Content-Length"]) // 4) for each in lab.requests)
    assert usage["inputTokens"] == reported


def test_a_conversation_changes_format_between_turns(open_host, lab):
    id = None
    for api in ("chat", "anthropic", "responses", "chat"):
        odd_id = Call(SALES.name, SALES.arguments, id=f"functions.{api}:0" * 3)
        script = lab.script(Think(f"thought of {api}"), odd_id, f"answer of {api}")
        answer = open_host(model_api=api).user().ask(script.marker, id)
        assert answer.text == f"answer of {api}"
        id = answer.id
    last = sent(lab.requests[-1])
    assert "answer of anthropic" in last and "answer of responses" in last
    assert "thought of anthropic" not in last and "thought of responses" not in last


def test_cached_tokens_are_asked_for_and_counted(api, host, clerk, lab, team):
    cached = {"cached_tokens": 900}
    events = {
        "responses": [
            {"type": "response.output_text.delta", "delta": "Hi."},
            {
                "type": "response.completed",
                "response": {
                    "usage": {
                        "input_tokens": 1000,
                        "input_tokens_details": cached,
                        "output_tokens": 2,
                    }
                },
            },
        ],
        "chat": [
            {"choices": [{"delta": {"content": "Hi."}, "finish_reason": "stop"}]},
            {
                "choices": [],
                "usage": {
                    "prompt_tokens": 1000,
                    "prompt_tokens_details": cached,
                    "completion_tokens": 2,
                },
            },
        ],
        "anthropic": [
            {
                "type": "content_block_start",
                "index": 0,
                "content_block": {"type": "text", "text": "Hi."},
            },
            {
                "type": "message_delta",
                "delta": {"stop_reason": "end_turn"},
                "usage": {
                    "input_tokens": 40,
                    "cache_creation_input_tokens": 60,
                    "cache_read_input_tokens": 900,
                    "output_tokens": 2,
                },
            },
        ],
    }
    answer = clerk.ask(lab.script(Raw(*events[api])).marker)
    assert (answer.text, answer.end["type"]) == ("Hi.", "done")
    (used,) = host.admin(team).get("/api/admin/usage").json()["models"]
    assert (used["model"], used["inputTokens"], used["cachedTokens"]) == ("m", 1000, 900)
    body = lab.requests[0].body
    if api == "anthropic":
        assert body["system"][-1]["cache_control"] == {"type": "ephemeral"}
        assert body["messages"][-1]["content"][-1]["cache_control"] == {"type": "ephemeral"}
    else:
        assert body["prompt_cache_key"] == answer.id


def test_the_check_refuses_what_a_strict_server_refuses():
    asked = {"type": "message", "role": "user", "content": "Hi"}
    parts = [{"type": "output_text", "text": "Hello"}]
    answered = {"type": "message", "role": "assistant", "content": parts}
    strict.check("responses", {"stream": True, "input": [asked]})
    for body in ({"input": [asked, answered]}, {"input": [asked], "max_tokens": 1}):
        with pytest.raises(AssertionError):
            strict.check("responses", {"stream": True, **body})


def test_the_providers_own_clients_read_the_scripted_model(shared_lab):
    script = shared_lab.script(Think("Hm."), Say("Hello", pieces=2), Call("look", {"a": 1}))
    asked = [{"role": "user", "content": script.marker}]
    with openai.OpenAI(base_url=shared_lab.url, api_key="none") as client:
        with client.responses.stream(model="m", input=asked) as stream:
            response = stream.get_final_response()
        assert (response.output_text, response.output[-1].arguments) == ("Hello", '{"a": 1}')
        with client.chat.completions.stream(model="m", messages=asked) as stream:
            message = stream.get_final_completion().choices[0].message
        assert (message.content, message.tool_calls[0].function.name) == ("Hello", "look")
    with (
        anthropic.Anthropic(base_url=shared_lab.url.removesuffix("/v1"), api_key="none") as client,
        client.messages.stream(model="m", max_tokens=9, messages=asked) as stream,
    ):
        thought, text, call = stream.get_final_message().content
    assert (thought.thinking, text.text, call.input) == ("Hm.", "Hello", {"a": 1})
