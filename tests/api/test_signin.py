"""The ways in, and losing access while a stream is open."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.responses import JSONResponse
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from frontdesk import Actor, testing
from frontdesk.api import issuer_keys, streams
from frontdesk.api import socket as app_socket
from frontdesk.testing import Hold, Say
from tests.site import (
    OUTCOMES,
    OWNER_TOKEN,
    SECRET,
    Site,
    expire_tokens,
    frames,
    signed,
    text_of,
    with_claims,
)

LATER = int(time.time()) + 3600


@pytest.fixture(scope="module")
def site(model, tmp_path_factory):
    listed = {"allowed_hosts": ["desk.example.com"], "allowed_origins": ["https://app.example.com"]}
    with Site(model_url=model.url, data_dir=tmp_path_factory.mktemp("data"), **listed) as site:
        yield site


def who(caller, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    response = caller.get("/api/me", headers=headers)
    return response.json().get("id", response.status_code)


def test_a_user_named_owner_never_gets_the_owners_chats(model, database_url):
    def ask(caller):
        asked = caller.ok("POST", "/api/concierge/runs", {"message": model.script("Hi").marker})
        assert caller.events(asked["runId"])[-1]["type"] == "done"
        return asked

    with Site(model_url=model.url, database_url=database_url) as site:
        namesake = site.user("owner", "desk:admin", "desk:service", name="Owner")
        ask(namesake)
        ask(namesake)
        private = ask(site.owner)

        for path in (
            "/api/concierge/conversations",
            f"/api/concierge/conversations/{private['conversationId']}",
            f"/api/runs/{private['runId']}/events",
        ):
            refusal = namesake.get(path)
            assert (refusal.status_code, "another id" in refusal.text) == (403, True)
        assert namesake.refusal("currychat.sessions.list")[0] == 403
        backend = site.user("backend", "desk:service")
        assert backend.refusal("currychat.sessions.list", appUserId="owner")[0] == 403
        ask(site.user("owner", team="north"))
        ask(site.owner)


def test_a_signed_token_names_its_user_and_team(site):
    me = site.user("ann", "desk:admin", team="north", name="Ann").ok("GET", "/api/me")
    assert (me["id"], me["team"], me["name"], me["admin"]) == ("ann", "north", "Ann", True)


@pytest.mark.parametrize(
    "token",
    [
        signed("ann", seconds=-5),
        with_claims({"sub": "ann"}),
        with_claims({"exp": LATER}),
        with_claims({"sub": "ann", "exp": LATER}, SECRET[::-1]),
        jwt.encode({"sub": "ann", "exp": LATER}, None, "none"),
        with_claims({"sub": "ann", "exp": LATER, "roles": 7}),
        OWNER_TOKEN[:-1],
    ],
    ids=["expired", "endless", "nobody", "forged", "unsigned", "odd roles", "near miss"],
)
def test_a_bad_token_is_refused(site, token):
    assert who(site.caller(token)) == 401


def test_the_link_trades_its_token_for_a_cookie(site):
    browser = site.caller()
    assert browser.get("/openclaw").status_code == 401
    response = browser.get("/openclaw", params={"token": OWNER_TOKEN, "session": "a"})
    assert (response.status_code, response.headers["location"]) == (303, "./openclaw?session=a")
    assert "HttpOnly" in response.headers["set-cookie"]
    assert OWNER_TOKEN not in response.headers["set-cookie"]
    assert who(browser) == "owner"
    (cookie,) = browser.cookies.values()
    assert who(site.caller(cookie.partition("~")[2])) == 401
    assert who(browser, Authorization=f"Bearer {signed('ann', seconds=-5)}") == 401
    assert site.caller().get("/api/me", params={"token": OWNER_TOKEN}).status_code == 401


def test_only_our_own_and_listed_hosts_and_origins_get_in(site):
    assert who(site.owner, Host="desk.example.com") == "owner"
    assert who(site.owner, Host="rebound.example.net") == 403
    assert who(site.owner, Origin=site.url) == who(site.owner, Origin="https://app.example.com")
    assert who(site.owner, Origin="https://other.example.net") == 403
    posted = site.owner.post(
        "/api/admin/features", json={}, headers={"Sec-Fetch-Site": "same-site"}
    )
    assert posted.status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws{site.url[4:]}/ws", origin="https://other.example.net", proxy=None)


def test_public_keys_are_fetched_pinned_and_rotated(monkeypatch):
    monkeypatch.setattr(issuer_keys, "_REFETCH_SECONDS", 0)
    keys, published = {name: ec.generate_private_key(ec.SECP256R1()) for name in "ab"}, ["a"]
    as_jwk = jwt.get_algorithm_by_name("ES256").to_jwk

    async def key_server(scope, receive, send):
        listed = [as_jwk(keys[name].public_key(), True) | {"kid": name} for name in published]
        await JSONResponse({"keys": listed})(scope, receive, send)

    def user(key, **changes):
        claims = {"sub": "ann", "exp": LATER, "iss": "us", "aud": "desk"} | changes
        signer = jwt.PyJWK(as_jwk(keys[key], True))
        return who(site.caller(jwt.encode(claims, signer, "ES256", {"kid": key})))

    with (
        testing.serve(key_server, lifespan="off") as url,
        Site(jwks_url=url, jwt_issuer="us", jwt_audience="desk") as site,
    ):
        assert user("a") == "ann"
        assert user("a", iss="them") == user("a", aud="mail") == user("b") == 401
        published.append("b")
        assert user("b") == "ann"


@pytest.mark.parametrize(("address", "expected"), [("127.0.0.1", "ann"), ("192.0.2.1", 401)])
def test_identity_headers_count_from_the_proxys_address_alone(address, expected):
    with Site(proxy={"addresses": [address], "user_header": "X-User"}) as site:
        caller = site.caller()
        assert who(caller, X_User="ann", X_Forwarded_For="192.0.2.1") == expected
        twice = caller.get("/api/me", headers=[("X-User", "root"), ("X-User", "ann")])
        assert twice.status_code == 401


def test_a_hosts_failing_check_lets_nobody_in_and_shows_nothing(caplog):
    def authenticate(request):
        raise RuntimeError("password=" + "hunter2")

    with Site(authenticate) as site:
        response = site.caller().get("/api/me")
    assert (response.status_code, response.json()["code"]) == (500, "INTERNAL_ERROR")
    assert "password=hunter2" not in response.text + caplog.text


def test_a_socket_and_a_stream_end_when_their_token_expires(site, model, monkeypatch):
    monkeypatch.setattr(app_socket, "_RECHECK_SECONDS", 0.1)
    monkeypatch.setattr(streams, "KEEPALIVE_SECONDS", 0.1)
    user, body = site.user("brief"), {"message": model.script("A", Hold()).marker}
    with user.socket() as socket, user.stream("POST", "/api/concierge/chat", json=body) as sse:
        events = frames(sse)
        run = next(events)[1]
        expire_tokens(monkeypatch)
        assert not any(event["type"] in OUTCOMES for _, event in events)
        with pytest.raises(ConnectionClosed, match="4401"):
            while True:
                socket.receive()
    site.user("brief").ok("POST", f"/api/runs/{run['runId']}/stop")


def test_a_socket_and_a_stream_end_when_the_hosts_check_stops_passing(model, monkeypatch):
    monkeypatch.setattr(app_socket, "_RECHECK_SECONDS", 0.1)
    signed_in = {"session-1": Actor("ann")}

    async def authenticate(request):
        return signed_in.get(request.headers["authorization"].split()[1])

    script = model.script(Say("A word. " * 600, pieces=600, delay=0.1))
    with Site(authenticate, model_url=model.url) as site:
        user, body = site.caller("session-1"), {"message": script.marker}
        with user.socket() as socket, user.stream("POST", "/api/concierge/chat", json=body) as sse:
            events = frames(sse)
            run_id = next(events)[1]["runId"]
            signed_in.clear()
            assert not any(event["type"] in OUTCOMES for _, event in events)
            with pytest.raises(ConnectionClosed, match="4401"):
                while True:
                    socket.receive()
        site.user("ann").ok("POST", f"/api/runs/{run_id}/stop")


def test_a_busy_socket_that_loses_the_service_role_stops_getting_anothers_reply(model, gateway):
    roles = {"desk:service"}
    hold = Hold()
    script = model.script("Before.", hold, " After.")

    async def authenticate(request):
        return Actor("backend", roles=roles)

    with Site(authenticate, openclaw=gateway.settings) as site, site.caller().socket() as socket:
        ann = site.user("ann")
        key = ann.new_session()
        sent = socket.call("chat.send", sessionKey=key, message=script.marker, appUserId="ann")
        while "Before." not in text_of(socket.payloads("chat")):
            socket.receive()
        roles.clear()
        socket.call("currychat.sessions.list")
        hold.release()
        assert text_of(ann.events(sent["runId"])) == "Before. After."
        socket.call("currychat.sessions.list")
        assert "After" not in str(socket.frames)
