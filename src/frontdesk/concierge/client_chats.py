"""Conversations of a front end that names its own chats and messages, as `useChat` does.

The client's ids only point at what is stored. Nothing of its copy of earlier messages is kept.
"""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from frontdesk.admin.flags import Flags
from frontdesk.commons import Commons
from frontdesk.concierge.service import Concierge
from frontdesk.concierge.shapes import ConversationDetail, Question
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Conflict, NotFound
from frontdesk.core.messages import Accepted
from frontdesk.store import run_rows, versions
from frontdesk.store.records import Run

_RESUMES_SECONDS = 24 * 3600


@dataclass(frozen=True, slots=True)
class Place:
    """Where the client shows a question."""

    chat_id: str
    message_id: str | None
    reply_before: str | None
    """The id of the reply above it."""
    intent: Literal["ask", "edit", "regenerate"]


class ClientChats:
    def __init__(self, commons: Commons, concierge: Concierge) -> None:
        self._runs = commons.runs
        self._database = commons.database
        self._concierge = concierge
        self._resuming = Flags(commons.database, "resumes")

    async def ask(self, actor: Actor, place: Place, question: Question) -> Accepted:
        id = await self._conversation_id(actor, place.chat_id)
        key = place.message_id and _digest(id, place.message_id)
        asked, after = await self._database.read(_locate, actor, id, key, place)
        question = question.model_copy(update={"conversation_id": id, "after": after})
        if asked and place.intent != "ask":
            await self.stop(actor, place.chat_id)
            replaces = "edit_of" if place.intent == "edit" else "retry_of"
            version = question.model_copy(update={replaces: asked.id, "after": None})
            return await self._concierge.ask(actor, version)
        with suppress(Conflict):  # Some clients use an id again for other words.
            once = question.model_copy(update={"idempotency_key": key})
            return await self._concierge.ask(actor, once, may_open=True)
        return await self._concierge.ask(actor, question, may_open=True)

    async def resume(self, actor: Actor, chat_id: str) -> str | None:
        """The run under way, if any. From now on this chat's replies outlive their readers."""
        id = await self._conversation_id(actor, chat_id)
        await self._resuming.add(id, time.time() + _RESUMES_SECONDS)
        active = await self._database.read(run_rows.active, id)
        return active[-1] if active else None

    async def abandon(self, actor: Actor, accepted: Accepted) -> None:
        """A client that does not resume has no other way to say stop than to leave."""
        assert accepted.conversation_id
        if not await self._resuming.has(accepted.conversation_id):
            await self._runs.stop(actor, accepted.run_id)

    async def stop(self, actor: Actor, chat_id: str) -> bool:
        id = await self._conversation_id(actor, chat_id)
        active = await self._database.read(run_rows.active, id)
        # The last first, or it would start as the one before it ends.
        stopping = [await self._runs.stop(actor, run_id) for run_id in reversed(active)]
        return any(stopping)

    async def history(
        self, actor: Actor, chat_id: str, limit: str | None, before: str | None
    ) -> ConversationDetail | None:
        id = await self._conversation_id(actor, chat_id)
        with suppress(NotFound):
            return await self._concierge.chats.detail(actor, id, limit=limit, before=before)
        return None

    async def _conversation_id(self, actor: Actor, chat_id: str) -> str:
        """One of the user's own conversations by its id, or else one that no other user has."""
        with suppress(NotFound):
            return (await self._concierge.chats.find(actor, chat_id, "ask")).conversation.id
        return _digest(actor.team, actor.id, chat_id)


def _locate(
    connection: Connection, actor: Actor, conversation_id: str, key: str | None, place: Place
) -> tuple[Run | None, str | None]:
    """The run that has this message already, and the one to follow if that is not the newest."""

    def run_of(message_id: str | None) -> Run | None:
        run = run_rows.get(connection, message_id.removesuffix(":user")) if message_id else None
        return run if run and run.conversation_id == conversation_id else None

    by_key = run_rows.by_key(connection, actor.team, actor.id, key) if key else None
    before = run_of(place.reply_before)
    branches = before and before.seq != versions.newest(connection, conversation_id)
    return by_key or run_of(place.message_id), before.id if before and branches else None


def _digest(*names: str) -> str:
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:32]
