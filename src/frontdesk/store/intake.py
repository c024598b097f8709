"""The transaction that accepts a message: once, in order, and within its sender's limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import Conflict, NotFound, RateLimited, TooLarge
from frontdesk.core.limits import MIB
from frontdesk.core.settings import Limits
from frontdesk.core.wire import now_ms
from frontdesk.store import conversations, leases, run_rows, tables, usage, users, versions
from frontdesk.store.prepared import Prepared
from frontdesk.store.records import Conversation, Run, row_of

_c = tables.conversations.c
_lease = tables.leases.c
_file = tables.files.c
_ADD_RUN = Prepared(insert(tables.runs))
_ADD_LEASE = Prepared(insert(tables.leases))
_REOPEN = Prepared(
    update(tables.conversations)
    .where(_c.id == bindparam("conversation"))
    .values(revision=_c.revision + 1, status="active")
    .values(updated_at=bindparam("now"), idle_since=bindparam("idle"))
    .returning(_c.revision)
)
_OF_USER = (_lease.team == bindparam("team"), _lease.user_id == bindparam("user"))
_RUNS_UNDER_WAY = Prepared(select(func.count()).where(*_OF_USER))
_CHARS_UNDER_WAY = Prepared(select(func.sum(func.length(_lease.prompt))).where(*_OF_USER))
_STORED_BYTES = select(func.sum(_file.size)).where(
    _file.team == bindparam("team"), _file.user_id == bindparam("user")
)
_RETRY_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Intake:
    actor: Actor
    run: Run
    conversation: Conversation
    opens: bool
    """The conversation is not stored yet."""
    prompt: str
    files: Sequence[File]
    retry_of: str | None
    place: versions.Place | None


class AlreadyAccepted(Exception):
    """Raised, so that the repeat is rolled back and counts against no limit."""

    def __init__(self, run: Run) -> None:
        self.run = run


def require_room(connection: Connection, actor: Actor, key: str | None, limits: Limits) -> None:
    """Refuse what `accept` would, before work is spent on a message. It takes no lock."""
    if key and run_rows.by_key(connection, actor.team, actor.id, key):
        return
    now = now_ms()
    _check_limits(connection, actor, users.sends(connection, actor, now) + 1, now, limits)


def accept(connection: Connection, intake: Intake, worker: str, limits: Limits) -> Run:
    """Store the run under `worker`'s lease, queued if its conversation is busy."""
    run = intake.run
    # This is the user's lock: two sends of one key pass here in turn.
    sends = users.count_send(connection, intake.actor, run.created_at)
    _replace_or_repeat(connection, intake)
    _check_limits(connection, intake.actor, sends, run.created_at, limits)
    run = _open(connection, intake) if intake.opens else _join(connection, intake, limits)
    _ADD_RUN.run(connection, **row_of(run))
    _store_files(connection, run, intake.files, limits)
    leases.beat(connection, worker)
    whose = {"conversation_id": run.conversation_id, "team": run.team, "user_id": run.user_id}
    lease = {"run_id": run.id, "owner": worker, "seq": run.seq, "stop": False}
    _ADD_LEASE.run(connection, **lease, **whose, prompt=intake.prompt)
    return run


def _check_limits(
    connection: Connection, actor: Actor, sends: int, at: int, limits: Limits
) -> None:
    users.check_rate(sends, limits, at)
    whose = {"team": actor.team, "user": actor.id}
    if limits.daily_tokens:
        # Or many questions sent at once would all pass before the first is counted.
        pending = (_CHARS_UNDER_WAY.scalar(connection, **whose) or 0) // usage.CHARS_PER_TOKEN
        usage.check(connection, actor.team, actor.id, at, limits, pending)
    under_way = _RUNS_UNDER_WAY.scalar(connection, **whose)
    if under_way >= limits.concurrent_runs:
        problem = f"You have {under_way} replies under way, which is the limit. Wait for one."
        raise RateLimited(problem, _RETRY_SECONDS)


def _open(connection: Connection, intake: Intake) -> Run:
    conversation = replace(intake.conversation, revision=1, idle_since=_idle_since(intake))
    if not conversations.add(connection, conversation):
        raise Conflict("That conversation has only just begun. Send the message again.")
    return replace(intake.run, seq=1)


def _join(connection: Connection, intake: Intake, limits: Limits) -> Run:
    run = intake.run
    times = {"now": run.created_at, "idle": _idle_since(intake)}
    seq = _REOPEN.scalar(connection, conversation=run.conversation_id, **times)
    if seq is None:
        raise NotFound("conversation")
    ahead = len(run_rows.active(connection, run.conversation_id))
    if ahead > limits.queue_length:
        problem = f"{limits.queue_length} messages are waiting here, which is the limit."
        raise RateLimited(problem, _RETRY_SECONDS)
    if intake.place is None:
        follows = versions.newest(connection, run.conversation_id)
    elif ahead and intake.place.how != "taking_over":
        raise Conflict("A reply is under way here. Wait for it, or stop it.")
    else:
        follows = versions.make_room(connection, run.conversation_id, intake.place)
    run = replace(run, seq=seq, follows=follows)
    return replace(run, status="queued", delivered=False) if ahead else run


def _idle_since(intake: Intake) -> int | None:
    return intake.run.created_at if intake.conversation.kind == "concierge" else None


def _store_files(connection: Connection, run: Run, files: Sequence[File], limits: Limits) -> None:
    held = [file for file in files if file.about.id]
    if not held:
        return
    stored = connection.scalar(_STORED_BYTES, {"team": run.team, "user": run.user_id}) or 0
    if stored + sum(len(file.data) for file in held) > limits.stored_file_bytes:
        most = f"{limits.stored_file_bytes / MIB:,.4g} MB"
        raise TooLarge(f"Your stored files would pass the limit of {most}. Delete some chats.")
    whose = {"run_id": run.id, "team": run.team, "user_id": run.user_id}
    for file in held:
        content = {"id": file.about.id, "data": file.data, "size": len(file.data)}
        connection.execute(insert(tables.files), {**whose, **content})


def _replace_or_repeat(connection: Connection, intake: Intake) -> None:
    """A session's message that never went upstream gives way to its retry.

    Any other repeat of a key is the same message, or is refused.
    """
    run = intake.run
    key = run.idempotency_key
    replaceable = intake.conversation.kind != "concierge"
    earlier = run_rows.by_key(connection, run.team, run.user_id, key) if key else None
    if earlier:
        # The first message of a conversation is repeated without knowing the conversation's id.
        same_place = earlier.conversation_id == run.conversation_id or (
            intake.opens and earlier.seq == 1 and _kind(connection, earlier) == "concierge"
        )
        if earlier.message != run.message or not same_place:
            raise Conflict("idempotencyKey: it was already used for a different message")
        if not (replaceable and earlier.undelivered):
            raise AlreadyAccepted(earlier)
    elif intake.retry_of:
        earlier = run_rows.get(connection, intake.retry_of)
    if earlier and earlier.conversation_id == run.conversation_id and earlier.undelivered:
        connection.execute(delete(tables.runs).where(tables.runs.c.id == earlier.id))


def _kind(connection: Connection, run: Run) -> str | None:
    conversation = conversations.get(connection, run.conversation_id)
    return conversation.kind if conversation else None
