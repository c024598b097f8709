"""The agent driver: takes a message to the gateway once, and sees its reply through."""

import asyncio
from collections.abc import Sequence

from frontdesk.agents import access, policy, sent_files, tokens, wording
from frontdesk.agents.reading import Reading
from frontdesk.agents.socket_reply import SocketReply
from frontdesk.agents.tool_calls import ToolCalls
from frontdesk.commons import Commons
from frontdesk.core.access import allows, may
from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import Forbidden, GatewayError, NotFound
from frontdesk.core.events import Done, Failed, Outcome, Status
from frontdesk.core.wire import now_ms
from frontdesk.gateway import Gateway, Gateways, commands, keys, uploads
from frontdesk.gateway.errors import Refused
from frontdesk.runs import Turn, View
from frontdesk.runs.worker import INTERRUPTED
from frontdesk.store import run_rows
from frontdesk.store.records import Conversation, Run

_FRESH_MS = 2_000
_BLIP_MS = 3_000
_RESTART_MS = 120_000
_RETRY_SECONDS = 0.2
_QUEUED_AFTER_SECONDS = 0.5


class AgentDriver:
    adoptable = True

    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self.tool_calls = ToolCalls(commons, gateways)
        self._commons = commons
        self._gateways = gateways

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
        run = turn.run
        gateway = self._gateways.for_team(run.team)
        if gateway.name != turn.conversation.gateway or (run.delivered and run.memo.http):
            return INTERRUPTED
        reading = Reading(self._commons, gateway, turn)
        delivery = _Delivery(self._commons, gateway, turn, reading)
        self.tool_calls.readings[run.id] = reading
        try:
            outcome = await delivery.outcome()
        except GatewayError as error:
            outcome = Failed(code=error.code, message=error.message)
        finally:
            del self.tool_calls.readings[run.id]
            if not delivery.tokens_to_come:
                tokens.estimate_unreported(turn)
            await reading.close()
        if (
            isinstance(outcome, Failed)
            and turn.conversation.kind == "agent"
            and run.request.guarded
        ):
            return wording.plain_failure(outcome)
        return outcome


class _Delivery:
    def __init__(self, commons: Commons, gateway: Gateway, turn: Turn, reading: Reading) -> None:
        self.tokens_to_come = False
        self._commons = commons
        self._gateway = gateway
        self._turn = turn
        self._reading = reading
        self._key = turn.conversation.session_key or ""

    async def outcome(self) -> Outcome:
        turn = self._turn
        socket = self._gateway.socket
        # Who sends to an absent gateway hears of it soon. Other messages outlast a restart.
        was_connected = socket.hello is not None
        away_since = None
        files: list[File] = []
        if turn.run.request.attachments:
            files = await self._commons.database.read(run_rows.copies_of_files, turn.run)
        while True:
            try:
                return await self._attempt(files)
            except GatewayError as error:
                if turn.run.delivered or not _is_outage(error, self._gateway):
                    raise
                away_since = away_since or now_ms()
                was_queued = away_since - turn.run.created_at > _FRESH_MS
                waits = was_connected or was_queued or not turn.actor
                patience = _BLIP_MS if socket.ever_connected else 0
                if now_ms() - away_since >= (_RESTART_MS if waits else patience):
                    raise
            if waits:
                turn.mark(Status(phase="reconnecting"))
            await asyncio.sleep(_RETRY_SECONDS)

    async def _attempt(self, files: Sequence[File]) -> Outcome:
        run = self._turn.run
        by_url = any(file.about.url for file in files)
        over_http = not run.delivered and (not await self._gateway.on_socket() or by_url)
        guarded = run.request.guarded
        if files:
            for_tools = not guarded and not over_http
            files = await asyncio.to_thread(
                uploads.prepared, files, guarded=guarded, keep_originals=for_tools
            )
        if not run.delivered:
            run.memo.after = await self._wait_until_idle()
            if guarded and now_ms() - run.request.checked_at > _FRESH_MS:
                settings = self._commons.settings
                await policy.require_isolated_session(self._gateway, settings, self._key)
        return await (self._over_http(files) if over_http else self._over_socket(files))

    async def _wait_until_idle(self) -> int:
        """The transcript's length, once no other client's run would swallow our message."""
        gateway = self._gateway
        known = gateway.watches.length_at_rest(self._key)
        if known is not None:
            return known
        waited = 0.0
        while True:
            try:
                state = await (await gateway.history(self._key)).state()
            except Refused as refusal:
                if refusal.code == "OPENCLAW_NOT_FOUND" or not await gateway.on_socket():
                    return 0  # The send tells whether that matters.
                raise
            if not state.busy or commands.is_stop(self._turn.prompt):
                return state.total
            if waited > _QUEUED_AFTER_SECONDS:
                self._turn.mark(Status(phase="queued"))
            pause = min(0.05 + waited / 4, 1)
            waited += pause
            await asyncio.sleep(pause)

    async def _over_socket(self, files: Sequence[File]) -> Outcome:
        settings = self._commons.settings
        # A limit must have this reply's tokens before it judges the next message.
        unlimited = not settings.limits.daily_tokens
        reply = SocketReply(self._turn, self._gateway, self._reading.hear, before_tokens=unlimited)
        outcome = await reply.run(files)
        if reply.tokens_to_come:
            self.tokens_to_come = True
            tokens.count_when_heard(self._commons, self._gateway, self._turn)
        if not isinstance(outcome, Done):
            return outcome
        if policy.slices_of(settings, keys.agent_of(self._key) or ""):
            outcome = await self._reading.checked()
        guarded = self._turn.run.request.guarded
        sent = sent_files.named(reply.files, self._key, settings, guarded=guarded)
        return outcome.model_copy(update={"attachments": sent})

    async def _over_http(self, files: Sequence[File]) -> Outcome:
        turn = self._turn
        if self._gateway.socket.hello:
            await self._gateway.restore(self._key)
        turn.adoptable = False  # The gateway ends the run when this request ends.
        await turn.checkpoint(delivered=True, memo=turn.run.memo.model_copy(update={"http": True}))
        try:
            reply = await self._gateway.http.send(
                self._key,
                turn.prompt,
                files,
                lambda: turn.mark(Status(phase="thinking")),
                turn.write,
            )
        except Refused as refusal:
            turn.run.delivered = refusal.code == "OPENCLAW_UPSTREAM_ERROR"
            raise
        turn.input_tokens = reply.input_tokens
        turn.output_tokens = reply.output_tokens
        return Done()


def _is_outage(error: GatewayError, gateway: Gateway) -> bool:
    starting = error.code == "OPENCLAW_UPSTREAM_ERROR" and not gateway.socket.hello
    asked_to_retry = isinstance(error, Refused) and error.retry_in is not None
    return starting or asked_to_retry or error.code == "OPENCLAW_UNREACHABLE"
