"""Databases as companies run them, and as they fail."""

import asyncio
import signal
import sqlite3
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import psycopg
import pytest
from sqlalchemy import insert

from frontdesk.core.errors import StoreError
from frontdesk.core.events import Done
from frontdesk.core.reads import SliceRead, TableData
from frontdesk.store import meta, tables
from frontdesk.store.database import Database
from frontdesk.store.records import Run, row_of
from frontdesk.testing import Hold, wait_until
from tests.commands import model_variables, serving
from tests.concierge.conftest import lab as lab
from tests.concierge.conftest import open_host as open_host
from tests.concierge.host import API, SALES
from tests.rigs.pgbouncer import ScratchPooler
from tests.site import Caller

FILE = Path("data/frontdesk/frontdesk.sqlite")
HASTY = {"database_seconds": 2}


def ask_at_once(hosts, lab, count):
    lab.on("go", SALES, "Done.")
    users = [hosts[number % len(hosts)].user(f"user-{number}") for number in range(20)]
    with ThreadPoolExecutor(len(users)) as pool:
        answers = pool.map(lambda number: users[number % 20].ask("go"), range(count))
        return {(answer.text, answer.end["type"]) for answer in answers}


def ready(host):
    return httpx.get(f"{host.url}/readyz", timeout=60).status_code == 200


def send(user, conversation=None):
    return user.post(f"{API}/runs", json={"message": "hello", "conversationId": conversation})


def test_two_workers_behind_a_pooler_in_transaction_mode(open_host, lab, postgres_url):
    with ScratchPooler(postgres_url) as pooler:
        hosts = [open_host(database_url=pooler.url + query) for query in ("", "?pgbouncer=true")]
        assert ask_at_once(hosts, lab, 40) == {("Done.", "done")}
        assert len(hosts[1].user("user-0").found(q="done go")) == 2
        for host in hosts:
            host.close()


async def test_a_call_that_is_cut_leaves_the_pooler_running(postgres, postgres_url):
    with (
        ScratchPooler(postgres_url) as pooler,
        closing(Database(pooler.url, Path(), 1)) as database,
    ):
        await database.migrate()
        with postgres.frozen(), pytest.raises(StoreError):
            await database.read(meta.get, "name")
        await asyncio.sleep(0.5)
        assert await database.read(meta.get, "name") is None


def test_two_workers_share_a_few_connection_slots(open_host, lab, postgres, postgres_url):
    url = postgres.owned_by_a_user(postgres_url, connections=4)
    first = open_host(database_url=url)
    assert ask_at_once([first], lab, 20) == {("Done.", "done")}
    assert ask_at_once([first, open_host(database_url=url)], lab, 40) == {("Done.", "done")}


def test_a_primary_that_stops_taking_writes_is_not_ready_until_it_does_again(
    open_host, postgres, postgres_url
):
    host = open_host(database_url=postgres_url)
    host.user().ask("hello")
    name = postgres_url.rpartition("/")[2]
    postgres.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    postgres.execute(
        f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
    )
    wait_until(lambda: not ready(host))
    assert send(host.user()).json()["code"] == "STORE_UNAVAILABLE"
    postgres.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
    wait_until(lambda: ready(host))
    assert host.user().ask("hello").end["type"] == "done"


@pytest.mark.parametrize(
    "fault", [Path.unlink, lambda file: file.rename("elsewhere")], ids=["deleted", "moved"]
)
def test_a_sqlite_file_that_is_gone_takes_no_message(open_host, fault):
    host = open_host()
    host.user().ask("hello")
    fault(FILE)
    assert send(host.user()).json()["code"] == "STORE_UNAVAILABLE"
    wait_until(lambda: not ready(host))
    assert not FILE.exists()


def test_a_read_only_sqlite_file_is_not_ready(open_host):
    with open_host() as host:
        id = host.user().ask("hello").id
    with FILE.open("r+b") as file:  # The header's write version. Root ignores a file's mode.
        file.seek(18)
        file.write(b"\3")
    host = open_host()
    assert host.user().found() == [id]
    assert (ready(host), send(host.user()).status_code) == (False, 503)


