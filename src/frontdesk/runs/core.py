"""Start, follow and stop: all that a surface needs of the run core."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from frontdesk.admin.teams import Teams
from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import DeskError, NotFound, StoreError
from frontdesk.core.messages import Accepted, Kind, Message
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Limits
from frontdesk.runs import history
from frontdesk.runs.feed import Feed, Follower, View
from frontdesk.runs.mirrors import Mirrors
from frontdesk.runs.turn import Driver
from frontdesk.runs.upkeep import Upkeep
from frontdesk.runs.worker import INTERRUPTED, Worker
from frontdesk.store import intake, leases, notices, run_rows
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation, Run

_TITLE_CHARS = 60
_LAST_WRITES_SECONDS = 3
_log = logging.getLogger("frontdesk.runs")


@dataclass(frozen=True, slots=True)
class Submission:
    """A message that its surface has checked."""

    conversation: Conversation
    message: str
    opens: bool = False
    """`conversation` is new, and is stored with the message."""
    prompt: str | None = None
    """What goes upstream, if that is not `message`."""
    key: str | None = None
    request: dict[str, Any] = field(default_factory=dict)
    files: Sequence[File] = ()
    retry_of: str | None = None


class Runs:
    def __init__(self, database: Database, limits: Limits, redact: Redactor) -> None:
        self.database, self.limits, self.redact = database, limits, redact
        self.drivers: dict[Kind, Driver] = {}
        self.teams = Teams(database)
        self.worker = Worker(database, limits, redact, self.drivers)
        self.notices = self.worker.notices
        self._closing = False
        self._mirrors = Mirrors(database)
        self._upkeep = Upkeep(database, self.worker, self._mirrors, limits.lease_seconds)
        self._accepting: set[asyncio.Task[Run]] = set()

    async def start(self, *, adopt: bool = True) -> None:
        """Call once every driver is in `drivers`."""
        self._upkeep.adopting = adopt
        await self.notices.start()
        self._ticking = asyncio.create_task(self._upkeep.forever())

    async def require_ready(self) -> None:
        self._require_open()
        await self.database.read(notices.newest)

    async def submit(self, actor: Actor, submission: Submission) -> Accepted:
        """Store a message and start or queue its run. A repeated key gives the first run."""
        self._require_open()
        # Once begun, this ends with the run started even if the caller has left.
        accepting = asyncio.create_task(self._accept(actor, submission))
        self._accepting.add(accepting)
        accepting.add_done_callback(self._accepted)
        run, key = await asyncio.shield(accepting), submission.conversation.session_key
        conversation_id = None if key else run.conversation_id
        return Accepted(
            run_id=run.id, status=run.status, conversation_id=conversation_id, session_key=key
        )

    async def follow(self, actor: Actor, run_id: str, cursor: str | None = None) -> Follower:
        feed = await self._mirrors.find(run_id)
        return Follower(feed, await self.view(actor, feed), cursor)

    async def view(self, actor: Actor, feed: Feed) -> View:
        if feed.run.team != actor.team:
            raise NotFound("run")
        return await self.drivers[feed.conversation.kind].view(actor, feed.run, feed.conversation)

    async def stop(self, actor: Actor, run_id: str) -> bool:
        """Ask for a run to stop, in whichever worker. False if it had already ended."""
        await self.follow(actor, run_id)
        if job := self.worker.jobs.get(run_id):
            job.turn.stop()
        return await self.database.write(leases.ask_to_stop, run_id) or bool(job)

    async def file(self, actor: Actor, file_id: str) -> File:
        found = await self.database.read(run_rows.file, file_id)
        run_id, data = found or ("", b"")
        try:
            run = (await self.follow(actor, run_id)).feed.run
        except NotFound:
            raise NotFound("file") from None
        attachments = history.question(run).attachments
        return File(next(about for about in attachments if about.id == file_id), data)

    async def messages(
        self, conversation: Conversation, runs: Iterable[Run], view: View
    ) -> list[Message]:
        """Each run's question and, unless it is queued, its reply so far."""
        messages = []
        for run in runs:
            messages.append(history.question(run))
            if run.status != "queued":
                messages.append(history.reply(await self._mirrors.of(run, conversation), view))
        return messages

    def title(self, message: str) -> str:
        """A conversation's title, from its first message."""
        line = " ".join(self.redact(message).split(maxsplit=_TITLE_CHARS)[:_TITLE_CHARS])
        return line if len(line) <= _TITLE_CHARS else line[: _TITLE_CHARS - 1].rstrip() + "…"

    async def close(self, grace_seconds: float) -> None:
        """Hand over the runs that another worker can adopt, and let the rest end in time."""
        self._closing, self._upkeep.adopting = True, False
        if self._accepting:
            await asyncio.wait(self._accepting, timeout=_LAST_WRITES_SECONDS)
        await self._wait_for_own_runs(grace_seconds)
        for job in self.worker.jobs.values():
            if not job.turn.adoptable:
                job.turn.stop(INTERRUPTED)
        await self._wait_for_own_runs(_LAST_WRITES_SECONDS)
        self._ticking.cancel()
        with suppress(StoreError):
            await self._upkeep.renew()
        tasks = [job.task for job in self.worker.jobs.values()]
        for job in list(self.worker.jobs.values()):
            self.worker.drop(job)
        await asyncio.wait([self._ticking, *tasks], timeout=_LAST_WRITES_SECONDS)
        with suppress(StoreError):
            await self.notices.exchange()
            await self.database.write(leases.retire, self.worker.id)

    def _require_open(self) -> None:
        if self._closing:
            raise DeskError("The server is shutting down. Try again.", "INTERRUPTED")

    async def _wait_for_own_runs(self, seconds: float) -> None:
        jobs = self.worker.jobs.values()
        if tasks := [job.task for job in jobs if job.ending or not job.turn.adoptable]:
            await asyncio.wait(tasks, timeout=seconds)

    async def _accept(self, actor: Actor, submission: Submission) -> Run:
        conversation, files = submission.conversation, submission.files
        attached = {"attachments": [file.about.model_dump() for file in files]} if files else {}
        run = Run(
            conversation_id=conversation.id,
            team=actor.team,
            user_id=actor.id,
            message=self.redact(submission.message),
            delivered=not self.drivers[conversation.kind].adoptable,
            idempotency_key=submission.key,
            request=submission.request | attached,
        )
        prompt = submission.prompt or submission.message
        whole = intake.Intake(
            run, conversation, submission.opens, prompt, files, submission.retry_of
        )
        self._upkeep.arriving.add(run.id)
        try:
            run = await self.database.write(intake.accept, whole, self.worker.id, self.limits)
        except intake.AlreadyAccepted as repeat:
            return repeat.run
        except StoreError:
            self._upkeep.in_doubt = True
            raise
        finally:
            self._upkeep.arriving.discard(run.id)
        _log.info("run %s accepted (%s)", run.id, conversation.kind)
        self.worker.start(self._mirrors.claim(run, conversation), prompt, actor)
        self.notices.publish(conversation, run.id)
        return run

    def _accepted(self, accepting: asyncio.Task[Run]) -> None:
        self._accepting.discard(accepting)
        if not accepting.cancelled():
            accepting.exception()  # A caller that has left will not collect it.
