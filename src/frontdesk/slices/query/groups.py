"""Which formulas have one value in a row, and which in a group."""

from collections.abc import Iterator, Sequence

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.names import relation_at
from frontdesk.slices.query.nodes import Aggregate, Node, Ref, Window, contains, is_constant, walk
from frontdesk.slices.query.relations import Path, Relation, dotted, fans_out


def check_single(node: Node) -> None:
    for each in walk(node, skip=Aggregate):
        if isinstance(each, Ref) and fans_out(each.path):
            name = dotted(each.path, each.column.name)
            last = max(end for end, step in enumerate(each.path) if step.many)
            rows = dotted(each.path[: last + 1])
            raise BadArguments(
                f"{name} has many values for one row, so it must be inside an aggregate, such as"
                f" max({name}) or count({rows}) filter (where {name} = ...) > 0. Or read"
                f" {each.path[last].target.name} and follow its links."
            )


def group_keys(root: Relation, selected: Sequence[Node], used: Sequence[Node]) -> list[Node]:
    """The selects without an aggregate, and any other field that they determine."""
    for node in used:
        check_single(node)
    plain = [node for node in selected if not contains(node, (Aggregate, Window))]
    keys = list(dict.fromkeys(node for node in plain if not is_constant(node)))
    loose = [ref for node in used for ref in _loose(node, keys)]
    for ref in loose:
        if not _is_determined(root, ref.path, keys):
            name = dotted(ref.path, ref.column.name)
            raise BadArguments(
                f"Rows are grouped, and {name} may differ within a group. Select it too, or put"
                f" it in an aggregate such as min({name})."
            )
    return list(dict.fromkeys([*keys, *loose]))


def _loose(node: Node, keys: Sequence[Node]) -> Iterator[Ref]:
    if isinstance(node, Aggregate) or node in keys:
        return
    if isinstance(node, Ref):
        yield node
    for each in node.args:
        yield from _loose(each, keys)


def _is_determined(root: Relation, path: Path, keys: Sequence[Node]) -> bool:
    """By the key of its own row, or of a row that links to it."""

    def grouped_at(place: Path) -> set[str]:
        return {key.column.name for key in keys if isinstance(key, Ref) and key.path == place}

    if any(grouped_at(path).issuperset(key) for key in relation_at(root, path).keys()):  # noqa: SIM118
        return True
    if not path:
        return False
    by_link = grouped_at(path[:-1]).issuperset(each.name for each in path[-1].near)
    return by_link or _is_determined(root, path[:-1], keys)
