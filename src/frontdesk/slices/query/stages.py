"""A checked query: its columns, its groups and its order. Each `then` is one more stage."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlglot import exp

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.grids import distinct
from frontdesk.slices.query import limits, texts
from frontdesk.slices.query.aggregates import for_each_row
from frontdesk.slices.query.calendar import Clock
from frontdesk.slices.query.casts import field_at
from frontdesk.slices.query.checking import Checker, Drawn
from frontdesk.slices.query.conversions import coerce
from frontdesk.slices.query.groups import check_single, group_keys
from frontdesk.slices.query.names import among, relation_at
from frontdesk.slices.query.nodes import (
    TRUE,
    Aggregate,
    Direction,
    Node,
    Window,
    all_of,
    contains,
    is_constant,
)
from frontdesk.slices.query.ordering import directed, sample_of
from frontdesk.slices.query.parsing import DOT, Parsed, parse, parse_list
from frontdesk.slices.query.relations import Column, Path, Relation, dotted
from frontdesk.slices.query.request import Query
from frontdesk.slices.query.windows import each_row_once

Order = list[tuple[Node, Direction]]
_WORD = re.compile(r"[^\W\d]\w*")
_PLAIN_CALL = re.compile(r"[^\W\d]\w*\([\w\s.\",']*\)|count\(\*\)", re.IGNORECASE)
_NAME_CHARS = 60


@dataclass(frozen=True, slots=True)
class Output:
    name: str
    node: Node
    formula: str
    fuller_name: str | None = None
    """For when another column has the same name."""


@dataclass(frozen=True, slots=True)
class Stage:
    source: Relation
    outputs: Sequence[Output]
    where: Node
    keys: Sequence[Node] | None
    """None if the rows are not grouped."""
    having: Node
    order: Order
    query: Query

    @property
    def nodes(self) -> list[Node]:
        """All that is worked out after `where`."""
        return [*(each.node for each in self.outputs), self.having, *(n for n, _ in self.order)]


class Result(Relation):
    """A stage's rows, as the next one sees them."""

    def __init__(self, stage: Stage) -> None:
        super().__init__("The result before then", list(map(_column, enumerate(stage.outputs))))
        self.stage = stage


def _column(numbered: tuple[int, Output]) -> Column:
    index, output = numbered
    node = output.node
    return Column(
        output.name,
        f"c{index}",
        node.type,
        scale=node.scale,
        format=node.format,
        growth=max(1, texts.growth(node)),
        formula=output.formula,
        sample=sample_of(node),
    )


def plan(
    root: Relation, queries: Sequence[Query], clock: Clock, constants: Mapping[str, Node] = {}
) -> tuple[list[Stage], Drawn]:
    drawn = Drawn()
    stages: list[Stage] = []
    for query in queries:
        source = Result(stages[-1]) if stages else root
        prefix = "then." * len(stages)
        stages.append(_stage(query, Checker(source, clock, drawn, constants), prefix))
    return stages, drawn


@contextmanager
def _about(part: str, formula: str = "") -> Iterator[None]:
    try:
        yield
    except BadArguments as error:
        shown = formula if len(formula) <= 60 else formula[:60] + "…"
        place = f"{part} `{shown}`" if shown and shown.isprintable() else part
        raise BadArguments(f"{place}: {error}") from None


def _stage(query: Query, check: Checker, prefix: str) -> Stage:
    outputs = _outputs(query, check, prefix)
    check = replace(check, aliases={each.name: each.node for each in outputs})
    with _about(f"{prefix}where"):
        where = for_each_row(_condition(check, query.where))
        check_single(where)
    check = replace(check, aliases_first=True)
    with _about(f"{prefix}having"):
        having = _condition(check, query.having)
    order: Order = []
    for text in query.order:
        with _about(f"{prefix}order", text):
            order += [_ordering(check, each, outputs) for each in parse_list(text)]
    stage = Stage(check.root, outputs, where, None, having, order, query)
    with _about(f"{prefix}select"):
        stage = _grouped(stage)
    with _about(f"{prefix}order"):
        return replace(stage, order=_whole_order(stage))


def _outputs(query: Query, check: Checker, prefix: str) -> list[Output]:
    outputs: list[Output] = []
    aliases: dict[str, Node] = {}
    check = replace(check, aliases=aliases)
    for text in query.select:
        with _about(f"{prefix}select", text):
            for parsed in parse_list(text):
                outputs += _every_field(check, parsed) or [_output(check, parsed)]
                if parsed.alias:
                    aliases[parsed.alias] = outputs[-1].node
            if len(outputs) > limits.COLUMNS * 5:
                raise BadArguments("There are too many columns. Name those that you need.")
    repeats = Counter(each.name for each in outputs)
    names = [(repeats[each.name] > 1 and each.fuller_name) or each.name for each in outputs]
    return [replace(each, name=name) for each, name in zip(outputs, distinct(names), strict=True)]


