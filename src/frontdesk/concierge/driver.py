"""The model loop: ask, read what the model calls for, and ask again until it answers."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from frontdesk.commons import Commons
from frontdesk.concierge import prompt, recall
from frontdesk.concierge.calls import Calls
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.exchange import Exchange, Request
from frontdesk.concierge.figures import sources_of
from frontdesk.core import access
from frontdesk.core.actor import Actor
from frontdesk.core.errors import NotFound
from frontdesk.core.events import Done, Outcome
from frontdesk.models import items
from frontdesk.models.errors import ModelIncomplete, ModelRefused
from frontdesk.models.reply import Item, text_of
from frontdesk.runs import Turn, View
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.reads import Reader
from frontdesk.slices.zones import zone
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state import Memo
from frontdesk.store.state.concierge import Asked

_LEAST_ROOM = 500


class ConciergeDriver:
    adoptable = False

    def __init__(self, commons: Commons, destinations: Destinations) -> None:
        self._commons, self._catalog, self._destinations = commons, commons.catalog, destinations
        self._reader = Reader(commons.limits.slice_seconds)

    async def run(self, turn: Turn) -> Outcome:
        assert turn.actor
        run, limits, database = turn.run, self._commons.limits, self._commons.database
        stored = await (database.read if run.seq > 1 else database.peek)(recall.load, run)
        allowed = self._catalog.allowed(turn.actor, stored.settings.enabled_slices)
        context = _context(turn.actor, run.request)
        note = prompt.context_note(context)
        tools = [entry.tool for entry in allowed.values()]
        instructions = prompt.instructions(stored.settings.persona)
        room = limits.context_chars - len(instructions) - len(turn.prompt) - len(note)

        async with self._destinations.open(run.team, stored.settings, run.conversation_id) as model:
            past = recall.recall(stored, allowed, model.model, room // 2)
            calls = Calls(
                self._commons, self._catalog, self._reader, turn, context, room - past.chars
            )
            talk = _Talk(turn, model, instructions, past.groups, prompt.question(turn.prompt, note))
            try:
                await talk.until_answered(tools, calls, limits.rounds)
            finally:
                taint = sorted(past.taint | calls.touched)
                run.memo = Memo(note=self._commons.redact(note), taint=taint, model=model.model)
        if talk.said and talk.said[-1]["type"] == "message":  # Some servers send only deltas.
            run.memo.items = [_masked(item, self._commons.redact) for item in talk.said]
        return Done(sources=sources_of(turn.text(), calls.reads))

    async def view(self, actor: Actor, run: Run, conversation: Conversation) -> View:
        settings = await self._commons.teams.require(actor, "concierge")
        if not access.allows(actor, "open", conversation):
            raise NotFound("run")
        return self._commons.view(actor, conversation, settings)


class _Talk:
    """One turn's rounds."""

    def __init__(
        self, turn: Turn, model: Exchange, instructions: str, past: list[list[Item]], asked: Item
    ) -> None:
        self._turn, self._model, self._instructions = turn, model, instructions
        self._past, self._asked = past, asked
        self._gap = ""
        self.said: list[Item] = []

    async def until_answered(self, tools: Sequence[Any], calls: Calls, rounds: int) -> None:
        for _ in range(rounds):
            if not (wanted := await self._round(tools, may_call=True)):
                return
            self.said += await calls.answer(wanted)
            if calls.room < _LEAST_ROOM:
                break
        # The tools stay in the request, for the provider's cache, unless the model ignores that
        # it may not call them.
        for offered in (tools, ()):
            if not (wanted := await self._round(offered, may_call=False)):
                return
            self.said += [items.result(call, prompt.NO_MORE_READS) for call in wanted]
        raise ModelIncomplete("The model kept asking for data and gave no answer. Try again.")

    async def _round(self, tools: Sequence[Any], *, may_call: bool) -> list[Item]:
        """The calls that the model makes. With none, it has answered."""
        turn = self._turn
        while True:
            whole = [*(item for group in self._past for item in group), self._asked, *self.said]
            try:
                reply = await self._model.respond(
                    Request(self._instructions, whole, tools, may_call),
                    self._write_after_gap if self._gap else turn.write,
                )
                break
            except ModelRefused as error:
                if error.reason != "context_length_exceeded" or not self._past:
                    raise
                del self._past[: (len(self._past) + 1) // 2]
        turn.input_tokens += reply.input_tokens
        turn.output_tokens += reply.output_tokens
        said = items.replayable(reply.items)
        self.said += said
        wanted = [item for item in said if item["type"] == "function_call"]
        if reply.spoke:
            self._gap = "\n\n"
        elif not wanted:
            raise ModelIncomplete("The model gave no answer. Try again.")
        return wanted

    def _write_after_gap(self, text: str) -> None:
        self._turn.write(self._gap + text)
        self._gap = ""


def _context(actor: Actor, request: Asked) -> SliceContext:
    time_zone = zone(request.time_zone)
    filters, today = request.filters or {}, datetime.now(time_zone).date()
    return SliceContext(actor, request.route, filters, str(time_zone), today)


def _masked(item: Item, redact: Callable[[str], str]) -> Item:
    if item["type"] == "message":
        return item | items.assistant(redact(text_of(item)))
    if item["type"] == "function_call":
        return item | {"arguments": redact(item["arguments"])}
    return item
