"""Who runs what. Every write for a run first proves that the writer still holds its lease."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, or_, select, update

from frontdesk.core.wire import new_id
from frontdesk.store import reviews, run_rows, search, tables, usage
from frontdesk.store.prepared import Prepared
from frontdesk.store.records import Chunk, Conversation, Run
from frontdesk.store.upserts import upsert

_lease = tables.leases.c
_run = tables.runs.c
_conversation = tables.conversations.c
_BEAT = Prepared(upsert(tables.workers, beat="old.beat + 1"))
_ahead = tables.leases.alias().c
_HELD = Prepared(
    select(
        _lease.run_id,
        _lease.stop,
        exists().where(_ahead.conversation_id == _lease.conversation_id, _ahead.seq < _lease.seq),
    )
    .where(_lease.owner == bindparam("worker"))
    .with_for_update(read=True, key_share=True, of=tables.leases)
)
_MINE = (_lease.run_id == bindparam("run"), _lease.owner == bindparam("worker"))
_LOCK = Prepared(select(_lease.run_id).where(*_MINE).with_for_update())
_GIVE_UP = Prepared(delete(tables.leases).where(*_MINE))
_CHANGE_RUN = Prepared(update(tables.runs).where(_run.id == bindparam("run")))
_ADD_CHUNKS = Prepared(upsert(tables.chunks))
_DROP_CHUNKS = Prepared(delete(tables.chunks).where(tables.chunks.c.run_id == bindparam("run")))
_TOUCH = Prepared(
    update(tables.conversations)
    .where(_conversation.id == bindparam("conversation"))
    .values(revision=_conversation.revision + 1, updated_at=bindparam("now"))
)
_BEATS = Prepared(select(tables.workers))
_FREE = Prepared(
    select(_lease.run_id).where(_lease.owner.is_(None)).order_by(_lease.seq).limit(100)
)


class LeaseLost(Exception):
    """Another worker has the run, or it has ended or been deleted."""


class Lease(NamedTuple):
    stop: bool
    blocked: bool
    """An earlier run of its conversation has not ended."""


@dataclass(frozen=True, slots=True)
class Adoption:
    run: Run
    conversation: Conversation
    prompt: str
    stop: bool
    chunks: list[Chunk]


def beat(connection: Connection, worker: str) -> None:
    _BEAT.run(connection, id=worker, beat=0)


def renew(
    connection: Connection, worker: str, chunks: Sequence[Chunk], restarted: Collection[str]
) -> dict[str, Lease]:
    """Show that `worker` lives, store its new chunks, and return the leases that it holds.

    The chunks of `restarted` runs begin a new epoch.
    """
    beat(connection, worker)
    rows = _HELD.rows(connection, worker=worker)
    held = {run_id: Lease(stop, blocked) for run_id, stop, blocked in rows}
    chunks = [chunk for chunk in chunks if chunk.run_id in held]
    for chunk in chunks:
        if chunk.run_id in restarted:
            _CHANGE_RUN.run(connection, run=chunk.run_id, epoch=chunk.epoch)
            _DROP_CHUNKS.run(connection, run=chunk.run_id)
    _ADD_CHUNKS.run_each(connection, [chunk._asdict() for chunk in chunks])
    return held


def checkpoint(connection: Connection, worker: str, run_id: str, **values: Any) -> None:
    if not _LOCK.first(connection, run=run_id, worker=worker):
        raise LeaseLost
    _CHANGE_RUN.run(connection, run=run_id, **values)


def finish(
    connection: Connection,
    worker: str,
    run: Run,
    conversation: Conversation,
    tokens: usage.Tokens,
    doubts: reviews.Doubts,
) -> None:
    """Store the ended `run`. Its lease goes in the same transaction, so a run ends once."""
    if not _GIVE_UP.run(connection, run=run.id, worker=worker):
        raise LeaseLost
    answered = run.status == "completed" or bool(run.text)
    if answered or tokens.read or tokens.written:
        usage.count_tokens(connection, run.team, run.user_id, run.created_at, tokens, int(answered))
    _TOUCH.run(connection, conversation=conversation.id, now=run.ended_at)
    ending = ("status", "epoch", "delivered", "ended_at", "outcome", "memo", "marks", "text")
    _CHANGE_RUN.run(connection, run=run.id, **{name: getattr(run, name) for name in ending})
    _DROP_CHUNKS.run(connection, run=run.id)
    search.add(connection, conversation, search.Said(run.message, run.text, run.memo.taint))
    reviews.doubt(connection, run, doubts)


def ask_to_stop(connection: Connection, run_id: str) -> bool:
    query = update(tables.leases).where(_lease.run_id == run_id).values(stop=True)
    return connection.execute(query).rowcount > 0


def survey(connection: Connection) -> tuple[dict[str, int], Sequence[str]]:
    """Each worker's beat, and some of the runs that have no owner."""
    return dict(_BEATS.rows(connection)), [run_id for (run_id,) in _FREE.rows(connection)]


def retire(connection: Connection, worker: str, at_beat: int | None = None) -> None:
    """Free a worker's runs, unless it has moved on from `at_beat`."""
    query = delete(tables.workers).where(tables.workers.c.id == worker)
    if at_beat is not None:
        query = query.where(tables.workers.c.beat == at_beat)
    connection.execute(query)


def adopt(connection: Connection, worker: str, run_id: str) -> Adoption | None:
    """Take a free run. Its reply moves to a new epoch: followers may have seen more than this."""
    beat(connection, worker)
    free = or_(_lease.owner.is_(None), _lease.owner == worker)
    take = update(tables.leases).where(_lease.run_id == run_id, free).values(owner=worker)
    lease = connection.execute(take.returning(_lease.prompt, _lease.stop)).first()
    found = run_rows.locate(connection, run_id) if lease else None
    if not lease or not found:
        return None
    run, conversation = found
    stored = tables.chunks.c.run_id == run_id
    run.epoch = new_id()[:8]
    connection.execute(update(tables.chunks).where(stored).values(epoch=run.epoch))
    _CHANGE_RUN.run(connection, run=run_id, epoch=run.epoch)
    return Adoption(
        run, conversation, lease.prompt, lease.stop, run_rows.chunks(connection, run_id, run.epoch)
    )
