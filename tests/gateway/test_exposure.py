"""The isolation check on answers that the test gateway cannot give: it has no other runtime."""

import pytest

from frontdesk.gateway.exposure import Setup, judge

NEVER = {"agents": {"defaults": {"contextInjection": "never"}}}
CODEX = {"id": "codex", "origin": "global"}


def risks(*, config=NEVER, plugins=(), runtime="auto", fallbacks=(), tools=(), slices=False):
    agent = {"id": "desk", "workspace": "/desk", "model": {"fallbacks": list(fallbacks)}}
    session = {"agentRuntime": {"id": runtime}} if runtime else {"key": "any"}
    setup = Setup(config, [agent], list(plugins), [])
    exposure = judge(setup, agent, session, {"groups": [{"tools": list(tools)}]}, [])
    return exposure.risks([], reads_slices=slices)


def provider(runtime):
    return NEVER | {"models": {"providers": {"openai": {"agentRuntime": {"id": runtime}}}}}


def tool(name, plugin=None):
    return {"id": name, "source": "plugin" if plugin else "core", "pluginId": plugin}


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ({}, []),
        ({"runtime": "codex"}, ["runtime:codex"]),
        ({"runtime": None}, ["runtime:unknown"]),
        ({"fallbacks": ["openai/gpt"]}, []),
        ({"fallbacks": ["openai/gpt"], "plugins": [CODEX]}, ["runtime:codex"]),
        ({"fallbacks": ["openai/gpt"], "plugins": [CODEX], "config": provider("openclaw")}, []),
        ({"fallbacks": ["openai/gpt"], "config": provider("copilot")}, ["runtime:copilot"]),
        ({"plugins": [{"id": "lance", "kind": ["memory"]}]}, ["plugin:lance"]),
        ({"plugins": [{"id": "lossless", "kind": ["context-engine"]}]}, ["plugin:lossless"]),
        ({"plugins": [{"id": "active-memory", "origin": "bundled"}]}, ["plugin:active-memory"]),
        ({"config": {"hooks": {"internal": {"entries": {"recall": {}}}}}}, ["hook:recall"]),
        ({"tools": [tool("frontdesk_read", "currychat")]}, []),
        ({"tools": [tool("frontdesk_read", "other")]}, ["frontdesk_read"]),
        ({"tools": [tool("update_plan", "other")]}, ["other:update_plan"]),
        ({"tools": [tool("web_search")]}, []),
        ({"tools": [tool("web_search")], "slices": True}, ["web_search"]),
    ],
)
def test_what_cannot_be_ruled_out_is_a_risk(given, found):
    assert risks(**given) == found
