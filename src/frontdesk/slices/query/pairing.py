"""`compute`'s join. Each pair links to its two rows, so an aggregate counts each of them once."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlglot import exp

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.building.joins import Joined
from frontdesk.slices.query.building.layers import Statement
from frontdesk.slices.query.building.statements import scope_of
from frontdesk.slices.query.calendar import Clock
from frontdesk.slices.query.checking import Checker
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.loading import ROW, Loaded
from frontdesk.slices.query.names import UnknownName
from frontdesk.slices.query.nodes import Aggregate, Node, Ref, Window, contains
from frontdesk.slices.query.operators import comparable
from frontdesk.slices.query.parsing import parse
from frontdesk.slices.query.relations import Column, Relation, Step
from frontdesk.slices.query.running import Runner

MOST_PAIRS = 1_000_000
_JOIN = re.compile(
    r"\s*(?:(left|right|full|inner|cross)\s+)?(?:outer\s+)?(?:join\s+)?(\w+)"
    r"(?:\s+on\s+(.+)|\s+using\s*\((.+)\))?\s*",
    re.IGNORECASE | re.DOTALL,
)
_EXAMPLE = 'join is like "r2 on store = r2.store and month = r2.month".'


class Join(NamedTuple):
    kind: str
    table: str
    on: str | None


def read_join(given: object) -> Join:
    found = _JOIN.fullmatch(given.strip()) if isinstance(given, str) and len(given) < 2000 else None
    if not found:
        raise BadArguments(_EXAMPLE)
    kind, table, on, using = found.groups()
    if using:
        on = " and ".join(f"{name} = {name}" for name in using.split(","))
    return Join((kind or "left").lower(), table, on)


def paired_relation(left: Loaded, right: Loaded) -> Relation:
    if left.name == right.name:
        raise BadArguments("A table cannot be joined to itself. Use a window, such as lag.")
    pairs = Relation("The join", (), ("SELECT * FROM pairs",))
    for side, name in ((left, "left_row"), (right, "right_row")):
        near = Column(name, name, "integer")
        pairs.steps[side.name] = Step(side.name, False, side, (near,), (ROW,))
    pairs.implied = list(pairs.steps)
    return pairs


def join_keys(join: Join, clock: Clock, left: Loaded, right: Loaded) -> list[list[Node]]:
    """Pairs of formulas that must be equal, one for each table."""
    return [_sides(each, left, right, clock) for each in _equalities(join.on)]


def store_pairs(
    connection: sqlite3.Connection,
    runner: Runner,
    kind: str,
    equalities: list[list[Node]],
    left: Loaded,
    right: Loaded,
) -> None:
    left_keys = _keys(runner, left, [first for first, _ in equalities])
    right_keys = _keys(runner, right, [second for _, second in equalities])
    partners = defaultdict(list)
    for row, *key in right_keys:
        if None not in key:
            partners[tuple(key)].append(row)
    matches = [(row, partners.get(tuple(key), [])) for row, *key in left_keys]
    if sum(len(rows) for _, rows in matches) > MOST_PAIRS:
        raise BadArguments(f"The join makes over {MOST_PAIRS} rows. Join on more, or group first.")
    connection.set_authorizer(None)
    connection.execute("CREATE TABLE pairs (left_row INTEGER, right_row INTEGER)")
    pairs = _pairs(kind, matches, len(right_keys))
    connection.executemany("INSERT INTO pairs VALUES (?, ?)", pairs)


def _pairs(
    kind: str, matches: Sequence[tuple[int, list[int]]], right_count: int
) -> Iterator[tuple[int | None, int | None]]:
    for row, partners in matches:
        yield from ((row, partner) for partner in partners)
        if not partners and kind in ("left", "full"):
            yield row, None
    if kind in ("right", "full"):
        matched = {partner for _, partners in matches for partner in partners}
        yield from ((None, row) for row in range(right_count) if row not in matched)


def _equalities(on: str | None) -> list[exp.Expr]:
    if on is None:
        return []
    tree = parse(on).unnest()
    tests = [each.unnest() for each in tree.flatten()] if isinstance(tree, exp.And) else [tree]
    if not all(isinstance(each, exp.EQ | exp.Column) for each in tests):
        raise BadArguments(f"{_EXAMPLE} Other conditions go in where.")
    return tests


def _sides(test: exp.Expr, left: Loaded, right: Loaded, clock: Clock) -> list[Node]:
    """The formula for each table, whichever way round they were written."""
    first, second = (test.this, test.expression) if isinstance(test, exp.EQ) else (test, test)
    try:
        sides = [Checker(left, clock)(first), Checker(right, clock)(second)]
    except UnknownName as error:
        try:
            sides = [Checker(left, clock)(second), Checker(right, clock)(first)]
        except UnknownName:
            raise BadArguments(f"join: {error}") from None
    if any(contains(each, (Aggregate, Window)) for each in sides):
        raise BadArguments(_EXAMPLE)
    return comparable(sides)


def _keys(runner: Runner, table: Loaded, nodes: Sequence[Node]) -> Sequence[Any]:
    def build(spelling: Spelling) -> Statement:
        rows = Joined(scope_of(table, spelling))
        place = Ref(type="integer", path=(), column=ROW)
        return rows.select([rows.sql(each) for each in (place, *nodes)])

    return runner.fetch(build)
