"""The closed list of functions with `over`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.aggregates import COUNT, Gather, far_keys
from frontdesk.slices.query.conversions import coerce, unified
from frontdesk.slices.query.functions import check_count, written_count
from frontdesk.slices.query.nodes import (
    Direction,
    Node,
    Value,
    Window,
    call,
    is_call,
    is_constant,
    mapped,
    not_null,
    only_if,
    paths_in,
    whole,
)
from frontdesk.slices.query.operators import arithmetic, case, compare
from frontdesk.slices.query.relations import finest

_RANKS = ("rank", "dense_rank", "row_number")
_SHARES = ("percent_rank", "cume_dist")
WINDOWS = (*_RANKS, *_SHARES, "ntile", "lag", "lead", "first_value", "last_value")
MOST_ROWS_AWAY = 1_000_000


class Over(NamedTuple):
    partition: Sequence[Node] = ()
    order: Sequence[tuple[Node, Direction]] = ()
    frame: str = ""

    def window(self, op: str, result: Node, *operands: Node) -> Window:
        order = [term for term in self.order if not is_constant(term[0])]
        partition = [each for each in self.partition if not is_constant(each)]
        return Window(
            op=op,
            type=result.type,
            scale=result.scale,
            format=result.format,
            args=(*operands, *partition, *(node for node, _ in order)),
            operand_count=len(operands),
            directions=tuple(direction for _, direction in order),
            frame=self.frame,
        )


def windowed(name: str, args: Sequence[Node], over: Over) -> Node:
    if name in ("first_value", "last_value"):
        check_count(name, args, 1, 1)
        (operand,) = unified(args)
        return over.window(name, operand, operand)
    over = over._replace(frame="")
    if name in ("lag", "lead"):
        return _neighbour(name, args, over)
    if name == "ntile":
        check_count(name, args, 1, 1)
        written_count(args[0], "The number of tiles", 1, MOST_ROWS_AWAY)
        return over.window(name, COUNT, *args)
    check_count(name, args, 0, 0)
    return over.window(name, Node(type="float") if name in _SHARES else COUNT)


def _neighbour(name: str, args: Sequence[Node], over: Over) -> Node:
    check_count(name, args, 1, 3)
    (operand,) = unified(args[:1])
    away = whole(written_count(args[1], "The offset", 0, MOST_ROWS_AWAY) if args[1:] else 1)
    found = over.window(name, operand, operand, away)
    if len(args) < 3:
        return found
    # MariaDB takes no default.
    return case([(not_null(over.window(name, COUNT, whole(1), away)), found)], args[2])


def over_window(over: Over, condition: Node, distinct: bool) -> Gather:
    def gather(op: str, operand: Node, result: Node, detail: Any = None) -> Node:
        operand = only_if(condition, operand)
        if op == "string_agg":
            raise BadArguments("string_agg cannot have over.")
        if op == "percentile":
            if over.order or over.frame or distinct:
                raise BadArguments("A median with over can only have partition by.")
            return over.window("plain_sum", result, weighted(operand, detail, over.partition))
        if distinct and over.frame:
            raise BadArguments("distinct cannot go with a frame of rows.")
        if distinct:
            operand = _first_only(operand, [operand], over)
        return replace(over.window(op, result, operand), distinct=distinct)

    return gather


def _first_only(operand: Node, same: Sequence[Node], over: Over) -> Node:
    place = Over([*over.partition, *same], over.order).window("row_number", COUNT)
    return only_if(compare("eq", place, whole(1)), operand)


def weighted(operand: Node, share: float, partition: Sequence[Node]) -> Node:
    """Its sum is the percentile: only the one or two values next to that have any weight."""
    place = Over(partition, [(operand, Direction())]).window("row_number", COUNT)
    count = Over(partition).window("count", COUNT, operand)
    last = arithmetic("subtract", count, whole(1))
    wanted = arithmetic("multiply", last, Value(type="float", value=share))
    offset = arithmetic("subtract", arithmetic("subtract", place, whole(1)), wanted)
    weight = arithmetic("subtract", whole(1), call("abs", "float", offset))
    product = call("multiply", "float", operand, coerce(weight, "float"))
    return only_if(compare("gt", weight, whole(0)), product)


def each_row_once(node: Node) -> Node:
    """Over ungrouped rows, a window's sum of a linked row's field would count that row again."""
    node = mapped(node, each_row_once)
    if not isinstance(node, Window) or node.frame or node.distinct:
        return node
    if node.op not in ("sum", "count", "var_samp", "var_pop"):
        return node
    (operand,) = node.operands
    paths = paths_in(operand.args[1] if _is_filtered(operand) else operand)
    grain = finest(paths) if paths else None
    if not grain:
        return node
    same = [*far_keys(grain), not_null(operand)]
    once = _first_only(operand, same, Over(node.partition, node.order))
    return replace(node, args=(once, *node.args[1:]))


def _is_filtered(node: Node) -> bool:
    return is_call(node, "case") and len(node.args) == 2
