"""Following, stopping and rating any run, and fetching its tables."""

from typing import Annotated

from fastapi import Header, Path, Query, Response

from frontdesk.api import downloads, streams
from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Ok, Stopping
from frontdesk.core.messages import Feedback
from frontdesk.core.wire import Name

router = new_router("/api")
RunId = Annotated[Name, Path(alias="runId")]


@router.get("/runs/{runId}/events", **streams.DOCUMENTED)
async def follow_run(
    caller: Caller, run_id: RunId, last_event_id: Annotated[str | None, Header()] = None
) -> Response:
    follower = await caller.services.runs.follow(caller.actor, run_id, last_event_id)
    caller.services.require_room(caller.actor)
    return streams.EventStream(caller, follower)


@router.post("/runs/{runId}/stop")
async def stop_run(caller: Caller, run_id: RunId) -> Stopping:
    return Stopping(stopping=await caller.services.runs.stop(caller.actor, run_id))


@router.post("/runs/{runId}/feedback")
async def rate_run(caller: Caller, run_id: RunId, body: Feedback) -> Feedback:
    return await caller.services.commons.replies.rate(caller.actor, run_id, body) or body


@router.delete("/runs/{runId}/feedback")
async def withdraw_rating(caller: Caller, run_id: RunId) -> Ok:
    await caller.services.commons.replies.rate(caller.actor, run_id, None)
    return Ok()


@router.get("/runs/{runId}/tables/{readId}", **downloads.DOCUMENTED)
@router.get("/concierge/runs/{runId}/tables/{readId}", **downloads.DOCUMENTED)
async def download_table(
    caller: Caller,
    run_id: RunId,
    read_id: Annotated[Name, Path(alias="readId")],
    sort: Annotated[int | None, Query(ge=0)] = None,
    descending: bool = False,
) -> Response:
    replies = caller.services.commons.replies
    table = await replies.table(caller.actor, run_id, read_id, sort, descending)
    return downloads.download(table.name, table.data, "text/csv")
