"""Asks the gateway all that the isolation check needs, in one round trip where it can."""

import asyncio
import hashlib
from dataclasses import replace
from typing import Any

from frontdesk.gateway import exposure, keys
from frontdesk.gateway.errors import Refused
from frontdesk.gateway.exposure import Exposure, Row, Setup
from frontdesk.gateway.socket import DISCONNECTED, GatewaySocket

_RELOAD_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.5, 2, 3)
# The USER.md that OpenClaw puts in a new workspace. Any other may tell of its owner.
_BLANK_USER_FILE = "46e0d8c937df7b104de97a23c58537292672654194879ca9f76b02075e022555"
_BLANK_USER_BYTES = 1137


class Examiner:
    """Only `Setup` is kept, and only while the gateway says that its config is the same."""

    def __init__(self, socket: GatewaySocket) -> None:
        self._socket = socket
        self._setup: Setup | None = None
        self._revision: tuple[str | None, int] | None = None
        self._plugin_changes = 0
        socket.listeners.append(self._hear)

    async def examine(self, agent_id: str, session_key: str | None) -> Exposure:
        """About one session, or about any new one."""
        key = session_key or keys.scratch_key(agent_id, "probe")
        for pause in _RELOAD_PAUSES:
            found, applied = await self._examine(agent_id, key)
            if applied:
                return found
            await asyncio.sleep(pause)
        # The gateway shows its saved config, and runs on an older one that it does not show.
        return replace(found, leaks=[*found.leaks, "unapplied-config"])

    async def _examine(self, agent_id: str, key: str) -> tuple[Exposure, bool]:
        call = self._socket.call
        saved, session, effective = await asyncio.gather(
            call("config.get"),
            self._unless_refused("sessions.describe", key=key),
            self._unless_refused("tools.effective", sessionKey=key),
        )
        running = saved.get("appliedConfigHash") or saved.get("configRevisionHash")
        applied = running == saved.get("configRevisionHash")
        setup = await self._setup_of(saved["config"], running if applied else None)
        agent = setup.agent(agent_id)
        if agent is None:
            raise Refused("The gateway has no such agent.", "OPENCLAW_NOT_FOUND")
        if not (session and session.get("session") and effective):
            # Tools are listed only for a session that exists.
            if not (await call("sessions.describe", key=key)).get("session"):
                await call("sessions.create", key=key, agentId=agent_id)
            session, effective = await asyncio.gather(
                call("sessions.describe", key=key), call("tools.effective", sessionKey=key)
            )
        notes = await self._notes(agent_id) if setup.reads_files(agent_id) else []
        return exposure.judge(setup, agent, session["session"], effective, notes), applied

    async def _unless_refused(self, method: str, **params: str) -> Any:
        try:
            return await self._socket.call(method, **params)
        except Refused:
            return None

    async def _setup_of(self, config: Row, config_hash: str | None) -> Setup:
        revision = config_hash, self._plugin_changes
        if self._setup and config_hash and revision == self._revision:
            return self._setup
        call = self._socket.call
        agents, plugins = await asyncio.gather(call("agents.list"), call("plugins.list"))
        enabled = [each for each in plugins["plugins"] if _is_running(each)]
        installed = [each["id"] for each in enabled if each.get("origin") != "bundled"]
        listens = await asyncio.gather(*map(self._listens, installed))
        listening = [name for name, does in zip(installed, listens, strict=True) if does]
        self._setup = Setup(config, agents["agents"], enabled, listening)
        self._revision = revision
        return self._setup

    async def _listens(self, plugin_id: str) -> bool:
        about = await self._unless_refused("plugins.inspect", pluginId=plugin_id)
        return not about or bool(about["grants"]["hooks"]["allowConversationAccess"]["effective"])

    async def _notes(self, agent_id: str) -> list[str]:
        """The workspace's files that hold what the agent knows of people."""
        listed = await self._socket.call("agents.files.list", agentId=agent_id)
        present = {each["name"].lower(): each for each in listed["files"] if not each["missing"]}
        notes = ["MEMORY.md"] if "memory.md" in present else []
        if "user.md" in present and not await self._is_blank(agent_id, present["user.md"]):
            notes.append("USER.md")
        return notes

    async def _is_blank(self, agent_id: str, file: Row) -> bool:
        if file.get("size") != _BLANK_USER_BYTES:
            return file.get("size") == 0
        answer = await self._socket.call("agents.files.get", agentId=agent_id, name=file["name"])
        return hashlib.sha256(answer["file"]["content"].encode()).hexdigest() == _BLANK_USER_FILE

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        if event in ("plugins.changed", "config.changed", DISCONNECTED):
            self._plugin_changes += 1


def _is_running(plugin: Row) -> bool:
    return bool(plugin["enabled"] or (plugin.get("runtime") or {}).get("state") == "active")
