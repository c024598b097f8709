"""Arithmetic, comparisons and choices, typed."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from decimal import Context, Decimal

from frontdesk.core.reads import Format
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import times
from frontdesk.slices.query.casts import cast, exact
from frontdesk.slices.query.conversions import (
    as_moment,
    as_number,
    coerce,
    number,
    one_of,
    places,
    unified,
    written_date,
)
from frontdesk.slices.query.nodes import (
    MOMENTS,
    NUMBERS,
    Call,
    Node,
    Own,
    Ref,
    Value,
    call,
    like,
    whole,
    written_value,
)
from frontdesk.slices.query.ordering import for_order, holds_numbers
from frontdesk.slices.query.relations import Type
from frontdesk.slices.query.samples import moment_type

_EXACT = Context(prec=200)
_FOLDS = {"add": _EXACT.add, "subtract": _EXACT.subtract, "multiply": _EXACT.multiply}
_TESTS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_POWERS_OF_TEN = {10**exponent: exponent for exponent in range(1, 13)}


def arithmetic(op: str, left: Node, right: Node) -> Node:
    if "time" in (left.type, right.type):
        return times.with_time_of_day(op, left, right)
    if {left.type, right.type} & {*MOMENTS, "interval"}:
        return times.arithmetic(op, left, right)
    left = as_number(left)
    right = as_number(right)
    format = _format(op, left, right)
    if op == "divide" and isinstance(right, Value) and right.value in _POWERS_OF_TEN:
        # Cents stay exact as dollars.
        share = Decimal(1).scaleb(-_POWERS_OF_TEN[right.value])
        return arithmetic("multiply", left, number(str(share)))
    if op == "modulo":
        left = exact(left)
        right = exact(right)
    if "float" in (left.type, right.type):
        args = (coerce(left, "float"), coerce(right, "float"))
        return Call(op=op, type="float", args=args, format=format)
    if op == "divide":
        return Call(op=op, type="float", args=(left, right), format=format)
    if op in _FOLDS and None not in (written_value(left), written_value(right)):
        return number(str(_FOLDS[op](written_value(left), written_value(right))))
    type: Type = "integer" if left.type == right.type == "integer" else "decimal"
    scale = _scale(op, left, right) if type == "decimal" else None
    return Call(op=op, type=type, args=(left, right), scale=scale, format=format)


def _scale(op: str, left: Node, right: Node) -> int | None:
    first = places(left)
    second = places(right)
    if first is None or second is None:
        return None
    return first + second if op == "multiply" else max(first, second)


def _format(op: str, left: Node, right: Node) -> Format | None:
    if op in ("add", "subtract"):
        formats = {each.format for each in (left, right) if not isinstance(each, Value)}
        return formats.pop() if formats in ({"money"}, {"percent"}) else None
    if op == "divide":
        return "money" if left.format == "money" and right.format != "money" else None
    return "money" if [left.format, right.format].count("money") == 1 else None


def negated(node: Node) -> Node:
    if node.type == "interval":
        return times.arithmetic("multiply", node, whole(-1))
    node = as_number(node)
    if isinstance(node, Value) and node.value is not None:
        value = node.value.copy_negate() if isinstance(node.value, Decimal) else -node.value
        return replace(node, value=value)
    return like(node, "negate", node)


def compare(op: str, left: Node, right: Node) -> Node:
    if isinstance(left, Value) and not isinstance(right, Value):
        return compare(_MIRRORED[op], right, left)
    is_order = op not in ("eq", "ne")
    if is_order and isinstance(left, Ref) and left.column.stored == "enum":
        raise BadArguments(f"{left.column.name} has no order of its own. List its values with in.")
    sides = [_beside(left, right, is_order), _beside(right, left, is_order)]
    return call(op, "boolean", *comparable(sides))


def _beside(node: Node, other: Node, is_order: bool) -> Node:
    """As text, '900' would be above 1000."""
    if node.type != "text" or isinstance(node, Value):
        return node
    if other.type in NUMBERS:
        # Text that is to equal a written number stays text, so that its index still serves.
        is_number = is_order or (not isinstance(other, Value) and holds_numbers(node))
        return cast(node, "decimal") if is_number else node
    if not is_order or other.type != "text" or moment_type([written_value(other) or ""]):
        return node
    is_alike = isinstance(other, Value) or for_order(other) != other
    return for_order(node) if is_alike else node


def as_existence(test: Node) -> Node:
    """Asked only whether a count is zero, a database can stop at the first row."""
    if not isinstance(test, Call) or test.op not in _TESTS:
        return test
    count, bound = test.args
    if not (isinstance(count, Own) and count.aggregate.op == "count" and _is_bit(bound)):
        return test
    outcomes = [_TESTS[test.op](each, int(bound == whole(1))) for each in (0, 1, 2)]
    exists = call("exists", "boolean", count)
    if outcomes == [False, True, True]:
        return exists
    return call("not", "boolean", exists) if outcomes == [True, False, False] else test


def comparable(nodes: Sequence[Node]) -> list[Node]:
    """Dates stay dates where they can, so that an index still serves."""
    if any(each.type == "date" for each in nodes):
        moments = [as_moment(each) for each in nodes]
        days = [written_date(each) for each in moments]
        nodes = [
            Value(type="date", value=day) if day else each
            for each, day in zip(moments, days, strict=True)
        ]
    if nodes[0].type == "boolean" and all(_is_bit(each) for each in nodes[1:]):
        return [nodes[0], *(Value(type="boolean", value=each == whole(1)) for each in nodes[1:])]
    return unified(nodes)


def _is_bit(node: Node) -> bool:
    return node in (whole(0), whole(1))


def within(node: Node, options: Sequence[Node]) -> Node:
    if not options:
        raise BadArguments("in needs a list of values.")
    return call("in", "boolean", *comparable([node, *options]))


def same(left: Node, right: Node) -> Node:
    """As `=`, but null is the same as null."""
    return call("same_as", "boolean", *comparable([left, right]))


def truth(node: Node) -> Node:
    return coerce(node, "boolean")


def logic(op: str, *nodes: Node) -> Node:
    return call(op, "boolean", *map(truth, nodes))


def case(branches: Sequence[tuple[Node, Node]], otherwise: Node | None = None) -> Node:
    outcomes = [outcome for _, outcome in branches] + ([otherwise] if otherwise else [])
    outcomes = unified(outcomes)
    pairs = zip(branches, outcomes, strict=False)
    args = [part for (test, _), outcome in pairs for part in (truth(test), outcome)]
    return one_of("case", outcomes, args + outcomes[len(branches) :])


def choose(op: str, *nodes: Node) -> Node:
    """coalesce, greatest or least."""
    options = unified(nodes if op == "coalesce" else list(map(for_order, nodes)))
    if op != "coalesce" and options[0].type == "boolean":
        return truth(choose(op, *map(as_number, options)))
    return one_of(op, options, options) if len(options) > 1 else options[0]


def at_least(node: Node, least: int) -> Node:
    """Unlike `greatest`, it keeps a null."""
    if isinstance(node, Value) and node.value is not None:
        return whole(max(node.value, least))
    return case([(compare("lt", node, whole(least)), whole(least))], node)
