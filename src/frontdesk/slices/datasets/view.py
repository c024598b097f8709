"""The datasets as one user may know them."""

import logging
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.datasets import knowledge
from frontdesk.slices.datasets.dataset import Dataset
from frontdesk.slices.datasets.describing import description_of
from frontdesk.slices.datasets.visible import Links, Visible, session_for
from frontdesk.slices.query import words
from frontdesk.slices.query.calendar import Clock
from frontdesk.slices.query.checking import Drawn
from frontdesk.slices.query.relations import Path
from frontdesk.slices.query.request import Query, read_queries
from frontdesk.slices.query.running import Runner
from frontdesk.slices.query.stages import Stage, plan
from frontdesk.slices.sql.sessions import Session
from frontdesk.slices.tables import Table
from frontdesk.slices.zones import zone

_log = logging.getLogger("frontdesk.concierge")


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
        except (BadArguments, TimeoutError):
            raise
        except Exception:
            # A table may have changed since its columns were learned, or a connection been cut.
            knowledge.forget(source)
            self._visible = {}
            self._plans = {}
        return self._run(id, query, deadline)

    def _run(self, id: str, query: Mapping[str, Any], deadline: float) -> Table:
        stages, drawn = self._plan(id, query)
        root = self._relation(id)
        with session_for(root.source, self._context, deadline) as session:
            for path in drawn.paths:
                _check_one_row(session, root, path)
            runner = Runner(session, self._clock.zone)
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


def _check_one_row(session: Session, root: Visible, path: Path) -> None:
    """A link that led to several rows would repeat its own, and every sum would be too large."""
    step = path[-1]
    before = path[-2].target if path[1:] else root
    target = before if step.many else step.target
    key = step.near if step.many else step.far
    assert isinstance(target, Visible)
    names = tuple(each.name for each in key)

    def learn() -> bool:
        return knowledge.has_repeats(session, target.source, key)

    if knowledge.remembered(target.source, names, True, learn):
        fields = ", ".join(names)
        _log.error("A link leads to %s of dataset %s, which is not unique", fields, target.name)
        raise BadArguments(
            f"{step.name} cannot be followed, since several rows of {target.name} have the same"
            f" {fields}. Read the datasets apart, and join them in compute."
        )
