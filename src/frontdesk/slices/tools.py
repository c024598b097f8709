"""One user's tools, for one answer. The concierge, agents and MCP all call slices through them."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from frontdesk.core.errors import NotFound
from frontdesk.core.events import Mark, Tool
from frontdesk.core.limits import TOOL_DETAIL_CHARS
from frontdesk.core.reads import COMPUTE, SliceRead
from frontdesk.core.wire import new_id
from frontdesk.slices import offers, telling
from frontdesk.slices.access import Access
from frontdesk.slices.arguments import BadArguments, load_object, without_nulls
from frontdesk.slices.bounding import TABLE_CHARS, bounded_text
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.offers import DESCRIBE, READ, READ_ANY, Offer
from frontdesk.slices.reader import Audit, Reader, ReadFailed, Reading, Stuck
from frontdesk.slices.results import Results

CALLS_PER_ROUND = 32
_TABLES_CHARS = 2 * TABLE_CHARS
_LEAST_TABLE_CHARS = 100_000
_LEAST_ERROR_CHARS = 200
_UNAVAILABLE = "The read failed. Tell the user that this data is not available now."


LoadEarlier = Callable[[set[int] | None], Awaitable[Iterable[SliceRead]]]
"""Gives at least the earlier tables with those numbers. With None, all earlier reads."""


class Output(NamedTuple):
    text: str
    """JSON for the model, masked."""
    failed: bool = False


class _Room(NamedTuple):
    told: int
    """Characters for the model."""
    table: int
    """Characters for the user's table."""


def _failure(problem: str) -> Output:
    return Output(telling.dump({"error": problem}), failed=True)


