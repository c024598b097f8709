"""One round's tool calls: checked, audited, read together and reported."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from frontdesk.commons import Commons
from frontdesk.concierge.results import Reading, dump, fit
from frontdesk.core.events import Tool
from frontdesk.core.limits import TOOL_DETAIL_CHARS
from frontdesk.core.reads import SliceRead
from frontdesk.core.wire import new_id
from frontdesk.models import items
from frontdesk.models.reply import Item
from frontdesk.runs import Turn
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.catalog import TOOL_PREFIX, Catalog, Entry
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.reads import Reader

CALLS_PER_ROUND = 32
_log = logging.getLogger("frontdesk.concierge")


class _Read(NamedTuple):
    entry: Entry
    arguments: dict[str, Any]


class Calls:
    """The reads of one turn. Together they stay within `room` characters."""

    def __init__(
        self,
        commons: Commons,
        catalog: Catalog,
        reader: Reader,
        turn: Turn,
        context: SliceContext,
        room: int,
    ) -> None:
        self._commons, self._catalog, self._reader = commons, catalog, reader
        self._turn, self._context = turn, context
        self.room = room
        self.reads: list[tuple[SliceRead, Reading]] = []
        self.touched: set[str] = set()
        """The slices that were called. Even a refusal of arguments can tell of their data."""

    async def answer(self, calls: Sequence[Item]) -> list[Item]:
        actor = self._context.actor
        settings = await self._commons.teams.require(actor, "concierge")
        allowed = self._catalog.allowed(actor, settings.enabled_slices)
        plans = [_plan(call, allowed) for call in calls[:CALLS_PER_ROUND]]
        plans += [f"Make at most {CALLS_PER_ROUND} calls at once."] * (len(calls) - len(plans))
        reads = [plan for plan in plans if isinstance(plan, _Read)]
        if reads:
            details, within = map(self._audited, reads), self._turn.conversation.id
            await self._commons.teams.record(actor, "slice.read", *details, conversation_id=within)
        share = min(self._commons.limits.slice_chars, max(0, self.room) // max(1, len(reads)))
        outputs = await asyncio.gather(*(self._output(plan, share) for plan in plans))
        self.room -= sum(map(len, outputs)) + sum(len(call["arguments"]) for call in calls)
        return list(map(items.result, calls, outputs))

    def _audited(self, read: _Read) -> dict[str, Any]:
        def masked(value: Any) -> Any:
            if isinstance(value, str):
                return self._commons.redact(value)[:TOOL_DETAIL_CHARS]
            if isinstance(value, dict):
                return {name: masked(each) for name, each in value.items()}
            return list(map(masked, value)) if isinstance(value, list) else value

        return {
            "slice": read.entry.slice.id,
            "arguments": masked(to_jsonable_python(read.arguments, fallback=str)),
        }

    async def _output(self, plan: _Read | str, most_chars: int) -> str:
        if isinstance(plan, str):
            return dump({"error": plan})
        slice, turn = plan.entry.slice, self._turn
        tool = Tool(id=new_id(), name=TOOL_PREFIX + slice.id, label=slice.label, status="running")
        turn.mark(tool)
        self.touched.add(slice.id)
        try:
            result = await self._reader.read(plan.entry, self._context, plan.arguments)
            reading = fit(result, most_chars)
        except Exception as error:
            turn.mark(tool.model_copy(update={"status": "failed"}))
            return self._commons.redact(dump({"error": self._explain(slice.id, error)}))
        mark = SliceRead(
            id=slice.id,
            read_id=tool.id,
            label=slice.label,
            href=reading.href or slice.href,
            partial=reading.partial,
            table=reading.table,
        )
        turn.mark(tool.model_copy(update={"status": "done"}))
        turn.mark(mark)
        self.reads.append((mark, reading))
        return self._commons.redact(reading.output)

    def _explain(self, slice_id: str, error: Exception) -> str:
        if isinstance(error, BadArguments):
            return _correction(error)
        if isinstance(error, TimeoutError):
            _log.warning("run %s: slice %s ran out of time", self._turn.run.id, slice_id)
            return "The read took too long. Ask for less, or tell the user."
        _log.error("run %s: slice %s failed", self._turn.run.id, slice_id, exc_info=error)
        return "The read failed. Tell the user that this data is not available now."


def _plan(call: Item, allowed: Mapping[str, Entry]) -> _Read | str:
    """A read, or why there is none. A forbidden slice looks like one that does not exist."""
    entry = allowed.get(call["name"].removeprefix(TOOL_PREFIX))
    if entry is None or entry.tool["name"] != call["name"]:
        return "There is no such tool. Use only the tools that you were given."
    try:
        return _Read(entry, entry.signature.parse(call["arguments"]))
    except BadArguments as error:
        return _correction(error)
    except Exception:
        _log.exception("A validator of slice %s failed", entry.slice.id)
        return "These arguments could not be checked. Try others, or tell the user."


def _correction(error: BadArguments) -> str:
    return f"Invalid arguments. {str(error)[:TOOL_DETAIL_CHARS]} Correct them and call again."
