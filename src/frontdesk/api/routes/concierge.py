"""The concierge."""

from typing import Annotated

from fastapi import Query, Response

from frontdesk.api import downloads, streams
from frontdesk.api.bodies import new_router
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


@router.get("/slices")
async def list_slices(caller: Caller) -> shapes.SliceList:
    return await caller.services.concierge.slices(caller.actor)


@router.get("/conversations")
async def list_conversations(
    caller: Caller, wanted: Annotated[shapes.Listing, Query()]
) -> shapes.ConversationList:
    return await caller.services.concierge.chats.page(caller.actor, wanted)


@router.get(_ONE, response_model=shapes.ConversationDetail)
async def get_conversation(
    caller: Caller,
    id: Name,
    limit: str | None = None,
    before: Line | None = None,
    version: Name | None = None,
) -> Response:
    chats = caller.services.concierge.chats
    detail = await chats.detail(caller.actor, id, limit=limit, before=before, version=version)
    return downloads.with_tables(detail)


@router.patch(_ONE)
async def change_conversation(
    caller: Caller, id: Name, body: shapes.ConversationChange
) -> shapes.ConversationInfo:
    return await caller.services.concierge.chats.change(caller.actor, id, body)


@router.delete(_ONE)
async def delete_conversation(caller: Caller, id: Name) -> Ok:
    await caller.services.concierge.chats.delete(caller.actor, id)
    return Ok()


@router.post(f"{_ONE}/archive")
async def archive_conversation(caller: Caller, id: Name) -> shapes.ConversationInfo:
    return await caller.services.concierge.chats.archive(caller.actor, id)


@router.get(f"{_ONE}/export", **downloads.DOCUMENTED)
async def export_conversation(
    caller: Caller, id: Name, kind: downloads.ExportFormat = "markdown"
) -> Response:
    transcript = await caller.services.concierge.chats.export(caller.actor, id)
    return await downloads.export(transcript, kind)


@router.get("/config")
async def get_config(caller: Caller) -> shapes.ConfigReply:
    return await caller.services.concierge.config.get(caller.actor)


@router.post("/config")
async def set_config(caller: Caller, body: shapes.ConfigChange) -> shapes.ConfigReply:
    return await caller.services.concierge.config.change(caller.actor, body)
