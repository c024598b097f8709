"""The app socket: its frames, its tabs, and resuming."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from frontdesk.testing import Hold, Say
from tests import protocol
from tests.site import LAST_STATES, text_of

WORDS = [f"word{number} " for number in range(6)] + ["end."]
WHOLE = "".join(WORDS)


@pytest.fixture
def user(site):
    return site.user()


def test_frames_have_the_gateways_shapes(user, model):
    key, script = user.new_session(), model.script(Say(WORDS, delay=0.2))
    with user.socket() as socket:
        run_id = socket.call("chat.send", sessionKey=key, message=script.marker)["runId"]
        payloads = socket.reply(run_id)
    protocol.check("HelloOk", socket.hello["payload"])
    for frame in socket.frames:
        protocol.check("GatewayFrame", frame)
    for payload in payloads:
        protocol.check_chat_event(payload)
    deltas = [each for each in payloads if each["state"] == "delta"]
    for count, delta in enumerate(deltas, 1):
        assert delta["message"]["content"][0]["text"] == text_of(deltas[:count])
    assert payloads[-1]["message"]["content"][0]["text"] == WHOLE
    numbers = [each["seq"] for each in payloads]
    assert numbers == sorted(set(numbers))


def test_every_tab_sees_the_reply_and_hears_of_changes(user, model):
    with user.socket() as first, user.socket(caps=["compact-deltas"]) as second:
        key, message = user.new_session(), model.script(Say(WORDS, delay=0.1)).marker
        run_id = first.call("chat.send", sessionKey=key, message=message)["runId"]
        assert text_of(first.reply(run_id)) == text_of(second.reply(run_id)) == WHOLE
    assert not any("message" in each for each in second.payloads("chat")[:-1])
    assert second.payloads("sessions.changed")[0]["sessionKey"] == key


def test_a_send_whose_answer_was_lost_resumes_by_its_key(user, model):
    hold, key = Hold(), user.new_session()
    script = model.script("Begun.", hold, " Ended.")
    user.rpc("chat.send", sessionKey=key, message=script.marker, idempotencyKey="mine")
    for _ in ("during the run", "after it"):
        with user.socket() as socket:
            run_id = socket.call("run.resume", idempotencyKey="mine")["runId"]
            hold.release()
            assert text_of(socket.reply(run_id)) == "Begun. Ended."
            assert socket.request("run.resume", idempotencyKey="x")["error"]["code"] == "NOT_FOUND"
    assert len(script.requests) == 1


def test_dropping_the_socket_at_any_event_ends_with_the_same_text(user, model):
    message = model.script(Say(WORDS, delay=0.2)).marker
    run_id = user.rpc("chat.send", sessionKey=user.new_session(), message=message)["runId"]

    def follow(seed):
        random, seen = Random(seed), []
        drops = [random.randint(0, 4) for _ in range(random.randint(1, 6))]
        for count in [*drops, 1000]:
            with user.socket(caps=["compact-deltas"] if seed % 2 else []) as socket:
                socket.call("run.resume", runId=run_id, after=seen[-1]["cursor"] if seen else None)
                while count and not (seen and seen[-1]["state"] in LAST_STATES):
                    frame = socket.receive()
                    if frame.get("event") == "chat":
                        seen.append(frame["payload"])
                        count -= 1
        return text_of(seen), seen[-1]["state"]

    with ThreadPoolExecutor(12) as tabs:
        assert list(tabs.map(follow, range(12))) == [(WHOLE, "final")] * 12
