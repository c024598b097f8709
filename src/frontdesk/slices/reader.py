"""The one way to read a slice: authorize, audit, read, mask and bound."""

import asyncio
import inspect
import logging
import traceback
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from frontdesk.core import telemetry
from frontdesk.core.errors import NotFound
from frontdesk.core.reads import SliceRead
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Limits
from frontdesk.core.wire import new_id
from frontdesk.slices import bounding
from frontdesk.slices.access import Access
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.bounding import TABLE_CHARS
from frontdesk.slices.catalog import Catalog, Entry
from frontdesk.slices.cells import storable
from frontdesk.slices.contract import Passages, Result
from frontdesk.slices.plans import Found, Plan, plan_read
from frontdesk.slices.tables import Table
from frontdesk.slices.threads import Threads

THREADS_PER_SLICE = 32
STUCK = "slice.stuck"
"""The audit action by which `doctor`, in another process, learns of a slice that hangs."""
_SMALL_CELLS = 20_000
_LIGHT_CHARS = 10_000
_WORDS_CHARS = 1_000
Audit = Callable[[str, Mapping[str, Any]], Awaitable[None]]
"""Stores an action and its details as the asker's. Nothing is read until it returns."""

_log = logging.getLogger("frontdesk.concierge")


class Stuck(TimeoutError):
    """All of a slice's threads hang. Asking for less would not help."""


class ReadFailed(Exception):
    """The host's code raised `__cause__`, whose text is for the log alone."""


@dataclass(frozen=True, slots=True)
class Reading:
    mark: SliceRead
    """Masked and bounded, with all rows."""
    note: str | None
    """For the model, masked."""
    chars: int
    """The size of the table."""


