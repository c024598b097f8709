"""The Codex backend, as a local server that enforces its documented rules."""

import json
import shutil

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from frontdesk.testing import serve
from tests.models.server import completed, delta, frame, message
from tests.models.stores import REFRESH, access_token, sign_in, store

REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "read_daily_sales"}
MODELS = [{"slug": "hidden", "visibility": "hide"}, {"slug": "listed", "visibility": "list"}]


class Backend:
    def __init__(self):
        self.seen, self.account, self.before_reply = [], "first", lambda body: None
        routes = [Route("/responses", self.respond, methods=["POST"])]
        self.app = Starlette(routes=[*routes, Route("/models", self.models)])

    def signed(self, request):
        signature = request.headers["authorization"], request.headers["chatgpt-account-id"]
        return signature == (f"Bearer {access_token(self.account)}", self.account)

    async def models(self, request):
        assert self.signed(request) and request.query_params["client_version"]
        return JSONResponse({"models": MODELS})

    async def respond(self, request):
        body = await request.json()
        self.seen.append((dict(request.headers), body))
        if refusal := self.before_reply(body):
            return refusal
        if not self.signed(request):
            return JSONResponse({"detail": "Unauthorized"}, 401)
        assert (body["store"], body["stream"]) == (False, True)
        assert body["instructions"] and body["model"]
        assert body["include"] == ["reasoning.encrypted_content"]
        assert not body.keys() & {"max_output_tokens", "temperature", "top_p"}
        assert not any(item.get("role") == "system" or "id" in item for item in body["input"])
        assert all({"type", "name", "description", "parameters"} <= set(t) for t in body["tools"])
        assert request.headers["originator"] == "frontdesk"
        assert request.headers["session-id"] == body["prompt_cache_key"]

        if body["input"][-1]["type"] == "function_call_output":
            text, items = "It was 4,217.", [message("It was 4,217.", phase="final_answer")]
        else:
            call = CALL | {"arguments": '{"day": "2026-05-04"}'}
            text, items = "Looking.", [REASONING, message("Looking.", phase="commentary"), call]
        done = (frame("response.output_item.done", item=item) for item in items)
        return Response(b"".join([delta(text), *done, completed(output=[])]))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    home = tmp_path_factory.mktemp("written")
    store(home, {"openai:default": sign_in("first")})
    return home / ".openclaw"


@pytest.fixture
def backend(written, home):
    shutil.copytree(written, home / ".openclaw")
    backend = Backend()
    with serve(backend.app) as backend.url:
        yield backend
    assert REFRESH not in str(backend.seen)


@pytest.fixture
def clerk(open_host, backend):
    return open_host(model=None, model_url=None, codex_url=backend.url).user()


def test_it_answers_with_openclaws_sign_in_and_leaves_the_store_alone(backend, clerk, home):
    def contents():
        files = (home / ".openclaw").rglob("*")
        # SQLite's readers note themselves in the -shm file, which holds no data.
        return {f: f.read_bytes() for f in files if f.is_file() and not f.name.endswith("-shm")}

    config = {"agents": {"defaults": {"model": {"primary": "openai/configured"}}}}
    (home / ".openclaw/openclaw.json").write_text(json.dumps(config))
    before = contents()
    answer = clerk.ask("Sales?")
    assert answer.end["sources"][0]["figures"] == ["4,217"]
    clerk.ask("Again?", answer.id)
    assert contents() == before

    headers, last = backend.seen[-1]
    assert (last["model"], headers["session-id"]) == ("configured", answer.id)
    assert [item.get("encrypted_content") for item in last["input"]].count("sealed") == 2
    phases = [item["phase"] for item in last["input"] if item.get("role") == "assistant"]
    assert phases == ["commentary", "final_answer", "commentary"]


def test_with_no_model_named_the_accounts_first_is_used(backend, clerk):
    assert clerk.ask("Sales?").end["type"] == "done"
    assert backend.seen[0][1]["model"] == "listed"


def test_reasoning_that_is_refused_is_left_out(backend, clerk):
    refusal = JSONResponse({"error": {"code": "invalid_encrypted_content"}}, 400)
    backend.before_reply = lambda body: "sealed" in str(body) and refusal
    assert clerk.ask("Sales?").text == "Looking.\n\nIt was 4,217."
    assert len(backend.seen) == 3


@pytest.mark.parametrize("renewed", [True, False])
def test_a_401_is_tried_again_only_with_a_new_token(backend, clerk, home, renewed):
    def renew(body):
        backend.account, backend.before_reply = "second", lambda body: None
        if renewed:
            store(home, {"openai:default": sign_in("second")})

    backend.before_reply = renew
    end = clerk.ask("Sales?").end
    assert (end["type"], len(backend.seen)) == (("done", 3) if renewed else ("error", 1))
    assert renewed or "openclaw models auth login" in end["message"]


def test_a_usage_limit_says_when_it_resets_and_is_not_retried(backend, clerk):
    limit = {"error": {"type": "usage_limit_reached", "resets_at": 1_800_000_000}}
    backend.before_reply = lambda body: JSONResponse(limit, 429)
    assert "2027-01-15 08:00 UTC" in clerk.ask("Sales?").end["message"]
    assert len(backend.seen) == 1


def test_without_a_sign_in_nothing_is_sent_and_the_fix_is_given(backend, clerk, home):
    shutil.rmtree(home / ".openclaw")
    end = clerk.ask("Sales?").end
    assert (end["code"], backend.seen) == ("MODEL_UNCONFIGURED", [])
    assert "openclaw models auth login" in end["message"]
