"""Reaching the gateway, and saying why when that fails."""

import logging
import socket

import pytest
import trustme
from starlette.responses import Response

from frontdesk.core.settings import GatewaySettings
from frontdesk.gateway import handshake
from frontdesk.testing import Hold, ScratchGateway, serve, wait_until
from frontdesk.testing.gateway_config import SECOND_MODEL
from frontdesk.testing.process import free_port
from tests import protocol
from tests.relay import Relay, unchanged
from tests.site import Site, new_key, text_of

STATUS, SESSIONS = "/api/openclaw/status", "/api/openclaw/sessions"


def test_status_is_live_and_shows_neither_address_nor_secret(owner, gateway):
    response = owner.get(STATUS)
    status = response.json()
    assert (status["configured"], status["reachable"], status["transport"]) == (
        True,
        True,
        "socket",
    )
    assert set(status["runtime"]) == {"sessionsCount", "version"}
    assert gateway.token not in response.text
    assert str(gateway.port) not in response.text


@pytest.mark.parametrize(
    "settings", [None, GatewaySettings(enabled=False, base_url="http://127.0.0.1:1")]
)
def test_unconfigured_is_a_calm_state(settings):
    with Site(openclaw=settings) as site:
        for path in (STATUS, SESSIONS, f"{SESSIONS}/main/messages"):
            answer = site.owner.ok("GET", path)
            assert (answer["configured"], answer["reachable"]) == (False, False)
        for tail in ("messages", "messages/stream"):
            response = site.owner.post(f"{SESSIONS}/main/{tail}", json={"message": "Hello"})
            assert (response.status_code, response.json()["code"]) == (503, "OPENCLAW_UNCONFIGURED")


def test_an_unreachable_gateway_is_named_and_the_message_is_kept(gateway, model):
    script, key = model.script("There after all."), new_key("desk")
    body = {"message": script.marker, "idempotencyKey": "first"}
    with Site(openclaw=GatewaySettings(base_url=f"http://127.0.0.1:{free_port()}")) as site:
        assert "cannot be reached" in site.owner.ok("GET", STATUS)["message"]
        assert "cannot be reached" in site.owner.ok("GET", SESSIONS)["error"]
        for tail in ("messages", "messages/stream"):
            response = site.owner.post(f"{SESSIONS}/{key}/{tail}", json=body)
            assert (response.status_code, response.json()["code"]) == (502, "OPENCLAW_UNREACHABLE")
    with Site(openclaw=gateway.settings) as site:
        question = site.owner.messages(key)[0]
        assert (question["content"], question["status"]) == (script.marker, "failed")
        site.owner.ok("POST", f"{SESSIONS}/{key}/messages", body)
        contents = [each["content"] for each in site.owner.messages(key)]
        assert contents == [script.marker, "There after all."]


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_a_gateway_that_never_answers_times_out(transport):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        with Site(openclaw={"baseUrl": url, "timeoutMs": 200, "transport": transport}) as site:
            response = site.owner.post(f"{SESSIONS}/main/messages", json={"message": "Hello"})
    assert (response.status_code, response.json()["code"]) == (504, "OPENCLAW_TIMEOUT")


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (200, "<html>Its own words</html>", (503, "OPENCLAW_UPSTREAM_ERROR")),
        (
            200,
            '{"result": {"sessions": 7, "messages": ["Its own words"]}}',
            (503, "OPENCLAW_UPSTREAM_ERROR"),
        ),
        (400, "Its own words", (502, "OPENCLAW_REQUEST_FAILED")),
        (403, "Its own words", (502, "OPENCLAW_UNAUTHORIZED")),
        (404, "Its own words", (502, "OPENCLAW_NOT_FOUND")),
        (500, "Its own words", (503, "OPENCLAW_UPSTREAM_ERROR")),
        (503, "Its own words", (503, "OPENCLAW_UPSTREAM_ERROR")),
    ],
)
def test_a_server_that_is_no_working_gateway_gets_its_code(status, body, expected):
    with (
        serve(Response(body, status), lifespan="off", ws="none") as url,
        Site(openclaw={"baseUrl": url}) as site,
    ):
        answers = [site.owner.get(path) for path in (STATUS, SESSIONS, f"{SESSIONS}/a/messages")]
        sent = site.owner.post(f"{SESSIONS}/a/messages", json={"message": "Hello"})
    assert [each.json().get("reachable") for each in answers] == [False, False, None]
    assert answers[-1].json()["code"].startswith("OPENCLAW_")
    assert (sent.status_code, sent.json()["code"]) == expected
    assert not any("own words" in each.text for each in [*answers, sent])


