"""Queries for agent sessions, whose turns may lie in those that they were forked from."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, and_, exists, insert, or_, select, update

from frontdesk.store import conversations, tables, versions
from frontdesk.store.records import Conversation, Run, row_of, select_as
from frontdesk.store.state.agents import Fork

END = 2**62
_c = tables.runs.c
_RUNS = select_as(Run, tables.runs)


def runs_named(connection: Connection, session: Conversation, ids: Collection[str]) -> list[Run]:
    query = _RUNS.where(_c.id.in_(ids), _of(session))
    return [Run(*row) for row in connection.execute(query)]


def ended_runs(
    connection: Connection, session: Conversation, limit: int, below: int = END, before: int = END
) -> list[Run]:
    """The last `limit` with a `seq` under `below` that ended `before` a time, oldest first."""
    query = _RUNS.where(_of(session), _c.seq < below, _c.ended_at < before, ~_c.shelved)
    rows = connection.execute(query.order_by(_c.seq.desc()).limit(limit))
    return [Run(*row) for row in rows][::-1]


def shelve(connection: Connection, session: Conversation, run_id: str) -> None:
    """Take a run out of history, now that another has taken its place."""
    connection.execute(update(tables.runs).where(_c.id == run_id).values(shelved=True))
    _revise(connection, session.id)


def add_ended(connection: Connection, run: Run) -> None:
    """Store a turn that no worker has carried, unless another request just has."""
    session = _revise(connection, run.conversation_id)  # This is the lock.
    same = exists().where(
        _c.conversation_id == run.conversation_id, _c.created_at == run.created_at
    )
    if session and not connection.scalar(select(same)):
        placed = replace(run, seq=session.revision, follows=versions.newest(connection, session.id))
        connection.execute(insert(tables.runs), row_of(placed))


def family(connection: Connection, session: Conversation) -> list[Conversation]:
    """A session with all its versions."""
    ids = {session.id, *session.details.inherits}
    ids.update(fork.conversation_id for fork in session.details.forks)
    found = (conversations.get(connection, each) for each in sorted(ids))
    return [each for each in found if each]


def add_fork(connection: Connection, child: Conversation, fork: Fork) -> None:
    # The first of a family is its lock, so that two forks at once both get on every list.
    first = conversations.edit(connection, next(iter(child.details.inherits)), lambda _: None)
    forks = [*first.details.forks, fork]

    def note(member: Conversation) -> None:
        member.details.forks = forks

    note(first)
    for member in family(connection, first):
        conversations.edit(connection, member.id, note)


def _revise(connection: Connection, conversation_id: str) -> Conversation | None:
    next_revision = tables.conversations.c.revision + 1
    return conversations.change(connection, conversation_id, revision=next_revision)


def _of(session: Conversation) -> ColumnElement[bool]:
    inherited = (
        and_(_c.conversation_id == conversation_id, _c.seq < below)
        for conversation_id, below in session.details.inherits.items()
    )
    return or_(_c.conversation_id == session.id, *inherited)
