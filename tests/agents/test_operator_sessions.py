"""What an operator lists: sessions, history, jobs, sub-agents and approvals."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from frontdesk.core.actor import OPERATOR
from frontdesk.core.wire import new_id
from frontdesk.gateway import sessions
from frontdesk.testing import Call, Hold, Say, wait_until
from frontdesk.testing.gateway_config import MODEL, SECOND_MODEL
from tests.relay import Relay
from tests.site import Caller, Site, frames, new_key, text_of

SESSIONS, APPROVALS = "/api/openclaw/sessions", "/api/openclaw/approvals"


def listed(operator, **query):
    return {each["id"]: each for each in operator.ok("GET", SESSIONS, **query)["sessions"]}


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_all_sessions_are_listed_however_many_pages_they_fill(
    owner, gateway, monkeypatch, transport
):
    made = {owner.ok("POST", SESSIONS, {})["session"]["id"] for _ in range(5)}
    monkeypatch.setattr(sessions, "_PAGE", 2)
    with Site(openclaw=gateway.settings.model_copy(update={"transport": transport})) as site:
        assert made <= listed(site.owner).keys()
        assert len(listed(site.owner, limit=3)) == 3


def test_a_session_is_titled_renamed_found_and_archived(owner, model):
    word = new_id()
    key = owner.ok("POST", SESSIONS, {"agentId": "desk", "title": "Plans"})["session"]["id"]
    owner.events(owner.start(key, model.script(f"It is {word}.").marker))
    assert listed(owner)[key]["title"] == "Plans"
    owner.ok("PATCH", f"{SESSIONS}/{key}", {"title": "Old plans", "archived": True})
    assert [each["title"] for each in listed(owner, q=word).values()] == ["Old plans"]
    assert key not in listed(owner, archived=False)


def test_an_edit_leaves_one_row_unless_others_may_write_to_the_session(owner):
    ours = owner.ok("POST", SESSIONS, {"agentId": "desk"})["session"]["id"]
    for key, stays in ((ours, False), (new_key("desk"), True)):
        run_id = owner.start(key, "Hello")
        owner.events(run_id)
        edit = owner.ok("POST", f"{SESSIONS}/{key}/messages", {"editOf": f"{run_id}:user"})
        rows = listed(owner, archived=False)
        assert (key in rows, edit["sessionId"] in rows) == (stays, True)


def test_a_message_that_went_over_http_can_be_edited(gateway):
    key = new_key("desk")
    with Site(openclaw=gateway.settings.model_copy(update={"transport": "http"})) as site:
        site.owner.events(site.owner.start(key, "First"))
    with Site(openclaw=gateway.settings) as site:
        question, _ = site.owner.messages(key)
        edit = {"editOf": question["id"], "message": "Second"}
        fork = site.owner.ok("POST", f"{SESSIONS}/{key}/messages", edit)["sessionId"]
        assert [text for text, _ in turns(site.owner, fork)] == ["Second", "You said: Second"]
        assert site.owner.messages(key)[0]["versions"] == [key, fork]


@pytest.mark.parametrize("field", ["agentId", "model"])
def test_an_unknown_agent_or_model_is_refused_by_name(owner, field):
    response = owner.post(SESSIONS, json={field: "nonesuch"})
    assert (response.status_code, response.json()["error"].split(":")[0]) == (400, field)


def test_the_list_and_history_notice_a_message_sent_elsewhere(owner, gateway_calls, model):
    key, whole = new_key("desk"), "A long answer. " * 1000 + "The end."
    assert owner.messages(key) == []
    assert key not in listed(owner)
    script = model.script(Say(whole))
    gateway_calls("chat.send", sessionKey=key, message=script.marker, idempotencyKey=key)
    wait_until(lambda: [each["content"] for each in owner.messages(key)] == [script.marker, whole])
    assert key in listed(owner)


def test_history_pages_back_to_the_first_message(owner):
    key = new_key("desk")
    for number in range(5):
        owner.events(owner.start(key, f"Number {number}"))
    whole, paged, before = owner.messages(key, limit="nonsense"), [], {}
    while True:
        page = owner.ok("GET", f"{SESSIONS}/{key}/messages", limit=3, **before)
        paged = page["messages"] + paged
        if not page["nextBefore"]:
            break
        before = {"before": page["nextBefore"]}
    assert len(whole) == 10
    assert paged == whole
    assert owner.messages(key, limit=2, before=whole[6]["id"]) == whole[4:6]


def test_jobs_show_their_schedule_and_not_their_payload(owner, gateway_calls):
    name = f"Digest {new_id()}"
    job = {
        "name": name,
        "enabled": False,
        "schedule": {"kind": "every", "everyMs": 7_200_000},
        "sessionTarget": "isolated",
        "wakeMode": "now",
        "payload": {"kind": "agentTurn", "message": "A private prompt"},
    }
    gateway_calls("cron.add", **job)
    jobs = owner.ok("GET", "/api/openclaw/jobs")["jobs"]
    assert [each["schedule"] for each in jobs if each["name"] == name] == ["every 2 h"]
    assert "private prompt" not in str(jobs)


def test_a_spawned_task_is_listed_as_a_subagent(owner, model):
    label = f"Research {new_id()}"
    spawn = {"id": "sessions_spawn", "args": {"task": "Count the stores.", "label": label}}
    owner.events(owner.start(new_key(), model.script(Call("tool_call", spawn), "Sent.").marker))
    wait_until(lambda: label in str(owner.ok("GET", "/api/openclaw/subagents")["subagents"]))


def pending(owner, model, command, key=None):
    """A run that waits for the approval of `command`, and that approval."""
    script = model.script(Call("exec", {"command": command}), lambda asked: asked.results[0])
    run_id = owner.start(key or new_key("careful"), script.marker)

    def approvals():
        return [e for e in owner.ok("GET", APPROVALS)["approvals"] if e["command"] == command]

    (approval,) = wait_until(approvals)
    return run_id, f"{APPROVALS}/{approval['id']}"


def test_the_first_answer_to_an_approval_wins_and_is_audited(site, owner, model):
    word, other = new_id(), site.user("second", OPERATOR)
    with other.socket(caps=["changes-only"]) as socket:
        allowed_run, allowed = pending(owner, model, f"echo {word}")
        denied_run, denied = pending(owner, model, f"echo not-{word}")
        other.ok("POST", allowed, {"decision": "allow-once"})
        wait_until(lambda: socket.receive().get("event") == "approvals.changed")
    assert word in text_of(owner.events(allowed_run))
    assert owner.post(allowed, json={"decision": "deny"}).status_code in (404, 409)
    owner.ok("POST", denied, {"decision": "deny"})
    assert "denied" in text_of(owner.events(denied_run)).lower()
    audit = [e["detail"] for e in owner.ok("GET", "/api/admin/audit")["entries"]]
    assert [e["decision"] for e in audit if word in str(e)] == ["deny", "allow-once"]


def test_an_approved_command_is_erased_with_the_chat_that_it_came_from(owner, model):
    word, key = new_id(), owner.new_session("careful")
    run_id, approval = pending(owner, model, f"echo {word}", key)
    owner.ok("POST", approval, {"decision": "deny"})
    owner.events(run_id)
    assert word in str(owner.ok("GET", "/api/admin/audit"))
    owner.rpc("currychat.sessions.delete", sessionKey=key)
    assert word not in str(owner.ok("GET", "/api/admin/audit"))


def test_search_finds_other_clients_messages_and_nothing_hidden(owner, gateway_calls, model):
    key, word, secret = new_key("desk"), f"caf\u00e9{new_id()}", new_id() * 2
    script = model.script(f"The {word} opens with sk-{secret}.")
    gateway_calls("chat.send", sessionKey=key, message=script.marker, idempotencyKey=key)
    found = wait_until(lambda: listed(owner, q=word.replace("\u00e9", "e")))
    assert word in found[key]["snippet"]
    assert secret not in str(found)
    assert key not in listed(owner, q=secret) | listed(owner, q="desk")
    assert key in listed(owner, q=key)


def under_way(owner, key, gateway_calls):
    """Waits until another client's reply has said "Begun."."""
    wait_until(lambda: "Begun." in str(gateway_calls("chat.history", sessionKey=key)))
    assert owner.ok("GET", f"{SESSIONS}/{key}/messages")["live"]


