"""Sending, streaming and stopping, against the real gateway."""

from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from frontdesk.testing import Call, Fail, Hold, Say, wait_until
from frontdesk.testing.gateway_config import BILLING_MODEL, SECOND_MODEL, THROTTLED_MODEL
from tests.gateway.files import PNG, attached, docx, pdf, xlsx
from tests.site import Site, frames, new_key, text_of


def path(key, tail=""):
    return f"/api/openclaw/sessions/{key}/messages{tail}"


def summary(messages):
    return [(each["role"], each["content"], each["status"]) for each in messages]


@pytest.fixture(scope="module", params=["socket", "http"])
def operator(request, gateway, tmp_path_factory):
    """The owner of a desk, once for each transport."""
    settings = gateway.settings.model_copy(update={"transport": request.param})
    with Site(openclaw=settings, data_dir=tmp_path_factory.mktemp("data")) as site:
        yield site.owner


def test_a_long_reply_comes_back_whole_and_history_shows_what_was_typed(operator, model):
    whole = " ".join(f"word{n}" for n in range(3000))
    script, key = model.script(Say(whole, pieces=30)), new_key("desk")
    body = {"message": script.marker, "context": {"appName": "Shop", "repoPath": "/srv/shop"}}
    reply = operator.ok("POST", path(key), body)
    assert (reply["message"]["content"], reply["sessionId"]) == (whole, key)

    assert (
        script.requests[0].text
        == operator.ok("POST", "/api/openclaw/context/compose", body)["text"]
    )
    question, answer = operator.messages(key)
    assert (question["content"], question["context"]["appName"]) == (script.marker, "Shop")
    assert (answer["content"], answer["id"]) == (whole, reply["message"]["id"])


def test_the_stream_speaks_the_responses_names(operator, model):
    script = model.script(Say("One two three.", pieces=3, delay=0.2))
    with operator.stream(
        "POST", path(new_key("desk"), "/stream"), json={"message": script.marker}
    ) as sse:
        *events, last = [data for _, data in frames(sse)]
    names = [event["type"].removeprefix("response.") for event in events]
    assert list(dict.fromkeys(names)) == [
        "created",
        "output_text.delta",
        "output_text.done",
        "completed",
    ]
    assert (
        "".join(event.get("delta", "") for event in events)
        == events[-2]["text"]
        == "One two three."
    )
    assert last == "[DONE]"
    assert text_of(operator.events(events[0]["response"]["id"])) == "One two three."


@pytest.mark.parametrize("key", [None, "kept"])
def test_a_dropped_stream_stops_its_reply_unless_it_has_a_key(operator, model, key):
    hold = Hold()
    script, session = model.script("Begun.", hold, " Ended."), new_key("desk")
    body = {"message": script.marker, "idempotencyKey": key}
    with operator.stream("POST", path(session, "/stream"), json=body) as sse:
        events = frames(sse)
        run_id = next(events)[1]["response"]["id"]
        wait_until(lambda: hold.reached)
    if key:
        hold.release()
    else:
        wait_until(lambda: script.hung_up)
    assert operator.events(run_id)[-1]["type"] == ("done" if key else "stopped")


def test_stop_ends_the_model_request_and_the_next_send_works(operator, model):
    script, key = model.script("So far.", Hold()), new_key("desk")
    run_id = operator.start(key, script.marker)
    operator.events(run_id, until="So far.")
    operator.ok("POST", f"/api/runs/{run_id}/stop")
    assert operator.events(run_id)[-1]["type"] == "stopped"
    wait_until(lambda: script.hung_up)

    again = model.script("Next.")
    operator.ok("POST", path(key), {"message": again.marker})
    assert summary(operator.messages(key)) == [
        ("user", script.marker, "completed"),
        ("assistant", "So far.", "stopped"),
        ("user", again.marker, "completed"),
        ("assistant", "Next.", "completed"),
    ]


def test_attachments_reach_the_model_and_stay_in_history(operator, model):
    script, key, notes = model.script("Seen."), new_key(), "The code word is périwinkle.".encode()
    files = [
        {"filename": "notes.txt", "data": b64encode(notes).decode()},
        {"name": "dot.png", "mimeType": "image/png", "data": f"data:image/png;base64,{PNG}"},
    ]
    operator.ok("POST", path(key), {"message": script.marker, "attachments": files})
    asked = str(script.requests[0].body["messages"])
    assert "périwinkle" in asked
    assert "image_url" in asked

    question, _ = operator.messages(key)
    assert [each["name"] for each in question["attachments"]] == ["notes.txt", "dot.png"]
    assert operator.get(f"/api/files/{question['attachments'][0]['id']}").content == notes


