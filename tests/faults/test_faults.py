"""Users chat while things break. `make test-faults` is the long run, and prints its counts."""

import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from frontdesk.testing import Hold
from tests.faults.chatter import Chatter
from tests.faults.rig import Rig
from tests.site import OUTCOMES, text_of

SETTLE_SECONDS = 30
QUICK = {
    "sqlite": ["kill_worker", "fill_disk", "cut_gateway_socket", "stall_model"],
    "postgres": ["pause_worker", "restart_postgres", "never_read", "terminate_worker"],
}
COMMON = [fault for faults in QUICK.values() for fault in faults if fault != "restart_postgres"]
COMMON.append("hold_lock")
OF_POSTGRES = ["restart_postgres", "demote_postgres", "freeze_postgres", "take_connection_slots"]
LONG = {
    "sqlite": COMMON * 9 + ["restart_gateway"] * 4,
    "postgres": [*COMMON, *OF_POSTGRES] * 7 + ["restart_gateway"] * 4,
    "pgbouncer": [*COMMON, *OF_POSTGRES, "restart_pooler"] * 3,
}
# A concierge answer lives in one process, so these may end it early. Nothing ends an agent's.
CUTS_AN_ANSWER = {
    "kill_worker": ["INTERRUPTED"],
    "pause_worker": ["INTERRUPTED", "MODEL_UNREACHABLE"],  # The pause outlasts both limits.
    "fill_disk": ["STORE_UNAVAILABLE"],
    **dict.fromkeys([*OF_POSTGRES, "restart_pooler", "hold_lock"], ("STORE_UNAVAILABLE",)),
    "stall_model": ["MODEL_UNREACHABLE"],
}


@pytest.mark.skipif(sys.platform != "linux", reason="It limits other processes, as Linux can.")
@pytest.mark.parametrize(
    ("database", "plans", "users"),
    [pytest.param(name, QUICK, 4, id=f"quick-{name}") for name in QUICK]
    + [pytest.param(name, LONG, 8, id=f"long-{name}", marks=pytest.mark.faults) for name in LONG],
)
def test_no_message_or_reply_is_lost(request, model, gateway, database, plans, users):
    random, counts = Random(f"2027 {database}"), Counter()
    postgres = request.getfixturevalue("postgres") if database != "sqlite" else None
    with Rig(model, gateway, postgres, random, pooled=database == "pgbouncer") as rig:
        chatters = [Chatter(rig, random, agent=number % 4 == 0) for number in range(users)]
        chatters[0].begin()
        chatters[0].chat(Hold(released=True))  # A gateway's first turn is slow, fault or no fault.
        for fault in random.sample(plans[database], len(plans[database])):
            over_at = play_round(rig, chatters, fault)
            counts[fault] += 1
            for chatter in chatters:
                for exchange in chatter.exchanges:
                    try:
                        counts.update(check(rig, chatter, exchange, fault))
                    except AssertionError, ValueError:  # The run goes on, to find the others.
                        counts["violations"] += 1
                        print(fault, traceback.format_exc(), exchange.events, chatter.stored())
                    late = exchange.ended_at - over_at
                    assert late < SETTLE_SECONDS, fault
                    counts["most seconds to settle"] = max(counts["most seconds to settle"], late)
        for worker in rig.workers:
            assert "Traceback" not in worker.log.read_text()
    print(f"\n{database}:", *(f"{n:6.0f} {name}" for name, n in sorted(counts.items())), sep="\n")
    assert counts["violations"] == 0


def play_round(rig, chatters, fault):
    """Gives the time at which the fault was over."""
    hold = Hold(released=fault != "stall_model")
    rig.relay.received.clear()
    for chatter in chatters:
        chatter.begin()
    with ThreadPoolExecutor(len(chatters)) as pool:
        chats = [pool.submit(chatter.chat, hold) for chatter in chatters]
        time.sleep(rig.random.random() * 2.5)
        getattr(rig, fault)()
        hold.release()
        over_at = time.monotonic()
    for chat in chats:
        chat.result()
    return over_at


def check(rig, chatter, exchange, fault):
    """Yields what there is to count."""
    marker, stored = exchange.script.marker, chatter.stored()
    (question,) = [each for each in stored if each["content"] == marker]
    (reply,) = [e for e in stored if e["runId"] == question["runId"] and e["role"] == "assistant"]
    (outcome,) = [event for event in exchange.events if event["type"] in OUTCOMES]
    assert question["runId"] == exchange.run_id
    assert text_of(exchange.events) == reply["content"]
    for caller in chatter.callers:
        again = caller.events(exchange.run_id)
        assert (text_of(again), again[-1]) == (reply["content"], outcome)

    if chatter.agent:
        sends = [each for each in rig.relay.calls("chat.send") if marker in each["message"]]
        too_late = fault == "restart_gateway" and exchange.accepted_at > rig.gateway_killed_at
        if too_late and outcome["type"] == "error" and not sends:
            assert outcome["code"] in ("OPENCLAW_UNREACHABLE", "OPENCLAW_UPSTREAM_ERROR")
            yield "messages kept for Retry because they were sent while the gateway was away"
            return
        assert outcome["type"] == "done"
        if len(sends) != 1:
            # The gateway died before it began on the first. Its transcript has the message once.
            assert (len(sends), fault) == (2, "restart_gateway")
            yield "messages sent again because the gateway lost them"
        # A restarted gateway answers again, after whatever it had kept of its first attempt.
        last = (
            reply["content"].split("\n\n")[-1] if fault == "restart_gateway" else reply["content"]
        )
        assert last == exchange.answer
    else:
        assert len(exchange.script.requests) <= 1
        if outcome["type"] == "done":
            assert reply["content"] == exchange.answer
        else:
            assert reply["error"]["code"] in CUTS_AN_ANSWER.get(fault, [])
            assert exchange.answer.startswith(reply["content"])
    yield f"{'agent' if chatter.agent else 'concierge'} replies {reply['status']}"
