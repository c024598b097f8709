"""The one place where a query meets a database."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import tzinfo
from typing import Any

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.building.layers import Statement
from frontdesk.slices.query.building.statements import count_statement, rows_statement
from frontdesk.slices.query.dialects.fragments import compiled
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.dialects.sqlite import SqliteSpelling
from frontdesk.slices.query.dialects.sqlite_functions import add_functions
from frontdesk.slices.query.extremes import at_the_ends
from frontdesk.slices.query.nodes import MOMENTS, NUMBERS, Aggregate, Window, contains
from frontdesk.slices.query.notes import grain_notes, stray_notes, value_notes
from frontdesk.slices.query.results import typed_rows
from frontdesk.slices.query.stages import Stage
from frontdesk.slices.sql.sessions import COUNTED_ROWS, Session, ValueFault
from frontdesk.slices.sql.sqlite import SqliteSession
from frontdesk.slices.tables import Chart, Table
lazy from frontdesk.slices.query.dialects.mysql import MariaDbSpelling, MySqlSpelling
lazy from frontdesk.slices.query.dialects.postgres import PostgresSpelling

Build = Callable[[Spelling], Statement]

_MOST_BARS = 40
_MOST_POINTS = 400
_TOO_DEEP = ("parser stack overflow", "tree is too large", "too many", "at most 64 tables")


class Runner:
    def __init__(
        self, session: Session, zone: tzinfo, spelling: type[Spelling] | None = None
    ) -> None:
        self.session = session
        self._zone = zone
        self._spelling = spelling or _spelling_of(session)
        self._is_fenced = False
        self._strays: dict[str, str] = {}
        """By field, the least of the values that were not of its type."""
        if isinstance(session, SqliteSession):
            session.install(add_functions)
            session.on_stray = self._keep_stray

    def _keep_stray(self, field: str, value: object) -> None:
        if not self._is_fenced:
            raise ValueFault
        self._strays[field] = min(str(value), self._strays.get(field, str(value)))

    def fetch(self, build: Build) -> Sequence[Any]:
        # A planner may try the model's conditions before the host's. So a fault may come from a
        # row that the user cannot see, and counts only if it comes again behind a fence.
        with suppress(ValueFault):
            return self._fetch(build, fenced=False)
        try:
            return self._fetch(build, fenced=True)
        except ValueFault:
            raise BadArguments(
                "A formula cannot be worked out for some row: a number or a date is out of range,"
                " or a value is not of its field's type."
            ) from None

    def _fetch(self, build: Build, fenced: bool) -> Sequence[Any]:
        self._is_fenced = fenced
        spelling = self._spelling(self._zone, fenced)
        too_complex = BadArguments("The query is too complex. Split it, and use compute.")
        try:
            return self.session.fetch(*compiled(build(spelling), spelling.dialect))
        except RecursionError:
            raise too_complex from None
        except sqlite3.OperationalError as error:
            if any(sign in str(error) for sign in _TOO_DEEP):
                raise too_complex from None
            raise

    def table(
        self,
        stages: Sequence[Stage],
        most: int,
        drew_on: Iterable[str],
        cut_source: str | None = None,
    ) -> Table:
        """`cut_source` says why the rows that the query ran on were not all there are."""
        stage = stages[-1]
        narrowed = at_the_ends(self, stage) if self.session.kind == "sqlite" else stage
        found = self.fetch(lambda spelling: rows_statement(narrowed, spelling, most + 1))
        is_cut = len(found) > most
        nodes = [each.node for each in stage.outputs]
        rows = typed_rows(nodes, found[:most], self._spelling(self._zone))
        total = self._count(stage, most) if is_cut else len(rows)
        notes = [cut_source, *grain_notes(stages), *stray_notes(self._strays)]
        notes += value_notes(self, stages, rows)
        table = Table(
            rows,
            columns=[each.name for each in stage.outputs],
            formats={each.name: each.node.format for each in stage.outputs if each.node.format},
            chart=_chart(stage, len(rows)),
            note=" ".join(filter(None, notes)) or None,
            total=None if cut_source else total,
            partial=is_cut or bool(cut_source),
            max_rows=most,
            drew_on=drew_on,
        )
        if not rows:
            table.types = [each.node.type for each in stage.outputs]  # type: ignore[misc]
        return table

    def _count(self, stage: Stage, most: int) -> int | None:
        bound = most + COUNTED_ROWS
        with suppress(TimeoutError), self.session.within(self.session.milliseconds_left() / 2000):
            ((count,),) = self.fetch(lambda spelling: count_statement(stage, spelling, bound))
            return int(count) if count < bound else None
        return None


def _chart(stage: Stage, count: int) -> Chart | None:
    """For totals by one label. The first total alone, since the others may be in other units."""
    totals = [each for each in stage.outputs if contains(each.node, (Aggregate, Window))]
    labels = [each for each in stage.outputs if each not in totals]
    amounts = [each for each in totals if each.node.type in NUMBERS and each.node.format != "id"]
    if not stage.keys or len(labels) != 1 or not amounts or not 2 <= count <= _MOST_POINTS:
        return None
    (label,) = labels
    is_timeline = label.node.type in MOMENTS and stage.order[0][0] == label.node
    if not is_timeline and count > _MOST_BARS:
        return None
    return Chart(kind="line" if is_timeline else "bar", x=label.name, y=[amounts[0].name])


def _spelling_of(session: Session) -> type[Spelling]:
    if session.kind == "postgres":
        return PostgresSpelling
    if session.kind == "mysql":
        return MariaDbSpelling if getattr(session, "is_mariadb", False) else MySqlSpelling
    return SqliteSpelling
