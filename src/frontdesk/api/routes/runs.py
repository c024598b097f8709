"""Following and stopping any run, and fetching its files."""

from typing import Annotated

from fastapi import Header, Path, Response

from frontdesk.api import downloads, streams
from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Stopping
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


@router.get("/files/{id}", **downloads.DOCUMENTED)
async def get_file(caller: Caller, id: Name) -> Response:
    file = await caller.services.runs.file(caller.actor, id)
    # The sender chose the type, so only those that cannot run as a page are repeated.
    shown = file.about.media_type if file.about.media_type in _PICTURES else None
    return downloads.download(file.about.name, file.data, shown or "application/octet-stream")
