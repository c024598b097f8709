"""What a model should know beside its rows, lest it take them for what they are not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.aggregates import far_keys
from frontdesk.slices.query.building.joins import Joined
from frontdesk.slices.query.building.layers import Statement
from frontdesk.slices.query.building.statements import scope_of
from frontdesk.slices.query.casts import cast
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.nodes import (
    Aggregate,
    Node,
    Own,
    Ref,
    Window,
    call,
    conjuncts,
    contains,
    is_call,
    only_field,
    refs_in,
    walk,
    words,
    written_value,
)
from frontdesk.slices.query.relations import Relation, dotted, fans_out
from frontdesk.slices.query.samples import moment_type
from frontdesk.slices.query.stages import Stage
from frontdesk.slices.query.unmatched import quoted, start_of_value, unmatched_notes
lazy from frontdesk.slices.query.running import Runner

_READERS = ("parse_number", "parse_wall", "json_has")
_ORDERINGS = ("lt", "le", "gt", "ge")
_MISREAD = {
    "decimal": ("a number", "replace to clean it"),
    "wall": ("a date", "to_date with its format"),
    "boolean": ("an array", "like"),
}
_CHECKED = 12
_EXAMPLES = 1_000
_SECONDS_WHEN_EMPTY = 3
_SECONDS_OTHERWISE = 0.25


def grain_notes(stages: Sequence[Stage]) -> Iterator[str]:
    """SQL would count a linked row again for each row that leads to it, and models expect that."""
    for stage in stages:
        found = (each for node in stage.nodes for each in walk(node) if isinstance(each, Aggregate))
        grains = {each.grain for each in found if _may_surprise(each)}
        for name in sorted(dotted(grain) for grain in grains if grain and not stage.source.implied):
            yield (
                f"Each {name} counts once in a group, however many rows link to it. To count it for"
                " each of those, use count(*) filter (where ...), or select the field and"
                " aggregate in then."
            )


def _may_surprise(aggregate: Aggregate) -> bool:
    names_its_rows = aggregate.grain and aggregate.operand == far_keys(aggregate.grain)[0]
    return aggregate.minds_repeats and not names_its_rows and not fans_out(aggregate.grain)


def stray_notes(strays: Mapping[str, str]) -> Iterator[str]:
    for field, value in sorted(strays.items()):
        example = quoted(value)
        yield f"{field} has values that are not of its type, such as {example}. They count as null."


def value_notes(
    runner: Runner, stages: Sequence[Stage], rows: Sequence[Sequence[Any]]
) -> list[str]:
    """Those that take a look at the fields' values, as far as there is time."""
    is_empty = not rows or (len(rows) == 1 and not all(rows[0]))
    seconds = _SECONDS_WHEN_EMPTY if is_empty else _SECONDS_OTHERWISE
    seconds = min(seconds, runner.session.milliseconds_left() / 2000)
    notes = []
    with suppress(TimeoutError, BadArguments), runner.session.within(seconds):
        for note in chain(unmatched_notes(runner, stages, rows), misread_notes(runner, stages[0])):
            notes.append(note)
    return notes


class _Reading(NamedTuple):
    """A field of text that is taken for something else, in the rows that meet `conditions`."""

    field: Ref
    value: Node
    conditions: tuple[Node, ...]


def misread_notes(runner: Runner, stage: Stage) -> Iterator[str]:
    kept = tuple(conjuncts(stage.where))
    ordered = [cast(node, "decimal") for node, way in stage.order if way.as_number]
    found = (
        each for node in [stage.where, *stage.nodes, *ordered] for each in _readings(node, kept)
    )
    for field, value, conditions in list(dict.fromkeys(found))[:_CHECKED]:
        tests: list[Node] = [call("ne", "boolean", field, words(""))]
        tests.append(call("is_null", "boolean", value))
        tests += [each for each in conditions if field not in refs_in(each)]
        texts = runner.fetch(partial(_some_values, stage.source, field, tests))
        if texts:
            name = dotted(field.path, field.column.name)
            example = quoted(min(text for (text,) in texts))
            kind, remedy = _MISREAD[value.type]
            yield (
                f"{name} has text such as {example} that was not read as {kind}, so the result"
                f" may be wrong. Use {remedy}."
            )


def _readings(node: Node, conditions: tuple[Node, ...]) -> Iterator[_Reading]:
    """Not those that a `case` picks, since a field may hold many kinds of value."""
    if isinstance(node, Own):
        node = node.aggregate
    if isinstance(node, Aggregate):
        conditions += tuple(conjuncts(node.condition))
    field = only_field(node) if is_call(node, *_READERS, *_ORDERINGS) else None
    if field and field.type == "text" and not contains(node, (Aggregate, Window, Own)):
        value = _taken_for(node, field)
        if value:
            yield _Reading(field, value, conditions)
    for each in node.args[:1] if is_call(node, "case") else node.args:
        yield from _readings(each, conditions)


def _taken_for(node: Node, field: Ref) -> Node | None:
    if is_call(node, *_READERS):
        may_be_null = any(is_call(each, "case", "nullif", "json_member") for each in walk(node))
        return None if may_be_null else node
    written = written_value(node.args[1])
    is_beside_a_date = isinstance(written, str) and moment_type([written])
    return call("parse_wall", "wall", field) if is_beside_a_date and node.args[0] == field else None


def _some_values(
    relation: Relation, field: Ref, tests: Sequence[Node], spelling: Spelling
) -> Statement:
    rows = Joined(scope_of(relation, spelling, tests))
    return rows.select([rows.sql(start_of_value(field))]).limit(_EXAMPLES)
