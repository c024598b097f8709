"""Rewrites that change no result, and give a database less to do."""

import re
from collections.abc import Sequence
from dataclasses import replace

from frontdesk.slices.query.aggregates import for_each_row
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.nodes import (
    NUMBERS,
    TRUE,
    Aggregate,
    Direction,
    Node,
    Own,
    Ref,
    contains,
    is_call,
    paths_in,
)
from frontdesk.slices.query.relations import Relation, determines

_NARROWING = re.compile(r"\b(where|join|limit)\b", re.IGNORECASE)
_MERGED_BY = {"sum": "sum", "count": "sum", "min": "min", "max": "max"}


def is_whole_table(relation: Relation) -> bool:
    """Otherwise it may be a few rows, from which an index leads to the rest far more quickly."""
    texts = [each for each in relation.statement if isinstance(each, str)]
    return bool(texts) and not any(map(_NARROWING.search, texts))


def adds_up(aggregate: Aggregate) -> bool:
    """Whether its results for parts of a group give its result for the whole."""
    return aggregate.op in _MERGED_BY and not aggregate.distinct


def of_parts(aggregate: Aggregate, part: Node) -> Aggregate:
    return replace(aggregate, op=_MERGED_BY[aggregate.op], args=(part, TRUE))


def before_the_join(aggregate: Aggregate) -> Aggregate:
    """Over a link to many, totals for each row are joined in place of all the rows themselves."""
    entry = aggregate.grain[:1]
    if not entry or not entry[0].many or not adds_up(aggregate) or contains(aggregate, Own):
        return aggregate
    paths = [(), *paths_in(aggregate)]
    if not all(determines(aggregate.grain, path) for path in paths):
        return aggregate
    if any(path[:1] != entry for path in paths[1:]):
        return aggregate
    return replace(of_parts(aggregate, for_each_row(aggregate)), grain=())


def as_stored(keys: Sequence[Node], spelling: Spelling) -> list[Node]:
    """A column keeps its statistics, and is converted once for each group and not each row."""
    return [
        replace(key, raw=True) if isinstance(key, Ref) and spelling.groups_raw(key.column) else key
        for key in keys
    ]


def by_index(node: Node, direction: Direction, spelling: Spelling) -> tuple[Node, Direction]:
    """The same order, in the form that an index has, so that "the latest ten" reads ten rows."""
    if direction.as_number:
        return node, direction
    stored = node.args[0] if is_call(node, "instant") else node
    if not isinstance(stored, Ref) or (stored is not node and stored.column.zone != "UTC"):
        return node, direction
    column = stored.column
    if column.stored and (column.stored, column.type) != ("stamp", "date"):
        return node, direction
    if column.is_loose:
        # A blank or zero date is least, so it comes last only when the latest come first.
        is_latest_first = column.type not in NUMBERS and direction == Direction(descending=True)
        # Other text is greatest, but showing it leads to a second, fenced run.
        is_right = is_latest_first and not spelling.fenced
        return (replace(stored, raw=True) if is_right else node), direction
    if column.never_null and not stored.path:
        direction = direction._replace(nulls_first=direction.descending != spelling.nulls_are_least)
    return stored, direction