def test_a_wrong_token_is_named_and_not_logged(gateway, caplog):
    caplog.set_level(logging.DEBUG)
    with Site(openclaw=gateway.settings.model_copy(update={"auth_token": "not-it-at-all"})) as site:
        assert "OPENCLAW_AUTH_TOKEN" in site.owner.ok("GET", STATUS)["message"]
        response = site.owner.post(f"{SESSIONS}/main/messages", json={"message": "Hello"})
    assert (response.status_code, response.json()["code"]) == (502, "OPENCLAW_UNAUTHORIZED")
    assert "not-it-at-all" not in caplog.text


def test_the_socket_takes_no_proxy_from_the_environment(gateway, monkeypatch):
    for name in ("http_proxy", "ws_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with Site(openclaw=gateway.settings) as site:
        assert site.owner.ok("GET", STATUS)["transport"] == "socket"


def test_the_token_does_not_follow_a_redirect(relay):
    moved = Response(status_code=307, headers={"Location": f"ws{relay.url[4:]}/"})
    with (
        serve(moved, lifespan="off", ws="none") as url,
        Site(openclaw=relay.settings(base_url=url, transport="socket")) as site,
    ):
        assert "HTTP 307" in site.owner.ok("GET", STATUS)["message"]
    assert relay.attempts == 0


def from_the_future(frame):
    return frame | {"params": frame["params"] | {"minProtocol": 99, "maxProtocol": 99}}


def without_scopes(frame):
    if frame.get("id") == "connect":
        frame["payload"]["auth"]["scopes"] = []
    return frame


@pytest.mark.parametrize(
    ("direction", "change", "cause"),
    [("up", from_the_future, "protocol version"), ("down", without_scopes, "scopes")],
)
def test_a_refused_handshake_is_named_and_not_hammered(relay, direction, change, cause):
    setattr(relay, direction, change)
    with Site(openclaw=relay.settings(transport="socket")) as site:
        statuses = [site.owner.ok("GET", STATUS) for _ in range(20)]
    assert all(cause in each["message"] and not each["reachable"] for each in statuses)
    assert relay.attempts <= 2


def test_a_remote_gateway_pairs_once_for_every_worker(gateway, gateway_calls, monkeypatch):
    with Relay(gateway, remote=True) as relay:
        settings = relay.settings(transport="socket")
        # As a device that was paired before questions were asked for.
        with monkeypatch.context() as patch, Site(openclaw=settings) as site:
            patch.setattr(handshake, "ALL_SCOPES", handshake.NEEDED_SCOPES)
            command = site.owner.ok("GET", STATUS)["message"].split("`")[1].split()
            assert command[:3] == ["openclaw", "devices", "approve"]
            gateway_calls("device.pair.approve", requestId=command[3])
            wait_until(lambda: site.owner.ok("GET", STATUS)["reachable"])
        with Site(openclaw=settings) as other:
            assert other.owner.ok("GET", STATUS)["reachable"]
            assert other.owner.ok("GET", "/api/openclaw/questions") == {"questions": []}
        assert "operator.questions" in str(gateway_calls("device.pair.list")["pending"])


@pytest.mark.restarts
def test_a_gateways_own_certificate_is_trusted_once_it_is_named(model, tmp_path):
    with ScratchGateway(model.url, {"gateway": {"tls": {"enabled": True}}}) as gateway:
        trustme.CA().cert_pem.write_to_path(tmp_path / "another.pem")
        for ca_file in (None, tmp_path / "another.pem"):
            with Site(openclaw=gateway.settings.model_copy(update={"ca_file": ca_file})) as site:
                assert "Set caFile" in site.owner.ok("GET", STATUS)["message"]
        for transport in ("socket", "http"):
            with Site(
                openclaw=gateway.settings.model_copy(update={"transport": transport})
            ) as site:
                key = new_key("desk")
                assert text_of(site.owner.events(site.owner.start(key, "Hi"))) == "You said: Hi"
                assert len(site.owner.messages(key)) == 2


def test_a_proxy_with_its_own_header_and_no_socket_falls_back_to_http(gateway, model):
    script, key = model.script("Over HTTP."), new_key("desk")
    with Relay(gateway, header="X-Claw-Key") as relay:
        relay.refusing = True
        with Site(openclaw=relay.settings(auth_header="X-Claw-Key", auth_scheme="")) as site:
            assert site.owner.ok("GET", STATUS)["transport"] == "http"
            assert text_of(site.owner.events(site.owner.start(key, script.marker))) == "Over HTTP."
            assert key in [each["id"] for each in site.owner.ok("GET", SESSIONS)["sessions"]]
            assert site.user().refusal("currychat.sessions.create", agentId="desk")[0] == 502


def test_every_frame_that_we_send_fits_the_published_schema(relay, relayed, model):
    owner, user = relayed.owner, relayed.user()
    for path in ("status", "agents", "jobs", "subagents", "approvals"):
        owner.ok("GET", f"/api/openclaw/{path}")
    key = user.new_session()
    user.rpc("currychat.sessions.patch", sessionKey=key, modelOverride=SECOND_MODEL)
    file = {"type": "file", "fileName": "notes.txt", "content": "Tm90ZXM="}
    message = model.script("Begun.", Hold()).marker
    run_id = user.rpc("chat.send", sessionKey=key, message=message, attachments=[file])["runId"]
    user.events(run_id, until="Begun.")
    user.rpc("chat.abort", sessionKey=key)
    user.events(run_id)
    user.rpc("currychat.sessions.history", sessionKey=key)
    assert len({frame["method"] for frame in relay.sent}) >= 15
    for frame in relay.sent:
        protocol.check_request(frame)


def test_a_worker_gets_only_the_sessions_that_it_follows(relay, relayed, owner, model):
    user, elsewhere = relayed.user(), model.script("Said in another worker.")
    user.say(user.new_session(), "Hello")
    owner.events(owner.start(new_key("desk"), elsewhere.marker))
    user.say(user.new_session(), "Hello again")
    assert "another worker" not in str(relay.received)


def test_a_later_turn_costs_the_isolation_check_and_the_send_alone(relay, relayed):
    user = relayed.user()
    key = user.new_session()
    costs = []
    for _ in range(4):
        relay.sent.clear()
        assert text_of(user.say(key, "Hello")) == "You said: Hello"
        costs.append([frame["method"] for frame in relay.sent])
    # A turn on a slow machine may read the transcript as well, after a silence.
    assert ["config.get", "sessions.describe", "tools.effective", "chat.send"] in costs, costs


def test_a_reply_ends_before_its_row_is_heard_and_its_tokens_still_count(relay, relayed, model):
    user, script, held = relayed.user(), model.script("Short."), []

    def holding_the_row(frame):
        message = (frame.get("payload") or {}).get("message") or {}
        if frame.get("event") == "session.message" and message.get("role") == "assistant":
            held.append(frame)
            return None
        return frame

    def counted():
        (row,) = relayed.owner.ok("GET", "/api/admin/usage")["models"]
        return row["model"], row["inputTokens"], row["outputTokens"]

    def ends_without_a_read():
        relay.sent.clear()
        assert text_of(user.say(key, script.marker)) == "Short."
        wait_until(lambda: len(held) > len(told))
        told.append(held[-1]["payload"]["message"]["usage"])
        relay.tell(held[-1])
        sums = [sum(usage[name] for usage in told) for name in ("input", "output")]
        assert counted() == ("scripted", *sums)
        return relay.sent[-1]["method"] == "chat.send"

    key, told = user.new_session(), []
    relay.down = holding_the_row
    # A turn on a slow machine may read the transcript as well, after a silence.
    assert any(ends_without_a_read() for _ in range(4))


def test_a_chat_goes_on_at_once_after_replies_whose_rows_come_late(relay, relayed, model):
    user, held = relayed.user(), []

    def a_turn_late(frame):
        message = (frame.get("payload") or {}).get("message") or {}
        if frame.get("event") == "session.message" and message.get("role") == "assistant":
            held.append(frame)
            return None
        return held.pop() if held and frame.get("event") == "agent" else frame

    def shown(key):
        items = user.rpc("currychat.sessions.history", sessionKey=key)["items"]
        return [(each["seq"], each["message"]["status"]) for each in items]

    key = user.new_session()
    relay.down = a_turn_late
    replies = [user.say(key, word) for word in ("One", "Two", "Three")]
    assert shown(key) == [(seq, "completed") for seq in range(1, 7)]
    assert list(map(text_of, replies)) == ["You said: One", "You said: Two", "You said: Three"]
    script = model.script("Edited.")
    edit = {"editOf": f"{replies[2][0]['runId']}:user", "message": script.marker}
    fork = user.rpc("chat.send", sessionKey=key, **edit)
    relay.down = unchanged
    assert text_of(user.events(fork["runId"])) == "Edited."
    asked = str(script.requests[0].body["messages"][1:])
    assert (asked.count("Two"), asked.count("Three")) == (2, 0)


def test_history_that_has_not_changed_asks_the_gateway_nothing(relay, relayed, gateway_calls):
    owner, key = relayed.owner, new_key("desk")
    owner.events(owner.start(key, "Hello"))

    def opened():
        relay.sent.clear()
        return owner.ok("GET", f"{SESSIONS}/{key}/messages")["session"]

    wait_until(lambda: opened() and not relay.sent)
    gateway_calls("sessions.patch", key=key, model=SECOND_MODEL)
    wait_until(lambda: opened()["model"] == SECOND_MODEL)


def test_a_team_can_have_its_own_gateway(relay, gateway):
    with Site(openclaw=gateway.settings, gateways={"north": relay.settings()}) as site:
        south = site.user("ann", team="south")
        south.say(south.new_session(), "From the south")
        north = site.user("ann", team="north")
        north.say(north.new_session(), "From the north")
    assert [sent["message"].strip("\u2060") for sent in relay.calls("chat.send")] == [
        "From the north"
    ]
