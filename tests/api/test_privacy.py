"""Every route and method, taken from the app's own tables, as someone who has no right to it."""

import re
from base64 import b64encode
from types import SimpleNamespace

import pytest

from frontdesk import Table
from frontdesk.agents.app_chat import METHODS
from frontdesk.api.app import routes
from frontdesk.core.actor import ADMIN, OPERATOR, SERVICE
from frontdesk.testing import Call, Hold, wait_until
from tests.site import Site, new_key, text_of

PRIVATE = "alices-own-words"
OPEN = {"/healthz", "/readyz"}
ROUTES = [
    (method.upper(), path)
    for path, operations in routes().openapi()["paths"].items()
    for method in operations
    if path not in OPEN and path != "/api/rpc/{method}"
]
# One body that every route and method but erasure accepts, so that only access can refuse it.
BODY = {"message": "Hi", "title": "Mine", "decision": "deny", "agentId": "desk", "tool": "read"}
BODY |= {"rating": "up", "id": "chat"}
BODY["messages"] = [{"role": "user", "parts": [{"type": "text", "text": "Hi"}]}]
NEEDS_A_ROLE = re.compile("/api/openclaw/|/api/admin/|/api/concierge/config|/metrics")
OUTSIDERS = {
    "another user": {"name": "bob", "roles": []},
    "her name in another team": {"name": "alice", "roles": [], "team": "other"},
    "every role in another team": {
        "name": "alice",
        "roles": [OPERATOR, ADMIN, SERVICE],
        "team": "other",
    },
}


@pytest.fixture(scope="module")
def world(gateway, model, tmp_path_factory):
    """Alice has a conversation with a table, a file, a reply under way and a pending approval."""
    settings = {"openclaw": gateway.settings, "model_url": model.url}
    site = Site(
        **settings, data_dir=tmp_path_factory.mktemp("data"), invokable_tools={"*": ["read"]}
    )
    site.desk.slice(id="notes")(lambda: Table([{"note": PRIVATE}]))
    with site:
        alice, hold = site.user("alice", OPERATOR), Hold()
        question = f"{PRIVATE} {model.script(Call('read_notes'), PRIVATE).marker}"
        answer = alice.ok("POST", "/api/concierge/runs", {"message": question})
        read = next(each for each in alice.events(answer["runId"]) if each["type"] == "slice")
        key = alice.new_session("careful", title=PRIVATE)
        script = model.script(PRIVATE, Call("exec", {"command": f"echo {PRIVATE}"}), hold)
        file = {"fileName": "notes.txt", "content": b64encode(PRIVATE.encode()).decode()}
        send = {"message": script.marker, "attachments": [file], "idempotencyKey": "hers"}
        run_id = alice.rpc("chat.send", sessionKey=key, **send)["runId"]
        approvals = wait_until(lambda: alice.ok("GET", "/api/openclaw/approvals")["approvals"])
        ids = {
            "sessions": key,
            "conversations": answer["conversationId"],
            "api/runs": run_id,
            "concierge/runs": answer["runId"],
            "reviews": answer["runId"],
            "ai-sdk": answer["conversationId"],
            "questions": "none-is-asked",
            "users": "alice",
            "tables": read["readId"],
            "files": alice.messages(key)[0]["attachments"][0]["id"],
            "approvals": approvals[-1]["id"],
        }
        yield SimpleNamespace(site=site, alice=alice, ids=ids)
        assert alice.messages(key)[1]["status"] == "running"
        alice.ok("POST", f"/api/openclaw/approvals/{ids['approvals']}", {"decision": "deny"})
        hold.release()
        assert PRIVATE in text_of(alice.events(run_id))


@pytest.fixture(params=OUTSIDERS)
def outsider(request, world):
    claims = dict(OUTSIDERS[request.param])
    roles = claims.pop("roles")
    caller = world.site.user(claims.pop("name"), *roles, **claims)
    caller.has_roles = bool(roles)
    return caller


def filled(path, ids):
    path = path.replace("{index}", "0")
    for noun, value in ids.items():
        path = re.sub(rf"(?<={noun}/)\{{\w+\}}", value, path)
    assert "{" not in path, "A new kind of id needs one of Alice's in `world`."
    return path


