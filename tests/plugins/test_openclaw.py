"""The `currychat` plugin, installed by the command and called inside the real gateway."""

import json
from pathlib import Path

import pytest

from frontdesk import Desk
from frontdesk.testing import ScratchGateway, serve, wait_until
from frontdesk.testing.process import free_port
from tests.commands import frontdesk

CLERK = {"appUserId": "clerk"}


pytestmark = pytest.mark.restarts


@pytest.fixture(scope="module")
def site(model, tmp_path_factory):
    """A gateway of its own with the plugin switched on, and how to serve its Frontdesk."""
    data, port = tmp_path_factory.mktemp("data"), free_port()
    with ScratchGateway(model.url) as gateway:
        options = ["--url", f"http://127.0.0.1:{port}", "--data-dir", data]
        done = frontdesk("plugin", "install", "openclaw", *options, HOME=str(gateway.home))
        assert done.returncode == 0, done.stderr
        gateway.cli(*done.stdout.rpartition("on: openclaw ")[2].split())
        yield gateway, lambda: serve(Desk(openclaw=gateway.settings, data_dir=data), port=port)


@pytest.fixture
def hosting(site):
    gateway, serving = site
    with serving():
        yield gateway


def refusal(gateway, method, params):
    with pytest.raises(ChildProcessError) as failure:
        gateway.call(method, params)
    output = str(failure.value)
    return json.JSONDecoder().raw_decode(output, output.index("{"))[0]["error"]


def test_it_registers_every_currychat_method(hosting):
    ours = hosting.call("currychat.bootstrap", CLERK)["methods"]
    listing = hosting.cli("plugins", "inspect", "currychat", "--runtime")
    registered = {line for line in listing.splitlines() if line.startswith("currychat.")}
    assert registered == {method for method in ours if method.startswith("currychat.")}


def test_an_app_chats_with_nothing_but_the_gateway(hosting, model):
    script = model.script("Through the gateway.")
    typed = f"/status {script.marker}"
    created = hosting.call("currychat.sessions.create", CLERK | {"agentId": "desk"})
    session = CLERK | {"sessionKey": created["session"]["sessionKey"]}
    request = hosting.call("currychat.chat.send", session | {"message": typed})["gatewayRequest"]
    hosting.call(request["method"], request["params"])

    def answered():
        messages = hosting.call("currychat.sessions.history", session)["messages"]
        return messages if len(messages) == 2 else None

    question, answer = wait_until(answered)
    assert question["content"] == typed
    assert answer["content"] == [{"type": "text", "text": "Through the gateway."}]
    stranger = refusal(hosting, "currychat.sessions.get", session | {"appUserId": "manager"})
    assert (stranger["code"], stranger["details"]) == ("INVALID_REQUEST", {"code": "NOT_FOUND"})


def test_its_config_is_honoured(hosting):
    def configure(config):
        hosting.configure({"plugins": {"entries": {"currychat": {"config": config}}}})
        wait_until(lambda: ("sessions" in bootstrap()) == bool(config))

    def bootstrap():
        return hosting.call("currychat.bootstrap", CLERK)

    assert "desk" in [agent["id"] for agent in bootstrap()["agents"]]
    configure({"agentAllowlist": ["careful"], "bootstrapIncludeSessionSummary": True})
    try:
        assert "desk" not in [agent["id"] for agent in bootstrap()["agents"]]
        refused = refusal(hosting, "currychat.sessions.create", CLERK | {"agentId": "desk"})
        assert refused["details"] == {"code": "AGENT_NOT_ALLOWED"}
    finally:
        configure(None)


def test_with_frontdesk_down_it_says_so_and_leaks_no_token(site):
    gateway, _ = site
    refused = refusal(gateway, "currychat.bootstrap", CLERK)
    assert (refused["code"], refused["retryable"]) == ("UNAVAILABLE", True)
    connection = Path(gateway.state_dir, "extensions/currychat/connection.json")
    assert json.loads(connection.read_text())["token"] not in gateway.log.read_text()
