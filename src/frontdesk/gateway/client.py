"""One gateway, over its socket or, while that is refused, over HTTP."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from frontdesk.core.attachments import File, FileLimits
from frontdesk.core.errors import Conflict, GatewayError, NotFound
from frontdesk.core.settings import GatewaySettings
from frontdesk.gateway import http, keys, listings, sessions, stopping, trust, uploads
from frontdesk.gateway.changes import Changes
from frontdesk.gateway.commands import JOINER, Command, is_stop
from frontdesk.gateway.device import Device
from frontdesk.gateway.dialer import Dialer
from frontdesk.gateway.errors import ARCHIVED, Refused, reads_answers
from frontdesk.gateway.examiner import Examiner
from frontdesk.gateway.exposure import Exposure
from frontdesk.gateway.history import History, Page
from frontdesk.gateway.sessions import Session, SessionIndex
from frontdesk.gateway.shapes import Agent, Approval, Decision, Job, Model, Subagent
from frontdesk.gateway.socket import GatewaySocket
from frontdesk.gateway.watches import Watches
from frontdesk.models.session import Http

_SET_UP = (
    "Start OpenClaw on this machine, or set baseUrl and authToken in openclaw/config.json in "
    "the data folder (or OPENCLAW_BASE_URL and OPENCLAW_AUTH_TOKEN), then restart Frontdesk."
)


class Gateway:
    """Every method raises `GatewayError` with a message that names the cause and its fix."""

    def __init__(
        self,
        name: str,
        settings: GatewaySettings,
        problem: str | None,
        device: Device,
        session: Http,
    ) -> None:
        self.name = name
        self.settings = settings
        self._problem = problem
        tls = trust.context(settings.ca_file) if settings.ca_file else None
        self.http = http.GatewayHttp(settings, session, tls or True)
        self._dialer = Dialer(settings, tls)
        self.socket = GatewaySocket(self._dialer, device)
        self._examiner = Examiner(self.socket)
        self.watches = Watches(self.socket)
        self.index = SessionIndex(self.socket)
        self.changes = Changes(self.socket)

    def canonical(self, key: str, field: str = "sessionKey") -> str:
        return keys.canonical(key, self.settings.default_agent_id, field)

    def require_configured(self) -> None:
        if not self.settings.configured:
            off = "OpenClaw is switched off: enabled is false in its connection settings."
            unset = f"OpenClaw is not configured. {_SET_UP}" if self.settings.enabled else off
            raise GatewayError(self._problem or unset, "OPENCLAW_UNCONFIGURED")

    async def on_socket(self) -> bool:
        """Connects if need be. False means that HTTP is the way for now."""
        self.require_configured()
        if self.settings.transport == "http":
            return False
        try:
            await self.socket.ready()
        except Refused:
            if self.settings.transport == "socket" or not self.socket.refused:
                raise
            return False
        return True

    async def require_socket(self) -> GatewaySocket:
        self.require_configured()
        if self.settings.transport == "http":
            raise GatewayError("This needs the gateway's socket, and transport is set to http.")
        await self.socket.ready()
        return self.socket

    @property
    def away(self) -> bool:
        """It was asked for and does not answer."""
        socket = self.socket
        tried = socket.fault is not None or socket.ever_connected
        return tried and not socket.hello and not socket.refused

    def file_limits(self) -> FileLimits:
        if self.socket.hello:
            return self.socket.hello.file_limits
        over_http = self.settings.transport == "http" or self.socket.refused
        return http.FILE_LIMITS if over_http else FileLimits()

    @reads_answers
    async def sessions(self, *, live: bool = False) -> list[Session]:
        """All of them, newest first. With `live`, the gateway has just answered."""
        if not await self.on_socket():
            fetch = partial(self.http.invoke, "sessions_list")
            return sessions.newest_first(await sessions.read_all(fetch))
        if live:
            await self.socket.call("sessions.list", limit=1)
        return await self.index.all()

    @reads_answers
    async def session(self, key: str) -> Session:
        """One that the gateway does not have is described as empty."""
        if await self.on_socket():
            return await self.index.one(key)
        known = (each for each in await self.sessions() if each.key == key)
        return next(known, sessions.session({"key": key}))

    async def history(self, key: str) -> History:
        return History(self.socket if await self.on_socket() else self.http, key)

    async def page(self, key: str, limit: int, before: int | None) -> Page:
        return await (await self.history(key)).page(limit, before)

    async def create_session(self, key: str, model: str | None) -> Session:
        """Create the session, or adopt it if it exists."""
        choice = {"agentId": keys.agent_of(key), "model": model}
        given = {name: value for name, value in choice.items() if value}
        await (await self.require_socket()).call("sessions.create", key=key, **given)
        return await self._changed(key)

    async def set_model(self, key: str, model: str | None) -> Session:
        await (await self.require_socket()).call("sessions.patch", key=key, model=model)
        return await self._changed(key)

    async def delete_session(self, key: str) -> None:
        socket = await self.require_socket()
        row = (await socket.call("sessions.describe", key=key)).get("session")
        if row:
            # Write scope may delete only what it has archived.
            same = {"key": key, "expectedSessionId": row["sessionId"]}
            await socket.call("sessions.patch", **same, archived=True)
            await socket.call("sessions.delete", **same, archivedOnly=True)

    async def restore(self, key: str) -> None:
        """Take a session out of the gateway's archive, where it puts idle ones by itself."""
        row = (await self.socket.call("sessions.describe", key=key)).get("session")
        if row and row.get("archived"):
            same = {"key": key, "expectedSessionId": row["sessionId"]}
            await self.socket.call("sessions.patch", **same, archived=False)
            self.index.touch(key)

    @reads_answers
    async def fork(self, key: str, entry_id: str) -> Session:
        """A new session with all that came before the question `entry_id`."""
        socket = await self.require_socket()
        forked = await socket.call("sessions.fork", sessionKey=key, entryId=entry_id)
        return await self._changed(forked["sessionKey"])

    @reads_answers
    async def commands(self, agent_id: str) -> list[Command]:
        if not await self.on_socket():
            return []
        answer = await self.socket.call("commands.list", agentId=agent_id, scope="text")
        return [listings.command(row) for row in answer["commands"]]

    async def send(self, key: str, text: str, run_id: str, files: Sequence[File]) -> bool:
        """False if the text was a stop command, and so started no run."""
        started = await self._send(key, text, run_id, files)
        if started or is_stop(text):
            return started
        # The gateway takes dozens of words for a stop, such as "exit", and would answer none.
        return await self._send(key, JOINER + text, run_id, files)

    async def _send(self, key: str, text: str, run_id: str, files: Sequence[File]) -> bool:
        encode = partial(uploads.send_params, key, text, run_id, files)
        params = await asyncio.to_thread(encode) if files else encode()
        try:
            return "runId" in await self.socket.call_encoded("chat.send", params)
        except Refused as refusal:
            if refusal.message != ARCHIVED:
                raise
        await self.restore(key)
        return "runId" in await self.socket.call_encoded("chat.send", params)

    async def abort(self, key: str, run_id: str) -> None:
        await self.socket.call("chat.abort", sessionKey=key, runId=run_id)

    @reads_answers
    async def abort_anothers(self, key: str, run_id: str) -> bool:
        """Only at an operator's request. False if that run had ended."""
        return await stopping.stop(self.socket, self._dialer, key, run_id)

    @reads_answers
    async def exposure(self, agent_id: str, session_key: str | None = None) -> Exposure:
        await self.require_socket()
        return await self._examiner.examine(agent_id, session_key)

    async def invoke(self, key: str, tool: str, args: dict[str, Any]) -> Any:
        socket = await self.require_socket()
        answer = await socket.call("tools.invoke", name=tool, args=args, sessionKey=key)
        if not answer["ok"]:
            raise Refused("The gateway refused the tool call, or the tool failed.")
        return answer.get("output")

    @reads_answers
    async def agents(self) -> list[Agent]:
        if not await self.on_socket():
            return [listings.agent({"id": each}) for each in await self.http.agent_ids()]
        rows = (await self.socket.call("agents.list"))["agents"]
        return [listings.agent(row) for row in rows if row.get("kind") != "system"]

    @reads_answers
    async def models(self) -> list[Model]:
        """The gateway's default comes first."""
        if not await self.on_socket():
            return []
        rows = (await self.socket.call("models.list"))["models"]
        rows.sort(key=lambda row: "default" not in (row.get("tags") or []))
        return [listings.model(row) for row in rows if row.get("available", True)]

    @reads_answers
    async def jobs(self) -> list[Job]:
        socket = await self.require_socket()
        jobs: list[Job] = []
        while True:
            page = await socket.call("cron.list", includeDisabled=True, limit=200, offset=len(jobs))
            jobs += map(listings.job, page["jobs"])
            if not page.get("hasMore") or not page["jobs"]:
                return jobs

    @reads_answers
    async def subagents(self) -> list[Subagent]:
        if not await self.on_socket():
            answer = await self.http.invoke("subagents", action="list")
            return [listings.subagent(row) for row in answer["active"] + answer["recent"]]
        tasks: list[Any] = []
        after: dict[str, str] = {}
        while True:
            page = await self.socket.call("tasks.list", limit=500, **after)
            tasks += filter(listings.is_subagent, page["tasks"])
            if not page.get("nextCursor"):
                return [listings.subagent(task) for task in tasks]
            after = {"cursor": page["nextCursor"]}

    @reads_answers
    async def approvals(self) -> list[Approval]:
        if not await self.on_socket():
            return []
        return [listings.approval(row) for row in await self.socket.call("exec.approval.list")]

    async def answer_approval(self, approval_id: str, decision: Decision) -> None:
        try:
            await self.socket.call("exec.approval.resolve", id=approval_id, decision=decision)
        except Refused as refusal:
            if refusal.reason == "APPROVAL_ALREADY_RESOLVED":
                raise Conflict("That approval has already been answered.") from None
            if refusal.reason == "APPROVAL_NOT_FOUND":
                raise NotFound("approval") from None
            raise

    async def _changed(self, key: str) -> Session:
        self.index.touch(key)
        return await self.session(key)