class Reader:
    """One for each worker. A slice has threads of its own, so one that hangs starves no other."""

    def __init__(self, catalog: Catalog, limits: Limits, redact: Redactor) -> None:
        self.catalog = catalog
        self.limits = limits
        self.redact = redact
        self._threads: dict[str, Threads] = defaultdict(lambda: Threads(THREADS_PER_SLICE))
        self._for_describing = Threads(THREADS_PER_SLICE)
        # Each thread that wants the GIL delays the event loop, so our own work gets few.
        self._for_compute = Threads(4)
        self._for_small = Threads(2)
        self._for_large = Threads(2)

    async def read(
        self,
        access: Access,
        id: str,
        arguments: str,
        audit: Audit,
        *,
        on_start: Callable[[], object] = lambda: None,
        table_chars: int = TABLE_CHARS,
    ) -> Reading:
        """Raises `NotFound`, `BadArguments`, `TimeoutError`, `ReadFailed`, or what `audit` does.

        `arguments` is JSON. `on_start` is called just before the host's code is.
        """
        entry = access.entries.get(id)
        if entry is None:
            raise NotFound("slice")
        with telemetry.slice_read(id) as span:
            try:
                plan = self._planned(entry, access, arguments)
                audited = bounding.bounded_arguments(plan.arguments, self.redact)
                await audit("slice.read", {"slice": id, "arguments": audited})
                on_start()
                return await self._finished(plan, self.fetch(plan), table_chars)
            except BadArguments:
                span.outcome = "bad_arguments"
                raise
            except Stuck:
                span.outcome = "stuck"
                await audit(STUCK, {"slice": id})
                raise

    async def work_out(self, plan: Plan, table_chars: int) -> Reading:
        """For work on tables that were read, and audited, before."""
        return await self._finished(plan, self._computed(plan), table_chars)

    async def describing[T](self, call: Callable[[], T]) -> T:
        """Runs `call`, which may ask the host's databases for their columns, in a thread."""
        async with asyncio.timeout(self.limits.slice_seconds):
            return await self._for_describing.run(partial(self._within_host, call))

    async def fetch(self, plan: Plan) -> Found:
        """The host's own result, in time, but neither masked nor bounded."""
        self._refuse_if_stuck(plan.id)
        try:
            async with asyncio.timeout(self.limits.slice_seconds):
                if plan.is_async:
                    result = plan.call()
                else:
                    call = partial(self._within_host, plan.call)
                    result = await self._threads[plan.id].run(call)
                if inspect.isawaitable(result):
                    async with self.catalog.around_async():
                        result = await _own_cancellation_as_error(result)
        except TimeoutError:
            self._refuse_if_stuck(plan.id)
            _log.warning("Slice %s ran out of time", plan.id)
            raise
        return plan.found(result)

    def log_failure(self, what: str, error: Exception) -> None:
        """With the exception itself, for an error tracker, unless its text holds a secret."""
        trace = "".join(traceback.format_exception(error))
        masked = self.redact(trace)
        if masked == trace:
            _log.error("%s", what, exc_info=error)
        else:
            _log.error("%s\n%s", what, masked)

    def _planned(self, entry: Entry, access: Access, arguments: str) -> Plan:
        try:
            return plan_read(entry, access, arguments)
        except BadArguments:
            raise
        except Exception as error:
            self.log_failure(f"A validator of slice {entry.slice.id} failed", error)
            raise ReadFailed from error

    async def _computed(self, plan: Plan) -> Found:
        async with asyncio.timeout(self.limits.slice_seconds):
            return plan.found(await self._for_compute.run(plan.call))

    async def _finished(self, plan: Plan, work: Awaitable[Found], table_chars: int) -> Reading:
        try:
            found = await work
            finish = partial(self._reading, plan, found, table_chars)
            if _is_light(found.result):
                return finish()
            large = isinstance(found.result, Table) and _cells(found.result) > _SMALL_CELLS
            return await (self._for_large if large else self._for_small).run(finish)
        except BadArguments, TimeoutError:
            raise
        except Exception as error:
            self.log_failure(f"Slice {plan.id} failed", error)
            raise ReadFailed from error

    def _refuse_if_stuck(self, id: str) -> None:
        # A thread starts a moment after its read's clock does.
        if self._threads[id].all_busy_for(self.limits.slice_seconds * 0.9):
            _log.error(
                "Slice %s is stuck: %d calls of it have not returned, and it cannot be read until"
                " one does or this worker restarts. Give its queries and requests a timeout.",
                id,
                THREADS_PER_SLICE,
            )
            raise Stuck

    def _within_host[T](self, call: Callable[[], T]) -> T:
        with self.catalog.around():
            return call()

    def _reading(self, plan: Plan, found: Found, table_chars: int) -> Reading:
        """Blocks for as long as the result is large."""
        result = found.result
        content: dict[str, Any] = {}
        note = result.note if isinstance(result, Table | Passages) else None
        chars = 0
        if isinstance(result, Table):
            table = bounding.bounded_table(result, self.redact, table_chars)
            content = {"table": table.data, "partial": table.partial}
            chars = table.chars
        elif isinstance(result, Passages):
            content = {"passages": bounding.bounded_passages(result.passages, self.redact)}
        elif result is not None:
            text = bounding.bounded_text(result, self.redact, self.limits.slice_chars)
            content = {"text": text, "partial": len(result) > self.limits.slice_chars}
        mark = SliceRead(
            id=plan.id,
            read_id=new_id(),
            label=plan.label,
            href=bounding.bounded_link(found.href, self.redact),
            arguments=bounding.bounded_arguments(plan.given, self.redact),
            in_words=bounding.bounded_text(found.in_words, self.redact, _WORDS_CHARS),
            drew_on=sorted(found.drew_on),
            **content,
        )
        return Reading(mark, note and self.redact(storable(note)), chars)


def _is_light(result: Result) -> bool:
    if isinstance(result, Table):
        return result.is_light
    return result is None or (isinstance(result, str) and len(result) <= _LIGHT_CHARS)


def _cells(table: Table) -> int:
    return table.row_count * len(table.columns)


async def _own_cancellation_as_error(result: Awaitable[Any]) -> Any:
    try:
        return await result
    except asyncio.CancelledError as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise
        raise RuntimeError("Something that the slice awaited was cancelled") from error
