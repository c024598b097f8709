"""Links, the cookie and signing out: a browser never acts as the wrong person."""

import time

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.site import OWNER_TOKEN, Site, Socket, signed


@pytest.fixture(scope="module")
def site(model, tmp_path_factory):
    with Site(model_url=model.url, data_dir=tmp_path_factory.mktemp("data")) as site:
        yield site


def opened(site, token, browser=None):
    browser = browser or site.caller()
    assert browser.get("/", params={"token": token}, follow_redirects=True).status_code == 200
    return browser


def who(browser):
    response = browser.get("/api/me")
    return response.json().get("id", response.status_code)


def socket_of(browser):
    cookie = "; ".join(f"{name}={value}" for name, value in browser.cookies.items())
    return connect(f"ws{browser.url[4:]}/ws", additional_headers={"Cookie": cookie}, proxy=None)


@pytest.mark.parametrize("token", [OWNER_TOKEN, signed("ann", seconds=3600)], ids=["owner", "user"])
def test_signing_out_ends_the_cookie_its_copies_and_its_sockets_and_no_other(site, token):
    browser = opened(site, token)
    other_device = opened(site, token)
    copy = site.caller()
    copy.cookies.update(browser.cookies)
    assert browser.ok("GET", "/api/me")["canSignOut"]
    assert not site.caller(token).ok("GET", "/api/me")["canSignOut"]
    with socket_of(browser) as connection:
        socket = Socket(connection)
        assert socket.request("connect")["ok"]
        browser.ok("POST", "/api/sign-out")
        assert socket.request("currychat.sessions.list")["error"]["code"] == "UNAUTHENTICATED"
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.receive()
    assert not browser.cookies
    assert who(copy) == 401
    assert who(other_device) != 401


@pytest.mark.parametrize(
    ("token", "why"),
    [
        (signed("bob", seconds=-5), "expired"),
        (signed("bob", *(f"role-{n}" for n in range(320)), seconds=3600), "too-large"),
        (signed("bob", seconds=3600)[:-3], "invalid"),
        ("", "invalid"),
    ],
    ids=["expired", "oversized", "cut", "empty"],
)
def test_a_bad_link_signs_the_last_user_out_and_says_why(site, token, why):
    browser = opened(site, signed("ann"))
    page = browser.get("/settings", params={"token": token, "tab": "a"}, follow_redirects=True)
    assert (page.status_code, str(page.url)) == (401, f"{site.url}/settings?tab=a&signedOut={why}")
    assert who(browser) == 401


@pytest.mark.parametrize("second", [("bob", "default"), ("ann", "south")], ids=["id", "team"])
def test_a_tab_cannot_act_as_whoever_signed_in_after_it(site, second):
    browser = opened(site, signed("ann"))
    first_tab = {"X-Frontdesk-User": "default/ann"}
    assert browser.get("/api/concierge/slices", headers=first_tab).is_success
    opened(site, signed(second[0], team=second[1]), browser)
    sent = browser.post("/api/concierge/runs", json={"message": "Hi"}, headers=first_tab)
    assert (sent.status_code, sent.json()["code"]) == (409, "USER_CHANGED")
    assert browser.ok("GET", "/api/concierge/conversations")["conversations"] == []
    with socket_of(browser) as connection:
        socket = Socket(connection)
        assert socket.request("connect", expectedUser="default/ann")["ok"] is False
        with pytest.raises(ConnectionClosed, match="4409"):
            socket.receive()


def test_any_id_can_be_the_expected_user(site):
    user = site.user("a/é%", team="x/y")
    assert user.get("/api/me", headers={"X-Frontdesk-User": "x%2Fy/a%2F%C3%A9%25"}).is_success


def test_two_frontdesks_on_one_host_keep_their_own_users(site):
    with Site() as second:
        browser = opened(site, signed("ann"))
        browser.get(second.url, params={"token": signed("bob")})
        assert browser.get(f"{second.url}/api/me").json()["id"] == "bob"
        browser.post(f"{second.url}/api/sign-out").raise_for_status()
        assert who(browser) == "ann"


def test_a_cookie_ends_with_its_token(site, monkeypatch):
    browser = opened(site, signed("ann", seconds=600))
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert who(browser) == 401
