"""The closed list of functions over many rows, and which rows each one counts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import texts
from frontdesk.slices.query.casts import to_text
from frontdesk.slices.query.conversions import as_number, coerce
from frontdesk.slices.query.functions import check_count
from frontdesk.slices.query.nodes import (
    NUMBERS,
    Aggregate,
    Call,
    Direction,
    Node,
    Own,
    Ref,
    Value,
    Window,
    contains,
    is_constant,
    mapped,
    paths_in,
    walk,
    whole,
)
from frontdesk.slices.query.operators import arithmetic, as_existence, choose, truth
from frontdesk.slices.query.ordering import for_order
from frontdesk.slices.query.relations import Path, dotted, fans_out, finest, starts_with

Gather = Callable[..., Node]
"""Makes an aggregate or a window of (op, operand, a model of its result, detail)."""

_SPREADS = {"variance": "var_samp", "var_samp": "var_samp", "var_pop": "var_pop"}
_SPREADS |= {"stddev": "var_samp", "stddev_samp": "var_samp", "stddev_pop": "var_pop"}
_TRUTHS = {"bool_or": "max", "bool_and": "min", "every": "min"}
AGGREGATES = (
    *("count", "sum", "avg", "min", "max", "median", "percentile_cont", "string_agg"),
    *_SPREADS,
    *_TRUTHS,
)
COUNT = Node(type="integer")


def aggregated(name: str, args: Sequence[Node], gather: Gather) -> Node:
    """In terms of count, sum, min, max, percentile, the variances and string_agg."""
    takes = 2 if name in ("percentile_cont", "string_agg") else 1
    check_count(name, args, takes, takes)
    operand = args[0]
    if name == "count":
        if operand.type == "boolean":
            operand = as_number(operand)
        return gather(name, operand, COUNT)
    if name == "string_agg":
        separator = texts.written(args[1], "The separator")
        if len(separator) > 20:
            raise BadArguments("The separator may have at most 20 characters.")
        return gather(name, to_text(operand), Node(type="text"), separator)
    if name in _TRUTHS or (name in ("min", "max") and operand.type == "boolean"):
        found = gather(_TRUTHS.get(name, name), as_number(truth(operand)), COUNT)
        if name == "bool_or" and isinstance(found, Aggregate) and fans_out(found.grain):
            found = choose("coalesce", found, whole(0))  # So that `not` keeps a row with none.
        return truth(found)
    if name in ("min", "max"):
        operand = coerce(operand, "text") if operand.type == "null" else for_order(operand)
        return gather(name, operand, operand)
    is_length = operand.type in ("interval", "time")
    operand = coerce(operand, "interval") if is_length else as_number(operand)
    format = None if operand.format == "id" else operand.format
    total = Node(type=operand.type, scale=operand.scale, format=format)
    if name == "sum":
        return gather(name, operand, total)
    if name == "avg":
        mean = arithmetic("divide", gather("sum", operand, total), gather("count", operand, COUNT))
        return replace(mean, format=format)
    if name in _SPREADS:
        variance = gather(_SPREADS[name], _as_float(operand), Node(type="float"))
        if name.startswith("var"):
            return variance
        return Call(op="sqrt", type="float", args=(variance,), format=format)
    share = 0.5 if name == "median" else _share(args[1])
    middle = Node(type="interval" if operand.type == "interval" else "float", format=format)
    return gather("percentile", _as_float(operand), middle, share)


def _as_float(node: Node) -> Node:
    return node if node.type == "interval" else coerce(node, "float")


def _share(node: Node) -> float:
    if isinstance(node, Value) and node.type in NUMBERS and 0 <= (node.value or 0) <= 1:
        return float(node.value or 0)
    raise BadArguments("A percentile is a number from 0 to 1, written out.")


def over_rows(
    base: Path, condition: Node, distinct: bool, order: Sequence[tuple[Node, Direction]] = ()
) -> Gather:
    """`base` is the row that the formula was written for."""

    def gather(op: str, operand: Node, result: Node, detail: Any = None) -> Node:
        terms = [term for term in order if op == "string_agg" and not is_constant(term[0])]
        by_text = [
            (to_text(node), way._replace(as_number=False)) for node, way in terms if distinct
        ]
        if by_text == [(operand, Direction())]:
            terms = []
        if terms and distinct:
            raise BadArguments("With distinct, string_agg can only be ordered by its own value.")
        sorters = [as_number(node) if node.type == "boolean" else node for node, _ in terms]
        if any(contains(each, Window) for each in (operand, condition, *sorters)):
            raise BadArguments("A window cannot be inside an aggregate. Aggregate it in then.")
        around = [base, *_direct_paths(operand), *_direct_paths(condition)]
        args = tuple(for_each_row(each, around) for each in (operand, condition, *sorters))
        return Aggregate(
            op=op,
            type=result.type,
            scale=result.scale,
            format=result.format,
            args=args,
            grain=_grain(paths_in(args[0]) or [base, *paths_in(args[1])]),
            distinct=distinct and op not in ("min", "max"),
            detail=detail,
            directions=tuple(way for _, way in terms),
        )

    return gather


def _direct_paths(node: Node) -> list[Path]:
    return [each.path for each in walk(node, skip=Aggregate) if isinstance(each, Ref)]


def _grain(paths: Sequence[Path]) -> Path:
    grain = finest(paths)
    if grain is None:
        names = " and ".join(dotted(path) or "this dataset" for path in paths[:4])
        raise BadArguments(
            f"One aggregate mixes rows of {names}, which do not pair one to one. Aggregate each"
            " apart, or move a condition to filter (where ...)."
        )
    return grain


def for_each_row(node: Node, around: Iterable[Path] = ((),)) -> Node:
    """Where one row's value is needed, an aggregate is over that row's own many."""
    if not isinstance(node, Aggregate):
        return as_existence(mapped(node, lambda each: for_each_row(each, around)))
    rows = [path[:end] for path in around for end in range(len(path) + 1)]
    owners = [
        row for row in rows if starts_with(node.grain, row) and fans_out(node.grain[len(row) :])
    ]
    if not owners:
        raise BadArguments(
            "Here an aggregate can only be over a link to many. To filter groups, use having. To"
            ' compare rows with a total, select it as "max(x) over () as top" and filter in then.'
            " To aggregate twice, use then."
        )
    owner = max(owners, key=len)
    found = (_entry(path, owner) for path in paths_in(node))
    entries = tuple(dict.fromkeys(entry for entry in found if entry))
    outer = [ref for ref in _refs(node) if not _entry(ref.path, owner)]
    return Own(
        type=node.type,
        scale=node.scale,
        format=node.format,
        aggregate=node,
        entries=entries,
        outer=tuple(dict.fromkeys(outer)),
    )


def _entry(path: Path, owner: Path) -> Path | None:
    """Up to the first step to many that leaves the owner's own path."""
    starts = (path[: end + 1] for end, step in enumerate(path) if step.many)
    return next((start for start in starts if not starts_with(owner, start)), None)


def _refs(node: Node) -> Iterable[Ref]:
    for each in walk(node):
        if isinstance(each, Ref):
            yield each
        elif isinstance(each, Own):
            yield from each.outer
            for entry in each.entries:
                yield from near_keys(entry)


def near_keys(path: Path) -> list[Ref]:
    """The columns from which the path's last step starts."""
    return [Ref(type=c.type, path=path[:-1], column=c, raw=True) for c in path[-1].near]


def far_keys(path: Path) -> list[Ref]:
    """The columns at which it arrives. They are null only where it found no row."""
    return [Ref(type=c.type, path=path, column=c, raw=True) for c in path[-1].far]
