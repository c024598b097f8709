import asyncio

import pytest

from frontdesk.core.actor import Actor
from frontdesk.core.errors import Conflict, ModelError, NotFound, RateLimited, StoreError
from frontdesk.core.events import Done, Stopped, Tool
from frontdesk.core.redaction import Redactor
from frontdesk.store import leases, run_rows
from frontdesk.testing import eventually
from tests.runs.cluster import ALICE, BOB, events, send, text_of

KEY = "sk-" + "a1" * 16


async def test_a_reply_reads_the_same_live_and_after_a_restart(cluster):
    runs = await cluster.worker()
    run_id = (await send(runs)).run_id
    live = asyncio.create_task(events(runs, run_id))
    turn = await cluster.concierge.turn(run_id)
    turn.write("One\r\n")
    turn.mark(Tool(id="t", name="look", status="done"))
    turn.write("two\0 😀")
    cluster.concierge.end(turn, Done())

    for seen in (await live, await events(await cluster.worker(), run_id)):
        assert text_of(seen) == "One\r\ntwo 😀"
        assert [event.type for event in seen if event.type != "delta"] == ["start", "tool", "done"]


async def test_one_key_is_one_run_at_once_and_afterwards(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    accepted = await asyncio.gather(*(send(runs, key="k") for runs in (one, two, one, two)))
    cluster.concierge.end(await cluster.concierge.turn(accepted[0].run_id), Done())
    await events(one, accepted[0].run_id)
    accepted.append(await send(await cluster.worker(), key="k"))

    assert len({(each.run_id, each.conversation_id) for each in accepted}) == 1
    assert cluster.concierge.prompts == ["hello"]
    assert (await send(one, key="k", actor=BOB)).run_id != accepted[0].run_id
    with pytest.raises(Conflict):
        await send(one, "something else", key="k")


async def test_later_messages_wait_their_turn_and_can_be_stopped_there(cluster):
    runs = await cluster.worker()
    first = await send(runs, "a")
    second, third = [await send(runs, text, to=first.conversation_id) for text in "bc"]
    assert (first.status, second.status, third.status) == ("running", "queued", "queued")

    assert await runs.stop(ALICE, second.run_id)
    assert (await events(runs, second.run_id))[-1] == Stopped()
    assert cluster.concierge.prompts == ["a"]
    cluster.concierge.end(await cluster.concierge.turn(first.run_id), Done())
    await cluster.concierge.turn(third.run_id)
    assert cluster.concierge.prompts == ["a", "c"]


@pytest.mark.parametrize(
    ("fault", "code"), [(ModelError("No."), "MODEL_FAILED"), (KeyError(KEY), "INTERNAL_ERROR")]
)
async def test_a_failed_run_keeps_its_text(cluster, fault, code):
    runs = await cluster.worker()
    turn = await cluster.concierge.turn((await send(runs)).run_id)
    turn.write("So far")
    cluster.concierge.end(turn, fault)
    seen = await events(runs, turn.run.id)
    assert (text_of(seen), seen[-1].code) == ("So far", code)
    assert KEY not in seen[-1].message


async def test_secrets_go_upstream_but_not_into_history(cluster):
    runs = await cluster.worker()
    turn = await cluster.concierge.turn((await send(runs, f"use {KEY}")).run_id)
    for piece in ("It is ", KEY[:9], KEY[9:]):
        turn.write(piece)
    turn.mark(Tool(id="t", name="read", status="done", result="x" * 3989 + " " + KEY))
    cluster.concierge.end(turn, Done())
    assert text_of(await events(runs, turn.run.id)) == "It is [redacted]"
    assert cluster.concierge.prompts == [f"use {KEY}"]
    assert "sk-" not in repr(await runs._database.read(run_rows.get, turn.run.id))


async def test_a_reply_is_cut_at_its_limit(cluster):
    runs = await cluster.worker(reply_chars=10)
    turn = await cluster.concierge.turn((await send(runs)).run_id)
    turn.write("0123456789 and more.")
    seen = await events(runs, turn.run.id)
    assert (text_of(seen), seen[-1].code) == ("0123456789", "REPLY_TOO_LONG")


@pytest.mark.parametrize("limit", ["concurrent_runs", "queue_length"])
async def test_limits_hold_across_workers(cluster, limit):
    allowed = {limit: 2 if limit == "concurrent_runs" else 1}
    one, two = await cluster.worker(**allowed), await cluster.worker(**allowed)
    first = await send(one, key="k")
    await send(two, to=first.conversation_id)
    with pytest.raises(RateLimited):
        await send(one, to=first.conversation_id)
    assert (await send(two, key="k")).run_id == first.run_id
    await send(one, actor=BOB)


async def test_the_send_rate_and_daily_tokens_are_limited(cluster):
    runs = await cluster.worker(daily_tokens=100, sends_per_minute=1)
    turn = await cluster.concierge.turn((await send(runs)).run_id)
    turn.input_tokens, turn.output_tokens = 70, 30
    cluster.concierge.end(turn, Done())
    await events(runs, turn.run.id)
    with pytest.raises(RateLimited, match="100 tokens"):
        await send(await cluster.worker(daily_tokens=100))
    with pytest.raises(RateLimited, match="a minute"):
        for _ in range(3):  # The minute may turn once.
            await send(runs, actor=BOB)


@pytest.mark.parametrize("other", [BOB, Actor(id="alice", team="elsewhere")])
async def test_a_run_is_unknown_to_anyone_else(cluster, other):
    runs = await cluster.worker()
    run_id = (await send(runs)).run_id
    for attempt in (runs.follow, runs.stop):
        with pytest.raises(NotFound, match="No such run"):
            await attempt(other, run_id)


async def test_the_outcome_waits_for_the_database(cluster, monkeypatch):
    runs = await cluster.worker()
    turn = await cluster.concierge.turn((await send(runs)).run_id)
    refusals = []

    def refuse(*_):
        refusals.append(turn.feed.outcome)
        if len(refusals) == 2:
            return finish(*_)
        raise StoreError("away")

    finish = leases.finish
    monkeypatch.setattr(leases, "finish", refuse)
    cluster.concierge.end(turn, Done())
    assert (await events(runs, turn.run.id))[-1] == Done()
    assert refusals == [None, None]


async def test_a_caller_who_leaves_in_mid_send_still_gets_its_run(cluster):
    runs = await cluster.worker()
    sending = asyncio.create_task(send(runs, key="k"))
    await asyncio.sleep(0)
    sending.cancel()
    await eventually(lambda: cluster.concierge.prompts == ["hello"])


async def test_a_long_message_past_the_rate_limit_is_not_masked(cluster, monkeypatch):
    runs = await cluster.worker(sends_per_minute=1)
    monkeypatch.setattr("time.time_ns", lambda: 1_800_000_000 * 10**9)
    await send(runs)
    masked = []
    monkeypatch.setattr(Redactor, "__call__", lambda _, text: masked.append(text) or text)
    with pytest.raises(RateLimited):
        await send(runs, "eyJ-" * 50_000)
    assert masked == []


async def test_questions_under_way_count_against_the_days_tokens(cluster):
    runs = await cluster.worker(daily_tokens=1_000)
    first = await send(runs, "short")
    queued = await send(runs, "word " * 1_000, to=first.conversation_id)
    with pytest.raises(RateLimited, match="tokens"):
        await send(runs)
    turn = await cluster.concierge.turn(first.run_id)
    turn.input_tokens = 1_000
    cluster.concierge.end(turn, Done())
    assert (await events(runs, queued.run_id))[-1].code == "RATE_LIMITED"
    assert cluster.concierge.prompts == ["short"]
