"""What belongs to one run of any surface: its files, its tables and its rating."""

import asyncio
from typing import NamedTuple

from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import Conflict, Forbidden, Invalid, NotFound
from frontdesk.core.messages import Feedback
from frontdesk.core.reads import SliceRead
from frontdesk.core.redaction import Redactor
from frontdesk.runs.core import Runs
from frontdesk.slices.spreadsheet import to_csv
from frontdesk.store import reviews, run_rows
from frontdesk.store.database import Database


class Spreadsheet(NamedTuple):
    name: str
    data: bytes


class Replies:
    def __init__(self, runs: Runs, database: Database, redact: Redactor) -> None:
        self._runs = runs
        self._database = database
        self._redact = redact

    async def file(self, actor: Actor, file_id: str) -> File:
        found = await self._database.read(run_rows.file, file_id)
        run_id, data = found or ("", b"")
        try:
            feed = (await self._runs.find(actor, run_id)).feed
        except NotFound:
            raise NotFound("file") from None
        await self._runs.audit_reading(actor, feed.conversation, "file")
        about = next(each for each in feed.run.request.attachments if each.id == file_id)
        return File(about, data)

    async def table(
        self, actor: Actor, run_id: str, read_id: str, sort: int | None, descending: bool
    ) -> Spreadsheet:
        """All the rows of a read, as CSV."""
        follower = await self._runs.find(actor, run_id)
        marks = [] if follower.hidden else follower.feed.shown_marks(follower.view)
        reads = (mark for mark in marks if isinstance(mark, SliceRead) and mark.read_id == read_id)
        read = next(reads, None)
        if not read or not read.table:
            raise NotFound("table")
        if sort is not None and sort >= len(read.table.columns):
            raise Invalid("sort", "is not a column of this table")
        await self._runs.audit_reading(actor, follower.feed.conversation, "table")
        data = await asyncio.to_thread(to_csv, read.table, sort, descending=descending)
        return Spreadsheet(f"{read.id}{'-partial' if read.partial else ''}.csv", data)

    async def rate(self, actor: Actor, run_id: str, feedback: Feedback | None) -> Feedback | None:
        """None withdraws a rating. Returns what is stored."""
        feed = (await self._runs.find(actor, run_id)).feed
        if feed.run.user_id != actor.id:
            raise Forbidden("Only the person who asked can rate a reply.")
        if not feed.outcome:
            raise Conflict("This reply is still under way. Rate it when it has ended.")
        if feedback and feedback.comment:
            masked = self._redact(feedback.comment)
            feedback = feedback.model_copy(update={"comment": masked})
        await self._database.write(reviews.rate, feed.run, feedback)
        feed.run.feedback = feedback
        self._runs.notices.publish(feed.conversation)
        return feedback
