"""A stage as one statement: rows, groups, windows, then the order and the limit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import Select

from frontdesk.slices.query.building.grouping import grouped
from frontdesk.slices.query.building.joins import Joined, Scope
from frontdesk.slices.query.building.layers import Layer
from frontdesk.slices.query.building.shortcuts import (
    as_stored,
    before_the_join,
    by_index,
    is_whole_table,
)
from frontdesk.slices.query.dialects.fragments import Expression, Sql, fill, listed
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.names import relation_at
from frontdesk.slices.query.nodes import Aggregate, Node, Own, Ref, conjuncts, contains, walk
from frontdesk.slices.query.ranges import as_ranges, on_stored_values
from frontdesk.slices.query.relations import Relation
from frontdesk.slices.query.stages import Result, Stage


def rows_statement(stage: Stage, spelling: Spelling, most: int) -> Select[Any]:
    """The stage's first rows, for the user."""
    limit = stage.query.limit
    nodes = [_as_shown(stage, each.node) for each in stage.outputs]
    return _statement(stage, spelling, nodes, most if limit is None else min(most, limit))


def count_statement(stage: Stage, spelling: Spelling, most: int) -> Select[Any]:
    limit = most if stage.query.limit is None else min(most, stage.query.limit)
    nodes = [each.node for each in stage.outputs] if stage.query.distinct else []
    rows = _statement(replace(stage, order=[]), spelling, nodes, limit)
    return Layer.over(spelling, rows, ()).select([("count(*)",)])


def repeats_statement(
    stage: Stage, key: Sequence[Ref], only_reached: bool, spelling: Spelling
) -> Select[Any]:
    """A row if two have the same `key`, perhaps only of the values that the stage can reach."""
    rows = Joined(scope_of(relation_at(stage.source, key[0].path), spelling))
    columns = [rows.sql(replace(each, path=())) for each in key]
    rows.conditions = [fill("{0} IS NOT NULL", each) for each in columns]
    if only_reached:
        # A row's own aggregate may itself be wrong, if the key repeats.
        conditions = [each for each in conditions_of(stage, spelling) if not contains(each, Own)]
        reached = Joined(scope_of(stage.source, spelling, conditions))
        values = reached.select([reached.sql(each) for each in key])
        rows.conditions.append(fill("({0}) IN ({1})", listed(columns), (values,)))
    groups = rows.select([]).group_by(Expression(listed(columns)))
    return groups.having(Expression(("count(*) > 1",))).limit(1)


def scope_of(relation: Relation, spelling: Spelling, conditions: Sequence[Node] = ()) -> Scope:
    return Scope(spelling, relation, partial(_rows_of, spelling), grouped, (), conditions)


def _as_shown(stage: Stage, node: Node) -> Node:
    """As seconds, a stored interval would lose its months."""
    is_stored = isinstance(node, Ref) and node.column.stored == "interval"
    if isinstance(node, Ref) and is_stored and stage.keys is None and not stage.query.distinct:
        return replace(node, raw=True)
    return node


def _rows_of(spelling: Spelling, relation: Relation) -> Sql:
    if not isinstance(relation, Result):
        return spelling.statement(relation.statement)
    stage = relation.stage
    if stage.query.limit is None and not stage.query.offset:
        stage = replace(stage, order=[])
    nodes = [each.node for each in stage.outputs]
    return (_statement(stage, spelling, nodes, stage.query.limit),)


def _statement(
    stage: Stage, spelling: Spelling, nodes: Sequence[Node], limit: int | None
) -> Select[Any]:
    if stage.keys is None and not stage.query.distinct:
        stage = replace(stage, order=[by_index(*term, spelling) for term in stage.order])
    needed = [*nodes, *(node for node, _ in stage.order)]
    layer = _rows(stage, spelling, needed).with_windows(needed)
    if stage.query.distinct:
        once = list(dict.fromkeys(nodes))
        different = layer.select([layer.sql(node) for node in once]).distinct()
        layer = Layer.over(spelling, different, once)
    sorters = [node for node, _ in stage.order]
    has_formulas = any(node not in layer.known and node not in sorters for node in nodes)
    if stage.keys and stage.query.limit and has_formulas:
        # Of many groups, only the few that are kept need their formulas worked out.
        parts = [*sorters, *(each for node in nodes for each in walk(node) if each in layer.known)]
        parts = list(dict.fromkeys(parts))
        kept = _ordered(layer, stage, parts).limit(limit).offset(stage.query.offset or None)
        return _ordered(Layer.over(spelling, kept, parts), stage, nodes)
    return _ordered(layer, stage, nodes).limit(limit).offset(stage.query.offset or None)


def _ordered(layer: Layer, stage: Stage, nodes: Sequence[Node]) -> Select[Any]:
    order = layer.order_terms(stage.order)
    statement = layer.select([layer.sql(node) for node in nodes])
    return statement.order_by(Expression(order)) if order else statement


def conditions_of(stage: Stage, spelling: Spelling) -> list[Node]:
    ranges = as_ranges(stage.where)
    return [part for each in ranges for part in on_stored_values(each, spelling.zone)]


def _rows(stage: Stage, spelling: Spelling, needed: Sequence[Node]) -> Layer:
    conditions = conditions_of(stage, spelling)
    scope = scope_of(stage.source, spelling, conditions)
    if stage.keys is None:
        return Joined(scope)
    found = (each for node in [*stage.nodes, *needed] for each in walk(node, skip=Aggregate))
    aggregates = list(dict.fromkeys(each for each in found if isinstance(each, Aggregate)))
    is_all_rows = stage.keys and not conditions and is_whole_table(stage.source)
    totals = [before_the_join(each) if is_all_rows else each for each in aggregates]
    keys = as_stored(stage.keys, spelling)
    layer = Layer.over(spelling, grouped(scope, keys, totals), [*stage.keys, *aggregates])
    for key, stored in zip(stage.keys, keys, strict=True):
        if isinstance(stored, Ref) and stored.raw:
            layer.known[key] = spelling.column(layer.known[key], stored.column)
    layer.conditions = [layer.sql(each) for each in conjuncts(stage.having)]
    return layer
