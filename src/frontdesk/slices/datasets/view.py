"""The datasets as one user may know them."""

import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.datasets import knowledge
from frontdesk.slices.datasets.dataset import Dataset
from frontdesk.slices.datasets.describing import description_of
from frontdesk.slices.datasets.uniqueness import check_links
from frontdesk.slices.datasets.visible import Links, Visible, session_for
from frontdesk.slices.query import words
from frontdesk.slices.query.calendar import Clock
from frontdesk.slices.query.checking import Drawn
from frontdesk.slices.query.request import Query, read_queries
from frontdesk.slices.query.running import Runner
from frontdesk.slices.query.stages import Stage, plan
from frontdesk.slices.tables import Table
from frontdesk.slices.zones import zone


class Datasets:
    """`datasets` has only those that the user may read. Its methods block, and may run at once."""

    def __init__(self, datasets: Mapping[str, Dataset], context: SliceContext) -> None:
        self._datasets = datasets
        self._context = context
        self._clock = Clock(zone(context.time_zone), context.today)
        self._visible: dict[str, Visible] = {}
        self._plans: dict[tuple[str, tuple[Query, ...]], tuple[list[Stage], Drawn]] = {}

    def describe(self, id: str) -> str:
        return description_of(self._relation(id))

    def run(self, id: str, query: Mapping[str, Any]) -> Table:
        deadline = time.monotonic() + self._datasets[id].seconds
        source = self._relation(id).source
        try:
            return self._run(id, query, deadline)
        except BadArguments, TimeoutError:
            raise
        except Exception:
            # A table may have changed since its columns were learned, or a connection been cut.
            knowledge.forget(source.database)
            self._visible = {}
            self._plans = {}
        return self._run(id, query, deadline)

    def _run(self, id: str, query: Mapping[str, Any], deadline: float) -> Table:
        stages, drawn = self._plan(id, query)
        root = self._relation(id)
        with session_for(root.source, self._context, deadline) as session:
            runner = Runner(session, self._clock.zone)
            check_links(runner, stages[0], drawn.paths)
            return runner.table(stages, root.dataset.max_rows, {id, *drawn.grants})

    def in_words(self, id: str, query: Mapping[str, Any]) -> str:
        return words.in_words(self._plan(id, query)[0], self._clock)

    def bounds(self, id: str, query: Mapping[str, Any]) -> dict[str, Any]:
        return words.bounds(self._plan(id, query)[0][0], self._clock)

    def _plan(self, id: str, query: Mapping[str, Any]) -> tuple[Sequence[Stage], Drawn]:
        key = (id, tuple(read_queries(query)))
        known = self._plans
        if key not in known:
            known[key] = plan(self._relation(id), key[1], self._clock)
        return known[key]

    @cached_property
    def _links(self) -> Links:
        return Links(self._datasets, self._context.actor)

    def _relation(self, id: str) -> Visible:
        known = self._visible
        if id not in known:
            known[id] = Visible(self._datasets[id], self._context, self._links, self._relation)
        return known[id]
