"""The app methods, against the real gateway."""

import pytest

from frontdesk import Actor, Desk
from frontdesk.core.actor import OPERATOR, SERVICE
from frontdesk.core.wire import new_id
from frontdesk.testing import Hold
from frontdesk.testing.gateway_config import MODEL, SECOND_MODEL
from tests.site import Site, new_key, text_of

INVALID, FORBIDDEN = (400, "VALIDATION_ERROR"), (403, "FORBIDDEN")


@pytest.fixture
def user(site):
    return site.user()


def keys(user, **params):
    return [e["sessionKey"] for e in user.rpc("currychat.sessions.list", **params)["sessions"]]


def test_bootstrap_offers_safe_agents_to_users_and_all_to_operators(site, user):
    offer = user.rpc("currychat.bootstrap")
    assert [agent["id"] for agent in offer["agents"]] == ["desk"]
    assert offer["models"][0] == {"id": "scripted", "name": "Scripted", "provider": "lab"}
    assert "sessions" not in offer
    assert len(site.user(None, OPERATOR).rpc("currychat.bootstrap")["agents"]) == 3


def test_the_hosts_lists_narrow_agents_and_models(gateway):
    lists = {"agent_allowlist": ["desk"], "model_allowlist": [SECOND_MODEL]}
    with Site(openclaw=gateway.settings, bootstrap_include_session_summary=True, **lists) as site:
        owner, create = site.owner, "currychat.sessions.create"
        key = owner.new_session(model="second")
        offer = owner.rpc("currychat.bootstrap")
        assert [each["id"] for each in offer["agents"] + offer["models"]] == ["desk", "second"]
        assert [each["sessionKey"] for each in offer["sessions"]] == [key]
        assert owner.refusal(create, agentId="main") == (403, "AGENT_NOT_ALLOWED")
        assert owner.refusal(create, agentId="desk", model=MODEL) == INVALID


def test_the_first_message_is_sent_only_on_request(user, model):
    script = model.script("Welcome.")
    params = {"agentId": "desk", "firstMessage": script.marker, "metadata": {"ticket": 7}}
    quiet = user.rpc("currychat.sessions.create", **params)
    assert (quiet["routing"], quiet["request"]["metadata"]) == ({"agentId": "desk"}, {"ticket": 7})
    assert "runId" not in quiet
    sent = user.rpc("currychat.sessions.create", **params, send=True)
    assert text_of(user.events(sent["runId"])) == "Welcome."
    assert len(script.requests) == 1


def test_titles_and_idempotency_keys_are_per_user(site):
    replies = []
    for user in (site.user(), site.user()):
        key = user.new_session(title="Same title")
        replies.append(text_of(user.say(key, key, idempotencyKey="same key")))
        assert key in replies[-1]
    assert replies[0] != replies[1]


def test_a_patch_sets_and_null_clears(user, model):
    key, script = user.new_session(firstMessage="About invoices"), model.script("Yes.")

    def patch(**changes):
        return user.rpc("currychat.sessions.patch", sessionKey=key, **changes)["session"]

    changed = patch(label="Taxes", modelOverride=SECOND_MODEL)
    assert (changed["displayName"], changed["model"]) == ("Taxes", "second")
    assert user.rpc("currychat.sessions.get", sessionKey=key.upper())["session"] == changed
    user.say(key, script.marker)
    assert script.requests[0].body["model"] == "second"
    cleared = patch(label=None, modelOverride=None)
    assert (cleared["displayName"], cleared["model"]) == ("About invoices", "scripted")
    assert user.refusal("currychat.sessions.patch", sessionKey=key, modelOverride="x") == INVALID
    patch(archived=True)
    assert (keys(user), keys(user, archived=True)) == ([], [key])


def test_the_list_pages_and_searches(user):
    made = [user.new_session(title=f"Chat {name}") for name in ("one", "two", "three")]
    first = user.rpc("currychat.sessions.list", limit=2)
    assert [each["sessionKey"] for each in first["sessions"]] == made[:0:-1]
    assert keys(user, cursor=first["nextCursor"]) == made[:1]
    user.say(made[0], "Where is the périwinkle?")
    assert keys(user, q="PERIWINKLE") == made[:1]


