"""Reading runs, with their files and the chunks of replies under way."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Text, bindparam, cast, exists, func, select

from frontdesk.core.attachments import File
from frontdesk.core.wire import new_id
from frontdesk.store import conversations, tables, versions
from frontdesk.store.prepared import Prepared
from frontdesk.store.records import Chunk, Conversation, Run, select_as

_c = tables.runs.c
_chunk = tables.chunks.c
_lease = tables.leases.c
_ALL = select_as(Run, tables.runs)
_BY_ID = Prepared(_ALL.where(_c.id == bindparam("id")))
_BY_KEY = Prepared(
    _ALL.where(
        _c.team == bindparam("team"),
        _c.user_id == bindparam("user"),
        _c.idempotency_key == bindparam("key"),
    )
)
_OF_CONVERSATION = _ALL.where(_c.conversation_id == bindparam("id"))
_AT_SEQS = _OF_CONVERSATION.where(_c.seq.in_(bindparam("seqs", expanding=True))).order_by(_c.seq)
_SIZES = (
    select(_c.seq, func.length(cast(_c.marks, Text)) + func.length(_c.text))
    .where(_c.conversation_id == bindparam("id"), _c.seq < bindparam("before"))
    .order_by(_c.seq.desc())
    .limit(bindparam("limit"))
)
_CURRENT_SIZES = _SIZES.where(~_c.shelved)
_SIZES_AMONG = _SIZES.where(_c.seq.in_(bindparam("seqs", expanding=True)))
_IN_SPAN = (
    _OF_CONVERSATION.where(_c.created_at.between(bindparam("since"), bindparam("until")))
    .order_by(_c.created_at.desc())
    .limit(500)
)
_PROGRESS = select(_c.id, _c.epoch, _c.status).where(_c.id.in_(bindparam("ids", expanding=True)))
_CHUNKS = Prepared(
    select(tables.chunks)
    .where(_chunk.run_id == bindparam("id"), _chunk.epoch == bindparam("epoch"))
    .where(_chunk.reach > bindparam("reach"))
    .order_by(_chunk.reach)
)
_ACTIVE = Prepared(
    select(_lease.run_id).where(_lease.conversation_id == bindparam("id")).order_by(_lease.seq)
)
_END = 2**62
_PAGE_CHARS = 4_000_000


class Turns(NamedTuple):
    """Which of a conversation's turns to show."""

    most: int
    version: str | None = None
    """A run to show the path through. Otherwise the current path."""
    every_version: bool = False


def get(connection: Connection, run_id: str) -> Run | None:
    row = _BY_ID.first(connection, id=run_id)
    return Run(*row) if row else None


def locate(connection: Connection, run_id: str) -> tuple[Run, Conversation] | None:
    run = get(connection, run_id)
    conversation = conversations.get(connection, run.conversation_id) if run else None
    return (run, conversation) if run and conversation else None


def by_key(connection: Connection, team: str, user_id: str, key: str) -> Run | None:
    row = _BY_KEY.first(connection, team=team, user=user_id, key=key)
    return Run(*row) if row else None


def page(
    connection: Connection, conversation_id: str, turns: Turns, before: int | None
) -> tuple[list[Run], int | None]:
    """The last of `turns` below the `seq` `before`, oldest first, and the next page's `before`.

    Replies with large tables end a page early, so that it fits in memory.
    """
    before = min(before or _END, _END)
    values: dict[str, object] = {"id": conversation_id, "limit": turns.most + 1, "before": before}
    query = _SIZES if turns.every_version else _CURRENT_SIZES
    if turns.version:
        path = sorted(versions.path_through(connection, conversation_id, turns.version))
        values["seqs"] = [seq for seq in path if seq < before][-turns.most - 1 :]
        query = _SIZES_AMONG
    sizes = connection.execute(query, values).all()
    seqs: list[int] = []
    chars = 0
    for seq, size in sizes[: turns.most]:
        chars += size
        if seqs and chars > _PAGE_CHARS:
            break
        seqs.append(seq)
    rows = connection.execute(_AT_SEQS, {"id": conversation_id, "seqs": seqs})
    return [Run(*row) for row in rows], seqs[-1] if len(sizes) > len(seqs) else None


def questions_before(connection: Connection, run: Run, limit: int) -> list[str]:
    """The last messages on the way to `run`, oldest first."""
    path = versions.path_through(connection, run.conversation_id, run.id)
    seqs = path[: path.index(run.seq)][-limit:]
    query = select(_c.message).where(_c.conversation_id == run.conversation_id, _c.seq.in_(seqs))
    return list(connection.scalars(query.order_by(_c.seq)))


def around(
    connection: Connection, conversation_id: str, ids: Collection[str], since: int, until: int
) -> list[Run]:
    """Those of a conversation's runs that have one of `ids` or began in a span, oldest first."""
    values = {"id": conversation_id, "since": since, "until": min(until, _END)}
    found = {row.id: Run(*row) for row in connection.execute(_IN_SPAN, values)}
    missing = [run_id for run_id in ids if run_id not in found]
    if missing:
        for row in connection.execute(_ALL.where(_c.id.in_(missing))):
            if row.conversation_id == conversation_id:
                found[row.id] = Run(*row)
    return sorted(found.values(), key=lambda run: run.seq)


def active(connection: Connection, conversation_id: str) -> Sequence[str]:
    """The ids of the runs that have not ended, in the order of the queue."""
    return [run_id for (run_id,) in _ACTIVE.rows(connection, id=conversation_id)]


def any_active(connection: Connection, run_ids: Sequence[str]) -> bool:
    return bool(connection.scalar(select(exists().where(_lease.run_id.in_(run_ids)))))


def file(connection: Connection, file_id: str) -> tuple[str, bytes] | None:
    """A file's run id and its bytes."""
    files = tables.files.c
    row = connection.execute(select(files.run_id, files.data).where(files.id == file_id)).first()
    return (row.run_id, row.data) if row else None


def copies_of_files(connection: Connection, run: Run) -> list[File]:
    """A run's attachments under new ids, for another run to hold."""
    copies = []
    for about in run.request.attachments:
        found = file(connection, about.id) if about.id else None
        copy = about.model_copy(update={"id": new_id() if found else None})
        copies.append(File(copy, found[1] if found else b""))
    return copies


def chunks(connection: Connection, run_id: str, epoch: str, reach: int = 0) -> list[Chunk]:
    rows = _CHUNKS.rows(connection, id=run_id, epoch=epoch, reach=reach)
    return [Chunk(*row) for row in rows]


def news(
    connection: Connection, known: dict[str, tuple[str, int]]
) -> dict[str, Run | tuple[str, list[Chunk]] | None]:
    """For each run id with the epoch and reach known of it, what has been stored since.

    That is the whole run if it has ended, its epoch and new chunks if not, and None if it is gone.
    """
    found: dict[str, Run | tuple[str, list[Chunk]] | None] = dict.fromkeys(known)
    for run_id, epoch, status in connection.execute(_PROGRESS, {"ids": list(known)}).all():
        if status in ("queued", "running"):
            known_epoch, reach = known[run_id]
            start = reach if epoch == known_epoch else 0
            found[run_id] = epoch, chunks(connection, run_id, epoch, start)
        else:
            found[run_id] = get(connection, run_id)
    return found
