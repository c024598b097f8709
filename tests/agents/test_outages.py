"""Replies that outlive a lost frame, a cut socket, and a restart on either side."""

from threading import Event

import pytest

from frontdesk.agents import driver, socket_reply
from frontdesk.testing import Hold, wait_until
from tests.relay import unchanged
from tests.site import Site, new_key, text_of


def contents(caller, key):
    return [each["content"] for each in caller.messages(key)]


def test_a_reply_goes_on_after_the_socket_is_cut(relay, relayed, model):
    owner, hold = relayed.owner, Hold()
    script = model.script("Before.", hold, " After.")
    run_id = owner.start(new_key("desk"), script.marker)
    owner.events(run_id, until="Before.")
    relay.cut()
    hold.release()
    events = owner.events(run_id)
    assert (text_of(events), events[-1]["type"]) == ("Before. After.", "done")
    assert len(script.requests) == len(relay.calls("chat.send")) == 1


def test_stop_works_after_a_reconnect(relay, relayed, model):
    owner, key, script = relayed.owner, new_key("desk"), model.script("Before.", Hold())
    run_id = owner.start(key, script.marker)
    owner.events(run_id, until="Before.")
    relay.cut()
    wait_until(lambda: len(relay.calls("connect")) == 2)
    owner.ok("POST", f"/api/runs/{run_id}/stop")
    assert owner.events(run_id)[-1]["type"] == "stopped"
    wait_until(lambda: script.hung_up)
    assert text_of(owner.events(owner.start(key, model.script("Next.").marker))) == "Next."


def test_a_run_whose_end_event_is_lost_ends_from_history(relay, relayed, model, monkeypatch):
    monkeypatch.setattr(socket_reply, "_SILENCE_SECONDS", 0.5)
    relay.down = lambda frame: None if frame.get("payload", {}).get("state") == "final" else frame
    events = relayed.owner.events(
        relayed.owner.start(new_key("desk"), model.script("Whole.").marker)
    )
    assert (text_of(events), events[-1]["type"]) == ("Whole.", "done")


@pytest.mark.parametrize("lost", ["the request", "its answer"])
def test_a_send_of_unknown_fate_reaches_the_model_once(relay, relayed, model, lost):
    script, key = model.script("Once."), new_key("desk")

    def lose_the_request(frame):
        if frame["method"] != "chat.send":
            return frame
        relay.up = unchanged
        return relay.cut()

    def lose_the_answer(frame):
        if frame.get("id") not in [f["id"] for f in relay.sent if f["method"] == "chat.send"]:
            return frame
        relay.down = unchanged
        return relay.cut()

    if lost == "the request":
        relay.up = lose_the_request
    else:
        relay.down = lose_the_answer
    assert text_of(relayed.owner.events(relayed.owner.start(key, script.marker))) == "Once."
    assert len(script.requests) == len(relay.calls("chat.send")) == 1
    assert contents(relayed.owner, key) == [script.marker, "Once."]


def test_a_reply_is_handed_over_when_frontdesk_restarts(gateway, model):
    hold, key = Hold(), new_key("desk")
    script = model.script("Before.", hold, " After.")
    with Site(openclaw=gateway.settings) as site:
        run_id = site.owner.start(key, script.marker, idempotencyKey="kept")
        seen = site.owner.events(run_id, until="Before.")
    hold.release()
    with Site(openclaw=gateway.settings) as site:
        assert site.owner.start(key, script.marker, idempotencyKey="kept") == run_id
        seen += site.owner.events(run_id, cursor=seen[-1]["cursor"])
    assert (text_of(seen), seen[-1]["type"], len(script.requests)) == ("Before. After.", "done", 1)


@pytest.mark.restarts
def test_after_a_gateway_restart_the_recovered_answer_is_tied_to_its_question(
    owner, gateway, model
):
    ended, cut_off, hold = new_key(), new_key(), Hold()
    first, second = model.script("Said once."), model.script(hold, "Recovered.")
    ended_run = owner.start(ended, first.marker, idempotencyKey=ended)
    owner.events(ended_run)
    run_id = owner.start(cut_off, second.marker)
    wait_until(lambda: hold.reached)
    gateway.kill()
    hold.release()
    gateway.start()
    events = owner.events(run_id)
    assert (text_of(events), events[-1]["type"]) == ("Recovered.", "done")
    assert contents(owner, cut_off) == [second.marker, "Recovered."]
    assert owner.start(ended, first.marker, idempotencyKey=ended) == ended_run
    assert len(first.requests) == 1