def test_a_large_file_reaches_the_gateway_whole(owner, gateway):
    data = b"\0\1" + Random(1).randbytes(3_000_000)
    file = {"name": "large.bin", "data": b64encode(data).decode()}
    owner.ok("POST", path(new_key("desk")), {"message": "Look", "attachments": [file]})
    stored = (gateway.state_dir / "media" / "inbound").glob("large-*")
    assert {each.read_bytes() for each in stored} == {data}


def test_files_as_people_save_them_are_read(operator, model):
    saved = {
        ("report.pdf", "application/pdf"): pdf("The word is marigold. " * 12),
        ("excel.csv", "application/vnd.ms-excel"): "Zoë;1\r\n".encode("utf-8-sig"),
        ("notepad.txt", "text/plain"): "Zoë 2\r\n".encode("utf-16"),
        ("page.ts", "video/mp2t"): "// Zoë 3".encode(),
        ("windows.csv", "text/csv"): "name;price\r\nZoë 4;€5\r\n".encode("cp1252"),
        ("policy.docx", "application/octet-stream"): docx("Zoë 5"),
        ("sales.xlsx", "application/octet-stream"): xlsx("Zoë 6"),
    }
    files = [
        {"name": name, "mimeType": media_type, "data": b64encode(data).decode()}
        for (name, media_type), data in saved.items()
    ]
    script = model.script("Read.")
    operator.ok("POST", path(new_key("desk")), {"message": script.marker, "attachments": files})
    asked = str(script.requests[0].body["messages"])
    read = ("marigold", "Zoë;1", "Zoë 2", "Zoë 3", "Zoë 4;€5", "Zoë 5", "Zoë 6,2026-05-04")
    assert [text for text in read if text not in asked] == []


@pytest.mark.parametrize("operator", ["http"], indirect=True)
def test_a_file_that_the_http_path_does_not_take_is_named(operator):
    file = {"name": "photos.zip", "data": b64encode(bytes(range(256))).decode()}
    response = operator.post(path(new_key("desk")), json={"message": "Look", "attachments": [file]})
    assert "photos.zip" in response.json()["error"]


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ({"name": "cut.xlsx", "data": "UEsDBA=="}, "cut.xlsx cannot be read"),
        ({"name": "empty.txt", "data": ""}, "empty.txt is empty"),
        ({"name": "odd.pdf", "data": "not base64!"}, "odd.pdf is not valid base64"),
        ({"name": "big.png", "data": "A" * 9_000_000}, "big.png is too large"),
        ({"name": "local.txt", "url": "file:///notes.txt"}, "local.txt needs an http"),
    ],
)
def test_a_bad_file_is_refused_by_name(owner, file, reason):
    response = owner.post(path(new_key("desk")), json={"message": "Look", "attachments": [file]})
    assert (response.status_code, response.json()["code"]) == (400, "VALIDATION_ERROR")
    assert response.json()["error"].startswith(f"attachments: {reason}")


def test_texts_that_outgrow_a_message_as_they_are_prepared_are_refused_at_once(relay, relayed):
    def small_frames(frame):
        if frame.get("id") == "connect":
            frame["payload"]["policy"]["maxPayload"] = 80_000
        return frame

    relay.down = small_frames
    user, file = relayed.user(), attached("names.txt", ("\u6771" * 10_000).encode("utf-16"))
    send = {"sessionKey": user.new_session(), "message": "Look", "attachments": [file] * 2}
    refused = user.post("/api/rpc/chat.send", json=send).json()
    assert "too much text together" in refused["error"]


def test_one_key_gives_one_run_and_a_new_key_another(owner, model):
    script, key = model.script("Once."), new_key("desk")
    body = {"message": script.marker, "idempotencyKey": key}
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: owner.ok("POST", path(key), body), range(3)))
    replies.append(owner.ok("POST", path(key), body))
    assert all(reply == replies[0] for reply in replies)
    assert len(script.requests) == 1
    owner.ok("POST", path(key), body | {"idempotencyKey": "another"})
    assert len(owner.messages(key)) == 4


def test_a_second_message_is_queued_and_then_gets_its_own_answer(owner, model):
    hold, key = Hold(), new_key("desk")
    first, second = model.script("A begun.", hold, " A ended."), model.script("B answered.")
    a = owner.start(key, first.marker)
    cursor = owner.events(a, until="A begun.")[-1]["cursor"]
    b = owner.start(key, second.marker)
    assert summary(owner.messages(key)) == [
        ("user", first.marker, "completed"),
        ("assistant", "A begun.", "running"),
        ("user", second.marker, "queued"),
    ]
    hold.release()
    assert text_of(owner.events(a, cursor=cursor)) == " A ended."
    assert text_of(owner.events(b)) == "B answered."


def test_a_message_waits_for_another_clients_run(owner, model, gateway_calls):
    hold, key = Hold(), new_key("desk")
    theirs, ours = model.script(hold, "Theirs."), model.script("Ours.")
    gateway_calls("chat.send", sessionKey=key, message=theirs.marker, idempotencyKey=key)
    run_id = owner.start(key, ours.marker)
    with owner.stream("GET", f"/api/runs/{run_id}/events") as sse:
        assert any(event.get("phase") == "queued" for _, event in frames(sse))
    hold.release()
    assert text_of(owner.events(run_id)) == "Ours."
    assert [each["content"] for each in owner.messages(key)][1::2] == ["Theirs.", "Ours."]


