"""Aggregates, each at its own grain.

Those that need the same joins share a branch, which is one pass over the rows. Branches never
join one another: their groups are stacked and merged, so two links to many cannot multiply.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Select, union_all

from frontdesk.slices.query.aggregates import COUNT, far_keys
from frontdesk.slices.query.building.joins import Joined, Scope
from frontdesk.slices.query.building.layers import Layer, Statement
from frontdesk.slices.query.building.shortcuts import adds_up, of_parts
from frontdesk.slices.query.dialects.fragments import Expression, Sql, fill, listed
from frontdesk.slices.query.nodes import (
    Aggregate,
    Direction,
    Node,
    Own,
    Ref,
    RowNumber,
    all_of,
    conjuncts,
    contains,
    is_call,
    is_constant,
    not_null,
    only_if,
    paths_in,
    written_value,
)
from frontdesk.slices.query.relations import Path, determines, starts_with
from frontdesk.slices.query.windows import Over, weighted

_NULL_FOR_NULL = ("add", "subtract", "multiply", "divide", "negate", "to_float", "instant")


class _Branch(NamedTuple):
    fans: frozenset[Path]
    """Its steps to many."""
    repeated: Path | None
    """The grain, if the joins repeat its rows."""


def grouped(scope: Scope, keys: Sequence[Node], aggregates: Sequence[Aggregate]) -> Statement:
    """Its columns are the keys, then the aggregates."""
    branches: dict[_Branch, list[Aggregate]] = {}
    for each in aggregates:
        branches.setdefault(_branch(scope, keys, each), []).append(each)
    _share_passes(branches)
    # The cheapest keeps every group, so that the others need only the rows that they count.
    ordered = sorted(branches, key=lambda each: (len(each.fans), each.repeated is not None))
    selects = [
        _select(scope, keys, branch, branches[branch], aggregates, bool(keys) and index == 0)
        for index, branch in enumerate(ordered)
    ]
    if len(selects) == 1:
        return selects[0]
    layer = Layer.over(scope.spelling, union_all(*selects), [*keys, *aggregates])
    merged = [fill("max({0})", layer.sql(each)) for each in aggregates]
    totals = [
        fill("COALESCE({0}, 0)", sql) if each.op == "count" else sql
        for each, sql in zip(aggregates, merged, strict=True)
    ]
    return _by(layer, keys, totals)


def _share_passes(branches: dict[_Branch, list[Aggregate]]) -> None:
    """While a branch gathers each repeated row, it can add up parts of the others' totals."""
    for branch in [each for each in branches if each.repeated is not None]:
        plain = branch._replace(repeated=None)
        if plain in branches and all(map(adds_up, branches[plain])):
            branches[branch] += branches.pop(plain)


def _branch(scope: Scope, keys: Sequence[Node], aggregate: Aggregate) -> _Branch:
    paths = [scope.start, aggregate.grain, *paths_in(aggregate, *keys)]
    first = len(scope.start)
    fans = {path[: end + 1] for path in paths for end in range(first, len(path)) if path[end].many}
    comes_once = all(determines(aggregate.grain, path) for path in paths)
    is_repeated = aggregate.minds_repeats and not comes_once
    return _Branch(frozenset(fans), aggregate.grain if is_repeated else None)


def _select(
    scope: Scope,
    keys: Sequence[Node],
    branch: _Branch,
    own: Sequence[Aggregate],
    every: Sequence[Aggregate],
    keeps_groups: bool,
) -> Select[Any]:
    needs = {each: _conditions(scope, each) for each in own}
    shared = [test for test in needs[own[0]] if all(test in others for others in needs.values())]
    only: dict[Path, list[Node]] = {}
    if keeps_groups:
        only = _on_joins(scope, keys, own, [test for test in shared if not _is_presence(test)])
        shared = []
    met = [*shared, *(test for tests in only.values() for test in tests)]
    operands = {
        each: only_if(all_of(test for test in needs[each] if test not in met), each.operand)
        for each in own
    }
    scope = replace(scope, conditions=[*scope.conditions, *shared])
    parts = {each: operands[each] for each in own if _branch(scope, keys, each) != branch}
    sorters = [node for each in own for node, _ in each.order]
    values = _varying([*(operands[each] for each in own if each not in parts), *sorters], keys)
    if branch.repeated is None:
        layer = Joined(scope, wanted=values, only=only).narrowed([*keys, *values])
    else:
        layer = _once_each(scope, only, branch.repeated, keys, values, parts)
        operands |= {each: each for each in parts}
    for each in own:
        if each.op == "percentile" and not scope.spelling.has_percentile:
            operands[each] = weighted(operands[each], each.detail, keys)
    places = [_place(each, operands[each]) for each in own if each.order]
    layer = layer.with_windows([*keys, *operands.values(), *places])
    totals = [
        _total(layer, each, operands[each]) if each in operands else _nothing(layer, each)
        for each in every
    ]
    return _by(layer, keys, totals)