def turns(owner, key):
    return [(each["content"], each["status"]) for each in owner.messages(key)]


def test_another_clients_reply_streams_live_where_a_remote_gateway_will_not_stop_it(
    gateway, gateway_calls, model
):
    key, hold = new_key("desk"), Hold()
    script = model.script("Begun.", hold, " Ended.")
    gateway_calls("chat.send", sessionKey=key, message=script.marker, idempotencyKey=key)
    events = []
    with Relay(gateway) as relay, Site(openclaw=relay.settings()) as site:
        under_way(site.owner, key, gateway_calls)
        relay.remote = True  # From the next connection on.
        with site.owner.stream("GET", f"{SESSIONS}/{key}/live") as sse:
            for _, event in frames(sse):
                events.append(event)
                if text_of(events) == "Begun." and not hold.released:
                    refused = site.owner.post(f"{SESSIONS}/{key}/stop")
                    hold.release()
    assert (refused.status_code, "Stop it there" in refused.json()["error"]) == (403, True)
    assert "operator.admin" not in str(gateway_calls("device.pair.list")["pending"])
    assert (text_of(events), events[-1]["type"]) == ("Begun. Ended.", "done")
    assert len(script.requests) == 1


def test_only_an_operator_stops_another_devices_reply_and_admin_scope_sends_only_that(
    relay, relayed, gateway_calls, model
):
    owner, user, script = relayed.owner, relayed.user(), model.script("Begun.", Hold())
    key = user.new_session()
    gateway_calls("chat.send", sessionKey=key, message=script.marker, idempotencyKey=key)
    under_way(owner, key, gateway_calls)
    assert user.post(f"{SESSIONS}/{key}/stop").status_code == 403
    assert relayed.user(None, OPERATOR, team="x").post(f"{SESSIONS}/{key}/stop").status_code == 404
    assert user.rpc("chat.abort", sessionKey=key)["aborted"] is False
    assert "operator.admin" not in str(relay.sent)

    with owner.stream("GET", f"{SESSIONS}/{key}/live") as sse:
        owner.ok("POST", f"{SESSIONS}/{key}/stop")
        assert list(frames(sse))[-1][1]["type"] == "stopped"
    wait_until(lambda: script.hung_up)
    assert turns(owner, key) == [(script.marker, "completed"), ("Begun.", "stopped")]
    standing, brief = relay.calls("connect")
    assert "operator.admin" not in standing["scopes"]
    assert (brief["scopes"], "device" in brief) == (["operator.admin"], False)
    # Only the standing connection numbers its requests.
    unnumbered = [frame["method"] for frame in relay.sent if not frame["id"].isdecimal()]
    assert unnumbered == ["connect", "connect", "sessions.abort"]
    wait_until(lambda: relay.connections == 1)
    assert "reply.stop" in str(owner.ok("GET", "/api/admin/audit"))


