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
    return shapes.SendReply(session_id=id, message=history.reply(follower.feed, follower.view))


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
    return await caller.services.operator.catalog(caller.actor)


@router.get("/jobs")
async def list_jobs(caller: Caller) -> shapes.JobList:
    return await caller.services.operator.jobs(caller.actor)


@router.get("/subagents")
async def list_subagents(caller: Caller) -> shapes.SubagentList:
    return await caller.services.operator.subagents(caller.actor)


@router.get("/approvals")
async def list_approvals(caller: Caller) -> shapes.ApprovalList:
    return await caller.services.operator.approvals(caller.actor)


@router.post("/approvals/{id}")
async def answer_approval(caller: Caller, id: Name, body: shapes.ApprovalAnswer) -> Ok:
    await caller.services.operator.answer(caller.actor, id, body.decision)
    return Ok()


async def _start(caller: Caller, key: str, body: shapes.OperatorSend) -> Follower:
    accepted = await caller.services.operator.send(caller.actor, key, body)
    return await caller.services.runs.follow(caller.actor, accepted.run_id)


def _raise_if_failed(follower: Follower) -> None:
    if isinstance(outcome := follower.feed.outcome, Failed):
        raise DeskError(outcome.message, outcome.code)
