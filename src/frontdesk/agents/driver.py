"""The agent driver: takes a message to the gateway once, and sees its reply through."""

import asyncio
from collections.abc import Sequence

from frontdesk.agents import access, policy
from frontdesk.agents.sending import session_key, stored_files
from frontdesk.agents.socket_reply import SocketReply
from frontdesk.commons import Commons
from frontdesk.core.access import allows, may
from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import Forbidden, GatewayError, NotFound
from frontdesk.core.events import Done, Outcome, Status
from frontdesk.core.wire import now_ms
from frontdesk.gateway import Gateway, Gateways, commands
from frontdesk.gateway.errors import Refused
from frontdesk.runs import Turn, View
from frontdesk.runs.worker import INTERRUPTED
from frontdesk.store.records import Conversation, Run

_FRESH_MS = 2_000
_BLIP_MS = 3_000
_RESTART_MS = 120_000
_RETRY_SECONDS = 0.2
_QUEUED_AFTER_SECONDS = 0.5


class AgentDriver:
    adoptable = True

    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self._commons, self._gateways, self._settings = commons, gateways, commons.settings

    async def view(self, actor: Actor, run: Run, conversation: Conversation) -> View:
        theirs = allows(actor, "use", conversation)
        if not theirs and not access.may_operate(actor, conversation.session_key, conversation):
            raise NotFound("run")
        try:
            await self._commons.teams.require(actor, "agent_chat" if theirs else "operator_chat")
        except Forbidden:
            if not theirs or not may(actor, "operate"):
                raise
            await self._commons.teams.require(actor, "operator_chat")
        return await access.view_for(self._commons, actor, conversation)

    async def run(self, turn: Turn) -> Outcome:
        gateway, run = self._gateways.for_team(turn.run.team), turn.run
        if gateway.name != turn.conversation.gateway or (run.delivered and run.memo.http):
            return INTERRUPTED
        was_connected, away_since = gateway.socket.hello is not None, None
        files = await stored_files(self._commons.database, run)
        while True:
            try:
                return await self._deliver(turn, gateway, files)
            except GatewayError as error:
                if run.delivered or not _is_outage(error, gateway):
                    raise
                away_since = away_since or now_ms()
                # Who sends to an absent gateway hears of it soon. Other messages outlast a restart.
                waits = was_connected or not turn.actor or away_since - run.created_at > _FRESH_MS
                patience = _RESTART_MS if waits else _BLIP_MS * gateway.socket.ever_connected
                if now_ms() - away_since >= patience:
                    raise
            if waits:
                turn.mark(Status(phase="reconnecting"))
            await asyncio.sleep(_RETRY_SECONDS)

    async def _deliver(self, turn: Turn, gateway: Gateway, files: Sequence[File]) -> Outcome:
        run = turn.run
        if not run.delivered:
            on_socket = await gateway.on_socket()
            run.memo.after = await self._wait_until_idle(turn, gateway)
            stale = now_ms() - run.request.checked_at > _FRESH_MS
            if run.request.guarded and stale:
                key = session_key(turn.conversation)
                await policy.require_isolated_session(gateway, self._settings, key)
            if not on_socket or any(file.about.url for file in files):
                return await self._over_http(turn, gateway, files)
        return await SocketReply(turn, gateway, files).run()

    async def _wait_until_idle(self, turn: Turn, gateway: Gateway) -> int:
        """The transcript's length, once no other client's run would swallow our message."""
        waited = 0.0
        while True:
            try:
                state = await (await gateway.history(session_key(turn.conversation))).state()
            except Refused as refusal:
                if refusal.code == "OPENCLAW_NOT_FOUND" or not await gateway.on_socket():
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
        turn.run.memo.http = True
        await turn.checkpoint(delivered=True, memo=turn.run.memo)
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


def _is_outage(error: GatewayError, gateway: Gateway) -> bool:
    starting = error.code == "OPENCLAW_UPSTREAM_ERROR" and not gateway.socket.hello
    asked_to_retry = isinstance(error, Refused) and error.retry_in is not None
    return starting or asked_to_retry or error.code == "OPENCLAW_UNREACHABLE"