class Toolbox:
    """`earlier` is all of the conversation's reads, oldest first, whoever may see them now.

    With None there is no conversation: tables get no names, and are told whole. In its place,
    `load_earlier` is called only if a table is wanted; `named` is then the last answer's `named`.
    """

    def __init__(
        self,
        reader: Reader,
        context: SliceContext,
        enabled: Collection[str] | None,
        *,
        audit: Audit,
        earlier: Iterable[SliceRead] | None = (),
        load_earlier: LoadEarlier | None = None,
        named: int = 0,
        on_mark: Callable[[Mark], object] = lambda mark: None,
    ) -> None:
        self._reader = reader
        self._access = Access(reader.catalog, context, enabled)
        self._audit = audit
        self._results = Results(earlier or (), named)
        self._load_earlier = load_earlier
        self._remembers = earlier is not None
        self._on_mark = on_mark
        self._table_chars = _TABLES_CHARS
        self.reads: list[SliceRead] = []
        self.touched: set[str] = set()
        """The grants that outputs drew on. Even a refusal of arguments can tell of the data."""

    @property
    def grants(self) -> frozenset[str]:
        return self._access.grants

    @property
    def named(self) -> int:
        """The number in the newest table's name."""
        return self._results.named

    def switch(self, enabled: Collection[str] | None) -> None:
        """An admin may switch slices on or off in the middle of an answer."""
        access = Access(self._reader.catalog, self._access.context, enabled)
        if access.grants != self.grants:
            self._access = access

    async def offer(self) -> Offer:
        return await offers.offer(self._reader, self._access)

    async def call(self, name: str, arguments: str, most_chars: int | None = None) -> Output:
        (output,) = await self.call_all([(name, arguments)], most_chars)
        return output

    async def call_all(
        self, calls: Sequence[tuple[str, str]], most_chars: int | None = None
    ) -> list[Output]:
        """Takes names with JSON arguments. The outputs share `most_chars`.

        Reads run together. Computations follow in order, so they can use the same round's tables.
        """
        surplus = len(calls[CALLS_PER_ROUND:])
        calls = calls[:CALLS_PER_ROUND]
        count = max(1, len(calls))
        told = self._reader.limits.slice_chars
        if most_chars is not None:
            told = min(told, max(0, most_chars) // count)
        table = min(TABLE_CHARS, max(_LEAST_TABLE_CHARS, self._table_chars // count))
        room = _Room(told, table)
        tasks = {
            index: asyncio.create_task(self._answer(name, arguments, room))
            for index, (name, arguments) in enumerate(calls)
            if name != COMPUTE
        }
        try:
            outputs = dict(zip(tasks, await asyncio.gather(*tasks.values()), strict=True))
        finally:
            for task in tasks.values():
                task.cancel()
        for index, (name, arguments) in enumerate(calls):
            if index not in outputs:
                outputs[index] = await self._answer(name, arguments, room)
        too_many = _failure(f"Make at most {CALLS_PER_ROUND} calls at once.")
        return [outputs[index] for index in range(len(calls))] + [too_many] * surplus

    async def _answer(self, name: str, arguments: str, room: _Room) -> Output:
        try:
            return Output(await self._dispatch(name, arguments, room))
        except NotFound:  # A forbidden slice looks like one that does not exist.
            problem = "There is no such tool or dataset. Use only those that you were given."
        except BadArguments as error:
            most = min(TOOL_DETAIL_CHARS, max(_LEAST_ERROR_CHARS, room.told // 2))
            detail = bounded_text(str(error), self._reader.redact, most)
            problem = f"Invalid arguments. {detail} Correct them and call again."
        except Stuck, ReadFailed:
            problem = _UNAVAILABLE
        except TimeoutError:
            problem = "The read took too long. Ask for less, or tell the user."
        return _failure(problem)

    async def _dispatch(self, name: str, arguments: str, room: _Room) -> str:
        if name.startswith(READ):
            return await self._read(name.removeprefix(READ), arguments, room)
        if not self._remembers or name not in (READ_ANY, DESCRIBE, COMPUTE):
            raise NotFound("tool")
        given = without_nulls(load_object(arguments))
        if name == DESCRIBE:
            found = await offers.describe(self._reader, self._access, given)
            for each in found:
                id = each["name"]
                self.touched |= self._access.grants_within(id) if "dataset" in each else {id}
            return telling.listed(found, room.told)
        if name == READ_ANY:
            id = offers.id_of(str(given.pop("dataset", "")), self._access)
            return await self._read(id or "", telling.dump(given), room)
        await self._recall(given)
        if "from" in given and given.keys() <= {"from", "offset", "limit"}:
            return self._page(given, room)
        return await self._compute(given, room)

    async def _recall(self, arguments: dict[str, Any]) -> None:
        if self._load_earlier is None:
            return
        lacking = self._results.lacking(arguments)
        if lacking:
            self._results.add(*await self._load_earlier(lacking))
        # Arithmetic may draw on any earlier read, and a refusal lists the tables that there are.
        if not self._results.has(arguments.get("from"), self._access):
            self._results.add(*await self._load_earlier(None))
            self._load_earlier = None

    async def _read(self, id: str, arguments: str, room: _Room) -> str:
        entry = self._access.entries.get(id)
        if entry is None:
            raise NotFound("slice")

        def read(start: Callable[[], None]) -> Awaitable[Reading]:
            def on_start() -> None:
                self.touched.add(id)
                start()

            return self._reader.read(
                self._access, id, arguments, self._audit, on_start=on_start, table_chars=room.table
            )

        try:
            return await self._shown(READ + id, entry.slice.label, read, room)
        except BadArguments:
            self.touched |= self._access.grants_within(id)  # A refusal names fields.
            raise

    async def _compute(self, arguments: dict[str, Any], room: _Room) -> str:
        if arguments.pop("offset", 0):
            raise BadArguments("offset goes with from and limit alone. Compute first, then page.")
        plan, needs = self._results.plan(arguments, self._access, self._reader.limits.slice_seconds)
        self.touched |= needs

        def compute(start: Callable[[], None]) -> Awaitable[Reading]:
            start()
            return self._reader.work_out(plan, room.table)

        return await self._shown(COMPUTE, plan.label, compute, room)

    def _page(self, arguments: dict[str, Any], room: _Room) -> str:
        read = self._results.get(arguments.get("from"), self._access)
        offset = arguments.get("offset", 0)
        limit = arguments.get("limit", 0)
        if not all(type(number) is int and number >= 0 for number in (offset, limit)):
            raise BadArguments("offset and limit must be whole numbers, 0 or more.")
        self.touched |= read.needs
        return telling.page(read, offset, limit, room.told)

    async def _shown(
        self,
        name: str,
        label: str,
        work: Callable[[Callable[[], None]], Awaitable[Reading]],
        room: _Room,
    ) -> str:
        """Does `work` in the user's sight. `work` calls its argument once it has begun."""
        tool = Tool(id=new_id(), name=name, label=label, status="running")
        begun: list[Tool] = []
        result = self._results.reserve()

        def start() -> None:
            begun.append(tool)
            self._on_mark(tool)

        try:
            reading = await work(start)
            named = self._remembers and reading.mark.table is not None
            change = {"read_id": tool.id, "result": result if named else None}
            mark = reading.mark.model_copy(update=change)
            self._results.add(mark)
        except Exception:
            if begun:
                self._on_mark(tool.model_copy(update={"status": "failed"}))
            raise
        finally:
            self._results.release(result)
        self._table_chars -= reading.chars
        self.touched |= mark.needs
        self.reads.append(mark)
        self._on_mark(tool.model_copy(update={"status": "done"}))
        self._on_mark(mark)
        return telling.told(mark, reading.note, room.told, whole=not self._remembers)
