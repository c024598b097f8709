"""Checks a request as a strict server would: by the providers' own types, and their rules."""

import itertools
import json
import re
import types
import typing
from collections.abc import Iterable
from functools import cache
from typing import get_type_hints

from anthropic.types.message_create_params import MessageCreateParamsStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from typing_extensions import is_typeddict

TYPES = {
    "responses": ResponseCreateParamsStreaming,
    "chat": CompletionCreateParamsStreaming,
    "anthropic": MessageCreateParamsStreaming,
}
# OpenAI's types lack these. They go back only to a server that sent them.
DIALECT = {"reasoning_content", "reasoning", "reasoning_details", "extra_content"}


def check(api, body):
    assert conforms(body, TYPES[api]), f"Not a valid {api} request: {json.dumps(body)[:3000]}"
    calls, results = {"responses": _responses, "chat": _chat, "anthropic": _anthropic}[api](body)
    assert [id for id, _, _ in calls] == results, "Each call has one result"
    assert len(set(results)) == len(results) and all(results), "Each call has an id of its own"
    for _, name, arguments in calls:
        assert re.fullmatch(r"[\w-]{1,64}", name, re.ASCII)
        assert isinstance(arguments, dict)


def conforms(value, kind):
    """pydantic would pass unknown keys, and checks an `Iterable` only when it is read."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return conforms(value, inner[0])
    if origin in (typing.Union, types.UnionType):
        return any(conforms(value, each) for each in inner)
    if origin is typing.Literal:
        return value in inner
    if origin is dict:
        return isinstance(value, dict) and all(conforms(v, inner[1]) for v in value.values())
    if origin and issubclass(origin, Iterable):
        return isinstance(value, list) and all(conforms(each, inner[0]) for each in value)
    if is_typeddict(kind):
        return isinstance(value, dict) and _has_fields(value, _fields(kind))
    return isinstance(value, (int | float) if kind is float else kind)


@cache
def _fields(kind):
    return get_type_hints(kind, include_extras=True)


def _has_fields(value, fields):
    required = {name for name, kind in fields.items() if typing.get_origin(kind) is typing.Required}
    if not required <= value.keys() <= fields.keys() | DIALECT:
        return False
    return all(conforms(value[name], fields[name]) for name in value.keys() & fields.keys())


def _responses(body):
    items = body["input"]
    calls = [item for item in items if item["type"] == "function_call"]
    results = [item["call_id"] for item in items if item["type"] == "function_call_output"]
    return [(c["call_id"], c["name"], json.loads(c["arguments"])) for c in calls], results


def _chat(body):
    messages = body["messages"]
    _assert_turns([each["role"] for each in messages[1:]])
    assert all(each["content"] or each.get("tool_calls") for each in messages)
    calls = [call for each in messages for call in each.get("tool_calls", ())]
    assert all(len(call["id"]) <= 40 for call in calls)
    results = [each["tool_call_id"] for each in messages if each["role"] == "tool"]
    named = [(call["id"], call["function"]) for call in calls]
    return [(id, f["name"], json.loads(f["arguments"])) for id, f in named], results


def _anthropic(body):
    _assert_turns([each["role"] for each in body["messages"]])
    blocks = [block for each in body["messages"] for block in each["content"]]
    assert all(block["text"].strip() for block in blocks if block["type"] == "text")
    assert sum("cache_control" in block for block in blocks + body["system"]) <= 4
    calls = [block for block in blocks if block["type"] == "tool_use"]
    assert all(re.fullmatch(r"[\w-]+", call["id"], re.ASCII) for call in calls)
    results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
    return [(call["id"], call["name"], call["input"]) for call in calls], results


def _assert_turns(roles):
    assert roles[0] == "user" and roles[-1] != "assistant"
    assert all(one != two or one == "tool" for one, two in itertools.pairwise(roles))