def test_history_gives_the_newest_page_first_in_transcript_order(user):
    key = user.new_session()
    for text in ("One", "Two"):
        user.say(key, text)
    newest = user.rpc("currychat.sessions.history", sessionKey=key, limit=2)
    question, reply = newest["messages"]
    assert (question["content"], reply["content"][0]["text"]) == ("Two", "You said: Two")
    assert [e["seq"] for e in newest["items"]] == [
        e["__openclaw"]["seq"] for e in (question, reply)
    ]
    for cursor in (newest["nextCursor"], f"seq:{newest['nextCursor']}"):
        older = user.rpc("currychat.sessions.history", sessionKey=key, cursor=cursor)
        assert (older["messages"][0]["content"], older["hasMore"]) == ("One", False)
    assert "You said: One" in user.get(f"/api/sessions/{key}/export").text


def test_a_prepared_send_sends_nothing_and_can_be_sent_as_it_is(user, model):
    key, script = user.new_session(), model.script("Sent.")
    prepared = user.rpc("currychat.chat.send", sessionKey=key, message=script.marker)
    assert prepared["stream"]["resume"]["fallbackKey"] == "idempotencyKey"
    assert user.rpc("currychat.sessions.history", sessionKey=key)["messages"] == []
    request = prepared["gatewayRequest"]
    assert (
        text_of(user.events(user.rpc(request["method"], **request["params"])["runId"])) == "Sent."
    )


def test_only_a_service_acts_for_others_or_imports(site, owner):
    name, imported = new_id(), new_key("desk")
    service, user, create = site.user(None, SERVICE), site.user(name), "currychat.sessions.create"
    owner.events(owner.start(imported, "From before"))
    assert user.refusal(create, agentId="desk", sessionKey=imported) == FORBIDDEN
    assert service.new_session(appUserId=name, sessionKey=imported) == imported
    history = user.rpc("currychat.sessions.history", sessionKey=imported)
    assert history["messages"][0]["content"] == "From before"
    assert service.refusal(create, agentId="desk", appUserId="other", sessionKey=imported)[0] == 409
    assert service.refusal(create, agentId="main", appUserId=name)[1] == "AGENT_NOT_ALLOWED"
    assert user.refusal("currychat.sessions.list", appUserId="other") == FORBIDDEN
    assert user.refusal("chat.send", sessionKey=imported, message="Hi", senderId="x") == FORBIDDEN


def test_abort_stops_the_reply_and_its_queue(user, model):
    key, script, waiting = user.new_session(), model.script("Begun.", Hold()), model.script("No.")
    runs = [
        user.rpc("chat.send", sessionKey=key, message=each.marker) for each in (script, waiting)
    ]
    assert [run["status"] for run in runs] == ["started", "queued"]
    user.events(runs[0]["runId"], until="Begun.")
    assert user.rpc("chat.abort", sessionKey=key)["runIds"] == [run["runId"] for run in runs]
    assert [user.events(run["runId"])[-1]["type"] for run in runs] == ["stopped", "stopped"]
    assert waiting.requests == []


def test_tools_are_invoked_only_as_the_host_lists_them(gateway):
    with Site(openclaw=gateway.settings, invokable_tools={"lead": ["sessions_list"]}) as site:
        lead, call = site.user(None, "lead", OPERATOR), {"tool": "sessions_list"}
        call["sessionKey"] = lead.new_session("main")
        assert "sessions" in str(lead.rpc("currychat.tools.invoke", **call)["result"])
        assert lead.refusal("currychat.tools.invoke", **call | {"tool": "exec"}) == FORBIDDEN
        call["sessionKey"] = site.owner.new_session("main")
        assert site.owner.refusal("currychat.tools.invoke", **call) == FORBIDDEN


def test_nothing_else_is_passed_through(owner):
    assert owner.refusal("config.get") == (404, "NOT_FOUND")


def test_a_limit_holds_for_agents_and_concierge_together(gateway, model):
    settings = {"model_url": model.url, "limits": {"concurrent_runs": 1}}
    with Site(openclaw=gateway.settings, **settings) as site:
        user = site.user()
        key = user.new_session()
        run = user.ok("POST", "/api/concierge/runs", {"message": model.script(Hold()).marker})
        response = user.post("/api/rpc/chat.send", json={"sessionKey": key, "message": "Hi"})
        assert (response.status_code, response.headers["Retry-After"]) == (429, "5")
        user.ok("POST", f"/api/runs/{run['runId']}/stop")


async def test_a_host_does_the_same_from_python(gateway, model):
    desk, user = Desk(openclaw=gateway.settings), Actor("ann")
    async with desk.lifespan():
        session = await desk.create_session(user, "desk", title="From Python")
        started = await desk.send(user, session.session_key, model.script("Hello.").marker)
        events = [event.model_dump() async for event in desk.follow(user, started.run_id)]
    assert (text_of(events), events[-1]["type"]) == ("Hello.", "done")
