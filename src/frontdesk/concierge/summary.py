"""A conversation's summary, from the turns that its owner may still read."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from frontdesk.commons import Commons
from frontdesk.concierge import prompt, recall
from frontdesk.concierge.destinations import Destinations
from frontdesk.core.actor import Actor
from frontdesk.core.admin import TeamSettings
from frontdesk.core.items import UserText
from frontdesk.core.wire import now_ms
from frontdesk.models.errors import ModelIncomplete, ModelRefused
from frontdesk.models.exchange import Exchange
from frontdesk.models.listener import Collector
from frontdesk.models.request import Request
from frontdesk.slices.cells import storable
from frontdesk.slices.telling import dump
from frontdesk.store import recalled, usage
from frontdesk.store.recalled import PastTurn
from frontdesk.store.records import Conversation

SUMMARY_CHARS = 1_200
SECONDS = 180
_MESSAGE_CHARS = 2_000
_LEAST_MESSAGE_CHARS = 50


class Summary(NamedTuple):
    text: str | None
    taint: list[str]


class Summarizer:
    def __init__(self, commons: Commons, destinations: Destinations) -> None:
        self._commons = commons
        self._destinations = destinations

    async def summarize(
        self, conversation: Conversation, settings: TeamSettings, owner: Actor | None
    ) -> Summary:
        """Without `owner`, the roles that they last asked with decide what is summarized."""
        commons = self._commons
        turns = await commons.database.read(recalled.turns, conversation.id, recall.TURNS)
        roles = turns[-1].request.roles if turns else ()
        owner = owner or Actor(conversation.user_id, roles=roles, team=conversation.team)
        grants = commons.catalog.grants(owner, settings.enabled_slices)
        turns = [turn for turn in turns if _tells_something(turn, grants)]
        if not turns:
            return Summary(None, [])
        heard = Collector()
        async with self._destinations.open(conversation.team, settings, conversation.id) as model:
            try:
                async with asyncio.timeout(SECONDS):
                    await self._ask(model, turns, heard)
            except TimeoutError:
                raise ModelIncomplete("endless") from None
            finally:
                await self._count(conversation, model, heard)
        text = storable(commons.redact(heard.text)).strip()[:SUMMARY_CHARS]
        if not text:
            raise ModelIncomplete("no_answer")
        taint = {grant for turn in turns for grant in turn.memo.taint or ()}
        return Summary(text, sorted(taint))

    async def _ask(self, model: Exchange, turns: Sequence[PastTurn], heard: Collector) -> None:
        most = min(_MESSAGE_CHARS, self._commons.limits.context_chars // (3 * len(turns)))
        while True:
            told = [{"question": turn.message[:most], "answer": turn.text[:most]} for turn in turns]
            request = Request(prompt.SUMMARY_RULES, [UserText(text=dump(told))])
            try:
                await model.respond(request, heard, patient=False)
                return
            except ModelRefused as fault:
                most //= 2
                if fault.cause != "too_long" or heard.text or most < _LEAST_MESSAGE_CHARS:
                    raise

    async def _count(self, conversation: Conversation, model: Exchange, heard: Collector) -> None:
        payer = (conversation.team, conversation.user_id)
        for spent in heard.spent:
            tokens = usage.Tokens(
                model.model, spent.input_tokens, spent.output_tokens, spent.cached_tokens
            )
            await self._commons.database.write(usage.count_tokens, *payer, now_ms(), tokens)


def _tells_something(turn: PastTurn, grants: frozenset[str]) -> bool:
    return bool(turn.text) and not turn.memo.refused and recall.is_readable(turn.memo.taint, grants)
