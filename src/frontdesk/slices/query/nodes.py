"""A checked formula: a tree of typed values, which holds none of the model's SQL."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from frontdesk.core.reads import Format
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import limits
from frontdesk.slices.query.relations import Column, Path, Type

NUMBERS = frozenset({"integer", "decimal", "float"})
MOMENTS = frozenset({"date", "datetime"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    type: Type
    args: tuple[Node, ...] = ()
    scale: int | None = None
    """A decimal's places, where they are known."""
    format: Format | None = field(default=None, compare=False)
    size: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Aliases share their trees, so a short query can stand for a vast one.
        size = 1 + sum(each.size for each in self.args)
        if size > limits.TERMS:
            raise BadArguments(f"A formula may have at most {limits.TERMS} terms.")
        object.__setattr__(self, "size", size)


@dataclass(frozen=True, slots=True, kw_only=True)
class Value(Node):
    value: Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Ref(Node):
    """A column of the row at `path`. A `raw` one is as stored, for a join."""

    path: Path
    column: Column
    raw: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class RowNumber(Node):
    """Tells apart the rows at `path`, which may have no key."""

    path: Path


@dataclass(frozen=True, slots=True, kw_only=True)
class Call(Node):
    """`op` names a template of `Spelling`. It never comes from the model."""

    op: str


class Direction(NamedTuple):
    descending: bool = False
    nulls_first: bool = False
    as_number: bool = False
    """Text goes by the number that it holds, and only then by its characters."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Aggregate(Node):
    """Takes `operand` once from each row at `grain` that meets `condition`."""

    op: str
    grain: Path
    distinct: bool = False
    detail: Any = None
    """The share of a percentile, or the separator of joined text."""
    directions: tuple[Direction, ...] = ()

    @property
    def operand(self) -> Node:
        return self.args[0]

    @property
    def condition(self) -> Node:
        return self.args[1]

    @property
    def minds_repeats(self) -> bool:
        return self.op not in ("min", "max") and not self.distinct

    @property
    def order(self) -> list[tuple[Node, Direction]]:
        return list(zip(self.args[2:], self.directions, strict=True))


@dataclass(frozen=True, slots=True, kw_only=True)
class Own(Node):
    """An aggregate for one row alone, over the rows that `entries` lead back to.

    `outer` has the fields that it takes from outside those rows.
    """

    aggregate: Aggregate
    entries: tuple[Path, ...]
    outer: tuple[Ref, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Window(Node):
    """`args` holds the operands, then the partition, then the order."""

    op: str
    operand_count: int
    directions: tuple[Direction, ...] = ()
    frame: str = ""
    distinct: bool = False

    @property
    def operands(self) -> tuple[Node, ...]:
        return self.args[: self.operand_count]

    @property
    def partition(self) -> tuple[Node, ...]:
        return self.args[self.operand_count : len(self.args) - len(self.directions)]

    @property
    def order(self) -> list[tuple[Node, Direction]]:
        nodes = self.args[len(self.args) - len(self.directions) :]
        return list(zip(nodes, self.directions, strict=True))


TRUE = Value(type="boolean", value=True)
FALSE = Value(type="boolean", value=False)
NULL = Value(type="null", value=None)


def whole(number: int) -> Value:
    return Value(type="integer", value=number)


def words(text: str) -> Value:
    return Value(type="text", value=text)


def written_value(node: Node) -> Any:
    """None unless it is a constant."""
    return node.value if isinstance(node, Value) else None


def call(op: str, type: Type, *args: Node, scale: int | None = None) -> Call:
    return Call(op=op, type=type, args=args, scale=scale)


def like(model: Node, op: str, *args: Node) -> Call:
    """A call whose result is of the same kind as `model`."""
    return Call(op=op, type=model.type, args=args, scale=model.scale, format=model.format)


def is_call(node: Node, *ops: str) -> bool:
    return isinstance(node, Call) and node.op in ops


def not_null(node: Node) -> Node:
    return call("not_null", "boolean", node)


def only_if(condition: Node, node: Node) -> Node:
    return node if condition == TRUE else like(node, "case", condition, node)


def all_of(conditions: Iterable[Node]) -> Node:
    parts = [part for each in conditions for part in conjuncts(each)]
    if len(parts) < 2:
        return parts[0] if parts else TRUE
    return call("and", "boolean", *parts)


def conjuncts(node: Node) -> list[Node]:
    if is_call(node, "and"):
        return [part for each in node.args for part in conjuncts(each)]
    return [] if node == TRUE else [node]


def walk(node: Node, skip: type | tuple[type, ...] = ()) -> Iterator[Node]:
    """The node and all within it, but for what lies within those of the classes in `skip`."""
    waiting = [node]
    while waiting:
        each = waiting.pop()
        yield each
        if not isinstance(each, skip):
            waiting += reversed(each.args)


def contains(node: Node, kind: type | tuple[type, ...]) -> bool:
    return any(isinstance(each, kind) for each in walk(node))


def is_constant(node: Node) -> bool:
    return all(isinstance(each, Value | Call) for each in walk(node))


def mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with each of its arguments changed."""
    args = tuple(map(change, node.args))
    same = all(new is old for new, old in zip(args, node.args, strict=True))
    return node if same else replace(node, args=args)


def paths_in(*nodes: Node) -> list[Path]:
    """The rows that the nodes take values from."""
    found: dict[Path, None] = {}
    for node in nodes:
        for each in walk(node):
            if isinstance(each, Ref | RowNumber):
                found[each.path] = None
            elif isinstance(each, Own):
                found |= dict.fromkeys(entry[:-1] for entry in each.entries)
                found |= dict.fromkeys(ref.path for ref in each.outer)
    return list(found)


def refs_in(node: Node) -> Iterator[Ref]:
    """Those within a row's own aggregates too."""
    for each in walk(node):
        if isinstance(each, Ref):
            yield each
        elif isinstance(each, Own):
            yield from refs_in(each.aggregate)


def calls_in(nodes: Iterable[Node]) -> Iterator[Call]:
    """Those within a row's own aggregates too."""
    for each in (each for node in nodes for each in walk(node)):
        if isinstance(each, Call):
            yield each
        elif isinstance(each, Own):
            yield from calls_in([each.aggregate])


def only_field(node: Node) -> Ref | None:
    """The field that it is made from, if there is just one."""
    fields = set(refs_in(node))
    return fields.pop() if len(fields) == 1 else None
