"""From a question to its run: its conversation, its files, and its place among the versions."""

import asyncio
from collections.abc import Sequence

from frontdesk.commons import Commons
from frontdesk.concierge.chats import Chats
from frontdesk.concierge.shapes import Question
from frontdesk.core import attachments
from frontdesk.core.actor import Actor
from frontdesk.core.attachments import AttachmentInput, File, FileLimits
from frontdesk.core.errors import Invalid, NotFound
from frontdesk.core.messages import Accepted
from frontdesk.core.wire import new_id
from frontdesk.runs import Submission
from frontdesk.slices.cells import storable
from frontdesk.slices.zones import zone
from frontdesk.store import conversations, intake, run_rows
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state import Request
from frontdesk.store.state.concierge import FileText
from frontdesk.store.versions import Place


class Asking:
    def __init__(self, commons: Commons, chats: Chats) -> None:
        self._commons = commons
        self._database = commons.database
        self._chats = chats

    async def ask(self, actor: Actor, question: Question, may_open: bool) -> Accepted:
        zone(question.time_zone)
        most = self._commons.limits.context_chars
        if len(question.message) > most:
            raise Invalid("message", f"must be at most {most} characters")
        conversation, opens = await self._conversation(actor, question, may_open)
        earlier = await self._earlier(conversation, question)
        message = question.message
        request = self._request(question)
        if earlier and question.retry_of:
            message = self._commons.runs.originals.restore(earlier, message)
            request.route = earlier.request.route
            request.filters = earlier.request.filters
            request.time_zone = earlier.request.time_zone
        files: list[File] = []
        if question.attachments:
            key = question.idempotency_key
            await self._database.read(intake.require_room, actor, key, self._commons.limits)
            files, request.files = await asyncio.to_thread(self._read, question.attachments)
        elif earlier and not question.after and (question.retry_of or question.attachments is None):
            files = await self._database.read(run_rows.copies_of_files, earlier)
            request.files = earlier.request.files
        submission = Submission(
            conversation,
            message,
            opens,
            key=question.idempotency_key,
            request=request,
            files=files,
            place=_place(question, earlier) if earlier else None,
            reads_data=True,
        )
        return await self._commons.runs.submit(actor, submission)

    async def _conversation(
        self, actor: Actor, question: Question, may_open: bool
    ) -> tuple[Conversation, bool]:
        """Where the question goes, and whether that is new."""
        id = question.conversation_id
        is_new = not id or (may_open and not await self._database.peek(conversations.get, id))
        if id and not is_new:
            opened = await self._chats.find(actor, id, "ask")
            return opened.conversation, False
        await self._commons.teams.require(actor, "concierge")
        title = self._commons.conversations.title(question.message)
        return Conversation("concierge", actor.team, actor.id, title, id or new_id()), True

    async def _earlier(self, conversation: Conversation, question: Question) -> Run | None:
        run_id = question.edit_of or question.retry_of or question.after
        if not run_id:
            return None
        run = await self._database.read(run_rows.get, run_id)
        if not run or run.conversation_id != conversation.id:
            raise NotFound("run")
        return run

    def _request(self, question: Question) -> Request:
        redact = self._commons.redact
        return Request(
            route=question.route and redact(question.route),
            filters=question.filters and redact.everywhere(question.filters),
            time_zone=question.time_zone,
        )

    def _read(self, inputs: Sequence[AttachmentInput]) -> tuple[list[File], list[FileText]]:
        """Every file whole, or none: an answer from part of one would mislead."""
        files = attachments.decode(inputs, FileLimits())
        room = self._commons.limits.context_chars // 2
        texts = []
        for file in files:
            text = attachments.text_of(file)
            room -= len(text)
            if room < 0:
                most = self._commons.limits.context_chars // 2
                problem = f"{file.about.name} is too long. Files may hold {most:,} characters."
                raise attachments.refused(problem)
            redact = self._commons.redact
            texts.append(FileText(name=redact(file.about.name), text=redact(storable(text))))
        return files, texts


def _place(question: Question, earlier: Run) -> Place:
    if question.after:
        return Place("after", earlier.id)
    unanswered = earlier.outcome is not None and earlier.status != "completed"
    if question.retry_of and unanswered and not earlier.shelved:
        return Place("taking_over", earlier.id)
    return Place("instead_of", earlier.id)
