"""Edit, regenerate and retry. Only an admin may rewind a session, so each version is a fork."""

from contextlib import suppress
from dataclasses import replace

from frontdesk.agents import sending
from frontdesk.agents.overlay import asked_over_http
from frontdesk.agents.place import Place
from frontdesk.agents.reply_steps import Found
from frontdesk.agents.sending import Outgoing
from frontdesk.agents.shapes import Sending
from frontdesk.core.errors import Conflict, DeskError, Forbidden, Invalid
from frontdesk.core.messages import Accepted
from frontdesk.gateway import keys
from frontdesk.gateway.exposure import SLICE_TOOLS, WEB_SEARCH
from frontdesk.gateway.history import History
from frontdesk.gateway.sessions import Session
from frontdesk.gateway.transcript import Entry
from frontdesk.runs.conversations import Change
from frontdesk.store import conversations, run_rows, sessions
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state.agents import Fork

_MOST_FORKS = 200
_TOOLS_THAT_ONLY_READ = frozenset(
    {*SLICE_TOOLS, WEB_SEARCH, "read", "get_goal", "tool_search", "tool_describe"}
)


async def send(place: Place, outgoing: Outgoing, asked: Sending) -> Accepted:
    """Sends `outgoing` in this session or, as `asked`, in a new version of it."""
    if asked.edit_of:
        return await _send_version(place, asked.edit_of, outgoing)
    if asked.may_fork and asked.retry_of and await _retries_in_a_fork(place, outgoing):
        question_id = f"{asked.retry_of}:user"
        return await _send_version(place, question_id, replace(outgoing, retry_of=None))
    return await sending.send(place, outgoing)


async def _send_version(place: Place, message_id: str, outgoing: Outgoing) -> Accepted:
    """Sends `outgoing` in a new session, in place of the question `message_id`."""
    commons = place.commons
    parent = place.bound
    if place.as_guest:
        raise Forbidden("Only its owner can edit a user's chat.")
    if outgoing.retry_of:
        raise Invalid("editOf", "cannot go with retryOf")
    repeated = await sending.sent_before(place, outgoing)
    if repeated:
        return await _as_before(place, repeated)
    if len(parent.details.forks) >= _MOST_FORKS:
        raise Conflict(
            f"This chat has {_MOST_FORKS} versions, which is the limit. Start a new one."
        )
    question, run = await _question(place, message_id)
    if run is None and outgoing.message is None:
        outgoing = replace(outgoing, message=question.text())
    submission = await sending.prepare(place, outgoing, run)
    submission.request.version_of = (run and run.request.version_of) or question.id

    left_out = run.seq if run else await _first_run_after(place, question)
    child = await commons.database.write(
        conversations.bind, _child(parent, await _fork(place, question), left_out)
    )
    key = child.session_key or ""
    try:
        accepted = await commons.runs.submit(place.actor, replace(submission, conversation=child))
    except DeskError:
        with suppress(DeskError):
            await place.gateway.delete_session(key)
            await commons.database.write(conversations.remove, child.id)
        raise
    version_of = submission.request.version_of
    fork = Fork(key=key, conversation_id=child.id, version_of=version_of, first_key=place.key)
    await commons.database.write(sessions.add_fork, child, fork)
    if _can_move(place):  # So that a list still has one row for the chat.
        await commons.conversations.change(parent, Change(archived=True, pinned=False))
    return accepted


def _can_move(place: Place) -> bool:
    """A channel, a job or another client may go on writing to a session that we did not make."""
    session = place.bound
    return session.kind == "agent" or bool(session.details.inherits) or keys.is_ours(place.key)


async def _retries_in_a_fork(place: Place, outgoing: Outgoing) -> bool:
    """Whether a fork would leave out the attempt that `outgoing` retries, and nothing else."""
    repeated = await sending.sent_before(place, outgoing)
    if repeated:
        return repeated.request.version_of is not None
    if place.as_guest or not _can_move(place) or len(place.bound.details.forks) >= _MOST_FORKS:
        return False
    database = place.commons.database
    ended = await database.read(sessions.ended_runs, place.bound, 1)
    if [run.id for run in ended] != [outgoing.retry_of]:
        return False
    attempt = ended[0]
    if attempt.status == "completed" or not attempt.delivered:
        return False
    under_way = await database.read(run_rows.active, place.bound.id)
    # An absent gateway raises here, which leaves the attempt as it is for a later retry.
    if under_way or not await place.gateway.on_socket():
        return False
    page = await History(place.gateway.socket, place.key).since(attempt.memo.after, attempt.id)
    found = Found.of(page, attempt.id)
    tools = found.reply.tools.values() if found.reply else ()
    # An agent that forgot what it has done might do it twice.
    has_acted = any(tool.name not in _TOOLS_THAT_ONLY_READ for tool in tools)
    return found.question is not None and found.open and not page.busy and not has_acted


async def _as_before(place: Place, run: Run) -> Accepted:
    child = await place.commons.database.peek(conversations.get, run.conversation_id)
    if not child or not run.request.version_of or place.bound.id not in child.details.inherits:
        raise Conflict("idempotencyKey: it was already used for a different message")
    return Accepted(run_id=run.id, status=run.status, session_key=child.session_key)


async def _question(place: Place, message_id: str) -> tuple[Entry, Run | None]:
    database = place.commons.database
    history = History(await place.gateway.require_socket(), place.key)
    name, _, number = message_id.partition(":")
    runs = await database.read(sessions.runs_named, place.bound, [name])
    if name == "seq" and number.isdecimal():
        page = await history.page(1, int(number) + 1)
        question = next((each for each in page.entries if each.seq == int(number)), None)
        if question:
            runs = await database.read(sessions.runs_named, place.bound, [question.run_id or ""])
    elif runs and runs[0].delivered and runs[0].memo.http:
        page = await history.since(runs[0].memo.after, name)
        question = asked_over_http(runs[0], page.entries, place.commons.redact)
    else:
        page = await history.since(0, name)
        question = Found.of(page, name).question
    under_way = await database.read(run_rows.active, place.bound.id)
    if page.busy or under_way:
        raise Conflict("A reply is under way here. Wait for it, or stop it.")
    if not question or question.role != "user":
        raise Invalid("editOf", "is not a question that the agent still has")
    run = runs[0] if runs and runs[0].team == place.actor.team else None
    if run and place.bound.kind == "agent" and run.user_id != place.actor.id:
        raise Forbidden("Only its sender can edit a message.")
    return question, run


async def _first_run_after(place: Place, question: Entry) -> int:
    read = place.commons.database.read
    before = await read(sessions.ended_runs, place.bound, 1, sessions.END, question.at)
    return before[0].seq + 1 if before else 0


async def _fork(place: Place, question: Entry) -> Session:
    gateway = place.gateway
    await gateway.restore(place.key)
    model = (await gateway.session(place.key)).model
    forked = await gateway.fork(place.key, question.id)
    return forked if forked.model == model else await gateway.set_model(forked.key, model)


def _child(parent: Conversation, session: Session, left_out: int) -> Conversation:
    """It keeps its parent's owner, since it holds what the agent read for them."""
    inherited = {**parent.details.inherits, parent.id: left_out}
    details = parent.details.model_copy(deep=True)
    details.inherits = {each: min(below, left_out) for each, below in inherited.items()}
    details.session_id = session.session_id
    return Conversation(
        parent.kind,
        parent.team,
        parent.user_id,
        parent.title,
        revision=parent.revision,  # Its runs then follow those that it inherits.
        details=details,
        gateway=parent.gateway,
        session_key=session.key,
        pinned=parent.pinned,
    )
