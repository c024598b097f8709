"""A reply that another client asked for, followed and stopped as if it were one of our runs."""

import asyncio
import sys
from dataclasses import dataclass

from frontdesk.agents import access
from frontdesk.agents.overlay import ANOTHER_CLIENT
from frontdesk.agents.place import Place
from frontdesk.agents.reply_steps import Found
from frontdesk.agents.socket_reply import SocketReply
from frontdesk.core.errors import DeskError
from frontdesk.core.events import Done, Failed, Stopped
from frontdesk.core.wire import new_id, now_ms
from frontdesk.gateway.exposure import SLICE_TOOLS
from frontdesk.gateway.history import Page
from frontdesk.gateway.transcript import Entry
from frontdesk.runs import Follower, Turn
from frontdesk.runs.feed import Feed
from frontdesk.store import run_rows, sessions
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state import Memo, Request

_LAST_ENTRIES = 4
_following: set[asyncio.Task[None]] = set()


@dataclass(frozen=True, slots=True)
class Live:
    follower: Follower
    task: asyncio.Task[None] | None = None

    async def leave(self) -> None:
        if self.task:
            self.task.cancel()


async def follow(place: Place) -> Live:
    """With no such reply under way, one that has ended and is empty."""
    actor = place.actor
    page = await _anothers(place)
    run_id = page.in_flight[0] if page and page.in_flight else new_id()
    # Marked as resent, so that nothing is ever sent for it.
    memo = Memo(after=page.total if page else 0, resent_as=run_id, taint=list(place.taint))
    conversation = place.conversation or Conversation("operator", actor.team, "", "")
    conversation.session_key = place.key
    run = Run(conversation.id, actor.team, actor.id, "", id=run_id, memo=memo)
    feed = Feed(run, conversation, local=True)
    follower = Follower(feed, await access.view_for(place.commons, actor, place.conversation))
    if page is None:
        feed.end(Done())
        return Live(follower)
    turn = Turn(feed, "", None, place.commons.redact, sys.maxsize, _store_nothing)
    task = asyncio.create_task(_see_through(turn, place))
    _following.add(task)
    task.add_done_callback(_following.discard)
    return Live(follower, task)


async def stop(place: Place) -> None:
    """`place` is an operator's, and has its conversation."""
    page = await _anothers(place)
    if not page or not page.in_flight:
        return
    run_id, text = page.in_flight
    if not await place.gateway.abort_anothers(place.key, run_id):
        return
    await place.commons.teams.record(place.actor, "reply.stop", {"sessionKey": place.key})
    unfinished = await _unfinished(place, page.total)
    if unfinished:
        run = await asyncio.to_thread(_stopped_run, place, *unfinished, text)
        await place.commons.database.write(sessions.add_ended, run)
        place.commons.runs.notices.publish(place.bound)


async def _unfinished(place: Place, length: int) -> tuple[Entry, Entry | None] | None:
    """The turn that was under way at a transcript's `length`, unless its end is stored.

    The gateway stores the text of a stopped reply only if a client on its socket asked for it.
    """
    page = await place.gateway.page(place.key, _LAST_ENTRIES, None)
    questions = [each for each in page.entries if each.role == "user" and each.seq <= length]
    if not questions:
        return None
    question = questions[-1]
    name = question.run_id or ""
    reply = Found.of(page, name).reply
    is_open = not reply.outcome if reply else question.seq == length
    ours = await place.commons.database.read(sessions.runs_named, place.bound, [name])
    return (question, reply) if is_open and not ours else None


def _stopped_run(place: Place, question: Entry, reply: Entry | None, live_text: str) -> Run:
    redact = place.commons.redact
    stored = [part.strip() for _, part in reply.parts] if reply else []
    # What the agent said before a tool call is in the live text only if it came slowly.
    parts = [*(part for part in stored if part not in live_text), live_text]
    tools = reply.tools.values() if reply else ()
    asked = question.text().replace("\0", "")  # PostgreSQL stores no NUL.
    message = redact(asked)
    return Run(
        place.bound.id,
        place.actor.team,
        place.actor.id,
        message,
        created_at=question.at,
        status="stopped",
        ended_at=now_ms(),
        outcome=Stopped().model_dump(),
        request=Request(sender=ANOTHER_CLIENT, masked=message != asked),
        memo=Memo(after=question.seq - 1, http=True, taint=list(place.taint)),
        marks=[(0, tool.redacted(redact)) for tool in tools if tool.name not in SLICE_TOOLS],
        text=redact("\n\n".join(filter(None, parts)).replace("\0", "")),
    )


async def _anothers(place: Place) -> Page | None:
    await place.gateway.require_socket()
    page = await (await place.gateway.history(place.key)).state()
    database = place.commons.database
    active = await database.read(run_rows.active, place.bound.id) if place.conversation else []
    ours = await database.read(run_rows.get, active[0]) if active else None
    return page if page.in_flight and not (ours and ours.delivered) else None


async def _see_through(turn: Turn, place: Place) -> None:
    try:
        outcome = await SocketReply(turn, place.gateway).run()
    except DeskError as error:
        outcome = Failed(code=error.code, message=error.message)
    turn.text()
    turn.feed.end(outcome)


async def _store_nothing(*_: object, **__: object) -> None:
    pass
