"""The concierge's parts, and the way from a question to a run."""

import aiohttp

from frontdesk.commons import Commons
from frontdesk.concierge.archive import Archive
from frontdesk.concierge.chats import Chats
from frontdesk.concierge.config import Config, slice_info
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.driver import ConciergeDriver
from frontdesk.concierge.shapes import Question, SliceList
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Invalid, NotFound
from frontdesk.core.messages import Accepted
from frontdesk.core.wire import new_id
from frontdesk.gateway import Gateways
from frontdesk.runs import Submission
from frontdesk.slices.zones import zone
from frontdesk.store import conversations, run_rows
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state import Request
from frontdesk.store.versions import Place


class Concierge:
    """Make it before `runs.start()`. Close it after `runs`, and before `gateways` and `http`."""

    def __init__(self, commons: Commons, http: aiohttp.ClientSession, gateways: Gateways) -> None:
        self._commons = commons
        self._destinations = Destinations(commons.settings, commons.redact, http, gateways)
        self._archive = Archive(commons, self._destinations)
        self.chats = Chats(commons, self._archive)
        self.config = Config(commons, self._destinations)
        commons.runs.drivers["concierge"] = ConciergeDriver(commons, self._destinations)

    def start(self) -> None:
        self._archive.start()

    async def close(self) -> None:
        await self._archive.stop()
        await self._destinations.close()

    async def ask(self, actor: Actor, question: Question, *, may_open: bool = False) -> Accepted:
        """Store the question and start its answer. An archived conversation opens again.

        With `may_open`, an unknown `conversation_id` becomes that of a new conversation.
        """
        zone(question.time_zone)
        most = self._commons.limits.context_chars
        if len(question.message) > most:
            raise Invalid("message", f"must be at most {most} characters")
        conversation, opens = await self._conversation(actor, question, may_open)
        message = question.message
        request = self._request(actor, question)
        earlier = await self._earlier(conversation, question)
        if earlier and question.retry_of:
            message = self._commons.runs.originals.restore(earlier, message)
            request = earlier.request.model_copy(update={"roles": request.roles, "sender": None})
        submission = Submission(
            conversation,
            message,
            opens,
            key=question.idempotency_key,
            request=request,
            place=_place(question, earlier) if earlier else None,
            reads_data=True,
        )
        return await self._commons.runs.submit(actor, submission)

    async def slices(self, actor: Actor) -> SliceList:
        settings = await self._commons.teams.require(actor, "concierge")
        allowed = self._commons.catalog.allowed(actor, settings.enabled_slices)
        return SliceList(slices=[slice_info(entry.slice) for entry in allowed.values()])

    async def check_model(self, team: str = "default") -> str:
        """Have the team's model call a tool. Returns its name, or raises a `DeskError`."""
        return await self._destinations.check(team, await self._commons.teams.settings(team))

    async def _conversation(
        self, actor: Actor, question: Question, may_open: bool
    ) -> tuple[Conversation, bool]:
        """Where the question goes, and whether that is new."""
        id = question.conversation_id
        if id and not (may_open and not await self._commons.database.peek(conversations.get, id)):
            opened = await self.chats.find(actor, id, "ask")
            return opened.conversation, False
        await self._commons.teams.require(actor, "concierge")
        title = self._commons.conversations.title(question.message)
        return Conversation("concierge", actor.team, actor.id, title, id or new_id()), True

    async def _earlier(self, conversation: Conversation, question: Question) -> Run | None:
        run_id = question.edit_of or question.retry_of or question.after
        if not run_id:
            return None
        run = await self._commons.database.read(run_rows.get, run_id)
        if not run or run.conversation_id != conversation.id:
            raise NotFound("run")
        return run

    def _request(self, actor: Actor, question: Question) -> Request:
        redact = self._commons.redact
        return Request(
            route=question.route and redact(question.route),
            filters=question.filters and redact.everywhere(question.filters),
            time_zone=question.time_zone,
            roles=sorted(actor.roles),
        )


def _place(question: Question, earlier: Run) -> Place:
    if question.after:
        return Place("after", earlier.id)
    unanswered = earlier.outcome is not None and earlier.status != "completed"
    if question.retry_of and unanswered and not earlier.shelved:
        return Place("taking_over", earlier.id)
    return Place("instead_of", earlier.id)
