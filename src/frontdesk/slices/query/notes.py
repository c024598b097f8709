"""What a model should know beside its rows, lest it take them for what they are not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.aggregates import far_keys
from frontdesk.slices.query.building.joins import Joined
from frontdesk.slices.query.building.layers import Statement
from frontdesk.slices.query.building.statements import scope_of
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.nodes import (
    Aggregate,
    Call,
    Node,
    Own,
    Ref,
    Window,
    call,
    calls_in,
    conjuncts,
    contains,
    is_call,
    refs_in,
    walk,
    words,
    written_value,
)
from frontdesk.slices.query.relations import Relation, dotted, fans_out
from frontdesk.slices.query.samples import moment_type
from frontdesk.slices.query.stages import Stage
from frontdesk.slices.query.unmatched import quoted, start_of_value, unmatched_notes

if TYPE_CHECKING:
    from frontdesk.slices.query.running import Runner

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
    runner: "Runner", stages: Sequence[Stage], rows: Sequence[Sequence[Any]]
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


def misread_notes(runner: "Runner", stage: Stage) -> Iterator[str]:
    found = dict.fromkeys(filter(None, map(_reading, calls_in([stage.where, *stage.nodes]))))
    for field, read in list(found)[:_CHECKED]:
        tests: list[Node] = [
            call("ne", "boolean", field, words("")),
            call("is_null", "boolean", read),
        ]
        # Only in rows that the query keeps, since a field may hold many kinds of value.
        tests += [each for each in conjuncts(stage.where) if field not in refs_in(each)]
        values = runner.fetch(partial(_some_values, stage.source, field, tests))
        if values:
            name = dotted(field.path, field.column.name)
            example = quoted(min(value for (value,) in values))
            kind = "a number" if read.type == "decimal" else "a date"
            yield (
                f"{name} has text such as {example} that was not read as {kind}, so the result"
                " may be wrong. Convert such text first, with replace or to_date."
            )


def _reading(node: Call) -> tuple[Ref, Node] | None:
    """A field of text, and the value that `node` takes it for."""
    fields = set(refs_in(node))
    field = fields.pop() if len(fields) == 1 else None
    if field is None or field.type != "text" or contains(node, (Aggregate, Window, Own)):
        return None
    if node.op in ("parse_number", "parse_wall"):
        # Where a formula picks its rows or its part of the text, a null may be meant.
        is_picked = any(is_call(each, "case", "nullif", "json_member") for each in walk(node))
        return (field, node) if node.args[0] == field or not is_picked else None
    if node.op in ("lt", "le", "gt", "ge") and node.args[0] == field:
        written = written_value(node.args[1])
        if isinstance(written, str) and moment_type([written]):
            return field, call("parse_wall", "wall", field)
    return None


def _some_values(
    relation: Relation, field: Ref, tests: Sequence[Node], spelling: Spelling
) -> Statement:
    rows = Joined(scope_of(relation, spelling, tests))
    return rows.select([rows.sql(start_of_value(field))]).limit(_EXAMPLES)