def test_a_held_lock_stops_only_those_who_need_it(open_host, postgres_url):
    host = open_host(database_url=postgres_url, limits={"database_seconds": 6})
    stuck = host.user("stuck")
    id = stuck.ask("hello").id
    with psycopg.connect(postgres_url) as holder, ThreadPoolExecutor(8) as pool:
        holder.execute("SELECT FROM fd_users WHERE id = 'stuck' FOR UPDATE")
        waiting = [pool.submit(send, stuck, id) for _ in range(8)]
        assert host.user().ask("hello").end["type"] == "done"
        assert {each.result().status_code for each in waiting} == {503}
    assert stuck.ask("hello", id).end["type"] == "done"


def test_a_call_that_waits_for_a_lock_ends_and_leaves_nothing_behind(open_host, database_url):
    host = open_host(database_url=database_url, limits=HASTY)
    host.user().ask("hello")
    holder = psycopg.connect(database_url) if database_url else sqlite3.connect(FILE)
    with closing(holder):
        holder.execute("LOCK fd_team_settings" if database_url else "BEGIN EXCLUSIVE")
        assert send(host.user()).json()["code"] == "STORE_UNAVAILABLE"
        if database_url:
            waiters = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            wait_until(lambda: holder.execute(waiters).fetchone() == (0,))
    assert host.user().ask("hello").end["type"] == "done"


def test_a_frozen_primary_holds_up_neither_a_request_nor_a_shutdown(model, postgres, postgres_url):
    variables = {"FRONTDESK_DATABASE_URL": postgres_url, "FRONTDESK_LIMITS__DATABASE_SECONDS": "2"}
    with (
        serving("serve", FRONTDESK_TOKEN="t" * 32, **variables, **model_variables(model)) as served,
        Caller(served.url, "t" * 32) as owner,
    ):
        script = model.script(hold := Hold(), "Kept.")
        run_id = owner.ok("POST", f"{API}/runs", {"message": script.marker})["runId"]
        wait_until(lambda: hold.reached)
        with postgres.frozen():
            hold.release()
            assert send(owner).json()["code"] == "STORE_UNAVAILABLE"
        assert owner.events(run_id)[-1]["type"] == "done"
        with postgres.frozen():
            served.child.process.send_signal(signal.SIGTERM)
            served.child.process.wait(40)


def test_a_clock_that_ran_fast_once_locks_nobody_out(open_host, monkeypatch):
    clerk = open_host(limits={"sends_per_minute": 2}).user()
    now = time.time_ns()
    statuses = []
    for minute in (60, 60, 0, 0, 0, 1):
        monkeypatch.setattr(time, "time_ns", lambda minute=minute: now + minute * 60 * 10**9)
        statuses.append(send(clerk).status_code)
    assert statuses == [200, 200, 200, 200, 429, 200]


def test_an_export_needs_far_less_memory_than_its_size(open_host):
    clerk = open_host().user()
    id = clerk.ask("hello").id
    table = TableData(columns=["note"], rows=[["x" * 2_000]] * 100)
    read = SliceRead(id="daily_sales", read_id="r", label="Sales", table=table)
    ended = {"status": "completed", "outcome": Done().model_dump(), "marks": [(0, read)]}
    runs = [
        Run(id, "acme", "clerk", "hi", seq=seq, follows=seq - 1, **ended) for seq in range(3, 403)
    ]
    with closing(Database(None, FILE.parent)) as database:
        database.run(True, lambda it: it.execute(insert(tables.runs), list(map(row_of, runs))))

    tracemalloc.start()
    try:
        with clerk.stream("GET", f"{API}/conversations/{id}/export?format=json") as response:
            size = sum(map(len, response.iter_raw()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert size > 80_000_000 > 2.5 * peak
