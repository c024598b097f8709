"""What a chat's history holds after edits, retries, guests and the gateway's own tidying."""

from base64 import b64decode

import pytest

from frontdesk.agents import driver
from frontdesk.core.actor import OPERATOR
from frontdesk.core.wire import new_id
from frontdesk.testing import Call, Fail, Hold, wait_until
from frontdesk.testing.gateway_config import SECOND_MODEL
from tests.gateway.files import PNG, attached
from tests.site import new_key, text_of

SESSIONS = "/api/openclaw/sessions"


@pytest.fixture
def user(site):
    return site.user(name="Ann")


def history(user, key, **params):
    """Every page of it, as one list in the order to show."""
    shown, cursor = [], {}
    while True:
        page = user.rpc("currychat.sessions.history", sessionKey=key, **params, **cursor)
        by_id = {each["id"]: each for each in page["messages"] + page["pending"]}
        shown = [by_id[id] for id in page["order"]] + shown
        if not page["hasMore"]:
            return shown
        cursor = {"cursor": page["nextCursor"]}


def texts(messages):
    contents = (each["content"] for each in messages)
    return [text if isinstance(text, str) else text[0]["text"] for text in contents]


def listed(user, **params):
    return [e["sessionKey"] for e in user.rpc("currychat.sessions.list", **params)["sessions"]]


def test_an_edit_forks_the_chat_and_every_version_stays_until_it_is_deleted(user, owner, model):
    first = user.new_session(model=SECOND_MODEL, title="Trip")
    user.say(first, "One")
    user.say(first, "Two", attachments=[attached("plan.txt", b"By ferry")])
    edit = {"sessionKey": first, "editOf": history(user, first)[2]["id"], "idempotencyKey": "e"}
    script = model.script("Edited.")
    sent = user.rpc("chat.send", **edit, message=script.marker)
    second = sent["sessionKey"]
    user.events(sent["runId"])
    assert user.rpc("chat.send", **edit, message=script.marker)["sessionKey"] == second
    (asked,) = script.requests
    assert asked.body["model"] == "second"
    assert [text in str(asked.body["messages"][1:]) for text in ("One", "Two", "By ferry")] == [
        True,
        False,
        True,
    ]

    again = user.rpc("chat.send", sessionKey=second, editOf=f"{sent['runId']}:user")
    third = again["sessionKey"]
    user.events(again["runId"])
    assert texts(history(user, third)) == ["One", "You said: One", script.marker, "Edited."]
    assert texts(history(user, first))[2] == "Two"
    for key in (first, second, third):
        messages = history(user, key)
        assert [each["versions"] for each in messages] == [[], [], [first, second, third], []]
        assert messages[0]["sender"]["name"] == "Ann"
    assert listed(user) == [third]

    user.rpc("currychat.sessions.delete", sessionKey=third)
    assert listed(user) == listed(user, archived=True) == []
    assert user.refusal("currychat.sessions.history", sessionKey=first) == (404, "NOT_FOUND")
    assert not {first, second, third} & {e["id"] for e in owner.ok("GET", SESSIONS)["sessions"]}


def test_a_retry_takes_the_failed_attempts_place_with_the_text_as_typed(user, model):
    key, secret = user.new_session(), "sk-" + "q" * 30
    script = model.script(Fail(400, "The request was invalid."))
    failed = user.say(key, f"{secret} {script.marker}")
    assert failed[-1]["type"] == "error"
    user.say(key, "Something else")
    script.steps = ["Now it works."]
    retry = user.rpc("chat.send", sessionKey=key, retryOf=failed[0]["runId"], mayFork=True)
    assert retry["sessionKey"] == key  # A fork would lose the turn that came after.
    assert text_of(user.events(retry["runId"])) == "Now it works."
    assert "sk-qqq" in script.requests[-1].text  # The gateway shortens a key by itself.
    assert "is sent again" in script.requests[-1].text
    assert texts(history(user, key))[::2] == ["Something else", f"[redacted] {script.marker}"]


