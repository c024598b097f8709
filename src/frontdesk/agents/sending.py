"""From a checked message to a run, for operator chat and app chat alike."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from frontdesk.agents import policy
from frontdesk.agents.context import compose
from frontdesk.agents.place import Place
from frontdesk.agents.shapes import Sending
from frontdesk.core import attachments
from frontdesk.core.access import may
from frontdesk.core.attachments import AttachmentInput, File
from frontdesk.core.errors import Conflict, GatewayError, Invalid
from frontdesk.core.messages import Accepted, Context, Sender
from frontdesk.core.wire import now_ms
from frontdesk.gateway import commands, http, uploads
from frontdesk.runs import Submission
from frontdesk.slices.zones import zone
from frontdesk.store import conversations, run_rows, sessions, users
from frontdesk.store.records import Run
from frontdesk.store.state import Request

_SENT_AGAIN = (
    "\n\n(This message is sent again, since your reply to it failed or was stopped. It is one "
    "request and not two: do not repeat an action that has already succeeded.)"
)


@dataclass(frozen=True, slots=True)
class Outgoing:
    message: str | None
    """None, in a retry or an edit, is the text of the earlier attempt."""
    key: str | None = None
    attachments: Sequence[AttachmentInput] | None = None
    retry_of: str | None = None
    context: Context | None = None
    sender: Sender | None = None
    time_zone: str | None = None
    route: str | None = None
    filters: dict[str, Any] | None = None

    @classmethod
    def of(cls, given: Sending, context: Context | None = None) -> Outgoing:
        return cls(
            message=given.message,
            key=given.idempotency_key,
            attachments=given.attachments,
            retry_of=given.retry_of,
            context=context,
            time_zone=given.time_zone,
            route=given.route,
            filters=given.filters,
        )


async def send(place: Place, outgoing: Outgoing) -> Accepted:
    commons = place.commons
    actor = place.actor
    repeated = await sent_before(place, outgoing)
    attempt = None
    if outgoing.retry_of and not repeated:
        attempt = await _attempt(place, outgoing.retry_of)
    elif outgoing.retry_of and repeated:
        outgoing = replace(outgoing, message=outgoing.message or repeated.message)
    submission = await prepare(place, outgoing, attempt, repeated=repeated is not None)
    if attempt:
        submission = _noting_repeat(submission, attempt, outgoing.message)
    if may(actor, "operate") and commands.is_stop(submission.message) and not repeated:
        for run_id in (await commons.database.read(run_rows.active, place.bound.id))[:1]:
            await commons.runs.stop(actor, run_id)
    if not place.bound.title:
        title = commons.conversations.title(submission.message)
        await commons.database.write(conversations.change, place.bound.id, title=title)
    accepted = await commons.runs.submit(actor, submission)
    if attempt and attempt.status != "completed":
        await commons.database.write(sessions.shelve, place.bound, attempt.id)
    return accepted


async def sent_before(place: Place, outgoing: Outgoing) -> Run | None:
    """The run that already stands for this message's idempotency key."""
    if not outgoing.key:
        return None
    whose = place.actor.team, place.actor.id
    earlier = await place.commons.database.peek(run_rows.by_key, *whose, outgoing.key)
    return earlier if earlier and not earlier.undelivered else None


async def prepare(
    place: Place, outgoing: Outgoing, earlier: Run | None, *, repeated: bool = False
) -> Submission:
    """Checks a message, and fills in what it lacks from the `earlier` attempt at it."""
    commons = place.commons
    if earlier:
        outgoing = _filled_in(place, outgoing, earlier)
    if outgoing.message is None:
        raise Invalid("message", "is needed")
    request = _request(place, outgoing)
    files: list[File] = []
    if not repeated:
        files = await decode_files(place, outgoing.attachments)
        if earlier and not files:
            files = await commons.database.read(run_rows.copies_of_files, earlier)
    if request.guarded and not repeated:
        # If the gateway is away, the message is kept all the same, and the driver checks.
        with suppress(GatewayError):
            await policy.require_isolated_session(place.gateway, commons.settings, place.key)
            request.checked_at = now_ms()
    return Submission(
        place.bound,
        outgoing.message,
        prompt=await _prompt(place, outgoing.message, outgoing.context),
        key=outgoing.key,
        request=request,
        files=files,
        retry_of=outgoing.retry_of,
        reads_data=bool(place.taint or policy.slices_of(commons.settings, place.agent_id)),
    )


