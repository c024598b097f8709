"""A function's call, with any `distinct`, `within group`, `filter` and `over`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import functions, syntax
from frontdesk.slices.query.aggregates import AGGREGATES, aggregated, far_keys, over_rows
from frontdesk.slices.query.names import among, nearest, relation_at
from frontdesk.slices.query.nodes import TRUE, Direction, Node, whole
from frontdesk.slices.query.ordering import directed
from frontdesk.slices.query.parsing import CALL, DOT
from frontdesk.slices.query.relations import Path
from frontdesk.slices.query.windows import MOST_ROWS_AWAY, WINDOWS, Over, over_window, windowed
lazy from frontdesk.slices.query.checking import Checker

_KNOWN = (*AGGREGATES, *WINDOWS, *functions.FUNCTIONS, "extract", "substring", "trim", "now")
_INSTEAD = {
    "age": "age only works inside extract(year from age(a, b)). a - b gives days.",
    "generate_series": "generate_series only works alone in the select of compute, with no from.",
    "array_agg": "Use string_agg(x, ', ').",
    "group_concat": "Use string_agg(x, ', ').",
    "strftime": "Use date_trunc, extract or to_char.",
    "datediff": "A date minus a date is days.",
    "ifnull": "Use coalesce.",
    "if": "Use case when.",
    "make_interval": "Use n * interval '1 day'.",
    "json_extract": "Use doc->>'key'.",
    "max_by": "Select first_value(x) over (partition by ... order by y desc), with distinct.",
    "mode": "Group by the field, order by count(*) desc and limit to 1.",
    "percentile_disc": "Use percentile_cont or median.",
    "unnest": "Count each item apart, as in count(*) filter (where 'a' = any(tags)).",
    "exists": "Use count(link) filter (where ...) > 0.",
}
_INSTEAD |= {unit: f"Use extract({unit} from x)." for unit in ("year", "month", "day")}


@dataclass(slots=True)
class _Written:
    name: str = ""
    args: list[Any] = field(default_factory=list)
    distinct: bool = False
    order: list[Any] = field(default_factory=list)
    condition: Any = None
    window: exp.Window | None = None


def _call(check: Checker, tree: exp.Expr) -> Node:
    written = _taken_apart(tree)
    name = written.name
    if name in AGGREGATES:
        return _aggregate(check, written)
    if name not in _KNOWN:
        near = nearest(name, _KNOWN)
        hint = f"Did you mean {' or '.join(near)}?" if near else f"There are: {', '.join(_KNOWN)}."
        raise BadArguments(f"There is no function {name[:40]}. {_INSTEAD.get(name, hint)}")
    if written.distinct or written.order or written.condition:
        raise BadArguments(f"{name} is not an aggregate, and takes no distinct, order or filter.")
    if (name in WINDOWS) != bool(written.window):
        raise BadArguments(f"{name} {'takes no' if written.window else 'needs'} over (...).")
    if written.window:
        return windowed(name, list(map(check, written.args)), _over(check, written.window))
    if name == "now" and not written.args:
        return syntax.now(check, tree)
    if name == "date_part" and len(written.args) == 2:
        return syntax.part_of(check, check(written.args[0]), written.args[1])
    if name not in functions.FUNCTIONS:
        raise BadArguments(f"This form of {name} is not supported.")
    return functions.apply(name, list(map(check, written.args)))


def _taken_apart(tree: exp.Expr) -> _Written:
    written = _Written()
    if isinstance(tree, exp.Window):
        written.window = tree
        tree = tree.this
    if isinstance(tree, exp.Filter):
        written.condition = tree.expression.this
        tree = tree.this
    within = tree.expression if isinstance(tree, exp.WithinGroup) else None
    if isinstance(tree, exp.WithinGroup):
        tree = tree.this
    if type(tree) is not exp.Anonymous or not tree.name.startswith(CALL):
        raise BadArguments("filter and over must follow an aggregate's own brackets.")
    written.name = tree.name.removeprefix(CALL)
    args = list(tree.expressions)
    if args and isinstance(args[-1], exp.Order):
        written.order = args[-1].expressions
        args[-1] = args[-1].this
    if len(args) == 1 and isinstance(args[0], exp.Distinct):
        syntax.only(args[0], ["expressions"])
        written.distinct = True
        args = list(args[0].expressions)
    written.args = args
    if within:
        terms = within.expressions
        if written.name in _INSTEAD:
            return written
        if written.name != "percentile_cont" or len(terms) != 1 or terms[0].args.get("desc"):
            raise BadArguments("Only percentile_cont takes within group, with one rising order.")
        written.args = [terms[0].this, *args]
    return written


def _aggregate(check: Checker, written: _Written) -> Node:
    inside = check if written.window else check.preferring_fields()
    is_count = written.name == "count" and len(written.args) == 1
    rows = _rows(inside, written) if is_count else None
    args = [rows] if rows else list(map(inside, written.args))
    condition = inside.condition(written.condition) if written.condition else TRUE
    distinct = written.distinct and not rows
    if written.window:
        gather = over_window(_over(check, written.window), condition, distinct)
    else:
        gather = over_rows(check.base, condition, distinct, _order(inside, written.order))
    return aggregated(written.name, args, gather)


def _rows(check: Checker, written: _Written) -> Node | None:
    """What stands for a whole row in `count(*)` and `count(sales)`."""
    (tree,) = written.args
    if type(tree) is exp.Star:
        syntax.only(tree, ())
        if written.distinct:
            raise BadArguments("count(distinct ...) needs a field.")
        return whole(1)
    if type(tree) is not exp.Column:
        return None
    found = check.find(tree.name.split(DOT))
    if found and found.member:
        _check_not_a_link(check, found.path, tree.name.split(DOT))
    elif found:
        return far_keys(found.path)[0] if found.path else whole(1)
    is_own_name = tree.name.casefold() == check.root.name.casefold() and not check.base
    return whole(1) if is_own_name and not found else None


def _check_not_a_link(check: Checker, path: Path, parts: list[str]) -> None:
    owner = relation_at(check.root, path)
    step = among(parts[-1], owner.step_names())
    is_qualified = len(parts) > len(path) - len(check.base) + 1
    if step and not is_qualified and owner.step(step).many:
        of_field = ".".join([*parts[:-1], owner.name, parts[-1]])
        raise BadArguments(
            f"{step} is both a link and a field. Write count({'.'.join(parts)}.*) for the link's"
            f" rows, or count({of_field}) for the field."
        )


def _over(check: Checker, window: exp.Window) -> Over:
    check = check.preferring_fields()
    partition = [check(each) for each in window.args.get("partition_by") or ()]
    order = _order(check, window.args["order"].expressions if window.args.get("order") else [])
    spec = window.args.get("spec")
    return Over(partition, order, _frame(check, spec) if spec else "")


def _order(check: Checker, terms: list[Any]) -> list[tuple[Node, Direction]]:
    order = []
    for term in terms:
        syntax.only(term, ["this", "desc", "nulls_first"])
        direction = Direction(bool(term.args.get("desc")), bool(term.args.get("nulls_first")))
        order.append(directed(check(term.this), direction))
    return order


def _frame(check: Checker, spec: exp.WindowSpec) -> str:
    syntax.only(spec, ["kind", "start", "start_side", "end", "end_side"])
    start = _bound(check, spec.args.get("start"), spec.args.get("start_side"))
    end = _bound(check, spec.args.get("end") or "CURRENT ROW", spec.args.get("end_side"))
    if start > end or start == float("inf") or end == float("-inf"):
        raise BadArguments("A frame must start before it ends.")
    kind = str(spec.args.get("kind")).upper()
    is_counted = any(0 < abs(each) < float("inf") for each in (start, end))
    if kind not in ("ROWS", "RANGE") or (kind == "RANGE" and is_counted):
        raise BadArguments("A frame counts rows, as in rows between 6 preceding and current row.")
    return f"{kind} BETWEEN {_spelled(start)} AND {_spelled(end)}"


def _bound(check: Checker, amount: Any, side: str | None) -> float:
    if amount == "CURRENT ROW":
        return 0
    sign = {"PRECEDING": -1, "FOLLOWING": 1}.get(str(side).upper())
    if sign is None:
        raise BadArguments("A frame's bound is current row, or so many preceding or following.")
    if amount == "UNBOUNDED":
        return sign * float("inf")
    return sign * functions.written_count(check(amount), "A frame's bound", 0, MOST_ROWS_AWAY)


def _spelled(bound: float) -> str:
    if bound == 0:
        return "CURRENT ROW"
    amount = "UNBOUNDED" if abs(bound) == float("inf") else int(abs(bound))
    return f"{amount} {'PRECEDING' if bound < 0 else 'FOLLOWING'}"


FORMS: dict[type, tuple[Callable[..., Node], frozenset[str]]] = {
    exp.Anonymous: syntax.form(_call, "this expressions"),
    exp.Filter: syntax.form(_call, "this expression"),
    exp.WithinGroup: syntax.form(_call, "this expression"),
    exp.Window: syntax.form(_call, "this partition_by order spec over"),
}
