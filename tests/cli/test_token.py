import time

import httpx
import jwt
import pytest

from frontdesk import Desk
from frontdesk.api.hmac_keys import hmac_key
from frontdesk.testing import serve
from tests.commands import frontdesk

SECRET = "s" * 32


def test_the_token_holds_what_was_asked_for():
    options = ["--user", "7", "--role", "finance", "--role", "hr", "--team", "Köln", "--hours", "2"]
    options += ["--scope", '{"stores": [1, 2]}']
    token = frontdesk("token", *options, FRONTDESK_JWT_SECRET=SECRET).stdout.strip()
    assert jwt.decode(token, hmac_key(SECRET.encode()), algorithms=["HS256"]) == {
        "sub": "7",
        "roles": ["finance", "hr"],
        "team": "Köln",
        "desk_scope": {"stores": [1, 2]},
        "exp": pytest.approx(time.time() + 7200, abs=240),
    }


def test_a_server_with_the_same_settings_accepts_it(monkeypatch):
    monkeypatch.setenv("FRONTDESK_JWT_SECRET", SECRET)
    monkeypatch.setenv("FRONTDESK_JWT_ISSUER", "shop")
    monkeypatch.setenv("FRONTDESK_JWT_AUDIENCE", "desk")
    monkeypatch.setenv("FRONTDESK_JWT_TEAM_CLAIM", "org.id")
    token = frontdesk("token", "--user", "clerk", "--name", "Clerk").stdout.strip()
    with serve(Desk()) as url:
        me = httpx.get(f"{url}/api/me", headers={"Authorization": f"Bearer {token}"})
    assert '"Clerk"' in me.raise_for_status().text


@pytest.mark.parametrize(
    ("user", "secret", "named"), [("clerk", "", "FRONTDESK_JWT_SECRET"), ("", SECRET, "--user")]
)
def test_what_is_missing_is_named(user, secret, named):
    done = frontdesk("token", "--user", user, FRONTDESK_JWT_SECRET=secret)
    assert (done.returncode, done.stdout) == (1, "")
    assert named in done.stderr
    assert "Traceback" not in done.stderr
