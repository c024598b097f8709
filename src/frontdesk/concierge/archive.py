"""Closing conversations, by hand or when idle. Every message stays; a summary is added."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from frontdesk.commons import Commons
from frontdesk.concierge import prompt, recall
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.exchange import Request
from frontdesk.concierge.results import dump
from frontdesk.core.actor import Actor
from frontdesk.core.admin import TeamSettings
from frontdesk.core.errors import Conflict, DeskError
from frontdesk.core.wire import now_ms
from frontdesk.models import items
from frontdesk.models.errors import ModelIncomplete
from frontdesk.slices.tables import storable
from frontdesk.store import conversations, run_rows, teams, usage
from frontdesk.store.records import Conversation, Run
from frontdesk.store.users import MINUTE_MS

SUMMARY_CHARS = 1_200
_RUNAWAY_CHARS = 20 * SUMMARY_CHARS
_MESSAGE_CHARS = 2_000
_RETRY_MS = 15 * MINUTE_MS
_POLL_SECONDS = 60
_log = logging.getLogger("frontdesk.concierge")


class Archive:
    def __init__(self, commons: Commons, destinations: Destinations) -> None:
        self._commons, self._database = commons, commons.database
        self._catalog, self._destinations = commons.catalog, destinations
        self._idle_ms = commons.settings.archive_after_hours * 60 * MINUTE_MS
        self._sweeping: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._sweeping = asyncio.create_task(self._forever())

    async def stop(self) -> None:
        if self._sweeping:
            self._sweeping.cancel()
            await asyncio.wait([self._sweeping])

    async def _forever(self) -> None:
        while True:
            await asyncio.sleep(min(_POLL_SECONDS, max(0.05, self._idle_ms / 4000)))
            try:
                await self._sweep()
            except DeskError as error:
                _log.warning("Archiving stopped short: %s", error.code)
            except Exception:
                _log.exception("Archiving failed")

    async def _sweep(self) -> None:
        """Archive what is idle, and make the summaries that failed before."""
        before = int(now_ms() - self._idle_ms)
        while idle := await self._database.write(conversations.claim_idle, before, self._retry()):
            try:
                await self.close(idle)
            except Conflict:
                continue

    async def close(self, conversation: Conversation, owner: Actor | None = None) -> Conversation:
        """Without `owner`, the roles that they last asked with decide what is summarized."""
        if conversation.status == "archived" and conversation.idle_since is None:
            return conversation
        if await self._database.peek(run_rows.active, conversation.id):
            raise Conflict("A reply is under way here. Wait for it, or stop it.")
        closed = await self._change(conversation, status="archived", idle_since=self._retry())
        settings = await self._database.peek(teams.settings, closed.team)
        if not settings.concierge:
            return closed
        runs = await self._database.read(run_rows.newest, closed.id, recall.TURNS)
        roles = runs[-1].request.roles if runs else ()
        owner = owner or Actor(closed.user_id, roles=roles, team=closed.team)
        allowed = self._catalog.allowed(owner, settings.enabled_slices)
        runs = [run for run in runs if run.text and recall.is_readable(run.memo.taint, allowed)]
        try:
            summary = await self._summarize(closed, runs, settings) if runs else None
        except DeskError as error:
            _log.warning("conversation %s has no summary yet: %s", closed.id, error.code)
            return closed
        taint = sorted({id for run in runs for id in run.memo.taint or ()})
        return await self._change(
            closed,
            summary=summary,
            details=closed.details.model_copy(update={"taint": taint}),
            idle_since=None,
        )

    def _retry(self) -> int:
        """The `idle_since` that makes a conversation come up again after a short while."""
        return int(now_ms() - self._idle_ms + min(_RETRY_MS, self._idle_ms)) + 1

    async def _change(self, conversation: Conversation, **values: Any) -> Conversation:
        changed = await self._database.write(
            conversations.change, conversation.id, conversation.revision, **values
        )
        if not changed:
            raise Conflict("The conversation changed while it was being archived.")
        self._commons.runs.notices.publish(changed)
        return changed

    async def _summarize(
        self, conversation: Conversation, runs: Sequence[Run], settings: TeamSettings
    ) -> str:
        most = min(_MESSAGE_CHARS, self._commons.limits.context_chars // (3 * len(runs)))
        turns = [{"question": run.message[:most], "answer": run.text[:most]} for run in runs]
        summary = ""

        def collect(text: str) -> None:
            nonlocal summary
            summary += text
            if len(summary) > _RUNAWAY_CHARS:
                raise ModelIncomplete("The model's summary has no end.")

        team, user_id = conversation.team, conversation.user_id
        async with self._destinations.open(team, settings, conversation.id) as model:
            request = Request(prompt.SUMMARY_RULES, [items.user(dump(turns))])
            reply = await model.respond(request, collect)
        tokens = usage.Tokens(model.model, reply.input_tokens, reply.output_tokens)
        await self._database.write(usage.count_tokens, team, user_id, now_ms(), tokens)
        if not summary.strip():
            raise ModelIncomplete("The model gave no summary.")
        return storable(self._commons.redact(summary)).strip()[:SUMMARY_CHARS]
