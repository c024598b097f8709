"""The turns that an admin may want to look at, each shown as far as they may read it."""

from typing import NamedTuple

from sqlalchemy import Connection

from frontdesk.admin.cases import case_text
from frontdesk.commons import Commons
from frontdesk.core import access, limits
from frontdesk.core.actor import Actor
from frontdesk.core.admin import Reason, Review, ReviewPage, TeamSettings
from frontdesk.core.errors import Conflict, Forbidden, NotFound
from frontdesk.core.messages import Message
from frontdesk.core.reads import SliceRead
from frontdesk.core.view import outline
from frontdesk.runs import history
from frontdesk.runs.feed import Feed
from frontdesk.store import reviews, run_rows, users
from frontdesk.store.records import Conversation, Run

_EARLIER_QUESTIONS = 20


class Case(NamedTuple):
    name: str
    text: str


class _Turn(NamedTuple):
    run: Run
    conversation: Conversation
    question: Message
    answer: Message


class Reviews:
    def __init__(self, commons: Commons) -> None:
        self._commons = commons

    async def page(
        self, actor: Actor, reason: Reason | None, limit: int | None, cursor: str | None
    ) -> ReviewPage:
        access.require(actor, "administer")
        settings = await self._commons.teams.settings(actor.team)
        size = limits.page_size(limit)
        page = await self._commons.database.read(self._page, actor, settings, reason, size, cursor)
        of_others = [each.run_id for each in page.reviews if each.user_id != actor.id]
        if of_others:
            await self._commons.teams.record(actor, "reviews.read", {"runs": of_others})
        return page

    async def case(self, actor: Actor, run_id: str) -> Case:
        """A turn of the concierge as a file for `frontdesk eval`."""
        access.require(actor, "administer")
        database = self._commons.database
        follower = await self._commons.runs.find(actor, run_id)
        feed = follower.feed
        run = feed.run
        if feed.conversation.kind != "concierge":
            raise NotFound("run")
        if follower.hidden:
            raise Forbidden("This answer drew on data that you may not see.")
        if not feed.outcome:
            raise Conflict("This reply is still under way.")
        await self._commons.runs.audit_reading(actor, feed.conversation, "case")
        earlier = await database.read(run_rows.questions_before, run, _EARLIER_QUESTIONS)
        suffix, text = case_text(
            history.question(run),
            history.reply(feed, follower.view),
            run.user_id,
            run.request.roles,
            run.request.route,
            run.request.filters,
            run.request.time_zone,
            earlier,
            run.team,
        )
        return Case(f"case-{run.id}{suffix}", text)

    async def figure(self, actor: Actor, run_id: str, index: int) -> SliceRead:
        """The read that a figure of the answer is tied to, with its table."""
        access.require(actor, "administer")
        settings = await self._commons.teams.settings(actor.team)
        read = self._commons.database.read
        turn = await read(self._turn, actor, settings, run_id)
        if not turn or index >= len(turn.answer.figures):
            raise NotFound("figure")
        figure = turn.answer.figures[index]
        source = await read(self._turn, actor, settings, figure.run_id) if figure.run_id else turn
        for each in source.answer.reads if source else ():
            if each.read_id == figure.read_id:
                await self._commons.runs.audit_reading(actor, turn.conversation, "table")
                return each
        raise NotFound("figure")

    def _page(
        self,
        connection: Connection,
        actor: Actor,
        settings: TeamSettings,
        reason: Reason | None,
        size: int,
        cursor: str | None,
    ) -> ReviewPage:
        listed, more = reviews.page(connection, actor.team, reason, size, cursor)
        shown = []
        for run_id, reasons in listed:
            turn = self._turn(connection, actor, settings, run_id)
            if turn:
                shown.append(_review(connection, turn, reasons))
        return ReviewPage(reviews=shown, next_cursor=more)

    def _turn(
        self, connection: Connection, actor: Actor, settings: TeamSettings, run_id: str
    ) -> _Turn | None:
        """As much of it as this admin may read. None if it is not theirs to review."""
        found = run_rows.locate(connection, run_id)
        if not found:
            return None
        run, conversation = found
        operates = access.may(actor, "operate")
        if run.team != actor.team or (conversation.kind == "operator" and not operates):
            return None
        view = self._commons.view(actor, conversation, settings)
        trusted = view.own or operates or access.may(actor, "audit")
        if conversation.kind != "concierge" and not trusted:
            # An agent's own tools may have read anything.
            run.memo.taint = None
        answer = history.reply(Feed(run, conversation), view)
        return _Turn(run, conversation, history.question(run), answer)


def _review(connection: Connection, turn: _Turn, reasons: list[Reason]) -> Review:
    """Without tables, details of tools or an operator's context: the chat itself has those."""
    run, conversation, question, answer = turn
    lighter = {
        "reads": [read.model_copy(update={"table": None}) for read in answer.reads],
        "tools": list(map(outline, answer.tools)),
    }
    return Review(
        run_id=run.id,
        kind=conversation.kind,
        conversation_id=None if conversation.session_key else conversation.id,
        session_key=conversation.session_key,
        user_id=run.user_id,
        user_name=users.names(connection, run.team, [run.user_id]).get(run.user_id),
        reasons=reasons,
        question=question.model_copy(update={"context": None}),
        answer=answer.model_copy(update=lighter),
    )