def test_a_retry_that_may_fork_shows_the_model_the_question_once(user, model):
    first, script = user.new_session(), model.script("Begun.", Hold())
    files = [attached("plan.txt", b"By ferry")]
    run = user.rpc("chat.send", sessionKey=first, message=script.marker, attachments=files)
    user.events(run["runId"], until="Begun.")
    user.rpc("chat.abort", sessionKey=first)
    user.events(run["runId"])
    script.steps = ["Now it works."]
    retry = {"sessionKey": first, "retryOf": run["runId"], "mayFork": True}
    sent = user.rpc("chat.send", **retry, idempotencyKey="r")
    second = sent["sessionKey"]
    assert history(user, second)[0]["versions"] == [first, second]  # Also before the agent has it.
    user.events(sent["runId"])
    asked = str(script.requests[-1].body["messages"])
    assert (asked.count(script.marker), asked.count("By ferry")) == (1, 1)
    assert texts(history(user, second)) == [script.marker, "Now it works."]
    assert listed(user) == [second]
    assert user.rpc("chat.send", **retry, idempotencyKey="r")["runId"] == sent["runId"]


@pytest.mark.parametrize(
    ("made_here", "calls", "forks"),
    [
        (True, [], True),
        (True, [Call("read", {"path": "AGENTS.md"})], True),
        (True, [Call("exec", {"command": "true"})], False),
        (False, [], False),
    ],
)
def test_an_operators_retry_forks_unless_that_hides_a_deed_or_moves_anothers_session(
    owner, model, made_here, calls, forks
):
    key = owner.ok("POST", SESSIONS, {})["session"]["id"] if made_here else new_key()
    script = model.script(*calls, "Begun.", Hold())
    run_id = owner.start(key, script.marker)
    owner.events(run_id, until="Begun.")
    owner.ok("POST", f"/api/runs/{run_id}/stop")
    owner.events(run_id)
    script.steps = ["Now it works."]
    retry = {"retryOf": run_id, "mayFork": True}
    now = owner.ok("POST", f"{SESSIONS}/{key}/messages", retry)["sessionId"]
    asked = str(script.requests[-1].body["messages"])
    assert (now != key) == forks
    assert (asked.count(script.marker), "is sent again" in asked) == (2 - forks, not forks)
    assert texts(owner.messages(now)) == [script.marker, "Now it works."]


def test_a_cancelled_message_stands_after_the_answer_that_it_waited_for(site, user, owner, model):
    key, hold = user.new_session(), Hold()
    a = model.script(hold, "Answer A.")
    runs = [user.rpc("chat.send", sessionKey=key, message=e)["runId"] for e in (a.marker, "B", "C")]
    user.rpc("chat.abort", sessionKey=key, runId=runs[1])
    hold.release()
    user.events(runs[2])
    messages = history(user, key)
    assert texts(messages) == [a.marker, "Answer A.", "B", "C", "You said: C"]
    assert messages[2]["status"] == "stopped"


def test_a_stopped_reply_is_counted_though_the_gateway_reports_no_tokens(site, owner, model):
    name = new_id()
    user, script = site.user(name), model.script("Begun. " * 100, Hold())
    key = user.new_session()
    run_id = user.rpc("chat.send", sessionKey=key, message="x " * 4000 + script.marker)["runId"]
    user.events(run_id, until="Begun. " * 99 + "Begun.")
    user.rpc("chat.abort", sessionKey=key)
    user.events(run_id)
    (row,) = [e for e in owner.ok("GET", "/api/admin/usage")["usage"] if e["userId"] == name]
    assert row["inputTokens"] >= 2000
    assert row["outputTokens"] >= 100


def test_an_operator_in_a_users_chat_is_named_and_keeps_context_and_labels(site, user):
    key, operator = user.new_session(title="Refund"), site.user(None, OPERATOR, name="Otto")
    user.say(key, "Help")
    context = {"repoPath": "/srv/private", "extraInstructions": "A difficult customer"}
    run_id = operator.start(key, "Looking into it", context=context)
    operator.events(run_id)
    operator.ok("PATCH", f"{SESSIONS}/{key}", {"title": "Difficult", "pinned": True})

    mine, _, theirs, _ = history(user, key)
    assert (mine["sender"]["operator"], theirs["sender"]["operator"]) == (False, True)
    assert theirs["sender"]["name"] == "Otto"
    session = user.rpc("currychat.sessions.get", sessionKey=key)["session"]
    assert (session["displayName"], session["pinned"]) == ("Refund", False)
    seen = [history(user, key), session, user.get(f"/api/sessions/{key}/export").text]
    assert "ifficult" not in str(seen)
    assert "/srv/private" not in str(seen)
    assert user.refusal("chat.send", sessionKey=key, retryOf=run_id)[0] == 400

    page = operator.ok("GET", f"{SESSIONS}/{key}/messages")
    assert page["session"] == operator.ok("GET", f"{SESSIONS}/{key}")["session"]
    assert (page["session"]["title"], page["session"]["owner"]["name"]) == ("Difficult", "Ann")
    assert operator.ok("GET", SESSIONS)["sessions"][0]["id"] == key
    assert "/srv/private" in operator.get(f"{SESSIONS}/{key}/export").text