def _conditions(scope: Scope, aggregate: Aggregate) -> list[Node]:
    """What a joined row must meet to count. A left join also makes rows that are not there."""
    tests = conjuncts(aggregate.condition)
    if aggregate.grain == scope.start:
        return tests
    present = not_null(far_keys(aggregate.grain)[0])
    return tests if _is_null_without(aggregate.operand, aggregate.grain) else [*tests, present]


def _is_presence(test: Node) -> bool:
    return is_call(test, "not_null") and isinstance(test.args[0], Ref) and test.args[0].raw


def _is_null_without(node: Node, grain: Path) -> bool:
    if isinstance(node, Ref):
        return starts_with(node.path, grain)
    return is_call(node, *_NULL_FOR_NULL) and any(_is_null_without(n, grain) for n in node.args)


def _on_joins(
    scope: Scope, keys: Sequence[Node], own: Sequence[Aggregate], shared: Sequence[Node]
) -> dict[Path, list[Node]]:
    """Conditions on the rows of a step to many narrow that join, and the groups all stay."""
    only: dict[Path, list[Node]] = {}
    for test in shared:
        paths = paths_in(test)
        path = max(paths, key=len, default=())
        if len(path) <= len(scope.start) or not path[-1].many or contains(test, Own):
            continue
        if any(starts_with(each, path) for each in paths_in(*keys, *scope.conditions)):
            continue
        is_on_the_way = all(starts_with(path, each) for each in paths)
        if is_on_the_way and all(starts_with(each.grain, path) for each in own):
            only.setdefault(path, []).append(test)
    return only


def _once_each(
    scope: Scope,
    only: dict[Path, list[Node]],
    grain: Path,
    keys: Sequence[Node],
    values: Sequence[Node],
    parts: dict[Aggregate, Node],
) -> Layer:
    """One row for each group and each row of the grain, with its share of each of `parts`."""
    has_key = bool(grain) and not grain[-1].many
    identity: Sequence[Node] = (
        far_keys(grain) if has_key else [RowNumber(type="integer", path=grain)]
    )
    joined = Joined(scope, only=only, numbered=None if has_key else grain)
    rows = joined.narrowed([*keys, *identity, *values, *_varying(parts.values(), keys)])
    columns = [rows.sql(key) for key in keys]
    # A key may be of a type that has no max, such as uuid.
    columns += [
        rows.sql(each) if each in identity else fill("max({0})", rows.sql(each)) for each in values
    ]
    columns += [_total(rows, each, operand) for each, operand in parts.items()]
    statement = _group_by(rows.select(columns), map(rows.sql, [*keys, *identity]))
    return Layer.over(scope.spelling, statement, [*keys, *values, *parts])


def _varying(nodes: Iterable[Node], keys: Sequence[Node]) -> list[Node]:
    return [each for each in dict.fromkeys(nodes) if each not in keys and not is_constant(each)]


def _total(layer: Layer, aggregate: Aggregate, operand: Node) -> Sql:
    if operand is aggregate:  # The rows hold its parts.
        merged = of_parts(aggregate, operand).op
        total = layer.spelling.aggregate(merged, operand, layer.sql(operand), distinct=False)
        return fill("COALESCE({0}, 0)", total) if aggregate.op == "count" else total
    op = aggregate.op
    if op == "count" and is_constant(operand) and written_value(operand) is not None:
        return ("count(*)",) if not aggregate.distinct else ("count(DISTINCT 1)",)
    if op == "percentile" and not layer.spelling.has_percentile:
        op = "plain_sum"
    sql = layer.sql(operand)
    if op == "string_agg":
        place = layer.sql(_place(aggregate, operand)) if aggregate.order else None
        return layer.spelling.joined(sql, aggregate.detail, aggregate.distinct, place)
    return layer.spelling.aggregate(op, operand, sql, aggregate.distinct, aggregate.detail)


def _place(aggregate: Aggregate, operand: Node) -> Node:
    """One number to order joined text by, however many terms its order has."""
    return Over((), [*aggregate.order, (operand, Direction())]).window("row_number", COUNT)


def _nothing(layer: Layer, aggregate: Aggregate) -> Sql:
    return layer.spelling.value(None, aggregate.type)


def _by(layer: Layer, keys: Sequence[Node], totals: Sequence[Sql]) -> Select[Any]:
    columns = [layer.sql(key) for key in keys]
    return _group_by(layer.select([*columns, *totals]), columns)


def _group_by(statement: Select[Any], columns: Iterable[Sql]) -> Select[Any]:
    terms = listed(columns)
    return statement.group_by(Expression(terms)) if terms else statement
