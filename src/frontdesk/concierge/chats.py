"""The concierge's stored conversations: listing, reading, changing and deleting them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from frontdesk.commons import Commons
from frontdesk.concierge.archive import Archive
from frontdesk.concierge.shapes import (
    ConversationChange,
    ConversationDetail,
    ConversationInfo,
    ConversationList,
    Listing,
)
from frontdesk.core import access, limits
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Invalid, NotFound
from frontdesk.core.view import View
from frontdesk.core.wire import iso
from frontdesk.runs.conversations import Change
from frontdesk.runs.export import Page, Transcript
from frontdesk.store import conversations, run_rows, users, versions
from frontdesk.store.records import Conversation, Run
from frontdesk.store.run_rows import Turns
from frontdesk.store.search import Onlooker

_EXPORTED_AT_ONCE = 50


class Opened(NamedTuple):
    conversation: Conversation
    view: View


class Chats:
    def __init__(self, commons: Commons, archive: Archive) -> None:
        self._commons = commons
        self._database = commons.database
        self._archive = archive

    async def find(self, actor: Actor, id: str, action: access.Action = "open") -> Opened:
        settings = await self._commons.teams.require(actor, "concierge")
        found = await self._database.peek(conversations.get, id) if id.isalnum() else None
        if not found or not access.allows(actor, action, found):
            raise NotFound("conversation")
        return Opened(found, self._commons.view(actor, found, settings))

    async def page(self, actor: Actor, listing: Listing) -> ConversationList:
        settings = await self._commons.teams.require(actor, "concierge")
        user_id = listing.user_id or (None if listing.whole_team else actor.id)
        of_others = View()
        if user_id != actor.id:
            access.require(actor, "administer")
            of_others = self._commons.view(actor, None, settings)
        wanted = conversations.Filter(
            "concierge",
            actor.team,
            user_id,
            status=listing.status or None,
            words=listing.q,
            pinned=listing.pinned,
            onlooker=None if of_others.own else Onlooker(actor.id, of_others),
        )
        size = limits.page_size(listing.limit)
        found, more = await self._database.read(conversations.page, wanted, size, listing.cursor)
        infos = await self._infos(actor, found, of_others)
        summaries = [each.id for each in infos if each.summary and each.user_id != actor.id]
        if summaries:
            await self._commons.teams.record(actor, "summaries.read", {"conversations": summaries})
        return ConversationList(conversations=infos, next_cursor=more)

    async def detail(
        self,
        actor: Actor,
        id: str,
        *,
        limit: int | str | None = None,
        before: str | None = None,
        version: str | None = None,
    ) -> ConversationDetail:
        """The newest `limit` messages, or those older than `before`, in whole turns."""
        if before and not (before.isascii() and before.isdigit() and len(before) < 19):
            raise Invalid("before", "is not one that this conversation gave")
        opened = await self.find(actor, id)
        await self._commons.runs.audit_reading(actor, opened.conversation, "conversation")
        turns = Turns((limits.page_size(limit) + 1) // 2, version)
        page = await self._page(opened, turns, before)
        info = await self._info(actor, opened.conversation, opened.view)
        return ConversationDetail(
            **dict(info), messages=list(page.messages), next_before=page.older
        )

    async def export(self, actor: Actor, id: str) -> Transcript:
        opened = await self.find(actor, id)
        await self._commons.runs.audit_reading(actor, opened.conversation, "export")
        turns = Turns(_EXPORTED_AT_ONCE, every_version=True)
        return Transcript(opened.conversation.title, partial(self._page, opened, turns))

    async def change(self, actor: Actor, id: str, wanted: ConversationChange) -> ConversationInfo:
        conversation, view = await self.find(actor, id, "ask")
        if wanted.archived:
            await self.archive(actor, id)
        change = Change(wanted.title, wanted.archived, wanted.pinned)
        changed = await self._commons.conversations.change(conversation, change)
        return await self._info(actor, changed, view)

    async def archive(self, actor: Actor, id: str) -> ConversationInfo:
        conversation, view = await self.find(actor, id)
        owner = actor if conversation.user_id == actor.id else None
        closed = await self._archive.close(conversation, owner)
        if closed.pinned:
            closed = await self._commons.conversations.change(closed, Change(pinned=False))
        info = await self._info(actor, closed, view)
        if info.summary:
            await self._commons.runs.audit_reading(actor, closed, "summary")
        return info

    async def delete(self, actor: Actor, id: str) -> None:
        opened = await self.find(actor, id)
        await self._commons.conversations.delete(actor, opened.conversation)

    async def _page(self, opened: Opened, turns: Turns, before: str | None) -> Page:
        conversation, view = opened
        read = self._database.read
        runs, older, versions_of = await read(_load, conversation.id, turns, int(before or 0))
        messages = await self._commons.runs.messages(conversation, runs, view)
        for index, message in enumerate(messages):
            if message.role == "user" and message.run_id in versions_of:
                known = {"versions": versions_of[message.run_id]}
                messages[index] = message.model_copy(update=known)
        return Page(messages, str(older) if older else None)

    async def _info(self, actor: Actor, conversation: Conversation, view: View) -> ConversationInfo:
        return (await self._infos(actor, [conversation], view))[0]

    async def _infos(
        self, actor: Actor, found: Sequence[Conversation], of_others: View
    ) -> list[ConversationInfo]:
        names = {actor.id: users.shown_name(actor)}
        others = {each.user_id for each in found} - {actor.id}
        if others:
            names |= await self._database.peek(users.names, actor.team, others)
        return [
            _info(each, names.get(each.user_id), View() if each.user_id == actor.id else of_others)
            for each in found
        ]


def _load(
    connection: Connection, conversation_id: str, turns: Turns, before: int
) -> tuple[list[Run], int | None, dict[str, list[str]]]:
    """A page of runs, where the next begins, and the versions of those that have several."""
    runs, older = run_rows.page(connection, conversation_id, turns, before)
    after = versions.following(connection, conversation_id, {run.follows for run in runs})
    return runs, older, {run.id: after[run.follows] for run in runs if run.follows in after}


def _info(conversation: Conversation, user_name: str | None, view: View) -> ConversationInfo:
    hidden = conversation.summary is not None and not view.shows(conversation.details.taint)
    return ConversationInfo(
        id=conversation.id,
        title=conversation.title,
        status=conversation.status,
        pinned=conversation.pinned,
        summary=None if hidden else conversation.summary,
        summary_hidden=hidden,
        user_id=conversation.user_id,
        user_name=user_name,
        created_at=iso(conversation.created_at),
        updated_at=iso(conversation.updated_at),
    )
