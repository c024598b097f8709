import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import frontdesk
from frontdesk.testing import Hold, wait_until
from tests.concierge.host import API, SALES


@pytest.fixture
def host(open_host, database_url):
    return open_host(database_url=database_url)


def test_lists_page_search_and_keep_to_their_owner(host):
    clerk = host.user()
    ids = [clerk.ask(f"About {topic}").id for topic in ("apples", "crème brûlée", "pears")]
    host.user("other").ask("About apples")

    cursor = clerk.read("conversations", limit=2)["nextCursor"]
    assert clerk.found(limit=2) + clerk.found(cursor=cursor) == ids[::-1]
    assert clerk.found(q="CREME") == [ids[1]]
    assert len(host.admin().found(q="apples", all=True)) == 2
    assert clerk.get(f"{API}/conversations?all=true").status_code == 403
    clerk.patch(f"{API}/conversations/{ids[2]}", json={"title": "Quinces"}).raise_for_status()
    assert clerk.found(q="quince") == [ids[2]]
    clerk.archive(ids[0])
    assert (clerk.found(status="archived"), len(clerk.found(status="active"))) == ([ids[0]], 2)


def test_every_message_is_reachable_by_pages_and_by_export(host, lab, monkeypatch):
    monkeypatch.setattr("frontdesk.concierge.chats._EXPORTED_AT_ONCE", 2)
    lab.default = lambda request: "It was 4217." if request.results else SALES
    clerk, id = host.user(), None
    for number in range(5):
        id = clerk.ask(f"question {number}", id).id

    page = clerk.read(f"conversations/{id}", limit=4)
    messages = page["messages"]
    while page["nextBefore"]:
        page = clerk.read(f"conversations/{id}", limit=4, before=page["nextBefore"])
        messages = page["messages"] + messages
    assert [each["content"] for each in messages[::2]] == [f"question {n}" for n in range(5)]
    assert clerk.read(f"conversations/{id}/export", format="json")["messages"] == messages
    markdown = clerk.get(f"{API}/conversations/{id}/export?format=markdown").text
    link = "[Sales](/sales?day=2026-05-04)"
    for part in ("It was 4217.", f"### {link}", "| North | 4217 |", f"Sources: {link}"):
        assert markdown.count(part) == 5
    assert markdown.count(messages[1]["reads"][0]["inWords"]) >= 5
    assert clerk.get(f"{API}/conversations/{id}?before=x").json()["code"] == "VALIDATION_ERROR"


def test_a_busy_conversation_cannot_be_archived_but_can_be_deleted(host, lab):
    slow = lab.on("slow", hold := Hold())
    clerk = host.user()
    run = clerk.begin("slow")
    id = run["conversationId"]
    wait_until(lambda: hold.reached)
    assert clerk.archive(id).status_code == 409

    with clerk.stream("GET", f"/api/runs/{run['runId']}/events") as following:
        host.admin().delete(f"{API}/conversations/{id}").raise_for_status()
        assert '"done"' not in following.read().decode()
    wait_until(lambda: slow.hung_up)
    assert clerk.get(f"{API}/conversations/{id}").status_code == 404
    assert clerk.get(f"/api/runs/{run['runId']}/events").status_code == 404
    assert clerk.read("conversations", q="slow")["conversations"] == []
    (entry,) = host.admin().audit("conversation.delete")
    assert (entry["userId"], entry["detail"]) == ("admin", {"conversationId": id, "owner": "clerk"})


def test_nothing_on_a_timer_removes_a_conversation():
    package = Path(frontdesk.__file__).parent
    removal = re.compile(r"conversations\.remove\b|delete\(tables\.conversations\)")
    files = [file for file in sorted(package.rglob("*.py")) if removal.search(file.read_text())]
    # A fork whose first message was refused, a person's deletion, and an erasure.
    removers = ["agents/forks.py", "runs/conversations.py", "store/erasure.py"]
    assert [file.relative_to(package).as_posix() for file in files] == removers


def test_a_rename_and_an_archive_at_once_both_hold(host):
    clerk = host.user()
    with ThreadPoolExecutor(3) as pool:
        for number in range(8):
            id = clerk.ask("hello").id
            changes = [{"title": f"Chat {number}"}, {"archived": True}]
            path = f"{API}/conversations/{id}"
            list(pool.map(lambda change, path=path: clerk.patch(path, json=change), changes))
            stored = clerk.read(f"conversations/{id}")
            assert (stored["title"], stored["status"]) == (f"Chat {number}", "archived")
    assert clerk.patch(path, json={"pinned": True, "archived": False}).json()["status"] == "active"
    assert (clerk.found(pinned=True), len(clerk.found(pinned=False))) == ([id], 7)


def test_large_tables_end_a_page_early(open_host, lab, monkeypatch):
    monkeypatch.setattr("frontdesk.store.run_rows._PAGE_CHARS", 100)
    lab.default = lambda request: "Done." if request.results else SALES
    clerk = open_host().user()
    id = clerk.ask("first").id
    clerk.ask("second", id)
    page = clerk.read(f"conversations/{id}")
    older = clerk.read(f"conversations/{id}", before=page["nextBefore"])
    assert [each["messages"][0]["content"] for each in (older, page)] == ["first", "second"]
    assert older["nextBefore"] is None
