"""Closing conversations, by hand or when idle. Every message stays, and a summary follows.

Nobody waits for a summary, so it gives way: to a provider that is strained, and to questions.
"""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cachetools import FIFOCache
from sqlalchemy import Connection

from frontdesk.commons import Commons
from frontdesk.concierge import summary
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.summary import Summarizer, Summary
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Conflict, DeskError, NotFound
from frontdesk.core.wire import now_ms
from frontdesk.models.errors import ModelFault
from frontdesk.store import conversations, run_rows, summaries, teams
from frontdesk.store.records import Conversation

TRIES = 5
AT_ONCE = 4
_HOUR_MS = 3_600_000
_FIRST_RETRY_MS = _HOUR_MS // 4
_CLAIM_MS = 2 * summary.SECONDS * 1000
_POLL_SECONDS = 60
_GAP_SECONDS = 1.0
_ARCHIVED_AT_ONCE = 200
_REMEMBERED_OWNERS = 1_000
_HOPELESS = ("filtered", "too_long")
_OF_ONE_REQUEST = ("rejected", "no_model", "no_answer", "kept_calling", "length", *_HOPELESS)
_log = logging.getLogger("frontdesk.concierge")


class Archive:
    def __init__(self, commons: Commons, destinations: Destinations) -> None:
        self._commons = commons
        self._database = commons.database
        self._summarizer = Summarizer(commons, destinations)
        self._pressure = destinations.pressure
        self._idle_ms = int(commons.settings.archive_after_hours * _HOUR_MS)
        self._poll_seconds = min(_POLL_SECONDS, max(0.05, self._idle_ms / 4000))
        self._by_hand: FIFOCache[str, Actor | None] = FIFOCache(_REMEMBERED_OWNERS)
        """The conversations that go first, each with its owner if that is who archived it."""
        self._news = asyncio.Event()
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._tasks: set[asyncio.Task[None]] = set()
        self._last_failed = False

    def start(self) -> None:
        self._tasks.add(asyncio.create_task(self._archive_idle()))
        self._tasks.add(asyncio.create_task(self._start_summaries()))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def close(self, conversation: Conversation, owner: Actor | None = None) -> Conversation:
        if conversation.status == "archived":
            return conversation
        closed = await self._database.write(_close, conversation.id, self._due_in(0))
        self._commons.runs.notices.publish(closed)
        self._by_hand[closed.id] = owner
        self._news.set()
        return closed

    def _due_in(self, milliseconds: int) -> int:
        """The `idle_since` that makes a conversation come up after so long."""
        return now_ms() - self._idle_ms + milliseconds

    async def _archive_idle(self) -> None:
        while True:
            await asyncio.sleep(self._poll_seconds)
            with _logged("Archiving"):
                while await self._archive_some():
                    pass
            self._news.set()

    async def _archive_some(self) -> bool:
        closed = await self._database.write(
            summaries.archive_idle, self._due_in(0), _ARCHIVED_AT_ONCE
        )
        for conversation in closed:
            self._commons.runs.notices.publish(conversation)
        return len(closed) == _ARCHIVED_AT_ONCE

    async def _start_summaries(self) -> None:
        while True:
            await self._news.wait()
            self._news.clear()
            with _logged("Summarizing"):
                while await self._start_one():
                    if self._pressure.askers or self._pressure.is_strained or self._last_failed:
                        await asyncio.sleep(_GAP_SECONDS)

    async def _start_one(self) -> bool:
        """False if none is due."""
        await self._slots.acquire()
        task = None
        try:
            while self._pressure.seconds_until_calm:
                await asyncio.sleep(min(_GAP_SECONDS, self._pressure.seconds_until_calm))
            wanted, owner = self._by_hand.popitem() if self._by_hand else (None, None)
            due = await self._database.write(
                summaries.claim, self._due_in(0), self._due_in(_CLAIM_MS), wanted
            )
            if due:
                task = asyncio.create_task(self._summarize(due, owner))
                self._tasks.add(task)
                task.add_done_callback(self._ended)
            return bool(due or wanted)
        finally:
            if not task:
                self._slots.release()

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._slots.release()

    async def _summarize(self, conversation: Conversation, owner: Actor | None) -> None:
        with _logged("A summary"):
            settings = await self._database.peek(teams.settings, conversation.team)
            if not settings.concierge:
                await self._store(conversation, due=self._due_in(max(self._idle_ms, _CLAIM_MS)))
                return
            try:
                made = await self._summarizer.summarize(conversation, settings, owner)
            except DeskError as error:
                await self._put_off(conversation, error)
            else:
                self._last_failed = False
                await self._store(conversation, made=made)

    async def _put_off(self, conversation: Conversation, error: DeskError) -> None:
        self._last_failed = True
        cause = error.cause if isinstance(error, ModelFault) else None
        if cause not in _OF_ONE_REQUEST:
            self._pressure.turned_away(error)
        tries = (conversation.details.summary_tries or 0) + 1
        if tries >= TRIES or cause in _HOPELESS:
            _log.warning("conversation %s gets no summary: %s", conversation.id, error.code)
            await self._store(conversation)
            return
        _log.warning("conversation %s has no summary yet: %s", conversation.id, error.code)
        wait = min(_FIRST_RETRY_MS, self._idle_ms) * 2 ** (tries - 1)
        await self._store(conversation, due=self._due_in(wait), tries=tries)

    async def _store(
        self,
        claimed: Conversation,
        *,
        made: Summary | None = None,
        due: int | None = None,
        tries: int | None = None,
    ) -> None:
        def apply(conversation: Conversation) -> None:
            if conversation.status != "archived" or conversation.revision != claimed.revision:
                return  # It has been opened again since.
            conversation.idle_since = due
            conversation.details.summary_tries = tries
            if made:
                conversation.summary = made.text
                conversation.details.taint = made.taint

        with suppress(NotFound):
            changed = await self._database.write(conversations.edit, claimed.id, apply)
            if made:
                self._commons.runs.notices.publish(changed)


def _close(connection: Connection, conversation_id: str, due: int) -> Conversation:
    def apply(conversation: Conversation) -> None:
        if run_rows.active(connection, conversation_id):
            raise Conflict("A reply is under way here. Wait for it, or stop it.")
        conversation.status = "archived"
        conversation.idle_since = due

    return conversations.edit(connection, conversation_id, apply)


@contextmanager
def _logged(work: str) -> Iterator[None]:
    """Work in the background outlives any fault."""
    try:
        yield
    except DeskError as error:
        _log.warning("%s stopped short: %s", work, error.code)
    except Exception:
        _log.exception("%s failed", work)
