"""`compute`: the same language over tables that were already read, in a SQLite in memory."""

import re
import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing
from itertools import chain
from typing import Any

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.query.calendar import Clock
from frontdesk.slices.query.dialects.exact import ExactSpelling, add_exact_functions
from frontdesk.slices.query.loading import Loaded, constants_of
from frontdesk.slices.query.nodes import refs_in
from frontdesk.slices.query.pairing import Join, join_keys, paired_relation, read_join, store_pairs
from frontdesk.slices.query.relations import Relation
from frontdesk.slices.query.request import read_queries
from frontdesk.slices.query.running import Runner
from frontdesk.slices.query.series import series_table
from frontdesk.slices.query.stages import plan
from frontdesk.slices.query.words import in_words, worked_out
from frontdesk.slices.sql.sqlite import SqliteSession
from frontdesk.slices.tables import Table
from frontdesk.slices.zones import zone

MOST_ROWS = 100_000
_FEW_ROWS = 2_000
_TEXT_BYTES = 16_000_000


class _Computation:
    def __init__(
        self, tables: Mapping[str, Table], arguments: Mapping[str, Any], context: SliceContext
    ) -> None:
        self.clock = Clock(zone(context.time_zone), context.today)
        parts = {key: value for key, value in arguments.items() if key not in ("from", "join")}
        self.queries = read_queries(parts)
        self.join: Join | None = None
        self.loaded: list[Loaded] = []
        source = arguments.get("from")
        if source:
            self.loaded.append(_loaded(tables, source, "from", self.clock))
        if arguments.get("join"):
            if not source:
                raise BadArguments("join needs from.")
            self.join = read_join(arguments["join"])
            self.loaded.append(_loaded(tables, self.join.table, "join", self.clock))
        texts = " ".join(map(str, self.queries)).lower()
        named = [name for name in tables if re.search(rf"\b{re.escape(name)}\"?\.", texts)]
        self.others = {name: tables[name] for name in named if name not in self._names()}
        self.constants = constants_of(self.others, self.clock)

    def _names(self) -> list[str]:
        return [each.name for each in self.loaded]

    def root(self) -> Relation:
        if self.join:
            return paired_relation(*self.loaded)
        return self.loaded[0] if self.loaded else Relation("Without from, it", (), ("SELECT 1",))

    def used(self) -> dict[str, Table]:
        return {each.name: each.table for each in self.loaded} | self.others


def compute(
    tables: Mapping[str, Table], arguments: Mapping[str, Any], context: SliceContext, seconds: float
) -> Table:
    deadline = time.monotonic() + seconds
    work = _Computation(tables, arguments, context)
    used = work.used()
    drew_on = frozenset[str]().union(*(each.drew_on for each in used.values()))
    if not work.loaded:
        series = series_table(work.queries, work.clock, work.constants, drew_on)
        if series:
            return series
    stages, _ = plan(work.root(), work.queries, work.clock, work.constants)
    equalities = join_keys(work.join, work.clock, *work.loaded) if work.join else []
    nodes = [stages[0].where, *stages[0].nodes, *chain.from_iterable(equalities)]
    columns = {ref.column for node in nodes for ref in refs_in(node)}
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _TEXT_BYTES)
        # Floats are far quicker, and exact to 15 digits.
        is_small = all(each.table.row_count <= _FEW_ROWS for each in work.loaded)
        exact = is_small or any(each.outgrows_floats(columns) for each in work.loaded)
        for each in work.loaded:
            each.store(connection, columns, exact)
        add_exact_functions(connection)
        session = SqliteSession(connection)
        session.deadline = deadline
        runner = Runner(session, work.clock.zone, ExactSpelling if exact else None)
        if work.join:
            store_pairs(connection, runner, work.join.kind, equalities, *work.loaded)
        return runner.table(stages, MOST_ROWS, drew_on, _cut_note(used))


def compute_in_words(
    tables: Mapping[str, Table], arguments: Mapping[str, Any], context: SliceContext
) -> str:
    work = _Computation(tables, arguments, context)
    if not work.loaded:
        return ", ".join(each.strip() for each in work.queries[0].select)
    stages, _ = plan(work.root(), work.queries, work.clock, work.constants)
    return " · ".join(filter(None, (worked_out(stages[-1]), in_words(stages, work.clock))))


def _loaded(tables: Mapping[str, Table], name: object, part: str, clock: Clock) -> Loaded:
    key = name.strip().lower() if isinstance(name, str) else ""
    if key not in tables:
        raise BadArguments(f"{part}: there is no such table. Give a result's name, such as r1.")
    return Loaded(key, tables[key], clock, f"{part}_rows")


def _cut_note(used: Mapping[str, Table]) -> str | None:
    cut = [name for name, table in used.items() if table.partial]
    if not cut:
        return None
    return (
        f"Incomplete: rows were missing from {' and '.join(cut)}, so any total, count or rank here"
        " is of only some rows. Say so, or read again with a query or a narrower range."
    )
