import httpx
import pytest

from frontdesk.testing import Call, ScratchGateway
from frontdesk.testing.gateway_config import patched


def ask(gateway, agent, text):
    reply = httpx.post(
        f"{gateway.url}/v1/responses",
        headers={"Authorization": f"Bearer {gateway.token}"},
        json={"model": f"openclaw/{agent}", "input": text},
        timeout=120,
    )
    return reply.raise_for_status().json()["output"][-1]["content"][0]["text"]


def test_the_desk_agent_answers_from_the_script_and_has_no_tools(gateway, model):
    script = model.script("Scripted answer.")
    assert ask(gateway, "desk", script.marker) == "Scripted answer."
    assert [request.tools for request in script.requests] == [[]]


def test_the_main_agent_runs_commands_in_the_scratch_home(gateway, model):
    script = model.script(Call("exec", {"command": "echo $HOME"}), lambda asked: asked.results[0])
    assert str(gateway.home) in ask(gateway, "main", script.marker)


def test_the_command_line_reaches_this_gateway(gateway):
    agents = gateway.call("agents.list")["agents"]
    assert {agent["id"] for agent in agents} >= {"main", "desk", "careful"}


@pytest.mark.restarts
def test_a_gateway_that_cannot_start_says_why_and_leaves_nothing(model):
    broken = ScratchGateway(model.url, {"gateway": {"noSuchKey": True}})
    with pytest.raises(ChildProcessError) as failure, broken:
        pass
    assert "noSuchKey" in "".join(failure.value.__notes__)
    assert not broken.home.exists()


def test_a_patch_merges_replaces_and_removes():
    config = {"a": {"b": 1, "c": [1]}, "d": 2}
    assert patched(config, {"a": {"c": [2]}, "d": None}) == {"a": {"b": 1, "c": [2]}}
    assert config == {"a": {"b": 1, "c": [1]}, "d": 2}
