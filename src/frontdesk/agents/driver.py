"""The agent driver: takes a message to the gateway once, and sees its reply through."""

import asyncio
import time
from collections.abc import Sequence

from frontdesk.agents import access, policy
from frontdesk.agents.sending import session_key, stored_files
from frontdesk.agents.socket_reply import SocketReply
from frontdesk.core.actor import OPERATOR, Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import Forbidden, GatewayError, NotFound
from frontdesk.core.events import Done, Outcome, Status
from frontdesk.core.settings import Settings
from frontdesk.core.wire import now_ms
from frontdesk.gateway import Gateway, Gateways, commands
from frontdesk.gateway.errors import Refused
from frontdesk.runs import Runs, Turn, View
from frontdesk.runs.worker import INTERRUPTED
from frontdesk.store.records import Conversation, Run

_FRESH_MS = 2_000
_PATIENCE_SECONDS = 60
_QUEUED_AFTER_SECONDS = 0.5


class AgentDriver:
    adoptable = True

    def __init__(self, runs: Runs, gateways: Gateways, settings: Settings) -> None:
        self._runs, self._gateways, self._settings = runs, gateways, settings

    async def view(self, actor: Actor, run: Run, conversation: Conversation) -> View:
        theirs = access.may_use(actor, conversation)
        if not theirs and not access.may_operate(actor, conversation.session_key, conversation):
            raise NotFound("run")
        try:
            await self._runs.teams.require(actor, "agentChat" if theirs else "operatorChat")
        except Forbidden:
            if not theirs or OPERATOR not in actor.roles:
                raise
            await self._runs.teams.require(actor, "operatorChat")
        return access.view_for(actor, self._settings)

    async def run(self, turn: Turn) -> Outcome:
        gateway, run = self._gateways.for_team(turn.run.team), turn.run
        if gateway.name != turn.conversation.gateway or (run.delivered and run.memo.get("http")):
            return INTERRUPTED
        files = await stored_files(self._runs.database, run)
        if not run.delivered:
            on_socket = await self._connect(turn, gateway)
            after = await self._wait_until_idle(turn, gateway)
            if (
                run.request.get("guarded")
                and now_ms() - run.request.get("checkedAt", 0) > _FRESH_MS
            ):
                key = session_key(turn.conversation)
                await policy.require_isolated_session(gateway, self._settings, key)
            run.memo["after"] = after
            if not on_socket or any(file.about.url for file in files):
                return await self._over_http(turn, gateway, files)
        return await SocketReply(turn, gateway, files).run()

    async def _connect(self, turn: Turn, gateway: Gateway) -> bool:
        """A sender who is waiting hears of a fault at once. A queued message outlasts a restart."""
        waited = turn.actor is None or now_ms() - turn.run.created_at > _FRESH_MS
        give_up = time.monotonic() + _PATIENCE_SECONDS * waited
        while True:
            try:
                return await gateway.on_socket()
            except GatewayError:
                if time.monotonic() >= give_up:
                    raise
            turn.mark(Status(phase="reconnecting"))
            await asyncio.sleep(1)

    async def _wait_until_idle(self, turn: Turn, gateway: Gateway) -> int:
        """The transcript's length, once no other client's run would swallow our message."""
        waited = 0.0
        while True:
            try:
                state = await (await gateway.history(session_key(turn.conversation))).state()
            except Refused as refusal:
                if refusal.code == "OPENCLAW_NOT_FOUND":
                    return 0  # The send tells whether that matters.
                raise
            if not state.busy or commands.is_stop(turn.prompt):
                return state.total
            if waited > _QUEUED_AFTER_SECONDS:
                turn.mark(Status(phase="queued"))
            waited += (pause := min(0.05 + waited / 4, 1))
            await asyncio.sleep(pause)

    async def _over_http(self, turn: Turn, gateway: Gateway, files: Sequence[File]) -> Outcome:
        turn.adoptable = False  # The gateway ends the run when this request ends.
        await turn.checkpoint(delivered=True, memo=turn.run.memo | {"http": True})
        try:
            reply = await gateway.http.send(
                session_key(turn.conversation),
                turn.prompt,
                files,
                lambda: turn.mark(Status(phase="thinking")),
                turn.write,
            )
        except Refused as refusal:
            turn.run.delivered = refusal.code == "OPENCLAW_UPSTREAM_ERROR"
            raise
        turn.input_tokens, turn.output_tokens = reply.input_tokens, reply.output_tokens
        return Done()
