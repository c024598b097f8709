"""The transaction that accepts a message: once, in order, and within its sender's limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from frontdesk.core.attachments import File
from frontdesk.core.errors import Conflict, NotFound, RateLimited
from frontdesk.core.settings import Limits
from frontdesk.store import conversations, leases, run_rows, tables, usage
from frontdesk.store.records import Conversation, Run, row_of

_c, _lease = tables.conversations.c, tables.leases.c
_ADD_RUN = insert(tables.runs)
_ADD_LEASE = insert(tables.leases)
_REOPEN = (
    update(tables.conversations)
    .where(_c.id == bindparam("conversation"))
    .values(revision=_c.revision + 1, status="active")
    .values(updated_at=bindparam("now"), idle_since=bindparam("idle"))
    .returning(_c.revision)
)
_RUNS_OF_USER = select(func.count()).where(
    _lease.team == bindparam("team"), _lease.user_id == bindparam("user")
)
_RETRY_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Intake:
    run: Run
    conversation: Conversation
    opens: bool
    """The conversation is not stored yet."""
    prompt: str
    files: Sequence[File]
    retry_of: str | None


class AlreadyAccepted(Exception):
    """Raised, so that the repeat is rolled back and counts against no limit."""

    def __init__(self, run: Run) -> None:
        self.run = run


def accept(connection: Connection, intake: Intake, worker: str, limits: Limits) -> Run:
    """Store the run under `worker`'s lease, queued if its conversation is busy."""
    run, conversation = intake.run, intake.conversation
    # The usage row is this user's lock: two sends of one key pass here in turn.
    spent = usage.count_run(connection, run.team, run.user_id, run.created_at)
    _replace_or_repeat(connection, intake)
    usage.check(spent, limits, run.created_at)
    under_way = connection.scalar(_RUNS_OF_USER, {"team": run.team, "user": run.user_id}) or 0
    if under_way >= limits.concurrent_runs:
        problem = f"You have {under_way} replies under way, which is the limit. Wait for one."
        raise RateLimited(problem, _RETRY_SECONDS)

    idle = run.created_at if conversation.kind == "concierge" else None
    if intake.opens:
        conversations.add(connection, replace(conversation, revision=1, idle_since=idle))
        run = replace(run, seq=1)
    else:
        values = {"conversation": conversation.id, "now": run.created_at, "idle": idle}
        seq = connection.scalar(_REOPEN, values)
        if seq is None:
            raise NotFound("conversation")
        ahead = len(run_rows.active(connection, conversation.id))
        if ahead > limits.queue_length:
            problem = f"{limits.queue_length} messages are waiting here, which is the limit."
            raise RateLimited(problem, _RETRY_SECONDS)
        run = replace(run, seq=seq, status="queued" if ahead else "running")

    connection.execute(_ADD_RUN, row_of(run))
    for file in intake.files:
        if file.about.id:
            row = {"id": file.about.id, "run_id": run.id, "data": file.data}
            connection.execute(insert(tables.files), row)
    leases.beat(connection, worker)
    whose = {"conversation_id": conversation.id, "team": run.team, "user_id": run.user_id}
    lease = {"run_id": run.id, "owner": worker, "seq": run.seq, "stop": False}
    connection.execute(_ADD_LEASE, {**lease, **whose, "prompt": intake.prompt})
    return run


def _replace_or_repeat(connection: Connection, intake: Intake) -> None:
    """A message that never went upstream gives way to its retry. Any other repeat is refused."""
    run, key = intake.run, intake.run.idempotency_key
    earlier = run_rows.by_key(connection, run.team, run.user_id, key) if key else None
    if earlier:
        # The first message of a conversation is repeated without knowing the conversation's id.
        same_place = earlier.conversation_id == run.conversation_id or (
            intake.opens and earlier.seq == 1 and _kind(connection, earlier) == "concierge"
        )
        if earlier.message != run.message or not same_place:
            raise Conflict("idempotencyKey: it was already used for a different message")
        if not earlier.undelivered:
            raise AlreadyAccepted(earlier)
    elif intake.retry_of:
        earlier = run_rows.get(connection, intake.retry_of)
    if earlier and earlier.conversation_id == run.conversation_id and earlier.undelivered:
        connection.execute(delete(tables.runs).where(tables.runs.c.id == earlier.id))


def _kind(connection: Connection, run: Run) -> str | None:
    conversation = conversations.get(connection, run.conversation_id)
    return conversation.kind if conversation else None
