"""A filter on a name that matched nothing, and the nearest values that there are."""

import heapq
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

lazy from rapidfuzz import fuzz, process

from frontdesk.slices.query.building.joins import Joined
from frontdesk.slices.query.building.layers import Statement
from frontdesk.slices.query.building.statements import scope_of
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.names import relation_at
from frontdesk.slices.query.nodes import (
    Node,
    Ref,
    Value,
    call,
    calls_in,
    conjuncts,
    is_call,
    mapped,
    not_null,
    whole,
    written_value,
)
from frontdesk.slices.query.relations import Relation, dotted
from frontdesk.slices.query.stages import Stage
lazy from frontdesk.slices.query.running import Runner

_CHECKED = 12
_COMPARED_VALUES = 200_000
_ALL_SHOWN_CHARS = 300
_NEAREST = 5
_AT_ONCE = 1_000
_VALUE_CHARS = 100


class _Sought(NamedTuple):
    relation: Relation
    name: str
    values: Node
    """The field, or a member of its JSON."""
    test: Node
    """As a condition on `relation` alone."""
    text: str


def unmatched_notes(
    runner: Runner, stages: Sequence[Stage], rows: Sequence[Sequence[Any]]
) -> Iterator[str]:
    """Values come from the field's own dataset, so only from rows that the user may read."""
    has_rows = len(rows) > 1 or (len(rows) == 1 and stages[-1].keys != [])
    sought = [each for stage in stages for each in _sought(stage, skip_required=has_rows)]
    shown = {cell for row in rows[:1000] for cell in row if isinstance(cell, str)} if sought else ()
    for each in [each for each in dict.fromkeys(sought) if each.text not in shown][:_CHECKED]:
        if not runner.fetch(_statement(each, matching=True)):
            values = [value for (value,) in runner.fetch(_statement(each, matching=False))]
            yield _note(each, [value for value in values if isinstance(value, str)])


def _sought(stage: Stage, skip_required: bool) -> Iterator[_Sought]:
    """A condition that every row had to meet has matched, if there are rows."""
    required = conjuncts(stage.where) if skip_required else []
    for test in calls_in([stage.where, *stage.nodes]):
        if test.op not in ("eq", "ne", "in", "like", "ilike"):
            continue
        subject, *options = test.args
        values = subject.args[0] if is_call(subject, "lower", "upper", "trim") else subject
        field = values.args[0] if is_call(values, "json_member") else values
        if not isinstance(field, Ref) or field.type != "text" or field.column.declared:
            continue
        if test in required and test.op != "ne" and len(options) == 1:
            continue
        op = test.op if test.op in ("like", "ilike") else "eq"
        keys = [f"->>{quoted(str(written_value(each)))}" for each in values.args[1:]]
        name = dotted(field.path, field.column.name) + "".join(keys)
        relation = relation_at(stage.source, field.path)
        for option in options:
            if isinstance(option, Value) and option.value:
                alone = call(op, "boolean", _at_start(subject), option)
                yield _Sought(relation, name, _at_start(values), alone, option.value)


def _at_start(node: Node) -> Node:
    return replace(node, path=()) if isinstance(node, Ref) else mapped(node, _at_start)


def _statement(sought: _Sought, matching: bool) -> Any:
    def build(spelling: Spelling) -> Statement:
        test = sought.test if matching else not_null(sought.values)
        rows = Joined(scope_of(sought.relation, spelling, [test]))
        if matching:
            return rows.select([]).limit(1)
        return (
            rows.select([rows.sql(start_of_value(sought.values))])
            .distinct()
            .limit(_COMPARED_VALUES)
        )

    return build


def _note(sought: _Sought, values: list[str]) -> str:
    problem = f"No {sought.name} matches {quoted(sought.text)}."
    near = _nearest(sought.text.replace("%", " "), values)
    if near:
        return f"{problem} The nearest values are {', '.join(map(quoted, near))}."
    if values and sum(len(each) + 4 for each in values) <= _ALL_SHOWN_CHARS:
        return f"{problem} Its values are {', '.join(map(quoted, sorted(values)))}."
    if values:
        examples = ", ".join(map(quoted, heapq.nsmallest(3, values)))
        return f"{problem} None is near. Others are {examples}."
    return problem


def _nearest(text: str, values: list[str]) -> list[str]:
    wanted = _folded(text)[:_VALUE_CHARS]
    scored = []
    for start in range(0, len(values), _AT_ONCE):  # One long call would hold up other threads.
        some = {value: _folded(value) for value in values[start : start + _AT_ONCE]}
        found = process.extract(wanted, some, scorer=fuzz.WRatio, limit=None, score_cutoff=70)
        scored += [(-score, value) for _, score, value in found]
    best = heapq.nsmallest(_NEAREST, scored)
    return [value for rank, value in best if rank <= best[0][0] + 10]


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().strip())
    if letters.isascii():
        return letters
    return "".join(each for each in letters if not unicodedata.combining(each))


def quoted(text: str) -> str:
    return "'" + text[:_VALUE_CHARS].replace("'", "''") + "'"


def start_of_value(field: Node) -> Node:
    return call("substr", "text", field, whole(1), whole(_VALUE_CHARS))
