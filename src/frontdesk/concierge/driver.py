"""One answer of the concierge, from the stored conversation to its checked figures."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import partial
from typing import Any

from frontdesk.commons import Commons
from frontdesk.concierge import prompt, recall
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.rounds import Rounds
from frontdesk.concierge.window import Window
from frontdesk.core import access
from frontdesk.core.actor import Actor
from frontdesk.core.errors import NotFound
from frontdesk.core.events import Done, Outcome
from frontdesk.core.items import Item, ModelText, Reasoning, ToolCall
from frontdesk.core.reads import SliceRead
from frontdesk.core.redaction import Redactor
from frontdesk.models.errors import ModelFault
from frontdesk.models.exchange import Exchange
from frontdesk.models.inline import answer_in
from frontdesk.models.request import Request
from frontdesk.runs import Turn, View
from frontdesk.slices import figures
from frontdesk.slices.contract import context_now
from frontdesk.slices.telling import dump
from frontdesk.slices.tools import Toolbox
from frontdesk.store import recalled
from frontdesk.store.records import Conversation, Run

_TOOL_WRAPPING_CHARS = 40
_RECALLED_ROWS = 100_000
_LONG_CHARS = 50_000
"""Masking an answer of this length takes a few milliseconds."""
_DIGIT = re.compile(r"\d")


class ConciergeDriver:
    adoptable = False

    def __init__(self, commons: Commons, destinations: Destinations) -> None:
        self._commons = commons
        self._destinations = destinations

    async def run(self, turn: Turn) -> Outcome:
        run = turn.run
        database = self._commons.database
        stored = await (database.read if run.seq > 1 else database.peek)(recall.load, run)
        answer = _Answer(self._commons, turn, stored)
        async with self._destinations.open(run.team, stored.settings, run.conversation_id) as model:
            with self._destinations.pressure.asking():
                await answer.write(model)
        return await answer.checked()

    async def view(self, actor: Actor, run: Run, conversation: Conversation) -> View:
        settings = await self._commons.teams.require(actor, "concierge")
        if not access.allows(actor, "open", conversation):
            raise NotFound("run")
        return self._commons.view(actor, conversation, settings)


class _Answer:
    def __init__(self, commons: Commons, turn: Turn, stored: recall.Stored) -> None:
        assert turn.actor
        self._commons = commons
        self._turn = turn
        self._stored = stored
        asked = turn.run.request
        self._context = context_now(turn.actor, asked.time_zone, asked.route, asked.filters)
        self._recalled_taint: set[str] = set()
        self._recalled_runs: list[str] = []
        self._earlier: dict[str, list[SliceRead]] = {}
        self._toolbox = Toolbox(
            commons.reader,
            self._context,
            stored.settings.enabled_slices,
            audit=self._audit,
            load_earlier=self._earlier_reads,
            named=max((past.memo.named or 0 for past in stored.turns), default=0),
            on_mark=turn.mark,
        )

    async def write(self, model: Exchange) -> None:
        memo = self._turn.run.memo
        note = prompt.context_note(self._context)
        memo.note = self._commons.redact(note)
        memo.model = model.model
        self._turn.model = model.model
        offer = await self._toolbox.offer()
        instructions = prompt.instructions(self._stored.settings.persona, offer.guide)
        tool_chars = len(dump(offer.tools)) + _TOOL_WRAPPING_CHARS * len(offer.tools)
        window = Window(
            partial(recall.recall, self._stored, self._toolbox.grants, model.model),
            prompt.question(self._turn.prompt, note),
            self._turn.run.request.files,
            len(instructions) + tool_chars,
            self._commons.limits.context_chars,
            self._learned_chars(model),
        )
        self._recalled_taint = window.taint
        rounds = Rounds(self._turn, model, Request(instructions, (), offer.tools), window)
        try:
            await rounds.until_answered(self._call_all, self._commons.limits.rounds)
        except ModelFault as fault:
            memo.refused = fault.cause in ("filtered", "too_long") or None
            raise
        finally:
            memo.taint = sorted(self._taint)
            memo.named = self._toolbox.named or None
            memo.fits_chars = window.learned_chars
        storable = _storable(rounds.said, self._commons.redact)
        is_long = self._turn.feed.chars > _LONG_CHARS
        memo.items = await asyncio.to_thread(list, storable) if is_long else list(storable)
        self._recalled_runs = window.past.run_ids

    async def checked(self) -> Done:
        """Earlier tables can be large, so they are loaded only for a figure that needs them."""
        if not self._toolbox.reads and not _DIGIT.search(self._turn.text()):
            return Done()
        asked = [self._turn.run.request, *(past.request for past in self._stored.turns)]
        files = [file.text for each in asked for file in each.files]
        question = "\n".join([self._turn.run.message, *files])
        check = partial(figures.checked, self._turn.text(), question, self._toolbox.reads)
        done = await check()
        if not done.unchecked or not self._recalled_runs:
            return done
        return await check(await self._recalled_reads())

    async def _recalled_reads(self) -> dict[str, list[SliceRead]]:
        """Of the newest recalled answers, by run id and oldest first."""
        found = {}
        rows = 0
        for run_id in reversed(self._recalled_runs):
            reads = await self._reads_of(run_id)
            found[run_id] = [read for read in reads if read.needs <= self._toolbox.grants]
            rows += sum(len(read.table.rows) for read in reads if read.table)
            if rows > _RECALLED_ROWS:
                break
        return dict(reversed(found.items()))

    @property
    def _taint(self) -> set[str]:
        return self._recalled_taint | self._toolbox.touched

    def _learned_chars(self, model: Exchange) -> int | None:
        memos = (past.memo for past in reversed(self._stored.turns) if past.memo.fits_chars)
        return next((memo.fits_chars for memo in memos if memo.model == model.model), None)

    async def _call_all(self, calls: Sequence[ToolCall], most_chars: int) -> list[str]:
        settings = await self._commons.teams.require(self._context.actor, "concierge")
        self._toolbox.switch(settings.enabled_slices)
        named = [(call.name, call.arguments) for call in calls]
        return [output.text for output in await self._toolbox.call_all(named, most_chars)]

    async def _audit(self, action: str, detail: Mapping[str, Any]) -> None:
        within = self._turn.conversation.id
        await self._commons.teams.record(
            self._context.actor, action, detail, conversation_id=within, after=self._taint
        )

    async def _earlier_reads(self, numbers: Set[int] | None) -> list[SliceRead]:
        """Of the turns that made the tables with these numbers, or of all."""
        reads = []
        named_before = 0
        for past in self._stored.turns:
            own = range(named_before + 1, (past.memo.named or 0) + 1)
            named_before += len(own)
            if past.memo.taint and (numbers is None or any(number in own for number in numbers)):
                reads += await self._reads_of(past.id)
        return reads

    async def _reads_of(self, run_id: str) -> list[SliceRead]:
        if run_id not in self._earlier:
            self._earlier[run_id] = await self._commons.database.read(recalled.reads, run_id)
        return self._earlier[run_id]


def _storable(said: Sequence[Item], redact: Redactor) -> Iterator[Item]:
    """Masked. Results come masked, and reasoning that holds a secret cannot be changed."""
    for item in said:
        if isinstance(item, ModelText):
            yield item.model_copy(update={"text": redact(answer_in(item.text))})
        elif isinstance(item, ToolCall):
            change = {"name": redact(item.name), "arguments": redact.in_json(item.arguments)}
            yield item.model_copy(update=change)
        elif not isinstance(item, Reasoning) or redact.everywhere(item.block) == item.block:
            yield item