def test_tools_are_shown_masked_and_folded(owner, model):
    secret = "sk-" + "z" * 30
    command = f"echo {secret}; head -c 5000000 /dev/zero | tr '\\0' x"
    steps = (
        "Let me look. ",
        Call("exec", {"command": f"echo {secret}"}),
        Call("exec", {"command": command}),
    )
    script, key = (
        model.script(*steps, Say(["It is ", secret[:9], secret[9:]], delay=0.3)),
        new_key(),
    )
    events = owner.events(owner.start(key, script.marker))
    assert text_of(events) == "Let me look.\n\nIt is [redacted]"
    assert "snapshot" not in [event["type"] for event in events]
    assert [e["status"] for e in events if e["type"] == "tool"] == ["running", "done"] * 2

    small, large = owner.messages(key)[1]["tools"]
    assert (small["truncated"], large["truncated"], len(large["result"])) == (False, True, 4000)
    export = owner.get(f"/api/openclaw/sessions/{key}/export", params={"format": "json"})
    assert "zzzzz" not in str(events) + export.text  # The gateway's own mask leaves four.


def test_operators_keep_their_commands(owner, model):
    script, key = model.script("Working.", Hold()), new_key("desk")
    assert "OpenClaw" in owner.ok("POST", path(key), {"message": "/status"})["message"]["content"]
    run_id = owner.start(key, script.marker)
    owner.events(run_id, until="Working.")
    owner.ok("POST", path(key), {"message": "stop"})
    assert owner.events(run_id)[-1]["type"] == "stopped"


def test_a_word_that_the_gateway_takes_for_a_stop_still_gets_an_answer(owner):
    reply = owner.ok("POST", path(new_key("desk")), {"message": "Do not do that."})
    assert reply["message"]["content"] == "You said: Do not do that."


def test_only_a_whole_message_is_a_command_with_or_without_context(owner, model):
    key, context = new_key("desk"), {"extraInstructions": f"Never use /model {SECOND_MODEL} here"}
    for text in ("Why does the /status endpoint return 500?", "/status returns 500, why?"):
        script = model.script("A null pointer.")
        body = {"message": f"{text} {script.marker}", "context": context}
        assert owner.ok("POST", path(key), body)["message"]["content"] == "A null pointer."
        (asked,) = script.requests
        assert text in asked.text.replace("\u2060", "")
        assert asked.body["model"] == "scripted"
    status = owner.ok("POST", path(key), {"message": "/status", "context": context})
    assert "OpenClaw" in status["message"]["content"]
    known = owner.ok("GET", "/api/openclaw/commands")["commands"]
    assert {each["name"]: each["takesArguments"] for each in known}["/model"] is True


def test_a_silent_agent_ends_its_run(owner, model):
    script = model.script("NO_REPLY")
    previous, model.default = model.default, "NO_REPLY"  # The gateway asks again in its own words.
    try:
        events = owner.events(owner.start(new_key("desk"), script.marker))
    finally:
        model.default = previous
    assert (text_of(events), events[-1]["type"]) == ("", "done")


def test_a_billing_error_is_stored_in_our_words(owner, model):
    script = model.script(Fail(402, "Your credit balance is too low, account acct-77."))
    key = owner.ok("POST", "/api/openclaw/sessions", {"model": BILLING_MODEL})["session"]["id"]
    response = owner.post(path(key), json={"message": script.marker})
    assert "billing" in response.json()["error"]
    question, reply = owner.messages(key)
    assert (question["content"], reply["status"]) == (script.marker, "failed")
    assert reply["error"]["message"] == response.json()["error"]
    assert "acct-77" not in str(reply)


def test_a_throttled_model_shows_as_retrying_and_then_answers(owner, model):
    script = model.script(Fail(429, times=1), "At last.")
    key = owner.ok("POST", "/api/openclaw/sessions", {"model": THROTTLED_MODEL})["session"]["id"]
    events = owner.events(owner.start(key, script.marker))
    assert (text_of(events), events[-1]["type"]) == ("At last.", "done")
    assert "retrying" in [event.get("phase") for event in events]


def test_a_failure_in_mid_reply_keeps_the_text(owner, model):
    hold, key = Hold(), new_key("desk")
    script = model.script("Half an answer.", hold, Fail(400, "The request was invalid."))
    run_id = owner.start(key, script.marker)
    owner.events(run_id, until="Half an answer.")
    hold.release()
    assert owner.events(run_id)[-1]["type"] == "error"
    assert summary(owner.messages(key))[1] == ("assistant", "Half an answer.", "failed")
