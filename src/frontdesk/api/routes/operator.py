"""Operator chat."""

from functools import partial
from typing import Annotated

from fastapi import Query, Response

from frontdesk.agents import shapes
from frontdesk.api import downloads, responses_events, streams
from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Ok
from frontdesk.core.errors import DeskError
from frontdesk.core.events import Failed
from frontdesk.core.messages import Accepted
from frontdesk.core.wire import Line, Name
from frontdesk.runs import Follower, history

router = new_router("/api/openclaw")
_SESSION = "/sessions/{id:path}"


@router.get("/status")
async def get_status(caller: Caller) -> shapes.GatewayStatus:
    return await caller.services.operator.status(caller.actor)


@router.get("/sessions")
async def list_sessions(
    caller: Caller,
    limit: Annotated[str | None, Query(description="Without a positive number, all.")] = None,
    q: Line | None = None,
    archived: bool | None = None,
) -> shapes.SessionList:
    most = int(limit) if limit and limit.isdecimal() and len(limit) < 10 else None
    return await caller.services.operator.sessions(caller.actor, most or None, q, archived)


@router.post("/sessions")
async def create_session(
    caller: Caller, body: shapes.NewSession | None = None
) -> shapes.SessionReply:
    return await caller.services.operator.create(caller.actor, body or shapes.NewSession())


@router.get(f"{_SESSION}/messages")
async def list_messages(
    caller: Caller, id: Name, limit: str | None = None, before: Line | None = None
) -> shapes.MessagePage:
    return await caller.services.operator.messages(caller.actor, id, limit, before)


@router.post(f"{_SESSION}/messages")
async def send_and_wait(caller: Caller, id: Name, body: shapes.OperatorSend) -> shapes.SendReply:
    follower = await _start(caller, id, body)
    while not follower.feed.outcome:
        await follower.feed.changed()
    await streams.keep_right(caller, follower)
    _raise_if_failed(follower)
    forked = follower.feed.run.request.version_of
    key = follower.feed.conversation.session_key if forked else id
    return shapes.SendReply(session_id=key, message=history.reply(follower.feed, follower.view))


@router.post(f"{_SESSION}/messages/stream", **streams.DOCUMENTED)
async def send_and_stream(caller: Caller, id: Name, body: shapes.OperatorSend) -> Response:
    caller.services.require_room(caller.actor)
    follower = await _start(caller, id, body)
    feed = follower.feed
    # Until the gateway has the message, a fault can still be an HTTP error.
    while not feed.outcome and not feed.reach:
        await feed.changed()
    if not feed.reach:
        _raise_if_failed(follower)
    stop = (
        None
        if body.idempotency_key
        else partial(caller.services.runs.stop, caller.actor, feed.run.id)
    )
    return streams.EventStream(caller, follower, partial(responses_events.encode, follower), stop)


@router.post(f"{_SESSION}/runs")
async def send(caller: Caller, id: Name, body: shapes.OperatorSend) -> Accepted:
    return await caller.services.operator.send(caller.actor, id, body)


@router.get(f"{_SESSION}/export", **downloads.DOCUMENTED)
async def export_session(
    caller: Caller, id: Name, kind: downloads.ExportFormat = "markdown"
) -> Response:
    return await downloads.export(await caller.services.operator.export(caller.actor, id), kind)


@router.get(f"{_SESSION}/live", **streams.DOCUMENTED)
async def follow_live_reply(caller: Caller, id: Name) -> Response:
    caller.services.require_room(caller.actor)
    live = await caller.services.operator.follow_live(caller.actor, id)
    return streams.EventStream(caller, live.follower, on_leave=live.leave)


@router.post(f"{_SESSION}/stop")
async def stop_live_reply(caller: Caller, id: Name) -> Ok:
    await caller.services.operator.stop_live(caller.actor, id)
    return Ok()


@router.get(_SESSION)
async def get_session(caller: Caller, id: Name) -> shapes.SessionReply:
    return await caller.services.operator.get(caller.actor, id)


@router.patch(_SESSION)
async def change_session(
    caller: Caller, id: Name, body: shapes.SessionChange
) -> shapes.SessionReply:
    return await caller.services.operator.change(caller.actor, id, body)


@router.post("/context/compose")
async def compose(caller: Caller, body: shapes.Composition) -> shapes.Composed:
    return await caller.services.operator.compose(caller.actor, body)


@router.get("/agents")
async def list_agents(caller: Caller) -> shapes.Catalog:
    return await caller.services.operator.oversight.catalog(caller.actor)


@router.get("/jobs")
async def list_jobs(caller: Caller) -> shapes.JobList:
    return await caller.services.operator.oversight.jobs(caller.actor)


@router.get("/subagents")
async def list_subagents(caller: Caller) -> shapes.SubagentList:
    return await caller.services.operator.oversight.subagents(caller.actor)


@router.get("/approvals")
async def list_approvals(caller: Caller) -> shapes.ApprovalList:
    return await caller.services.operator.oversight.approvals(caller.actor)


@router.post("/approvals/{id}")
async def answer_approval(caller: Caller, id: Name, body: shapes.ApprovalAnswer) -> Ok:
    await caller.services.operator.oversight.decide(caller.actor, id, body.decision)
    return Ok()


@router.get("/questions")
async def list_questions(caller: Caller) -> shapes.AskingList:
    return await caller.services.operator.oversight.questions(caller.actor)


@router.post("/questions/{id}")
async def answer_question(caller: Caller, id: Name, body: shapes.AskingAnswer) -> Ok:
    await caller.services.operator.oversight.answer(caller.actor, id, body.answers)
    return Ok()


@router.get("/commands")
async def list_commands(
    caller: Caller, agent_id: Annotated[Name | None, Query(alias="agentId")] = None
) -> shapes.CommandList:
    return await caller.services.operator.oversight.commands(caller.actor, agent_id)


async def _start(caller: Caller, key: str, body: shapes.OperatorSend) -> Follower:
    accepted = await caller.services.operator.send(caller.actor, key, body)
    return await caller.services.runs.follow(caller.actor, accepted.run_id)


def _raise_if_failed(follower: Follower) -> None:
    outcome = follower.feed.outcome
    if isinstance(outcome, Failed):
        raise DeskError(outcome.message, outcome.code)
