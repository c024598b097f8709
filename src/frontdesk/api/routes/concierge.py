"""The concierge."""

from typing import Annotated, Literal

from fastapi import Path, Query, Response

from frontdesk.api import downloads, streams
from frontdesk.api.bodies import new_router
from frontdesk.api.routes.runs import RunId
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Ok
from frontdesk.concierge import shapes
from frontdesk.core.messages import Accepted
from frontdesk.core.wire import Line, Name

router = new_router("/api/concierge")
_ONE = "/conversations/{id}"


@router.post("/chat", **streams.DOCUMENTED)
async def ask_and_stream(caller: Caller, body: shapes.Question) -> Response:
    caller.services.require_room(caller.actor)
    accepted = await caller.services.concierge.ask(caller.actor, body)
    return streams.EventStream(
        caller, await caller.services.runs.follow(caller.actor, accepted.run_id)
    )


@router.post("/runs")
async def ask(caller: Caller, body: shapes.Question) -> Accepted:
    return await caller.services.concierge.ask(caller.actor, body)


@router.get("/runs/{runId}/tables/{readId}", **downloads.DOCUMENTED)
async def download_table(
    caller: Caller, run_id: RunId, read_id: Annotated[Name, Path(alias="readId")]
) -> Response:
    table = await caller.services.concierge.table_csv(caller.actor, run_id, read_id)
    return downloads.download(table.name, table.data, "text/csv")


@router.get("/slices")
async def list_slices(caller: Caller) -> shapes.SliceList:
    return await caller.services.concierge.slices(caller.actor)


@router.get("/conversations")
async def list_conversations(
    caller: Caller,
    status: shapes.ConversationStatus | Literal[""] | None = None,
    q: Line | None = None,
    cursor: Line | None = None,
    limit: str | None = None,
    whole_team: Annotated[bool, Query(alias="all")] = False,
) -> shapes.ConversationList:
    return await caller.services.concierge.conversations(
        caller.actor, status=status or None, q=q, cursor=cursor, limit=limit, whole_team=whole_team
    )


@router.get(_ONE)
async def get_conversation(
    caller: Caller, id: Name, limit: str | None = None, before: Line | None = None
) -> shapes.ConversationDetail:
    return await caller.services.concierge.conversation(
        caller.actor, id, limit=limit, before=before
    )


@router.patch(_ONE)
async def rename_conversation(
    caller: Caller, id: Name, body: shapes.Rename
) -> shapes.ConversationInfo:
    return await caller.services.concierge.rename(caller.actor, id, body.title)


@router.delete(_ONE)
async def delete_conversation(caller: Caller, id: Name) -> Ok:
    await caller.services.concierge.delete(caller.actor, id)
    return Ok()


@router.post(f"{_ONE}/archive")
async def archive_conversation(caller: Caller, id: Name) -> shapes.ConversationInfo:
    return await caller.services.concierge.archive(caller.actor, id)


@router.get(f"{_ONE}/export", **downloads.DOCUMENTED)
async def export_conversation(
    caller: Caller, id: Name, kind: downloads.ExportFormat = "markdown"
) -> Response:
    return await downloads.export(await caller.services.concierge.export(caller.actor, id), kind)


@router.get("/config")
async def get_config(caller: Caller) -> shapes.ConfigReply:
    return await caller.services.concierge.config(caller.actor)


@router.post("/config")
async def set_config(caller: Caller, body: shapes.ConciergeConfig) -> shapes.ConfigReply:
    return await caller.services.concierge.configure(caller.actor, body)