def answer(response):
    return response.status_code, response.json()


def test_a_stranger_is_refused_everywhere(world):
    stranger = world.site.caller()
    for method, path in [*ROUTES, ("GET", "/openapi.json")]:
        response = stranger.request(method, filled(path, world.ids), json=BODY)
        assert response.status_code == 401, path
    for method in METHODS:
        assert stranger.refusal(method, **BODY) == (401, "UNAUTHENTICATED")
    with stranger.socket() as socket:
        assert socket.hello["error"]["code"] == "UNAUTHENTICATED"


def test_no_route_gives_an_outsider_what_is_hers(world, outsider):
    unknown = dict.fromkeys(world.ids, "0" * 20) | {"sessions": new_key()}
    for method, path in ROUTES:
        body = {"before": "2020-01-01"} if path == "/api/admin/erase" else BODY
        response = outsider.request(method, filled(path, world.ids), json=body)
        assert PRIVATE not in response.text, path
        if NEEDS_A_ROLE.match(path) and not outsider.has_roles:
            assert response.status_code == 403, path
        elif path.startswith("/api/openclaw/sessions/"):  # To an operator, any other key is new.
            assert response.status_code == 404, path
        elif path == "/api/admin/users/{id}":  # It is the other team's Alice.
            assert PRIVATE in world.alice.get("/api/concierge/conversations").text
        elif "{chatId}" in path:  # The client names its chats, so an unknown one is an empty one.
            other = outsider.request(method, filled(path, unknown), json=BODY)
            assert (response.status_code, response.text) == (other.status_code, other.text), path
        elif "{" in path:
            other = outsider.request(method, filled(path, unknown), json=BODY)
            assert answer(response) == answer(other), path
            assert response.status_code == 404, path


def test_no_body_or_query_reaches_what_is_hers(world, outsider):
    body = BODY | {"conversationId": world.ids["conversations"]}
    for path in ("chat", "runs"):
        assert outsider.post(f"/api/concierge/{path}", json=body).status_code == 404
    for path in ("concierge/conversations", "openclaw/sessions"):
        found = outsider.get(f"/api/{path}", params={"all": True, "q": PRIVATE})
        assert PRIVATE not in found.text
    bound = outsider.post("/api/openclaw/sessions", json={"key": world.ids["sessions"]})
    assert bound.status_code in (403, 404)


@pytest.mark.parametrize("method", METHODS)
def test_no_method_gives_an_outsider_what_is_hers(world, outsider, method):
    fields = METHODS[method].params.model_fields
    hers = {"sessionKey": world.ids["sessions"], "runId": world.ids["api/runs"], "q": PRIVATE}
    with outsider.socket() as socket:
        for params in (BODY | hers, BODY | hers | {"runId": None, "idempotencyKey": "hers"}):
            response = outsider.post(f"/api/rpc/{method}", json=params)
            assert PRIVATE not in response.text
            assert socket.request(method, **params)["ok"] == response.is_success
            if method == "currychat.sessions.create":
                assert response.status_code in (400, 403)
            elif fields.keys() & {"session_key", "run_id"}:
                assert response.status_code == 404
    assert PRIVATE not in str(socket.frames)


def test_a_feature_that_is_switched_off_refuses_all_of_its_routes(world):
    admin = world.site.user("root", ADMIN, OPERATOR, team="switched")
    off = dict.fromkeys(["operatorChat", "agentChat", "concierge", "mcp"], False)
    admin.ok("POST", "/api/admin/features", off)
    assert admin.ok("GET", "/api/me")["features"] == off
    calls = [each for each in ROUTES if re.match("/api/(openclaw|concierge|sessions)/", each[1])]
    calls += [("POST", f"/api/rpc/{method}") for method in METHODS]
    for method, path in calls:
        if path == "/api/concierge/config":  # An admin can set it up before switching it on.
            continue
        response = admin.request(method, filled(path, world.ids), json=BODY | {"sessionKey": "x"})
        expected = "NOT_FOUND" if "/tables/" in path else "FEATURE_DISABLED"
        assert response.json()["code"] == expected, path
