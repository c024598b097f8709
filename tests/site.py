"""A served `Desk` and its callers, for tests that go through HTTP and the socket."""

import json
import time
from contextlib import ExitStack, contextmanager
from itertools import count

import httpx
import jwt
from websockets.sync.client import connect

from frontdesk import Desk, testing
from frontdesk.api.hmac_keys import hmac_key
from frontdesk.core.wire import new_id

SECRET = "a secret that is long enough for HS256"
OWNER_TOKEN = "the-owner-token-of-the-tests"
OUTCOMES = ("done", "stopped", "error")
LAST_STATES = ("final", "aborted", "error")


def signed(user, *roles, seconds=600, **claims):
    claims |= {"sub": user, "roles": roles, "exp": int(time.time()) + seconds}
    return with_claims(claims)


def expire_tokens(monkeypatch):
    """Moves the clock past the end of those that `signed` has made."""
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 601)


def with_claims(claims, secret=SECRET):
    return jwt.encode(claims, hmac_key(secret.encode()), "HS256")


def new_key(agent="main"):
    return f"agent:{agent}:test-{new_id()}"


def frames(response):
    """Each SSE frame's id and data."""
    cursor = None
    for line in response.iter_lines():
        if line.startswith("id: "):
            cursor = line[4:]
        elif line.startswith("data: "):
            yield cursor, line[6:] if line == "data: [DONE]" else json.loads(line[6:])


def text_of(events):
    """The reply that SSE events, or a socket's `chat` payloads, add up to."""
    text = ""
    for event in events:
        if event.get("type") == "snapshot" or event.get("replace"):
            text = ""
        if event.get("type") in ("delta", "snapshot") or event.get("state") == "delta":
            text += event.get("text", event.get("deltaText"))
    return text


class Caller(httpx.Client):
    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=90, trust_env=False)
        self.url, self.token = url, token

    def ok(self, method, path, body=None, **query):
        response = self.request(method, path, json=body, params=query or None)
        assert response.status_code == 200, response.text
        return response.json()

    def rpc(self, method, **params):
        return self.ok("POST", f"/api/rpc/{method}", params)

    def refusal(self, method, **params):
        response = self.post(f"/api/rpc/{method}", json=params)
        return response.status_code, response.json().get("code")

    def new_session(self, agent="desk", **params):
        return self.rpc("currychat.sessions.create", agentId=agent, **params)["session"][
            "sessionKey"
        ]

    def say(self, key, message, **params):
        """Send as an app's user, and wait for the run's events."""
        return self.events(
            self.rpc("chat.send", sessionKey=key, message=message, **params)["runId"]
        )

    def start(self, key, message, **body):
        """Send as an operator. Gives the run's id."""
        path = f"/api/openclaw/sessions/{key}/runs"
        return self.ok("POST", path, {"message": message, **body})["runId"]

    def messages(self, key, **query):
        return self.ok("GET", f"/api/openclaw/sessions/{key}/messages", **query)["messages"]

    def events(self, run_id, until=None, cursor=None):
        """A run's events: all of them, or up to where the text so far is `until`."""
        seen, headers = [], {"Last-Event-ID": cursor} if cursor else {}
        with self.stream("GET", f"/api/runs/{run_id}/events", headers=headers) as response:
            assert response.status_code == 200, response.read()
            for cursor, event in frames(response):
                seen.append(event | {"cursor": cursor})
                if until and text_of(seen) == until:
                    break
        return seen

    @contextmanager
    def socket(self, **params):
        with connect(f"ws{self.url[4:]}/ws", max_size=None, proxy=None) as connection:
            socket = Socket(connection)
            auth = {"auth": {"token": self.token}} if self.token else {}
            socket.hello = socket.request("connect", minProtocol=4, maxProtocol=4, **auth | params)
            yield socket


class Socket:
    def __init__(self, connection):
        self.connection, self.frames, self._ids = connection, [], count()

    def receive(self):
        self.frames.append(json.loads(self.connection.recv(60)))
        return self.frames[-1]

    def request(self, method, **params):
        frame = {"type": "req", "id": str(next(self._ids)), "method": method, "params": params}
        self.connection.send(json.dumps(frame))
        while (answer := self.receive()).get("id") != frame["id"]:
            pass
        return answer

    def call(self, method, **params):
        answer = self.request(method, **params)
        assert answer["ok"], answer
        return answer["payload"]

    def payloads(self, event, run_id=None):
        found = [frame["payload"] for frame in self.frames if frame.get("event") == event]
        return [payload for payload in found if run_id in (None, payload.get("runId"))]

    def reply(self, run_id):
        """A run's `chat` payloads, once the last has come."""
        while not any(each["state"] in LAST_STATES for each in self.payloads("chat", run_id)):
            self.receive()
        return self.payloads("chat", run_id)


class Site(ExitStack):
    def __init__(self, authenticate=None, **settings):
        super().__init__()
        self.desk = Desk(authenticate, **{"token": OWNER_TOKEN, "jwt_secret": SECRET} | settings)

    def __enter__(self):
        self.url = self.enter_context(testing.serve(self.desk))
        self.owner = self.caller(OWNER_TOKEN)
        return self

    def caller(self, token=None):
        return self.enter_context(Caller(self.url, token))

    def user(self, id=None, /, *roles, **claims):
        return self.caller(signed(id or f"user-{new_id()}", *roles, **claims))
