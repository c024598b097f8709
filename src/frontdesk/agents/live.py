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
from frontdesk.runs import Follower, Turn
from frontdesk.runs.feed import Feed
from frontdesk.store import run_rows, sessions
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state import Memo, Request

_LAST_TURNS = 4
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
    if text.strip():
        await _keep(place, text, page.total)


async def _keep(place: Place, text: str, length: int) -> None:
    """Of a stopped reply, the gateway stores the text only if a client on its socket asked."""
    commons = place.commons
    page = await place.gateway.page(place.key, _LAST_TURNS, None)
    questions = [each for each in page.entries if each.role == "user" and each.seq <= length]
    if not questions:
        return
    question = questions[-1]
    reply = Found.of(page, question.run_id or "").reply
    if reply and reply.outcome:
        return
    tools = reply.tools.values() if reply else ()
    run = Run(
        place.bound.id,
        place.actor.team,
        place.actor.id,
        await asyncio.to_thread(commons.redact, question.text()),
        created_at=question.at,
        status="stopped",
        ended_at=now_ms(),
        outcome=Stopped().model_dump(),
        request=Request(sender=ANOTHER_CLIENT),
        memo=Memo(after=question.seq - 1, http=True, taint=list(place.taint)),
        marks=[
            (0, each.redacted(commons.redact)) for each in tools if each.name not in SLICE_TOOLS
        ],
        text=await asyncio.to_thread(commons.redact, text),
    )
    await commons.database.write(sessions.add_ended, run)
    commons.runs.notices.publish(place.bound)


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