def test_a_chat_goes_on_after_the_gateway_archives_resets_or_deletes_it(user, gateway_calls):
    key = user.new_session()
    user.say(key, "One")
    same = {"key": key}
    same["expectedSessionId"] = gateway_calls("sessions.describe", key=key)["session"]["sessionId"]
    gateway_calls("sessions.patch", **same, archived=True)
    assert text_of(user.say(key, "Two")) == "You said: Two"

    gateway_calls("sessions.reset", key=key)
    user.say(key, "Three")
    same["expectedSessionId"] = gateway_calls("sessions.describe", key=key)["session"]["sessionId"]
    gateway_calls("sessions.delete", **same)
    user.say(key, "Four")
    said = [text for n in ("One", "Two", "Three", "Four") for text in (n, f"You said: {n}")]
    for limit in (1, 2, 3, 50):
        messages = history(user, key, limit=limit)
        assert texts(messages) == said
        assert texts(each for each in messages if each["freshStart"]) == ["Three", "Four"]
    exported = user.ok("GET", f"/api/sessions/{key}/export", format="json")
    assert texts(exported["messages"]) == said


def test_an_agents_files_are_served_to_the_chats_owner_alone(site, user, owner, gateway, model):
    key = user.new_session()
    user.say(key, "Hello")  # The gateway now makes the workspace.
    folder = gateway.state_dir / "workspace-desk"
    saved = {"sales.png": b64decode(PNG), "sales.csv": b"day,units\n1,2\n"}
    for name, data in saved.items():
        (folder / name).write_bytes(data)
    script = model.script("\n".join(["Here.", *(f"MEDIA:{folder / name}" for name in saved)]))
    events = user.say(key, script.marker)
    files = events[-1]["attachments"]
    assert (text_of(events), history(user, key)[-1]["attachments"]) == ("Here.", files)
    assert {each["name"]: user.get(f"/api/files/{each['id']}").content for each in files} == saved
    address = f"/api/files/{files[0]['id']}"
    assert owner.get(address).headers["content-type"] == "image/png"
    strangers = site.user(), site.user(None, OPERATOR, team="other")
    assert [each.get(address).status_code for each in strangers] == [404, 404]
    assert user.get(address[:-4]).status_code == 404


def test_pinned_chats_come_first_on_pages_of_any_size(user):
    made = [user.new_session() for _ in range(4)]
    for key in made[:2]:
        user.rpc("currychat.sessions.patch", sessionKey=key, pinned=True)
    for limit in (1, 2, 3):
        found, cursor = [], None
        while cursor or not found:
            page = user.rpc("currychat.sessions.list", limit=limit, cursor=cursor)
            found += [each["sessionKey"] for each in page["sessions"]]
            cursor = page.get("nextCursor")
        assert found == [made[1], made[0], made[3], made[2]]


def test_a_user_hears_in_plain_words_that_the_gateway_has_gone_and_that_it_is_back(
    relay, relayed, monkeypatch
):
    monkeypatch.setattr(driver, "_BLIP_MS", 300)
    user = relayed.user()
    key = user.new_session()

    def next_state():
        wait_until(lambda: socket.receive().get("event") == "gateway.changed")
        return socket.frames[-1]["payload"]["reachable"]

    with user.socket(caps=["changes-only"]) as socket:
        relay.absent = True
        relay.cut()
        assert next_state() is False
        refused = user.post("/api/rpc/currychat.sessions.history", json={"sessionKey": key}).json()
        failed = user.say(key, "Anyone there?")
        words = "The assistant is not available right now. Try again in a moment."
        assert refused["error"] == failed[-1]["message"] == words
        relay.absent = False
        assert next_state() is True
    user.events(user.rpc("chat.send", sessionKey=key, retryOf=failed[0]["runId"])["runId"])
    assert texts(history(user, key)) == ["Anyone there?", "You said: Anyone there?"]
