"""Tests of a host's slices and roles, with no model, database or server."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from frontdesk.core.actor import Actor
from frontdesk.core.errors import NotFound
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Limits
from frontdesk.slices.access import Access
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import Result, Slice, SliceContext
from frontdesk.slices.plans import plan_read
from frontdesk.slices.reader import Reader
from frontdesk.slices.telling import dump
lazy from frontdesk.desk import Desk


class SliceTester:
    """Slices as the concierge has them for one user: the same roles and argument checks.

        clerk = SliceTester(desk, Actor("clerk"))
        assert "payroll" not in clerk.slices
        assert clerk.read("daily_sales", day="2026-05-04").rows == [["North", 4217]]

    `context` sets the other fields of `SliceContext`, such as `today` and `filters`.
    """

    def __init__(self, desk: Desk | Iterable[Slice], actor: Actor, **context: Any) -> None:
        slices = desk if isinstance(desk, Iterable) else desk.slices
        self._catalog = slices if isinstance(slices, Catalog) else Catalog(slices)
        self._access = Access(self._catalog, SliceContext(actor, **context))

    @property
    def slices(self) -> Mapping[str, Slice]:
        """Those that the model would be offered, by id."""
        return {id: entry.slice for id, entry in self._access.entries.items()}

    def read(self, id: str, /, **arguments: Any) -> Result:
        """What the slice returns. Raises `NotFound`, `BadArguments` or the slice's own error."""
        return asyncio.run(self.aread(id, **arguments))

    async def aread(self, id: str, /, **arguments: Any) -> Result:
        """`read`, for async tests."""
        if id not in self._access.entries:
            raise NotFound("slice")
        plan = plan_read(self._access.entries[id], self._access, dump(arguments))
        found = await Reader(self._catalog, Limits(), Redactor()).fetch(plan)
        return found.result
