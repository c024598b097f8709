"""The `openclaw.json` of a scratch gateway."""

from collections.abc import Mapping
from typing import Any

from frontdesk.gateway.exposure import SLICE_TOOLS

MODEL = "lab/scripted"
SECOND_MODEL = "lab/second"
# OpenClaw benches a whole provider after a 402 or a 429, so these two have their own.
BILLING_MODEL = "billing/scripted"
THROTTLED_MODEL = "throttled/scripted"


def gateway_config(port: int, token: str, model_url: str) -> dict[str, Any]:
    providers: dict[str, Any] = {}
    for name in (MODEL, SECOND_MODEL, BILLING_MODEL, THROTTLED_MODEL):
        provider, model = name.split("/")
        connection = {"baseUrl": model_url, "apiKey": "scratch", "api": "openai-completions"}
        providers.setdefault(provider, connection | {"models": []})["models"].append(_model(model))
    return {
        "update": {"checkOnStart": False},
        "discovery": {"mdns": {"mode": "off"}},
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": port,
            "auth": {"mode": "token", "token": token},
            "http": {"endpoints": {"responses": {"enabled": True}}},
        },
        "agents": {
            "defaults": {"model": {"primary": MODEL}, "heartbeat": {"every": "0m"}},
            "entries": {
                "main": {"default": True},
                "desk": {
                    "tools": {"deny": ["*"]},
                    "skills": [],
                    "contextInjection": "never",
                    "memory": {"search": {"rememberAcrossConversations": False}},
                },
                "careful": {"tools": {"exec": {"ask": "always", "security": "allowlist"}}},
            },
        },
        "models": {"mode": "replace", "catalogRefresh": {"enabled": False}, "providers": providers},
        "plugins": {"entries": {"memory-core": {"config": {"dreaming": {"enabled": False}}}}},
    }


def reading_agent(agent_id: str) -> dict[str, Any]:
    """The patch that gives an isolated agent the plugin's tools, and no others."""
    tools = {"allow": list(SLICE_TOOLS), "deny": None}
    entry = {"tools": tools, "skills": [], "contextInjection": "never"}
    return {"agents": {"entries": {agent_id: entry}}}


def _model(name: str) -> dict[str, Any]:
    return {
        "id": name,
        "name": name.title(),
        "input": ["text", "image"],
        "reasoning": False,
        "contextWindow": 400_000,
        "maxTokens": 32_000,
    }


def patched(config: Mapping[str, Any], patch: Mapping[str, Any]) -> dict[str, Any]:
    """A JSON merge patch: mappings merge, None removes a key, anything else replaces."""
    result = dict(config)
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping):
            below = result.get(key)
            result[key] = patched(below if isinstance(below, Mapping) else {}, value)
        else:
            result[key] = value
    return result
