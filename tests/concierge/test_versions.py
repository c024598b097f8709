"""Edit, regenerate, Retry and cancel: what history shows, and what the model is told."""

from base64 import b64encode

import pytest

from frontdesk.testing import Fail, Hold, wait_until
from tests.concierge.host import API, SALES, sent

KEY = "sk-" + "a1B2" * 8


@pytest.fixture
def host(open_host, database_url):
    return open_host(database_url=database_url)


def questions(messages):
    return [message["content"] for message in messages if message["role"] == "user"]


def test_an_edit_adds_a_version_and_every_version_stays_reachable(host, lab):
    clerk = host.user()
    id = clerk.ask("one").id
    two, three = clerk.ask("two", id), clerk.ask("three", id)
    edited = clerk.ask("deux", id, editOf=two.run_id)
    assert [word in sent(lab.requests[-1]) for word in ("one\\n", "two\\n", "three\\n")] == [
        True,
        False,
        False,
    ]
    again = clerk.ask("deux", id, retryOf=edited.run_id)

    shown = clerk.messages(id)
    assert questions(shown) == ["one", "deux"]
    assert (shown[0]["versions"], shown[2]["versions"]) == (
        [],
        [two.run_id, edited.run_id, again.run_id],
    )
    assert questions(clerk.messages(id, version=two.run_id)) == ["one", "two", "three"]
    older = clerk.read(f"conversations/{id}", version=two.run_id, limit=2)["nextBefore"]
    assert questions(clerk.messages(id, version=two.run_id, before=older)) == ["one", "two"]
    exported = clerk.read(f"conversations/{id}/export", format="json")["messages"]
    assert questions(exported) == ["one", "two", "three", "deux", "deux"]

    clerk.ask("four", id, after=three.run_id)
    assert questions(clerk.messages(id)) == ["one", "two", "three", "four"]
    assert "deux" not in sent(lab.requests[-1])
    elsewhere = {"message": "x", "conversationId": clerk.ask("other").id, "editOf": two.run_id}
    assert clerk.post(f"{API}/runs", json=elsewhere).status_code == 404


def test_retry_replaces_a_failed_turn_and_asks_what_was_asked(host, lab):
    lab.on("flaky", Fail(400, times=1), SALES, "Done.")
    clerk = host.user()
    file = {"name": "notes.csv", "data": b64encode("café;12".encode("cp1252")).decode()}
    page = {"route": "/sales", "filters": {"store": "North"}, "timeZone": "Asia/Tokyo"}
    failed = clerk.ask(f"flaky {KEY}", attachments=[file], **page)
    assert failed.end["type"] == "error"
    lab.on("later", "Fine.")
    clerk.ask("later", failed.id)

    shown = clerk.messages(failed.id)[0]["content"]
    retried = clerk.ask(shown, failed.id, retryOf=failed.run_id, route="/elsewhere")
    told = sent(lab.requests[-1])
    assert (KEY in told, "[redacted]" in told, "café;12" in told) == (True, False, True)
    ((_, context),) = host.reads
    assert (context.route, context.filters, context.time_zone) == tuple(page.values())
    messages = clerk.messages(failed.id)
    assert questions(messages) == ["later", "flaky [redacted]"]
    assert messages[2]["versions"] == [failed.run_id, retried.run_id]
    assert clerk.get(f"/api/files/{messages[2]['attachments'][0]['id']}").status_code == 200


def test_retry_never_sends_the_mask_in_place_of_a_key(open_host, lab):
    failed = open_host().user().ask(f"{lab.script(Fail(400)).marker} {KEY}")
    restarted = open_host().user()
    shown = restarted.messages(failed.id)[0]["content"]
    body = {"message": shown, "conversationId": failed.id, "retryOf": failed.run_id}
    refused = restarted.post(f"{API}/runs", json=body)
    assert (refused.status_code, "secret" in refused.text, len(lab.requests)) == (400, True, 1)


def test_a_cancelled_question_has_no_reply_and_never_reaches_the_model(host, lab):
    lab.on("first", hold := Hold(), "One.")
    lab.on("third", "Three.")
    clerk = host.user()
    first = clerk.begin("first")
    id = first["conversationId"]
    wait_until(lambda: hold.reached)
    regretted, third = clerk.begin("regretted", id), clerk.begin("third", id)
    edit = {"message": "x", "conversationId": id, "editOf": first["runId"]}
    assert clerk.post(f"{API}/runs", json=edit).status_code == 409
    clerk.post(f"/api/runs/{regretted['runId']}/stop")
    assert clerk.follow(regretted["runId"]).end["type"] == "stopped"
    hold.release()
    clerk.follow(third["runId"])
    clerk.summarize(id)

    assert not any("regretted" in sent(request) for request in lab.requests)
    assert [(each["content"], each["status"]) for each in clerk.messages(id)[1:4]] == [
        ("One.", "completed"),
        ("regretted", "stopped"),
        ("third", "completed"),
    ]
    (usage,) = host.admin().get("/api/admin/usage").json()["usage"]
    assert (usage["runs"], usage["userName"]) == (2, "Clerk")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("photo.png", b"\x89PNG\r\n\x1a\n", "picture"),
        ("book.xlsx", b"PK\x03\x04 cut off", "damaged"),
        ("long.txt", b"word " * 40_000, "too long"),
    ],
    ids=["picture", "damaged", "long"],
)
def test_a_file_that_cannot_be_read_is_refused_by_name(open_host, lab, name, data, cause):
    clerk = open_host().user()
    file = {"name": name, "data": b64encode(data).decode()}
    error = clerk.post(f"{API}/runs", json={"message": "Hi", "attachments": [file]}).json()["error"]
    assert (name in error, cause in error, clerk.found(), lab.requests) == (True, True, [], [])
