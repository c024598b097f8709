"""Deleting all that is stored of one user, or from before a date, a little at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select, true

from frontdesk.store import audit, conversations, search, tables, usage
from frontdesk.store.records import Conversation

_CONVERSATIONS_AT_ONCE = 20
_ENTRIES_AT_ONCE = 2_000

_conversation = tables.conversations.c
_run = tables.runs.c


@dataclass(frozen=True, slots=True)
class Scope:
    """What is in the team and meets both of the others. None is no condition."""

    team: str
    user_id: str | None = None
    before: int | None = None

    def holds(self, table: Table, time: str = "created_at") -> ColumnElement[bool]:
        whose = true() if self.user_id is None else table.c.user_id == self.user_id
        when = true() if self.before is None else table.c[time] < self.before
        return (table.c.team == self.team) & whose & when


@dataclass(frozen=True, slots=True)
class Removed:
    changed: Sequence[Conversation]
    """Those that are gone, or that have lost turns."""
    whole: bool
    files: int


def under_way(connection: Connection, scope: Scope) -> Sequence[str]:
    lease = tables.leases.c
    query = select(lease.run_id).join(tables.runs).where(scope.holds(tables.runs))
    return connection.scalars(query.order_by(lease.seq)).all()


def some_conversations(connection: Connection, scope: Scope) -> Removed | None:
    """Delete a few, or the turns of one. None once nothing is left."""
    return _whole_conversations(connection, scope) or _single_turns(connection, scope)


def some_arguments(connection: Connection, scope: Scope, after: int) -> tuple[int, int | None]:
    """Empty the next audit entries. Gives how many had content, and where to go on."""
    c = tables.audit.c
    query = select(c.id).where(scope.holds(tables.audit, "at"), c.id > after).order_by(c.id)
    ids = connection.scalars(query.limit(_ENTRIES_AT_ONCE)).all()
    emptied = audit.forget_content(connection, c.id.in_(ids))
    return emptied, ids[-1] if len(ids) == _ENTRIES_AT_ONCE else None


def usage_and_name(connection: Connection, scope: Scope) -> None:
    spent = tables.usage.c
    rows = delete(tables.usage).where(spent.team == scope.team)
    if scope.user_id is not None:
        rows = rows.where(spent.user_id == scope.user_id)
    if scope.before is not None:
        rows = rows.where(spent.day < usage.day(scope.before))
    else:
        user = tables.users.c
        whose = (user.team == scope.team) & (user.id == scope.user_id)
        connection.execute(delete(tables.users).where(whose))
    connection.execute(rows)


def _whole_conversations(connection: Connection, scope: Scope) -> Removed | None:
    its_runs = exists().where(_run.conversation_id == _conversation.id)
    # A session that operators share goes only with the last message in it.
    stays = (_conversation.kind == "operator") & its_runs.where(~scope.holds(tables.runs))
    if scope.before is not None:
        stays |= its_runs.where(_run.created_at >= scope.before)
    due = scope.holds(tables.conversations) & ~stays
    found = conversations.where(connection, due, _CONVERSATIONS_AT_ONCE)
    if not found:
        return None
    files = _count_files(connection, _run.conversation_id.in_([each.id for each in found]))
    conversations.remove(connection, *(each.id for each in found))
    return Removed(found, whole=True, files=files)


def _single_turns(connection: Connection, scope: Scope) -> Removed | None:
    """Old turns of a conversation that went on, or an operator's in someone else's."""
    id = connection.scalar(select(_run.conversation_id).where(scope.holds(tables.runs)).limit(1))
    if id is None:
        return None
    due = scope.holds(tables.runs) & (_run.conversation_id == id)
    files = _count_files(connection, due)
    connection.execute(delete(tables.runs).where(due))
    turns = select(_run.message, _run.text, _run.memo).where(_run.conversation_id == id)
    kept = connection.execute(turns.order_by(_run.seq)).all()
    title = conversations.title_of(kept[0].message if kept else "")
    conversation = conversations.edit(connection, id, lambda stored: _forget(stored, title))
    search.remove(connection, id)
    said = [search.Said(turn.message, turn.text, turn.memo.taint) for turn in kept]
    search.add(connection, conversation, *said)
    return Removed([conversation], whole=False, files=files)


def _forget(conversation: Conversation, title: str) -> None:
    """Replace what may have been made from a deleted turn."""
    conversation.revision += 1
    conversation.summary = None
    if conversation.details.label:
        conversation.details.first_title = title
    else:
        conversation.title = title


def _count_files(connection: Connection, of_runs: ColumnElement[bool]) -> int:
    query = select(func.count()).select_from(tables.files.join(tables.runs)).where(of_runs)
    return connection.scalar(query) or 0
