"""Following, stopping and rating any run, and fetching its files and tables."""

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
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif")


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


@router.get("/files/{id}", **downloads.DOCUMENTED)
async def get_file(caller: Caller, id: Name) -> Response:
    file = await caller.services.commons.replies.file(caller.actor, id)
    # The sender chose the type, so only those that cannot run as a page are repeated.
    shown = file.about.media_type if file.about.media_type in _PICTURES else None
    return downloads.download(file.about.name, file.data, shown or "application/octet-stream")