def _every_field(check: Checker, parsed: Parsed) -> list[Output]:
    tree = parsed.tree
    paths: list[Path] = []
    if type(tree) is exp.Star and not any(tree.args.values()):
        paths = [(check.root.step(name),) for name in check.root.implied] or [()]
    elif type(tree) is exp.Column and tree.name.endswith(f"{DOT}*"):
        found = check.find(tree.name.split(DOT))
        paths = [found.path] if found else []
    outputs = [
        Output(
            column.name,
            _typed(check.member(path, column)),
            dotted(path, column.name),
            dotted(path, column.name).replace(".", "_"),
        )
        for path in paths
        for column in relation_at(check.root, path).columns
    ]
    if paths and not outputs:
        raise BadArguments("There are no fields. Say what to work out.")
    return outputs


def _typed(node: Node) -> Node:
    return coerce(node, "text") if node.type == "null" else node


def _output(check: Checker, parsed: Parsed) -> Output:
    if parsed.direction != Direction():
        raise BadArguments("A direction belongs in order.")
    node = _typed(check(parsed.tree))
    if parsed.alias:
        return Output(parsed.alias[:200], node, parsed.text)
    if type(parsed.tree) is not exp.Column:
        return Output(_name_for(parsed.text), node, parsed.text)
    parts = parsed.tree.name.split(DOT)
    found = check.find(parts)
    name = found.member.name if found and found.member else parts[-1]
    return Output(name, node, ".".join(parts), "_".join([*parts[:-1], name]))


def _name_for(formula: str) -> str:
    """`sum_price` for a plain call. Any other formula is its own name."""
    found = _PLAIN_CALL.fullmatch(formula)
    name = "_".join(_WORD.findall(formula)) if found else " ".join(formula.split())
    return name[:_NAME_CHARS]


def _condition(check: Checker, text: str | None) -> Node:
    node = check.condition(parse(text)) if text else TRUE
    if contains(node, Window):
        raise BadArguments("A window cannot be here. Select it with a name, and filter in then.")
    return node


def _ordering(check: Checker, parsed: Parsed, outputs: Sequence[Output]) -> tuple[Node, Direction]:
    if parsed.alias:
        raise BadArguments("Only asc, desc, nulls first or nulls last can follow the formula.")
    if parsed.tree.is_int:
        if parsed.text not in map(str, range(1, len(outputs) + 1)):
            raise BadArguments(f"There are {len(outputs)} columns to order by.")
        return directed(outputs[int(parsed.text) - 1].node, parsed.direction)
    earlier = {each.formula: each for each in check.root.columns if each.formula}
    written = among(parsed.text, earlier) if type(parsed.tree) is not exp.Column else None
    node = field_at((), earlier[written]) if written else check(parsed.tree)
    return directed(_typed(node), parsed.direction)


def _grouped(stage: Stage) -> Stage:
    if any(contains(node, Aggregate) for node in stage.nodes):
        selected = [each.node for each in stage.outputs]
        return replace(stage, keys=group_keys(stage.source, selected, stage.nodes))
    for node in stage.nodes:
        check_single(node)
    return replace(
        stage,
        outputs=[replace(each, node=each_row_once(each.node)) for each in stage.outputs],
        order=[(each_row_once(node), direction) for node, direction in stage.order],
        where=all_of([stage.where, stage.having]),
        having=TRUE,
    )


def _whole_order(stage: Stage) -> Order:
    """Ties are broken by the other columns, so that a limit takes the same rows everywhere."""
    selected = [each.node for each in stage.outputs]
    order = list(stage.order)
    if stage.query.distinct and any(node not in selected for node, _ in order):
        raise BadArguments("With distinct, rows can only be ordered by what is selected.")
    if not order and stage.keys is None and isinstance(stage.source, Result):
        order = _inherited(stage.source)
        order = [term for term in order if term[0] in selected or not stage.query.distinct]
    if stage.keys is not None:
        order += [(node, Direction()) for node in stage.keys]
    elif order or stage.query.distinct:
        order += [(node, Direction()) for node in selected]
    if stage.query.distinct:
        order = [term for term in order if term[0] in selected]
    first = dict(reversed(order))
    return [
        (node, first[node]) for node in dict.fromkeys(n for n, _ in order) if not is_constant(node)
    ]


def _inherited(source: Result) -> Order:
    nodes = [each.node for each in source.stage.outputs]
    return [
        (field_at((), source.columns[nodes.index(node)]), direction)
        for node, direction in source.stage.order
        if node in nodes
    ]
