"""The turns of a conversation as a tree: an edit or a retry adds a version, and deletes none.

One path through the tree is current. The runs off it are `shelved`.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from frontdesk.core.errors import NotFound
from frontdesk.store import tables
from frontdesk.store.prepared import Prepared

_c = tables.runs.c
_OURS = _c.conversation_id == bindparam("conversation")
_NODES = select(_c.id, _c.seq, _c.follows, _c.shelved).where(_OURS)
_SIBLINGS = _NODES.where(_c.follows.in_(bindparam("follows", expanding=True)))
_NEWEST = Prepared(select(_c.seq).where(_OURS).order_by(_c.seq.desc()).limit(1))
_CHANGE = update(tables.runs).where(_c.id == bindparam("run"))


class Place(NamedTuple):
    """Where a new turn goes, if not at the end of the current path."""

    how: Literal["after", "instead_of", "taking_over"]
    """With `taking_over`, a failed turn leaves its place to become the new one's version."""
    run_id: str


class _Node(NamedTuple):
    id: str
    seq: int
    follows: int
    shelved: bool


def newest(connection: Connection, conversation_id: str) -> int:
    """The end of the current path, which is always the newest run."""
    return _NEWEST.scalar(connection, conversation=conversation_id) or 0


def make_room(connection: Connection, conversation_id: str, place: Place) -> int:
    """Make the path that leads to `place` current. Returns the `seq` that the new turn follows."""
    nodes = _nodes(connection, conversation_id)
    named = _named(nodes, place.run_id)
    follows = named.seq if place.how == "after" else named.follows
    kept = set(_ancestry(nodes, follows))
    if place.how == "taking_over":
        later = _descent(nodes, named.seq)
        kept.update(later)
        follows = later[-1] if later else named.follows
        children = [node for node in nodes.values() if node.follows == named.seq]
        for child in children:
            connection.execute(_CHANGE, {"run": child.id, "follows": named.follows})
        connection.execute(_CHANGE, {"run": named.id, "follows": follows})
    changes = [
        {"run": node.id, "shelved": node.seq not in kept}
        for node in nodes.values()
        if node.shelved == (node.seq in kept)
    ]
    if changes:
        connection.execute(_CHANGE, changes)
    return follows


def path_through(connection: Connection, conversation_id: str, run_id: str) -> list[int]:
    """The `seq`s of the turns before a run, of the run, and of the newest turns after it."""
    nodes = _nodes(connection, conversation_id)
    seq = _named(nodes, run_id).seq
    return [*_ancestry(nodes, seq), *_descent(nodes, seq)]


def following(
    connection: Connection, conversation_id: str, seqs: Collection[int]
) -> dict[int, list[str]]:
    """For each of `seqs` that several turns follow, the ids of those versions, oldest first."""
    rows = connection.execute(_SIBLINGS, {"conversation": conversation_id, "follows": list(seqs)})
    found = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.seq):
        found[row.follows].append(row.id)
    return {seq: ids for seq, ids in found.items() if len(ids) > 1}


def _nodes(connection: Connection, conversation_id: str) -> dict[int, _Node]:
    rows = connection.execute(_NODES, {"conversation": conversation_id})
    return {row.seq: _Node(*row) for row in rows}


def _named(nodes: dict[int, _Node], run_id: str) -> _Node:
    for node in nodes.values():
        if node.id == run_id:
            return node
    raise NotFound("run")


def _ancestry(nodes: dict[int, _Node], seq: int) -> list[int]:
    path = []
    while seq in nodes:
        path.append(seq)
        seq = nodes[seq].follows
    return path[::-1]


def _descent(nodes: dict[int, _Node], seq: int) -> list[int]:
    # Of several versions the last wins: the current one, or else the newest.
    in_order = sorted(nodes.values(), key=lambda node: (not node.shelved, node.seq))
    next_after = {node.follows: node.seq for node in in_order}
    path = []
    while seq in next_after:
        seq = next_after[seq]
        path.append(seq)
    return path
