"""From a checked message to a run, for operator chat and app chat alike."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from frontdesk.agents import policy
from frontdesk.agents.context import compose
from frontdesk.commons import Commons
from frontdesk.core import attachments
from frontdesk.core.access import may
from frontdesk.core.actor import Actor
from frontdesk.core.attachments import AttachmentInput, File
from frontdesk.core.errors import GatewayError, Invalid
from frontdesk.core.messages import Accepted, Context
from frontdesk.core.settings import Settings
from frontdesk.core.wire import new_id, now_ms
from frontdesk.gateway import Gateway, commands, http
from frontdesk.runs import Submission, history
from frontdesk.store import conversations, run_rows
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state import Request


@dataclass(frozen=True, slots=True)
class Outgoing:
    message: str
    key: str | None = None
    attachments: Sequence[AttachmentInput] | None = None
    retry_of: str | None = None
    context: Context | None = None


async def send(
    commons: Commons,
    gateway: Gateway,
    settings: Settings,
    actor: Actor,
    conversation: Conversation,
    outgoing: Outgoing,
) -> Accepted:
    database, key = commons.database, outgoing.key
    earlier = await database.read(run_rows.by_key, actor.team, actor.id, key) if key else None
    repeated = earlier is not None and not earlier.undelivered
    request = Request()
    if context := outgoing.context and outgoing.context.model_dump(exclude_none=True):
        request.context = Context.model_validate(commons.redact.everywhere(context))
    prompt, files = compose(outgoing.message, outgoing.context), []
    if not repeated:
        files = await decode_files(gateway, actor, outgoing.attachments)
        if outgoing.retry_of and not files:
            files = await _files_again(database, conversation, outgoing.retry_of)
    if not may(actor, "operate"):
        prompt, request.guarded = commands.guard(prompt), True
        # If the gateway is away, the message is kept all the same, and the driver checks.
        with suppress(GatewayError):
            if not repeated:
                await policy.require_isolated_session(gateway, settings, session_key(conversation))
                request.checked_at = now_ms()
    elif commands.is_stop(prompt) and not repeated:
        for run_id in (await database.read(run_rows.active, conversation.id))[:1]:
            await commons.runs.stop(actor, run_id)

    if not conversation.title:
        await database.write(
            conversations.change,
            conversation.id,
            title=commons.conversations.title(outgoing.message),
        )
    submission = Submission(
        conversation,
        outgoing.message,
        prompt=prompt,
        key=key,
        request=request,
        files=files,
        retry_of=outgoing.retry_of,
    )
    return await commons.runs.submit(actor, submission)


def session_key(conversation: Conversation) -> str:
    assert conversation.session_key
    return conversation.session_key


async def decode_files(
    gateway: Gateway, actor: Actor, inputs: Sequence[AttachmentInput] | None
) -> list[File]:
    if not inputs:
        return []
    with suppress(GatewayError):
        await gateway.on_socket()  # The limits come with the handshake.
    by_url = any(each.by_url for each in inputs)
    if by_url and not may(actor, "operate"):
        # A URL takes the gateway's HTTP path, which runs as the gateway's owner.
        raise Invalid("attachments", "must be base64: only operators may attach a URL")
    allowed = http.FILE_LIMITS if by_url else gateway.file_limits()
    return await asyncio.to_thread(attachments.decode, inputs, allowed)


async def stored_files(database: Database, run: Run) -> list[File]:
    files = []
    for about in history.question(run).attachments:
        found = await database.read(run_rows.file, about.id) if about.id else None
        files.append(File(about, found[1] if found else b""))
    return files


async def _files_again(database: Database, conversation: Conversation, run_id: str) -> list[File]:
    run = await database.read(run_rows.get, run_id)
    if not run or run.conversation_id != conversation.id:
        raise Invalid("retryOf", "is not a run of this session")
    return [
        File(file.about.model_copy(update={"id": file.about.id and new_id()}), file.data)
        for file in await stored_files(database, run)
    ]
