"""npm's `@openclaw/gateway-client`, unchanged, against Frontdesk's `/ws`."""

import json
import subprocess
from pathlib import Path

import pytest

from frontdesk import Actor, Desk
from frontdesk.cli.token import signed_token
from frontdesk.testing import Say, programs, serve
from tests import protocol

REPLY = "A reply that comes in several pieces."


@pytest.fixture
def desk(gateway):
    return Desk(openclaw=gateway.settings, jwt_secret="s" * 32)


def chat(desk, token, message):
    script = Path(__file__).with_name("official_client.mjs")
    with serve(desk) as url:
        arguments = [programs.openclaw_modules(), url.replace("http", "ws") + "/ws", token, message]
        return json.loads(subprocess.check_output([programs.node(), script, *arguments]))


def test_it_connects_sends_and_streams(desk, model):
    script = model.script(Say(REPLY, pieces=5, delay=0.2))
    seen = chat(desk, signed_token(desk.settings, Actor("clerk"), 1), script.marker)

    assert "error" not in seen
    protocol.check("HelloOk", seen["hello"])
    deltas = [event["deltaText"] for event in seen["events"] if event["state"] == "delta"]
    assert len(deltas) > 1
    assert "".join(deltas) == REPLY
    assert seen["events"][-1]["state"] == "final"
    assert seen["events"][-1]["message"]["content"] == [{"type": "text", "text": REPLY}]
    for event in seen["events"]:
        assert event["runId"] == seen["accepted"]["runId"]
        protocol.check_chat_event(event)
    assert [message["role"] for message in seen["history"]["messages"]] == ["user", "assistant"]
    assert seen["gaps"] == []
    assert isinstance(seen["passedThrough"], str), "An unlisted method must be refused."


def test_it_is_told_when_its_token_is_wrong(desk):
    seen = chat(desk, "not-a-token", "Hello")
    assert seen["error"]
    assert "hello" not in seen
