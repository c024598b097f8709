"""The least and greatest of a SQLite column, from the two ends of its index.

Each value is tested for its type, so `max` alone would read every row. The values at the ends,
and whatever lies beyond them, are enough.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from frontdesk.slices.query.building.joins import Joined
from frontdesk.slices.query.building.layers import Statement
from frontdesk.slices.query.building.statements import conditions_of, scope_of
from frontdesk.slices.query.dialects.fragments import fill
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.nodes import (
    TRUE,
    Aggregate,
    Node,
    Ref,
    Value,
    all_of,
    call,
    is_call,
    walk,
    words,
)
from frontdesk.slices.query.samples import moment_type
from frontdesk.slices.query.stages import Stage
lazy from frontdesk.slices.query.running import Runner

_SECONDS = 0.003
"""Longer than this, there is no index, and looking further would only add to the time."""
_MARGIN = timedelta(3)
"""The text of a time starts with its date, in any zone."""


def at_the_ends(runner: Runner, stage: Stage) -> Stage:
    """A stage with the same result, and fewer rows if it asks only for a column's extremes."""
    field = _only_extremes_of(stage)
    if field is None:
        return stage
    raw = replace(field, raw=True)
    runner.session.hold_still()  # The ends must still be there when their rows are read.
    try:
        with runner.session.within(_SECONDS):
            ((least,),) = runner.fetch(partial(_end, stage, raw, "min"))
            ((greatest,),) = runner.fetch(partial(_end, stage, raw, "max"))
        low = _inside(field, least, _MARGIN)
        high = _inside(field, greatest, -_MARGIN)
    except TimeoutError, ValueError, OverflowError:
        return stage
    below = call("seldom", "boolean", call("le", "boolean", raw, low))
    above = call("seldom", "boolean", call("ge", "boolean", raw, high))
    return replace(stage, where=all_of([stage.where, call("or", "boolean", below, above)]))


def _only_extremes_of(stage: Stage) -> Ref | None:
    if stage.keys != []:
        return None
    found = [each for node in stage.nodes for each in walk(node) if isinstance(each, Aggregate)]
    if any(each.op not in ("min", "max") or each.condition != TRUE for each in found):
        return None
    fields = {_in_the_same_order(each.operand) for each in found}
    field = fields.pop()
    if fields or not isinstance(field, Ref):
        return None
    return field if field.column.is_loose and not field.path else None


def _in_the_same_order(node: Node) -> Node:
    return node.args[0] if is_call(node, "instant", "to_date", "to_decimal") else node


def _end(stage: Stage, raw: Ref, op: str, spelling: Spelling) -> Statement:
    """Among the numbers, or the texts that start with a digit."""
    is_stamp = raw.column.stored == "stamp"
    bounds = [("ge", "0"), ("lt", ":")] if is_stamp else [("lt", "")]
    tests = [call(sign, "boolean", raw, words(bound)) for sign, bound in bounds]
    rows = Joined(scope_of(stage.source, spelling, [*conditions_of(stage, spelling), *tests]))
    return rows.select([fill(f"{op}({{0}})", rows.sql(raw))])


def _inside(field: Ref, end: Any, margin: timedelta) -> Node:
    """The bound for an end's rows. Raises if the end is not of the field's type."""
    if field.column.stored != "stamp" and end is not None:
        return Value(type=field.type, value=end)
    if not isinstance(end, str) or not moment_type([end]):
        raise ValueError
    return words(str(datetime.fromisoformat(end).date() + margin))
