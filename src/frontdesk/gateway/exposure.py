"""What an agent could pass from one user to another."""

import asyncio
import json
import shlex
from dataclasses import dataclass
from typing import Any

from frontdesk.gateway import keys
from frontdesk.gateway.errors import Refused
from frontdesk.gateway.socket import GatewaySocket

# Each works on its own session or on the public web alone.
HARMLESS_TOOLS = frozenset(
    {"web_search", "create_goal", "get_goal", "update_goal", "update_plan", "progress_card"}
)
# Other runtimes are programs with tools of their own, which the gateway does not list.
_LISTED_RUNTIMES = ("auto", "openclaw", "codex")


@dataclass(frozen=True, slots=True)
class Exposure:
    tools: list[str]
    leaks: list[str]
    """Other paths between users: MEMORY.md, shared-workspace, unlisted-tools, runtime:ID."""
    remembers: bool
    """It reads MEMORY.md, which OpenClaw may some day write from users' chats."""

    def risks(self, allowed: list[str]) -> list[str]:
        """The tools and leaks that are neither harmless nor `allowed`."""
        found = [tool for tool in self.tools if tool not in HARMLESS_TOOLS] + self.leaks
        return [name for name in found if name not in allowed]


def safe_agent_config(agent_id: str) -> str:
    """The command that makes an agent with no tools and no memory shared between chats.

    A second entry written by hand is refused unless the first is given its owners, as this does.
    """
    entry = {"tools": {"deny": ["*"]}, "skills": [], "contextInjection": "never"}
    path = f"agents.entries.{agent_id}"
    return shlex.join(["openclaw", "config", "set", path, json.dumps(entry), "--merge"])


async def examine(socket: GatewaySocket, agent_id: str, session_key: str | None) -> Exposure:
    """Asks the gateway afresh, about one session or about any new one."""
    agents = (await socket.call("agents.list"))["agents"]
    agent = next((each for each in agents if each["id"] == agent_id), None)
    if agent is None:
        raise Refused("The gateway has no such agent.", "OPENCLAW_NOT_FOUND")
    key = session_key or keys.scratch_key(agent_id, "probe")
    row = (await socket.call("sessions.describe", key=key)).get("session")
    if not row:
        await socket.call("sessions.create", key=key, agentId=agent_id)
    effective, config, files = await asyncio.gather(
        socket.call("tools.effective", sessionKey=key),
        socket.call("config.get"),
        socket.call("agents.files.list", agentId=agent_id),
    )
    reads_files = _context_injection(config["config"], agent_id) != "never"
    memory = [each for each in files["files"] if each["name"].lower() == "memory.md"]
    others = [each.get("workspace") for each in agents if each is not agent]
    runtime = ((row or agent).get("agentRuntime") or {}).get("id", "auto")
    found = {
        "MEMORY.md": reads_files and any(not each["missing"] for each in memory),
        "shared-workspace": reads_files and agent.get("workspace") in others,
        "unlisted-tools": any(map(_hides_tools, effective.get("notices") or [])),
        f"runtime:{runtime}": runtime not in _LISTED_RUNTIMES,
    }
    tools = sorted(tool["id"] for group in effective["groups"] for tool in group["tools"])
    return Exposure(tools, [name for name, present in found.items() if present], reads_files)


def _hides_tools(notice: dict[str, Any]) -> bool:
    # The others explain why a tool is absent.
    return "mcp" in notice["id"] or notice["severity"] != "info"


def _context_injection(config: dict[str, Any], agent_id: str) -> str | None:
    agents = config.get("agents") or {}
    entries = {name.lower(): entry for name, entry in (agents.get("entries") or {}).items()}
    own = (entries.get(agent_id) or {}).get("contextInjection")
    mode: str | None = own or (agents.get("defaults") or {}).get("contextInjection")
    return mode
