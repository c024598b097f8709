"""The concierge for the Vercel AI SDK's clients."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import Path, Response

from frontdesk.api import streams
from frontdesk.api.ai_sdk import chunks, parts
from frontdesk.api.ai_sdk.shapes import ChatHistory, ChatRequest
from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Stopping
from frontdesk.core.errors import DeskError
from frontdesk.core.messages import Accepted
from frontdesk.core.wire import Line, Name

router = new_router("/api/concierge/ai-sdk")
ChatId = Annotated[Name, Path(alias="chatId")]
RESUME_WITHIN_SECONDS = 3.0


@router.post("", **streams.DOCUMENTED)
async def ask_as_ai_sdk(caller: Caller, body: ChatRequest) -> Response:
    caller.services.require_room(caller.actor)
    accepted = await caller.services.client_chats.ask(caller.actor, body.place(), body.question())
    return await _stream(caller, accepted.run_id, partial(_after_leaving, caller, accepted))


@router.get("/{chatId:path}/stream", **streams.DOCUMENTED)
async def resume_chat(caller: Caller, chat_id: ChatId) -> Response:
    run_id = await caller.services.client_chats.resume(caller.actor, chat_id)
    if run_id is None:
        return Response(status_code=204)
    caller.services.require_room(caller.actor)
    return await _stream(caller, run_id)


@router.post("/{chatId:path}/stop")
async def stop_chat(caller: Caller, chat_id: ChatId) -> Stopping:
    return Stopping(stopping=await caller.services.client_chats.stop(caller.actor, chat_id))


@router.get("/{chatId:path}/messages")
async def get_chat(
    caller: Caller, chat_id: ChatId, limit: str | None = None, before: Line | None = None
) -> ChatHistory:
    found = await caller.services.client_chats.history(caller.actor, chat_id, limit, before)
    if found is None:
        return ChatHistory(messages=[])
    messages = [parts.of_message(message, found.id) for message in found.messages]
    return ChatHistory(messages=messages, conversation_id=found.id, next_before=found.next_before)


async def _stream(
    caller: Caller, run_id: str, on_leave: Callable[[], Awaitable[None]] | None = None
) -> Response:
    follower = await caller.services.runs.follow(caller.actor, run_id)
    encoder = chunks.Chunks()
    return streams.EventStream(
        caller,
        follower,
        encoder.encode,
        on_leave,
        headers=chunks.HEADERS,
        cut_short=encoder.cut_short,
    )


async def _after_leaving(caller: Caller, accepted: Accepted) -> None:
    await asyncio.sleep(RESUME_WITHIN_SECONDS)
    with suppress(DeskError):  # The conversation is gone, or the database is away.
        await caller.services.client_chats.abandon(caller.actor, accepted)