def test_the_word_stop_ends_another_devices_reply_too(owner, gateway_calls, model):
    key, script = new_key("desk"), model.script("Begun.", Hold())
    gateway_calls("chat.send", sessionKey=key, message=script.marker, idempotencyKey=key)
    under_way(owner, key, gateway_calls)
    assert owner.events(owner.start(key, "/stop"))[-1]["type"] == "done"
    wait_until(lambda: script.hung_up)


def test_the_stopped_reply_of_a_client_over_http_keeps_its_text(
    owner, gateway, gateway_calls, model
):
    key, secret = new_key(), "sk-" + "q" * 30
    script = model.script("Looking.", Call("exec", {"command": "true"}), f"{secret} Begun.", Hold())
    body = {"model": "openclaw/main", "input": script.marker, "stream": True}
    session = {"x-openclaw-session-key": key}
    with (
        Caller(gateway.url, gateway.token) as other,
        other.stream("POST", "/v1/responses", json=body, headers=session),
    ):
        under_way(owner, key, gateway_calls)
        with owner.stream("GET", f"{SESSIONS}/{key}/live") as sse:
            with ThreadPoolExecutor() as clicks:
                list(clicks.map(lambda _: owner.ok("POST", f"{SESSIONS}/{key}/stop"), range(3)))
            assert list(frames(sse))[-1][1]["type"] == "stopped"
        wait_until(lambda: script.hung_up)
    owner.events(owner.start(key, "Next"))
    assert turns(owner, key) == [
        (script.marker, "completed"),
        ("Looking.\n\n[redacted] Begun.", "stopped"),
        ("Next", "completed"),
        ("You said: Next", "completed"),
    ]
    question, reply, *_ = owner.messages(key)
    assert (question["sender"], [tool["name"] for tool in reply["tools"]]) == (None, ["exec"])


def test_the_model_is_changed_in_mid_chat(owner, model):
    key, script = new_key("desk"), model.script("Yes.")
    owner.events(owner.start(key, "Hello"))
    changed = owner.ok("PATCH", f"{SESSIONS}/{key}", {"model": SECOND_MODEL})["session"]
    owner.events(owner.start(key, script.marker))
    assert (changed["model"], script.requests[0].body["model"]) == (SECOND_MODEL, "second")
    assert owner.ok("PATCH", f"{SESSIONS}/{key}", {"model": None})["session"]["model"] == MODEL


def test_an_agents_question_is_answered_by_the_chats_owner_or_an_operator(site, owner, model):
    options = [{"label": "Small"}, {"label": "Large"}]
    asked = [{"id": "size", "header": "Size", "question": "Which?", "options": options}]
    call = Call("tool_call", {"id": "ask_user", "args": {"questions": asked}})
    user, stranger = site.user(None, OPERATOR), site.user()
    here = {"sessionKey": user.new_session("main")}

    def ask():
        script = model.script(call, lambda request: request.results[0])
        run_id = socket.call("chat.send", **here, message=script.marker)["runId"]
        (asking,) = wait_until(lambda: socket.call("currychat.questions.list", **here)["questions"])
        return run_id, asking["id"]

    with user.socket() as socket:
        run_id, id = ask()
        answer = {**here, "id": id, "answers": {"size": ["Large"]}}
        assert stranger.refusal("currychat.questions.answer", **answer) == (404, "NOT_FOUND")
        assert user.refusal("currychat.questions.answer", **answer | {"answers": {}})[0] == 400
        user.rpc("currychat.questions.answer", **answer)
        assert "Size: Large" in text_of(user.events(run_id))

        run_id, id = ask()
        assert here | {"kind": "agent"} in socket.payloads("questions.changed")
        assert id in str(owner.ok("GET", "/api/openclaw/questions"))
        owner.ok("POST", f"/api/openclaw/questions/{id}", {"answers": None})
        assert "no_answer" in text_of(user.events(run_id))
