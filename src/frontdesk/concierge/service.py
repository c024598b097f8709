"""Everything that a caller can ask of the concierge. All access is checked here."""

from typing import Any, NamedTuple

import aiohttp
from sqlalchemy import Connection

from frontdesk.concierge.archive import Archive
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.driver import ConciergeDriver, may_see
from frontdesk.concierge.exchange import Request
from frontdesk.concierge.shapes import (
    ConciergeConfig,
    ConfigReply,
    ConversationDetail,
    ConversationInfo,
    ConversationList,
    ConversationStatus,
    Question,
    SliceInfo,
    SliceList,
)
from frontdesk.core import limits
from frontdesk.core.actor import ADMIN, Actor
from frontdesk.core.errors import Invalid, NotFound
from frontdesk.core.messages import Accepted, Message, Transcript
from frontdesk.core.reads import SliceRead
from frontdesk.core.settings import Settings
from frontdesk.core.wire import iso, new_id
from frontdesk.gateway import Gateways
from frontdesk.models import items
from frontdesk.runs import Runs, Submission, View
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import Slice
from frontdesk.slices.tables import to_csv
from frontdesk.slices.zones import zone
from frontdesk.store import conversations, run_rows, teams
from frontdesk.store.records import Conversation


class Download(NamedTuple):
    name: str
    data: bytes


