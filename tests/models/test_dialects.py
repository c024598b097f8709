"""What each reader makes of the ways in which real servers send a reply."""

import json

import pytest

from frontdesk.core.items import ModelText, ToolCall, ToolResult, UserText
from frontdesk.models.errors import ModelFault
from frontdesk.models.formats import FORMATS
from frontdesk.models.request import Request, tidied
from frontdesk.testing.model_wire import frame

DONE = b"data: [DONE]\n\n"


def read(api, *events):
    reader = FORMATS[api].reader()
    chunks = (event if isinstance(event, bytes) else frame(event) for event in events)
    text = "".join(reader.feed(chunk) for chunk in chunks if not reader.ended)
    return text + reader.close(), reader.result().items


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def part(name=None, arguments=None, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


@pytest.mark.parametrize(
    "parts",
    [
        [
            part("a", "", index=0),
            part("b", "{", index=1),
            part(None, '{"x":1}', index=0),
            part(None, "}", index=1),
        ],
        [part("a", '{"x":1}', index=0, id=""), part("b", "{}", index=0, id="")],
        [part("a", '{"x":', id="1"), part(None, "1}"), part("b", "{}", id="2")],
        [
            part("a", '{"x":', index=0, id="1"),
            part("a", "1}", index=0, id="1"),
            part("b", {}, index=1, id="2"),
        ],
    ],
    ids=["interleaved", "one index and no ids", "no index", "repeated names, and an object"],
)
def test_the_pieces_of_parallel_calls_find_each_other(parts):
    _, calls = read("chat", *parts, delta("stop"))
    assert [(call.name, call.arguments) for call in calls] == [("a", '{"x":1}'), ("b", "{}")]


def test_each_kind_of_chat_reasoning_goes_back_where_it_came():
    signed = {"google": {"thought_signature": "abc"}}
    detail = {"type": "reasoning.text", "index": 0}
    _, items = read(
        "chat",
        {"choices": [], "prompt_filter_results": []},
        delta(reasoning="Let ", reasoning_details=[detail | {"text": "Let "}]),
        delta(reasoning="me.", reasoning_details=[detail | {"text": "me.", "signature": "s"}]),
        part("a", "{}", id="1", extra_content=signed),
        part("b", "{}", id="2"),
        DONE,
    )
    results = [ToolResult(call_id=id, output="{}") for id in "12"]
    request = Request("Rules.", tidied([UserText(text="Hi"), *items, *results], "chat"))
    message = FORMATS["chat"].encode(request)["messages"][2]
    assert message["reasoning"] == "Let me."
    assert message["reasoning_details"] == [detail | {"text": "Let me.", "signature": "s"}]
    assert [call.get("extra_content") for call in message["tool_calls"]] == [signed, None]


@pytest.mark.parametrize(
    ("api", "body"),
    [
        (
            "responses",
            {
                "output": [
                    {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]},
                    {"type": "function_call", "call_id": "1", "name": "a", "arguments": "{}"},
                ]
            },
        ),
        (
            "chat",
            {
                "choices": [
                    {
                        "message": {
                            "content": "Hi",
                            "tool_calls": [{"id": "1", "function": {"name": "a", "arguments": {}}}],
                        }
                    }
                ]
            },
        ),
        (
            "anthropic",
            {
                "content": [
                    {"type": "text", "text": "Hi"},
                    {"type": "tool_use", "id": "1", "name": "a", "input": {}},
                ]
            },
        ),
    ],
)
def test_a_server_that_does_not_stream_is_understood(api, body):
    whole = json.dumps(body, indent=1).encode()
    expected = [ModelText(text="Hi"), ToolCall(id="1", name="a", arguments="{}")]
    assert read(api, whole[:9], whole[9:]) == ("Hi", expected)


def stop(reason):
    return {"type": "message_delta", "delta": {"stop_reason": reason}}


START = {"type": "message_start", "message": {}}


@pytest.mark.parametrize(
    ("api", "events", "cause"),
    [
        ("chat", [delta(content="Part")], "broken"),
        ("chat", [delta("length", content="Part"), DONE], "length"),
        ("chat", [delta("content_filter"), DONE], "filtered"),
        ("chat", [delta(content="Part"), {"error": {"code": 429}}], "rate_limit"),
        ("chat", [delta(content=7)], "malformed"),
        ("chat", [b'data: {"choi'], "broken"),
        ("chat", [{"choices": []}], "broken"),
        ("chat", [START], "wrong_format"),
        ("chat", [b"<!doctype html>\n<p>Sign in</p>\n"], "wrong_format"),
        ("chat", [b'{"error": "The context window is full"}'], "too_long"),
        ("responses", [delta(content="Hi"), DONE], "wrong_format"),
        ("responses", [b'{"ok": true}'], "wrong_format"),
        ("anthropic", [START], "broken"),
        ("anthropic", [START, stop("max_tokens")], "length"),
        ("anthropic", [START, stop("refusal")], "filtered"),
        ("anthropic", [{"type": "error", "error": {"type": "overloaded_error"}}], "server"),
        ("anthropic", [delta(content="Hi"), DONE], "wrong_format"),
    ],
)
def test_a_bad_ending_has_its_own_cause(api, events, cause):
    with pytest.raises(ModelFault) as caught:
        read(api, *events)
    assert caught.value.cause == cause
