"""What an agent could pass from one user to another, judged from the gateway's answers. No I/O."""

import json
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]

PLUGIN_ID = "currychat"
SLICE_TOOLS = ("frontdesk_describe", "frontdesk_read", "frontdesk_compute")
# Each works on its own session alone.
HARMLESS_TOOLS = frozenset(
    {"ask_user", "create_goal", "get_goal", "update_goal", "update_plan", "progress_card"}
)
# It shows no user another's data, but a query can carry data out.
WEB_SEARCH = "web_search"
# Other runtimes are programs with tools and memory of their own, which the gateway does not list.
_OWN_RUNTIMES = ("auto", "openclaw")
# Those of OpenClaw's own plugins and hooks that add to a prompt what another chat left behind.
_REMEMBERING_PLUGINS = ("active-memory", "memory-wiki")
_HARMLESS_HOOKS = ("boot-md", "command-logger", "compaction-notifier")


@dataclass(frozen=True, slots=True)
class Exposure:
    tools: list[str]
    """All but `slice_tools`."""
    slice_tools: list[str]
    """The tools that it has from Frontdesk's own plugin."""
    leaks: list[str]
    """Other paths between users, each by the name under which a host can accept it."""
    remembers: bool
    """It reads MEMORY.md, which OpenClaw may some day write from users' chats."""

    def risks(self, allowed: Collection[str], *, reads_slices: bool = False) -> list[str]:
        """The tools and leaks that are neither harmless nor `allowed`."""
        harmless = HARMLESS_TOOLS if reads_slices else HARMLESS_TOOLS | {WEB_SEARCH}
        found = [tool for tool in self.tools if tool not in harmless] + self.leaks
        return [name for name in found if name not in allowed]


@dataclass(frozen=True, slots=True)
class Setup:
    """What follows from one revision of the gateway's config."""

    config: Row
    agents: list[Row]
    plugins: list[Row]
    """The enabled ones."""
    listening: list[str]
    """The installed plugins that may hook into a turn's prompt and reply."""

    def agent(self, agent_id: str) -> Row | None:
        return next((each for each in self.agents if each["id"] == agent_id), None)

    def entry(self, agent_id: str) -> Row:
        entries = _at(self.config, "agents", "entries")
        names = [name for name in entries if name.lower() == agent_id]
        return _at(entries, names[0]) if names else {}

    def reads_files(self, agent_id: str) -> bool:
        """Whether the files of its workspace go into its prompts."""
        default = _at(self.config, "agents", "defaults").get("contextInjection")
        return (self.entry(agent_id).get("contextInjection") or default) != "never"


def safe_agent_config(agent_id: str, *, slices: bool = False) -> str:
    """The command that makes an agent with no tools and no memory shared between chats.

    A second entry written by hand is refused unless the first is given its owners, as this does.
    """
    tools = {"allow": SLICE_TOOLS, "deny": []} if slices else {"deny": ["*"]}
    entry: Row = {"tools": tools, "skills": [], "contextInjection": "never"}
    path = f"agents.entries.{agent_id}"
    return shlex.join(["openclaw", "config", "set", path, json.dumps(entry), "--merge"])


def judge(setup: Setup, agent: Row, session: Row, effective: Row, notes: list[str]) -> Exposure:
    """`effective` lists the session's tools, and `notes` the private files in its prompts."""
    reads_files = setup.reads_files(agent["id"])
    leaks = list(notes)
    if reads_files:
        others = [each.get("workspace") for each in setup.agents if each is not agent]
        if agent.get("workspace") in others:
            leaks.append("shared-workspace")
        leaks += [f"hook:{name}" for name in _file_hooks(setup.config)]
    if any(map(_hides_tools, effective.get("notices") or [])):
        leaks.append("unlisted-tools")
    runtimes = set(_runtimes(setup, agent, session)).difference(_OWN_RUNTIMES)
    leaks += [f"runtime:{runtime}" for runtime in sorted(runtimes)]
    leaks += [f"plugin:{each['id']}" for each in setup.plugins if _remembers(setup, agent, each)]

    tools = [tool for group in effective["groups"] for tool in group["tools"]]
    return Exposure(
        tools=sorted(_name(tool) for tool in tools if not _is_ours(tool)),
        slice_tools=sorted(tool["id"] for tool in tools if _is_ours(tool)),
        leaks=leaks,
        remembers=reads_files,
    )


def _is_ours(tool: Row) -> bool:
    return tool.get("pluginId") == PLUGIN_ID and tool["id"] in SLICE_TOOLS


def _name(tool: Row) -> str:
    """A plugin's tool does not pass for a harmless one of OpenClaw's by taking its name."""
    borrowed = tool["id"] in HARMLESS_TOOLS and tool.get("source", "core") != "core"
    return f"{tool.get('pluginId') or tool['source']}:{tool['id']}" if borrowed else str(tool["id"])


def _hides_tools(notice: Row) -> bool:
    # The others explain why a tool is absent.
    return "mcp" in notice["id"] or notice["severity"] != "info"


def _remembers(setup: Setup, agent: Row, plugin: Row) -> bool:
    if plugin["id"] == "memory-core" and plugin.get("origin") == "bundled":
        return False  # It works through its tools and MEMORY.md, which are checked.
    # A kind is a slot that the plugin fills: the memory, or the engine that builds each prompt.
    return bool(plugin.get("kind")) or plugin["id"] in (*_REMEMBERING_PLUGINS, *setup.listening)


def _file_hooks(config: Row) -> list[str]:
    """The hooks that can add files to those of the workspace."""
    hooks = _at(config, "hooks", "internal")
    if hooks.get("enabled") is False:
        return []
    entries = _at(hooks, "entries")
    # Switched on with none named, the gateway runs every hook that it finds.
    if _at(hooks, "load").get("extraDirs") or (hooks.get("enabled") and not entries):
        return ["any"]
    running = [name for name, entry in entries.items() if entry.get("enabled") is not False]
    return [name for name in running if name not in _HARMLESS_HOOKS]


def _runtimes(setup: Setup, agent: Row, session: Row) -> Iterator[str]:
    """The runtime of the next turn, and of each model that it may fall back on."""
    yield _at(session or agent, "agentRuntime").get("id", "unknown")
    has_codex = any(plugin["id"] == "codex" for plugin in setup.plugins)
    for model in _at(agent, "model").get("fallbacks") or []:
        runtime = _configured_runtime(setup, agent["id"], model)
        chooses_codex = has_codex and model.startswith(("openai", "codex"))
        yield "codex" if runtime == "auto" and chooses_codex else runtime


def _configured_runtime(setup: Setup, agent_id: str, model: str) -> str:
    provider_id, _, model_id = model.partition("/")
    provider = _at(setup.config, "models", "providers", provider_id)
    scopes = (setup.entry(agent_id), _at(setup.config, "agents", "defaults"))
    policies = [_at(scope, "models", model) for scope in scopes]
    policies += [each for each in provider.get("models") or [] if each.get("id") == model_id]
    policies += [_at(scope, "models", f"{provider_id}/*") for scope in scopes]
    named = (_at(policy, "agentRuntime").get("id") for policy in (*policies, provider))
    return next(filter(None, named), "auto")


def _at(row: Row, *path: str) -> Row:
    for name in path:
        row = row.get(name) or {}
    return row