def test_a_send_that_the_gateway_puts_off_is_tried_again(relay, relayed, model):
    def put_off(frame):
        sends = [sent["id"] for sent in relay.sent if sent["method"] == "chat.send"]
        if frame.get("id") not in sends[:1]:
            return frame
        return frame | {"ok": False, "error": {"code": "UNAVAILABLE", "retryable": True}}

    def spoil_the_first_send(frame):
        first = frame["method"] == "chat.send" and not relay.calls("chat.send")
        return frame | {"params": {}} if first else frame

    relay.up, relay.down, script = spoil_the_first_send, put_off, model.script("Once.")
    events = relayed.owner.events(relayed.owner.start(new_key("desk"), script.marker))
    assert (text_of(events), events[-1]["type"], len(script.requests)) == ("Once.", "done", 1)


@pytest.mark.restarts
def test_a_message_in_the_queue_of_a_gateway_that_dies_is_still_answered(
    relay, relayed, gateway, gateway_calls, model
):
    owner, hold, key = relayed.owner, Hold(), new_key()
    theirs, ours = model.script(hold, "Theirs."), model.script("Ours.")

    def hide_their_run_once(frame):
        if "sessionInfo" in frame.get("payload", {}):
            relay.down = unchanged
            return frame | {"payload": frame["payload"] | {"sessionInfo": {}, "inFlightRun": None}}
        return frame

    gateway_calls("chat.send", sessionKey=key, message=theirs.marker, idempotencyKey=key)
    wait_until(lambda: hold.reached)
    relay.down = hide_their_run_once
    run_id = owner.start(key, ours.marker)
    wait_until(lambda: gateway_calls("chat.history", sessionKey=key)["pendingInputs"]["total"])
    gateway.kill()
    hold.release()
    gateway.start()
    events = owner.events(run_id)
    assert (text_of(events), events[-1]["type"], len(ours.requests)) == ("Ours.", "done", 1)
    assert contents(owner, key) == [theirs.marker, "Theirs.", ours.marker, "Ours."]
    assert [each["runId"] for each in owner.messages(key)[2:]] == [run_id, run_id]


@pytest.mark.restarts
def test_a_message_that_a_dying_gateway_had_only_stored_is_still_answered(
    relay, relayed, gateway, model
):
    owner, key = relayed.owner, new_key()
    earlier, script, killed = model.script("Earlier."), model.script("Now."), Event()
    owner.events(owner.start(key, earlier.marker))

    def die_once_it_is_stored(frame):
        if frame.get("event") == "session.message" and script.marker in str(frame):
            relay.down = unchanged
            gateway.kill()
            killed.set()
        return frame

    relay.down = die_once_it_is_stored
    run_id = owner.start(key, script.marker)
    wait_until(killed.is_set)
    gateway.start()
    events = owner.events(run_id)
    assert (text_of(events), events[-1]["type"]) == ("Now.", "done")
    assert contents(owner, key) == [earlier.marker, "Earlier.", script.marker, "Now."]


def test_a_message_outlasts_an_outage_that_begins_just_after_it_is_accepted(
    relay, relayed, model, monkeypatch
):
    monkeypatch.setattr(driver, "_BLIP_MS", 500)
    owner, key, script = relayed.owner, new_key("desk"), model.script("Late.")

    def go_away(frame):
        if frame["method"] != "chat.history":
            return frame
        relay.up, relay.absent = unchanged, True
        return relay.cut()

    owner.ok("GET", "/api/openclaw/sessions")
    relay.up = go_away
    run_id = owner.start(key, script.marker)
    wait_until(lambda: relay.attempts > 5)  # Longer than a new sender is kept waiting.
    relay.absent = False
    events = owner.events(run_id)
    assert (text_of(events), events[-1]["type"]) == ("Late.", "done")
    assert "reconnecting" in [event.get("phase") for event in events]
