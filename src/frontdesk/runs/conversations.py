"""Naming, archiving, pinning and deleting, for every surface. The caller has checked access."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from frontdesk.core.actor import Actor
from frontdesk.core.errors import NotFound
from frontdesk.core.redaction import MASK, RedactedStream, Redactor
from frontdesk.core.wire import now_ms
from frontdesk.runs.core import Runs
from frontdesk.store import audit, conversations, run_rows, traces
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation

_TITLE_SOURCE_CHARS = 2_000
_ENDING_SECONDS = 3
_POLL_SECONDS = 0.02


@dataclass(frozen=True, slots=True)
class Change:
    """None leaves a thing as it is."""

    title: str | None = None
    """The empty text gives back the title from before it was renamed."""
    archived: bool | None = None
    pinned: bool | None = None
    by_operator: bool = False
    """Then a title in a user's chat is one for operators alone."""


class Conversations:
    def __init__(self, runs: Runs, database: Database, redact: Redactor) -> None:
        self._runs = runs
        self._database = database
        self._redact = redact

    def title(self, message: str) -> str:
        """A conversation's title, from its first message."""
        text = message.strip()
        # A stream holds back the start of a secret that the cut would leave unrecognized.
        whole = len(text) <= _TITLE_SOURCE_CHARS
        start = RedactedStream(self._redact).feed(text[:_TITLE_SOURCE_CHARS], last=whole)
        return conversations.title_of(start) or (text and MASK)

    async def change(self, conversation: Conversation, change: Change) -> Conversation:
        label = change.title and self._redact(change.title)

        def apply(stored: Conversation) -> None:
            if label is not None:
                _rename(stored, label, change.by_operator)
            if change.archived is not None:
                _set_archived(stored, change.archived)
            if change.pinned is not None:
                stored.pinned = change.pinned

        return await self.edit(conversation, apply)

    async def edit(
        self, conversation: Conversation, apply: Callable[[Conversation], object]
    ) -> Conversation:
        """Change the stored row in place. `apply` runs in a thread, and may run again."""
        changed = await self._database.write(conversations.edit, conversation.id, apply)
        self._runs.notices.publish(changed)
        return changed

    async def delete(self, actor: Actor, conversation: Conversation) -> None:
        await self.end_runs(await self._database.peek(run_rows.active, conversation.id))
        await self._database.write(_delete, actor, conversation)
        self._runs.notices.publish(conversation)
        await traces.wipe(self._database)

    async def end_runs(self, run_ids: Sequence[str]) -> None:
        """Stop runs, and give them a moment to end, so that their tokens are counted."""
        if not run_ids:
            return
        # From the back, so that stopping one does not start the next.
        for run_id in reversed(run_ids):
            await self._runs.halt(run_id)
        with suppress(TimeoutError):
            async with asyncio.timeout(_ENDING_SECONDS):
                while await self._database.read(run_rows.any_active, run_ids):
                    await asyncio.sleep(_POLL_SECONDS)


def _rename(conversation: Conversation, label: str, by_operator: bool) -> None:
    details = conversation.details
    if by_operator and conversation.kind == "agent":
        details.operator_label = label or None
    elif label:
        if details.first_title is None:
            details.first_title = conversation.title
        details.label = label
        conversation.title = label
    else:
        if details.first_title is not None:
            conversation.title = details.first_title
        details.label = None
        details.first_title = None


def _set_archived(conversation: Conversation, archived: bool) -> None:
    if conversation.kind == "concierge" and conversation.status == "archived" and not archived:
        conversation.idle_since = now_ms()  # Or it would be archived again at once.
    conversation.status = "archived" if archived else "active"


def _delete(connection: Connection, actor: Actor, conversation: Conversation) -> None:
    if not conversations.remove(connection, conversation.id):
        raise NotFound("conversation")
    audit.record(connection, actor, "conversation.delete", [audit.about(conversation)])
