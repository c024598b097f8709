"""The files that came with a message."""

from fastapi import Response

from frontdesk.api import downloads
from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.core.wire import Name

router = new_router("/api")


@router.get("/files/{id}", **downloads.DOCUMENTED)
async def get_file(caller: Caller, id: Name) -> Response:
    return downloads.attachment(await caller.services.commons.replies.file(caller.actor, id))
