"""The one filter from a gateway's rows to questions and replies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontdesk.core.events import Done
from frontdesk.gateway import commands, listings, transcript, updates


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def agent(text, run="a", stop="stop"):
    content = [{"type": "thinking", "thinking": "Private."}, {"type": "text", "text": text}]
    return {
        "role": "assistant",
        "content": content,
        "stopReason": stop,
        "__openclaw": {"runId": run},
    }


def shown(*rows):
    return [(entry.role, entry.text()) for entry in transcript.fold(rows)]


def test_heartbeats_and_the_gateways_own_rows_are_left_out():
    assert shown(
        user("[OpenClaw heartbeat poll]"),
        agent("HEARTBEAT_OK"),
        user("Carry on.", provenance={"kind": "internal_system"}),
        agent("NO_REPLY"),
        {"role": "system", "content": "Compacted."},
        user("Hello"),
        agent("Hi"),
    ) == [("user", "Hello"), ("assistant", "Hi")]


def test_an_answer_after_a_restart_belongs_to_the_question_before_it():
    recovery = {"kind": "internal_system", "sourceTool": "main_session_restart_recovery"}
    _, reply = transcript.fold(
        [
            user("Hello", idempotencyKey="ours:user"),
            agent("Begun.", "ours", "aborted"),
            user("Continue.", provenance=recovery),
            agent("Ended.", "theirs"),
        ]
    )
    assert (reply.run_id, reply.text(), reply.outcome) == ("ours", "Begun.\n\nEnded.", Done())


@pytest.mark.parametrize("rest", ["", "\n\nIt is fine."])
def test_a_stop_after_a_tool_call_does_not_repeat_what_came_before_it(rest):
    stop = agent(f"I will look.{rest}") | {"openclawAbort": {"aborted": True}}
    assert shown(agent("I will look.", stop="toolUse"), stop) == [
        ("assistant", f"I will look.{rest}")
    ]


def test_what_an_agent_says_unasked_is_a_message_of_its_own():
    assert shown(user("Hello"), agent("Hi"), agent("A reminder.", "b"))[1:] == [
        ("assistant", "Hi"),
        ("assistant", "A reminder."),
    ]


def test_a_picture_in_a_reply_is_named_without_its_address():
    picture = {"type": "image", "alt": "A chart", "mimeType": "image/png", "url": "/api/media/1"}
    (reply,) = transcript.fold([{"role": "assistant", "content": [picture]}])
    assert [(each.name, each.url) for each in reply.attachments] == [("A chart", None)]


@pytest.mark.parametrize(("replace", "whole"), [(False, "One two"), (True, " two")])
def test_a_delta_without_a_message_adds_or_replaces(replace, whole):
    payload = {"state": "delta", "deltaText": " two", "replace": replace}
    assert updates.translate("chat", payload, "One") == updates.Text(whole)


KNOWN = [
    listings.command({"name": name, "description": "", "acceptsArgs": takes, "category": category})
    for name, takes, category in [
        ("help", False, "status"),
        ("status", True, "status"),
        ("model", True, "options"),
        ("compact", True, "session"),
    ]
]


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        (" /status ", True),
        ("/model lab/second --session", True),
        ("/compact and keep the figures", True),
        ("Stop", True),
        ("/status returns 500, why?", False),
        ("/model is the wrong route", False),
        ("/help me with this", False),
        ("/tmp is full", False),
        ("/srv/shop", False),
        ("!important: read this", False),
        ("Why does /status fail?", False),
    ],
)
def test_only_a_whole_message_is_a_command(text, is_one):
    assert commands.is_command(text, KNOWN) == is_one


def test_an_operators_paths_stay_as_a_tool_needs_them():
    text = "Read /srv/shop/chart.png and /etc/hosts, then clean /tmp"
    assert commands.guard_prose(text) == text


def test_the_message_after_a_reset_is_marked():
    reset = {"role": "system", "content": "Reset", "__openclaw": {"kind": "reset"}}
    entries = transcript.fold([user("One"), agent("1"), reset, user("Two"), agent("2", "b")])
    assert [entry.fresh_start for entry in entries] == [False, False, True, False]


@given(st.text(" \n/!$[<stopmdel"))
def test_guarded_text_is_no_command_and_reads_back_as_typed(text):
    guarded = commands.guard(text)
    assert commands.unguard(guarded) == text
    assert not commands.is_command(guarded, None)
    assert not commands.is_stop(guarded)
    assert " /m" not in guarded