async def decode_files(place: Place, inputs: Sequence[AttachmentInput] | None) -> list[File]:
    """The files as they were sent, once it is sure that the gateway can be given them."""
    if not inputs:
        return []
    with suppress(GatewayError):
        await place.gateway.on_socket()  # The limits come with the handshake.
    guarded = not may(place.actor, "operate")
    by_url = any(each.by_url for each in inputs)
    if by_url and guarded:
        # A URL takes the gateway's HTTP path, which runs as the gateway's owner.
        raise attachments.refused("Only operators may attach a URL. Attach the file itself.")
    allowed = http.FILE_LIMITS if by_url else place.gateway.file_limits()
    files = await asyncio.to_thread(attachments.decode, inputs, allowed)
    ready = await asyncio.to_thread(uploads.prepared, files, guarded=guarded)
    for given, text in zip(files, ready, strict=True):
        if text.data is not given.data and len(text.data) > allowed.file_bytes + uploads.NOTE_BYTES:
            raise attachments.refused(f"{given.about.name} holds too much text. Send a part of it.")
    notes = uploads.NOTE_BYTES * len(ready)
    if sum(len(each.data) for each in ready) > allowed.total_bytes + notes:
        raise attachments.refused("The files hold too much text together. Send fewer at once.")
    return files


async def _attempt(place: Place, run_id: str) -> Run:
    found = await place.commons.database.read(sessions.runs_named, place.bound, [run_id])
    # Another's message, sent as one's own, would bring along their context and files.
    if not found or (place.bound.kind == "agent" and found[0].user_id != place.actor.id):
        raise Invalid("retryOf", "is not a run of yours in this session")
    if not found[0].outcome:
        raise Conflict("That reply is still under way. Stop it before you try again.")
    return found[0]


def _filled_in(place: Place, outgoing: Outgoing, earlier: Run) -> Outgoing:
    asked = earlier.request
    message = place.commons.runs.originals.restore(earlier, outgoing.message or earlier.message)
    return replace(
        outgoing,
        message=message,
        context=asked.context or outgoing.context,
        time_zone=asked.time_zone or outgoing.time_zone,
        route=asked.route,
        filters=asked.filters,
    )


def _noting_repeat(submission: Submission, attempt: Run, given: str | None) -> Submission:
    """The agent still has an attempt that reached it, and would take this for a second request."""
    prompt = submission.prompt or ""
    is_command = commands.may_be_command(prompt) or commands.is_stop(prompt)
    unanswered = attempt.delivered and attempt.status != "completed"
    if is_command or not unanswered or given not in (None, attempt.message):
        return submission
    return replace(submission, prompt=prompt + _SENT_AGAIN)


def _request(place: Place, outgoing: Outgoing) -> Request:
    actor = place.actor
    masked = place.commons.redact.everywhere
    zone(outgoing.time_zone)
    context = outgoing.context and outgoing.context.model_dump(exclude_none=True)
    own = Sender(id=actor.id, name=users.shown_name(actor), operator=place.as_guest)
    return Request(
        context=Context.model_validate(masked(context)) if context else None,
        sender=outgoing.sender or own,
        guarded=not may(actor, "operate"),
        time_zone=outgoing.time_zone,
        route=masked(outgoing.route),
        filters=masked(outgoing.filters),
    )


async def _prompt(place: Place, message: str, context: Context | None) -> str:
    if not may(place.actor, "operate"):
        return commands.guard(message)
    known = None
    if commands.may_be_command(message):
        with suppress(GatewayError):
            known = await place.gateway.commands(place.agent_id) or None
    if commands.is_command(message, known):
        return message
    # A user could ask their agent to repeat an operator's context.
    return commands.guard_prose(compose(message, None if place.as_guest else context))
