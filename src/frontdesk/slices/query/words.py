"""A query for a person to read, and the values in it that a link to the host's page can take."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from typing import Any

from frontdesk.slices.query.calendar import Clock
from frontdesk.slices.query.casts import field_at
from frontdesk.slices.query.nodes import (
    TRUE,
    Aggregate,
    Call,
    Node,
    Ref,
    Value,
    is_call,
    only_field,
)
from frontdesk.slices.query.ranges import COMPARISONS, as_ranges, written_instant
from frontdesk.slices.query.relations import dotted
from frontdesk.slices.query.stages import Stage

_SIGNS = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"}
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_SHOWN_VALUES = 20
_SAME_FIELD = ("instant", "to_float", "parse_number", "parse_wall", "from_epoch", "to_date", "wall")


def in_words(stages: Sequence[Stage], clock: Clock) -> str:
    """Such as `Day ≥ 2026-05-04 · Store: North`, with relative dates worked out.

    It has signs and the data's own names, and no words of any language.
    """
    return " → ".join(filter(None, (_stage(stage, clock) for stage in stages)))


def worked_out(stage: Stage) -> str:
    """How each new column came about, such as `Total = Σ Revenue`."""
    parts = []
    for each in stage.outputs:
        if not _field(each.node):
            summed = _summed_field(each.node)
            formula = f"Σ {_label(summed)}" if summed else each.formula
            parts.append(f"{_label(each.name)} = {formula}")
    return ", ".join(parts)


def _summed_field(node: Node) -> str | None:
    if not isinstance(node, Aggregate) or node.op != "sum":
        return None
    return _field(node.operand) if node.condition == TRUE and not node.distinct else None


def _stage(stage: Stage, clock: Clock) -> str:
    parts = _conditions(stage, clock)
    if stage.query.having:
        parts.append(stage.query.having.strip())
    if stage.query.limit is not None:
        order = [_ordering(stage, node, way.descending) for node, way in stage.order[:1]]
        count = f"{stage.query.offset + 1}–{stage.query.offset + stage.query.limit}"
        parts.append(" ".join([*filter(None, order), f"#{count}"]))
    return " · ".join(parts)


def _ordering(stage: Stage, node: Node, descending: bool) -> str:
    names = [each.name for each in stage.outputs if each.node == node]
    name = names[0] if names else _field(node)
    return f"{_label(name)} {'↓' if descending else '↑'}" if name else ""


def _conditions(stage: Stage, clock: Clock) -> list[str]:
    periods = [_period(name, ends) for name, ends in _periods(stage, clock).items()]
    others = [_condition(each, clock) for each in as_ranges(stage.where) if not _days(each, clock)]
    if None in others:  # Better the formula as it was written than only some of it.
        return [*periods, (stage.query.where or "").strip()]
    return [*periods, *filter(None, others)]


def _periods(stage: Stage, clock: Clock) -> dict[str, dict[str, date]]:
    periods: dict[str, dict[str, date]] = {}
    for days in filter(None, (_days(test, clock) for test in as_ranges(stage.where))):
        _narrow(periods.setdefault(days[0], {}), days[1])
    return periods


def _narrow(ends: dict[str, Any], new: Mapping[str, Any]) -> None:
    for end, value in new.items():
        ends[end] = (max if end == "from" else min)(value, ends.get(end, value))


def _period(name: str, ends: Mapping[str, date]) -> str:
    if len(ends) == 1:
        ((end, day),) = ends.items()
        return f"{_label(name)} {'≥' if end == 'from' else '≤'} {day}"
    days = dict.fromkeys((str(ends["from"]), str(ends["to"])))
    return f"{_label(name)}: {' – '.join(days)}"


def _days(test: Node, clock: Clock) -> tuple[str, dict[str, date]] | None:
    """The field, and the first and last whole days that a comparison lets through."""
    if not (isinstance(test, Call) and test.op in COMPARISONS):
        return None
    subject, bound = test.args
    name = _field(subject)
    shown = written_instant(bound, clock.zone)
    day = bound.value if isinstance(bound, Value) and bound.type == "date" else None
    if shown and shown.time() == time() and test.op in ("ge", "lt"):
        day = shown.date()
    if shown and shown.time() >= time(23, 59, 59) and test.op == "le":
        day = shown.date()
    if not name or not day or not 1 < day.year < 9999:
        return None
    if test.op == "eq":
        return name, {"from": day, "to": day}
    moved = day + timedelta({"lt": -1, "gt": 1}.get(test.op, 0))
    return name, {"from" if test.op in ("gt", "ge") else "to": moved}


def _condition(test: Node, clock: Clock) -> str | None:
    if isinstance(test, Ref):
        return f"{_label(_field(test) or '')}: ✓"
    name = _field(test.args[0]) if test.args else None
    values = [_written(each, clock) for each in test.args[1:]]
    if not isinstance(test, Call) or not name or None in values:
        return None
    label = _label(name)
    texts = [str(each) for each in values]
    if test.op in ("eq", "in"):
        more = ", …" if len(texts) > _SHOWN_VALUES else ""
        return f"{label}: {', '.join(texts[:_SHOWN_VALUES])}{more}"
    if test.op in ("like", "ilike"):
        return f"{label}: {texts[0].replace('%', '…')}"
    if test.op in _SIGNS:
        return f"{label} {_SIGNS[test.op]} {texts[0]}"
    ending = {"is_null": ": –", "not_null": " ≠ –", "not": ": ✗"}.get(test.op)
    return label + ending if ending else None


def _written(node: Node, clock: Clock) -> Any:
    if isinstance(node, Value) and node.type == "boolean":
        return "✓" if node.value else "✗"
    if node.type == "datetime":
        return written_instant(node, clock.zone)
    return node.value if isinstance(node, Value) and node.type != "interval" else None


def _field(node: Node) -> str | None:
    field = only_field(node)
    if field and node == field_at(field.path, field.column):
        node = field  # As its declared type, a field is a formula of the column.
    while is_call(node, *_SAME_FIELD):
        node = node.args[0]
    if not isinstance(node, Ref):
        return None
    return dotted(node.path, node.column.name)


def _label(name: str) -> str:
    spaced = _CAMEL_HUMP.sub(" ", name).replace("_", " ").replace(".", " ")
    return spaced.strip().capitalize()


def bounds(stage: Stage, clock: Clock) -> dict[str, Any]:
    """`store` for `=` or `in`; `day_from` and `day_to` for a range, both within it."""
    found: dict[str, Any] = {}
    for name, ends in _periods(stage, clock).items():
        found |= {f"{name}_{end}": day for end, day in ends.items()}
        if len(ends) == 2 and ends["from"] == ends["to"]:
            found[name] = ends["from"]
    for test in as_ranges(stage.where):
        if not is_call(test, "eq", "in", "ge", "le") or _days(test, clock):
            continue
        field = _field(test.args[0])
        values = [each.value for each in test.args[1:] if isinstance(each, Value)]
        if field and isinstance(test, Call) and len(values) == len(test.args) - 1:
            ending = {"ge": "_from", "le": "_to"}.get(test.op, "")
            found[field + ending] = values if test.op == "in" else values[0]
    return {name.replace(".", "_"): value for name, value in found.items()}
