"""Archiving, and the summaries that follow it in the background."""

import re
import sqlite3
import time
from contextlib import closing
from itertools import pairwise

import pytest

from frontdesk.concierge import archive
from frontdesk.concierge.prompt import SUMMARY_RULES
from frontdesk.concierge.recall import SUMMARIES
from frontdesk.concierge.summary import SUMMARY_CHARS
from frontdesk.models import pressure
from frontdesk.testing import Cut, Fail, Hold, wait_until
from tests.concierge.host import sent

PAUSE = 0.05
SOON = 0.2 / 3600


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(pressure, "_FIRST_PAUSE_SECONDS", PAUSE)
    monkeypatch.setattr(archive, "_GAP_SECONDS", PAUSE)


def summarizing(lab, *steps):
    lab.default = lambda request: steps if request.instructions == SUMMARY_RULES else "Hi."


def asked_for(lab):
    return [request for request in lab.requests if request.instructions == SUMMARY_RULES]


def summary_of(user, id):
    return wait_until(lambda: user.read(f"conversations/{id}")["summary"])


def stored(host, query):
    file = host.desk.settings.data_dir / "frontdesk/frontdesk.sqlite"
    with closing(sqlite3.connect(file, timeout=30)) as database, database:
        return database.execute(query).fetchall()


def test_archiving_does_not_wait_keeps_every_message_and_a_new_question_reopens(
    open_host, lab, database_url
):
    hold = Hold()
    summarizing(lab, hold, "They said hello.")
    clerk = open_host(database_url=database_url).user()
    id = clerk.ask("hello").id
    messages = clerk.read(f"conversations/{id}")["messages"]
    archived = clerk.archive(id).json()
    assert (archived["status"], archived["summary"]) == ("archived", None)
    hold.release()
    assert summary_of(clerk, id) == clerk.archive(id).json()["summary"] == "They said hello."
    assert (clerk.read(f"conversations/{id}")["messages"], len(lab.requests)) == (messages, 2)
    clerk.ask("more", id)
    assert clerk.read(f"conversations/{id}")["status"] == "active"


def test_only_the_newest_summaries_inform_a_thread_and_each_is_capped(host, lab):
    clerk = host.user()
    for number in range(SUMMARIES + 1):
        summarizing(lab, f"summary {number} " + "x" * 5000)
        id = clerk.ask("hello").id
        clerk.archive(id)
        summary_of(clerk, id)
    clerk.ask("hello")
    told = sent(lab.requests[-1])
    assert sorted(re.findall(r"summary (\d)", told)) == list("12345")
    assert "x" * SUMMARY_CHARS not in told


def test_idle_threads_are_summarized_once_with_retries_and_never_deleted(
    open_host, lab, database_url
):
    summarizing(lab, Fail(500, times=2), "They said hello.")
    workers = [open_host(database_url=database_url, archive_after_hours=SOON) for _ in "ab"]
    workers[1].user().read("slices")
    clerk = workers[0].user()
    id = clerk.ask("hello").id
    summary_of(clerk, id)
    detail = clerk.read(f"conversations/{id}")
    assert (detail["status"], len(lab.requests)) == ("archived", 4)
    assert [message["content"] for message in detail["messages"]] == ["hello", "Hi."]


def test_a_summary_that_always_fails_is_given_up_and_each_try_is_counted(open_host, lab):
    summarizing(lab, "They", Cut())
    host = open_host(archive_after_hours=SOON / 4)
    host.user().ask("hello")
    wait_until(lambda: stored(host, "SELECT 1 FROM fd_conversations WHERE idle_since IS NULL"))
    assert len(asked_for(lab)) == archive.TRIES
    (usage,) = host.admin().get("/api/admin/usage").json()["usage"]
    assert (usage["runs"], usage["outputTokens"]) == (1, 1 + archive.TRIES)


def test_a_hung_summary_blocks_no_other(host, lab):
    clerk = host.user()
    hung, other = clerk.ask("the first").id, clerk.ask("the second").id
    hold = Hold()
    lab.on("the first", hold)
    clerk.archive(hung)
    wait_until(lambda: hold.reached)
    clerk.archive(other)
    assert "the second" in summary_of(clerk, other)


def test_a_summary_shrinks_for_a_small_model(host, lab):
    clerk = host.user()
    id = clerk.ask("word " * 1000).id
    too_long = Fail(400, "The prompt is too long.")
    lab.default = lambda request: too_long if len(request.text) > 1000 else "Words."
    clerk.archive(id)
    assert summary_of(clerk, id) == "Words."


def copy_rows(host, table, times, **changes):
    """Copies the table's one row. In `changes`, `n` is the copy's number."""
    columns = [row[1] for row in stored(host, f"PRAGMA table_info({table})")]
    values = ", ".join(changes.get(column, column) for column in columns)
    numbers = f"WITH copies(n) AS (SELECT 1 UNION SELECT n + 1 FROM copies WHERE n < {times})"
    stored(host, f"{numbers} INSERT INTO {table} SELECT {values} FROM {table}, copies")


def test_2000_due_summaries_back_off_from_a_429_and_questions_go_on(open_host, lab):
    times = []

    def refusal(request):
        times.append(time.monotonic())
        return Fail(429)

    summarizing(lab, refusal)
    host = open_host()
    host.user().ask("hello")
    copy_rows(host, "fd_conversations", 2000, id="'c' || n")
    copy_rows(host, "fd_runs", 2000, id="'r' || n", conversation_id="'c' || n")
    worker = open_host(archive_after_hours=SOON)
    worker.user().read("slices")

    wait_until(lambda: len(times) >= archive.AT_ONCE + 5)
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert max(gaps) >= 4 * PAUSE
    assert stored(host, "SELECT count(*) FROM fd_conversations WHERE status = 'active'") == [(0,)]
    assert worker.user().ask("a question").text == "Hi."
    assert len(times) < 30

    summarizing(lab, "They said hello.")
    worker.user().ask("Is it back?")
    wait_until(lambda: len(stored(host, "SELECT 1 FROM fd_conversations WHERE summary > ''")) > 20)