class Concierge:
    """Make it before `runs.start()`. Close it after `runs`, and before `gateways` and `http`."""

    def __init__(
        self,
        runs: Runs,
        settings: Settings,
        catalog: Catalog,
        http: aiohttp.ClientSession,
        gateways: Gateways,
    ) -> None:
        self._runs, self._database, self._catalog = runs, runs.database, catalog
        self._destinations = Destinations(settings, http, gateways)
        self._driver = ConciergeDriver(runs, catalog, self._destinations)
        self._archive = Archive(runs, catalog, self._destinations, settings.archive_after_hours)
        runs.drivers["concierge"] = self._driver

    def start(self) -> None:
        self._archive.start()

    async def close(self) -> None:
        await self._archive.stop()
        await self._destinations.close()

    async def ask(self, actor: Actor, question: Question) -> Accepted:
        """Store the question and start its answer. An archived conversation opens again."""
        zone(question.time_zone)
        if len(question.message) > (most := self._runs.limits.context_chars):
            raise Invalid("message", f"must be at most {most} characters")
        if question.conversation_id:
            conversation, _ = await self._find(actor, question.conversation_id, own=True)
        else:
            await self._settings(actor)
            title = self._runs.title(question.message)
            conversation = Conversation("concierge", actor.team, actor.id, title)
        request = {
            "route": question.route,
            "filters": question.filters,
            "timeZone": question.time_zone,
            "roles": sorted(actor.roles),
        }
        opens, key = not question.conversation_id, question.idempotency_key
        submission = Submission(conversation, question.message, opens, key=key, request=request)
        return await self._runs.submit(actor, submission)

    async def slices(self, actor: Actor) -> SliceList:
        allowed = self._catalog.allowed(actor, (await self._settings(actor)).get("enabledSlices"))
        return SliceList(slices=[_slice_info(entry.slice) for entry in allowed.values()])

    async def conversations(
        self,
        actor: Actor,
        *,
        status: ConversationStatus | None = None,
        q: str | None = None,
        cursor: str | None = None,
        limit: int | str | None = None,
        whole_team: bool = False,
    ) -> ConversationList:
        await self._settings(actor)
        if whole_team:
            actor.require(ADMIN)
        user_id = None if whole_team else actor.id
        wanted = conversations.Filter("concierge", actor.team, user_id, status, q)
        size = limits.page_size(limit)
        found, more = await self._database.read(conversations.page, wanted, size, cursor)
        return ConversationList(conversations=list(map(_info, found)), next_cursor=more)

    async def conversation(
        self, actor: Actor, id: str, *, limit: int | str | None = None, before: str | None = None
    ) -> ConversationDetail:
        """The newest `limit` messages, or those older than `before`, in whole turns."""
        if before and not (before.isascii() and before.isdigit() and len(before) < 19):
            raise Invalid("before", "is not one that this conversation gave")
        conversation, view = await self._find(actor, id)
        count = (limits.page_size(limit) + 1) // 2
        messages, older = await self._page(conversation, view, count, int(before or 0))
        return ConversationDetail(
            **dict(_info(conversation)),
            messages=messages,
            next_before=str(older) if older else None,
        )

    async def export(self, actor: Actor, id: str) -> Transcript:
        conversation, view = await self._find(actor, id)
        pages, older = list[list[Message]](), 0
        while not pages or older:
            page, older = await self._page(conversation, view, limits.PAGE_MAX, older)
            pages.append(page)
        messages = [message for page in reversed(pages) for message in page]
        return Transcript(title=conversation.title, messages=messages)

    async def rename(self, actor: Actor, id: str, title: str) -> ConversationInfo:
        await self._find(actor, id, own=True)
        renamed = await self._database.write(
            conversations.change, id, title=self._runs.redact(title)
        )
        if not renamed:
            raise NotFound("conversation")
        self._runs.notices.publish(renamed)
        return _info(renamed)

    async def archive(self, actor: Actor, id: str) -> ConversationInfo:
        """If the summary fails, it is archived without one, and the summary is tried again."""
        conversation, _ = await self._find(actor, id)
        owner = actor if conversation.user_id == actor.id else None
        return _info(await self._archive.close(conversation, owner))

    async def delete(self, actor: Actor, id: str) -> None:
        conversation, _ = await self._find(actor, id)
        for run_id in reversed(await self._database.peek(run_rows.active, id)):
            await self._runs.stop(actor, run_id)
        await self._database.write(_delete, actor, conversation)
        self._runs.notices.publish(conversation)

    async def table_csv(self, actor: Actor, run_id: str, read_id: str) -> Download:
        follower = await self._runs.follow(actor, run_id)
        for mark in follower.feed.shown_marks(follower.view):
            if isinstance(mark, SliceRead) and mark.read_id == read_id and mark.table:
                return Download(f"{mark.id}{'-partial' * mark.partial}.csv", to_csv(mark.table))
        raise NotFound("table")

    async def config(self, actor: Actor) -> ConfigReply:
        actor.require(ADMIN)
        return self._config(await self._settings(actor))

    async def configure(self, actor: Actor, config: ConciergeConfig) -> ConfigReply:
        actor.require(ADMIN)
        await self._settings(actor)
        if unknown := set(config.enabled_slices or ()) - {each.id for each in self._catalog}:
            raise Invalid("enabledSlices", f"there is no slice called {min(unknown)}")
        if config.model and (problem := self._destinations.objection(config.model)):
            raise Invalid("model", problem)
        changes = config.model_dump(exclude_unset=True)
        return self._config(await self._runs.teams.change(actor, changes))

    async def check_model(self, team: str = "default") -> str:
        """Ask the team's model for one word. Returns its name, or raises a `DeskError`."""
        settings = await self._database.peek(teams.settings, team)
        async with self._destinations.open(team, settings, new_id()) as model:
            await model.respond(Request("Reply with one word.", [items.user("Ready?")]), len)
            return model.model or "the server's default model"

    async def _settings(self, actor: Actor) -> dict[str, Any]:
        return await self._runs.teams.require(actor, "concierge")

    async def _find(self, actor: Actor, id: str, *, own: bool = False) -> tuple[Conversation, View]:
        settings = await self._settings(actor)
        found = await self._database.peek(conversations.get, id) if id.isalnum() else None
        if not found or not may_see(actor, found) or (own and found.user_id != actor.id):
            raise NotFound("conversation")
        return found, self._driver.tables_view(actor, settings)

    async def _page(
        self, conversation: Conversation, view: View, count: int, before: int
    ) -> tuple[list[Message], int]:
        runs = await self._database.read(run_rows.newest, conversation.id, count + 1, before)
        older = runs[1].seq if len(runs) > count else 0
        return await self._runs.messages(conversation, runs[-count:], view), older

    def _config(self, settings: dict[str, Any]) -> ConfigReply:
        slices, enabled = list(map(_slice_info, self._catalog)), settings.get("enabledSlices")
        if enabled is not None:  # The host may have removed some since.
            on = set(enabled)
            enabled = [each.id for each in slices if each.id in on]
        return ConfigReply(
            persona=settings.get("persona"),
            model=settings.get("model"),
            enabled_slices=enabled,
            default_model=self._destinations.default_model,
            slices=slices,
        )


def _delete(connection: Connection, actor: Actor, conversation: Conversation) -> None:
    if not conversations.remove(connection, conversation.id):
        raise NotFound("conversation")
    detail = {"conversationId": conversation.id, "owner": conversation.user_id}
    teams.record(connection, actor, "conversation.delete", [detail])


def _slice_info(slice: Slice) -> SliceInfo:
    return SliceInfo.model_validate(slice, from_attributes=True)


def _info(conversation: Conversation) -> ConversationInfo:
    return ConversationInfo(
        id=conversation.id,
        title=conversation.title,
        status=conversation.status,
        summary=conversation.summary,
        user_id=conversation.user_id,
        created_at=iso(conversation.created_at),
        updated_at=iso(conversation.updated_at),
    )
