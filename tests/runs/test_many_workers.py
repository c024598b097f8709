import asyncio
import sqlite3
from contextlib import closing

import psycopg

from frontdesk.core.errors import StoreError
from frontdesk.core.events import Done, Stopped
from frontdesk.store import conversations, run_rows
from frontdesk.store.database import SQLITE_FILE
from frontdesk.testing import eventually
from tests.runs.cluster import ALICE, events, send, text_of


async def stored(runs, run_id, text):
    follower = await runs.follow(ALICE, run_id)
    await eventually(lambda: follower.feed.text() == text)


async def test_send_on_one_follow_and_stop_on_another(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    turn = await cluster.concierge.turn((await send(one)).run_id)
    seen = asyncio.create_task(events(two, turn.run.id))
    turn.write("Half.")
    await stored(two, turn.run.id, "Half.")
    turn.set_text("Other.")
    await stored(two, turn.run.id, "Other.")

    assert await two.stop(ALICE, turn.run.id)
    assert (text_of(await seen), (await seen)[-1]) == ("Other.", Stopped())
    assert not await two.stop(ALICE, turn.run.id)


async def test_a_cursor_from_the_owner_resumes_on_a_worker_that_is_behind(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    turn = await cluster.concierge.turn((await send(one)).run_id)
    turn.write("First.")
    cursor, _ = (await one.follow(ALICE, turn.run.id)).take()[-1]
    follower = await two.follow(ALICE, turn.run.id, str(cursor))
    assert follower.take() == []
    turn.write(" Second.")
    assert [event.text for _, event in await anext(follower)] == [" Second."]


async def test_one_queue_spans_workers(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    first = await send(one, "a")
    second = await send(two, "b", to=first.conversation_id)
    assert second.status == "queued"
    cluster.concierge.end(await cluster.concierge.turn(first.run_id), Done())
    await cluster.concierge.turn(second.run_id)
    assert (await two._database.read(run_rows.get, first.run_id)).status == "completed"


async def test_a_silent_workers_concierge_run_is_interrupted_with_its_text(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    turn = await cluster.concierge.turn((await send(one)).run_id)
    turn.write("Kept.")
    await stored(two, turn.run.id, "Kept.")
    cluster.freeze(one)
    seen = await events(two, turn.run.id)
    assert (text_of(seen), seen[-1].code) == ("Kept.", "INTERRUPTED")

    cluster.concierge.end(turn, Done())
    await eventually(lambda: not one.worker.jobs)
    assert (await events(one, turn.run.id))[-1].code == "INTERRUPTED"


async def test_a_silent_workers_agent_run_is_adopted_and_not_sent_again(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    old = await cluster.agent.turn((await send(one, kind="agent")).run_id)
    old.write("Begun.")
    await stored(two, old.run.id, "Begun.")
    cluster.freeze(one)
    old.write(" Never stored.")
    cursor, _ = (await one.follow(ALICE, old.run.id)).take()[-1]

    new = await cluster.agent.turn(old.run.id)
    new.set_text("Begun. Finished by another worker.")
    cluster.agent.end(new, Done())
    seen = await events(two, old.run.id, str(cursor))
    assert seen[0].type == "snapshot"
    assert text_of(seen) == "Begun. Finished by another worker."
    assert cluster.agent.prompts == ["hello"]


async def test_time_in_which_nobody_can_write_is_not_silence(cluster, monkeypatch):
    one, two = await cluster.worker(), await cluster.worker()
    turn = await cluster.concierge.turn((await send(one)).run_id)

    async def full(*_, **__):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as for_one:
        for_one.setattr(one._database, "write", full)
        with monkeypatch.context() as for_two:
            for_two.setattr(two._database, "write", full)
            await asyncio.sleep(1.4)  # Most of a lease.
        await asyncio.sleep(0.3)  # The observer is the first to find room again.
    cluster.concierge.end(turn, Done())
    assert (await events(two, turn.run.id))[-1] == Done()


async def test_closing_hands_over_agent_runs_and_lets_concierge_runs_end(cluster):
    one = await cluster.worker(lease_seconds=600)
    await cluster.worker(lease_seconds=600)
    agent = await cluster.agent.turn((await send(one, kind="agent")).run_id)
    concierge = await cluster.concierge.turn((await send(one)).run_id)
    agent.write("Begun.")
    closing = asyncio.create_task(one.close(30))
    await asyncio.sleep(0.05)
    cluster.concierge.end(concierge, Done())
    await closing

    assert (await one._database.read(run_rows.get, concierge.run.id)).status == "completed"
    assert (await cluster.agent.turn(agent.run.id)).feed.text() == "Begun."


async def test_deleting_a_conversation_ends_its_run_everywhere(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    turn = await cluster.concierge.turn((await send(one)).run_id)
    followers = [await runs.follow(ALICE, turn.run.id) for runs in (one, two)]
    await two._database.write(conversations.remove, turn.run.conversation_id)
    for follower in followers:
        assert [batch async for batch in follower][-1][-1][1] == Stopped()
    assert not one.worker.jobs


async def test_changes_are_heard_in_other_workers_by_their_owner_only(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    alice, bob = [], []
    with (
        two.notices.listen("default", "alice", alice.append),
        two.notices.listen("default", "bob", bob.append),
    ):
        run_id = (await send(one)).run_id
        await eventually(lambda: alice)
    assert ([notice.started_run for notice in alice], bob) == ([run_id], [])


async def test_a_lock_that_outlasts_the_lease_retires_nobody(cluster):
    one, two = await cluster.worker(), await cluster.worker()
    turn = await cluster.concierge.turn((await send(one)).run_id)
    holder = (
        psycopg.connect(cluster.url)
        if cluster.url
        else sqlite3.connect(cluster.folder / SQLITE_FILE)
    )
    with closing(holder):
        holder.execute("LOCK fd_chunks IN SHARE MODE" if cluster.url else "BEGIN EXCLUSIVE")
        turn.write("Kept.")
        await asyncio.sleep(3)  # Two leases.
    await stored(two, turn.run.id, "Kept.")
    await asyncio.sleep(0.8)
    cluster.concierge.end(turn, Done())
    assert (await events(two, turn.run.id))[-1] == Done()
