"""Start, follow and stop: all that a surface needs of the run core."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from frontdesk.core.actor import Actor
from frontdesk.core.attachments import File
from frontdesk.core.errors import DeskError, NotFound, StoreError
from frontdesk.core.messages import Accepted, Message, Sender
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Limits
from frontdesk.core.view import View
from frontdesk.runs import history
from frontdesk.runs.feed import Feed
from frontdesk.runs.follower import Follower
from frontdesk.runs.mirrors import Mirrors
from frontdesk.runs.originals import Originals
from frontdesk.runs.turn import Drivers
from frontdesk.runs.upkeep import Upkeep
from frontdesk.runs.worker import INTERRUPTED, Worker
from frontdesk.store import audit, intake, leases, users
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation, Run
from frontdesk.store.state import Memo, Request
from frontdesk.store.versions import Place

_LAST_WRITES_SECONDS = 3
_SHORT_CHARS = 2_000
"""Masking this much costs less than asking the database whether it is worth it."""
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
    request: Request = field(default_factory=Request)
    files: Sequence[File] = ()
    retry_of: str | None = None
    """A session's run that this one replaces, if that never went upstream."""
    place: Place | None = None
    reads_data: bool = False
    """The reply may draw on slices. Others then see none of it until the driver sets its taint."""


class Runs:
    def __init__(self, database: Database, limits: Limits, redact: Redactor) -> None:
        self.drivers: Drivers = {}
        self.worker = Worker(database, limits, redact, self.drivers)
        self.notices = self.worker.notices
        self.originals = Originals()
        self._database = database
        self._limits = limits
        self._redact = redact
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
        await self._upkeep.probe()

    async def submit(self, actor: Actor, submission: Submission) -> Accepted:
        """Store a message and start or queue its run. A repeated key gives the first run."""
        self._require_open()
        # Once begun, this ends with the run started even if the caller has left.
        accepting = asyncio.create_task(self._accept(actor, submission))
        self._accepting.add(accepting)
        accepting.add_done_callback(self._accepted)
        run = await asyncio.shield(accepting)
        key = submission.conversation.session_key
        conversation_id = None if key else run.conversation_id
        return Accepted(
            run_id=run.id, status=run.status, conversation_id=conversation_id, session_key=key
        )

    async def follow(self, actor: Actor, run_id: str, cursor: str | None = None) -> Follower:
        follower = await self.find(actor, run_id, cursor)
        await self.audit_reading(actor, follower.feed.conversation, "reply")
        return follower

    async def find(self, actor: Actor, run_id: str, cursor: str | None = None) -> Follower:
        """`follow`, for a caller that shows nothing of the run or audits that itself."""
        feed = await self._mirrors.find(run_id)
        return Follower(feed, await self.view(actor, feed), cursor)

    async def view(self, actor: Actor, feed: Feed) -> View:
        if feed.run.team != actor.team:
            raise NotFound("run")
        driver = self.drivers[feed.conversation.kind]()
        return await driver.view(actor, feed.run, feed.conversation)

    async def audit_reading(self, actor: Actor, conversation: Conversation, what: str) -> None:
        """Record that `actor` reads `what` of a conversation, if that is someone else's."""
        if conversation.kind != "operator" and conversation.user_id != actor.id:
            detail = {**audit.about(conversation), "what": what}
            await self._database.write(audit.record, actor, "conversation.read", [detail])

    async def stop(self, actor: Actor, run_id: str) -> bool:
        """Ask for a run to stop, in whichever worker. False if it had already ended."""
        await self.find(actor, run_id)
        return await self.halt(run_id)

    async def halt(self, run_id: str) -> bool:
        """`stop`, for a caller that has checked access."""
        job = self.worker.jobs.get(run_id)
        if job:
            job.turn.stop()
        return await self._database.write(leases.ask_to_stop, run_id) or bool(job)

    async def messages(
        self, conversation: Conversation, runs: Iterable[Run], view: View
    ) -> list[Message]:
        """Each run's question and, once its turn has come, its reply so far."""
        messages = []
        for run in runs:
            messages.append(history.question(run))
            if run.status != "queued" and not run.cancelled:
                messages.append(history.reply(await self._mirrors.of(run, conversation), view))
        return messages

    async def close(self, grace_seconds: float) -> None:
        """Hand over the runs that another worker can adopt, and let the rest end in time."""
        self._closing = True
        self._upkeep.adopting = False
        if self._accepting:
            await asyncio.wait(self._accepting, timeout=_LAST_WRITES_SECONDS)
        await self._wait_for_own_runs(grace_seconds)
        for job in self.worker.jobs.values():
            if not job.turn.adoptable:
                job.turn.stop(INTERRUPTED)
        await self._wait_for_own_runs(_LAST_WRITES_SECONDS)
        self._ticking.cancel()
        with suppress(StoreError, TimeoutError):
            await asyncio.wait_for(self._upkeep.renew(), _LAST_WRITES_SECONDS)
        tasks = [job.task for job in self.worker.jobs.values()]
        for job in list(self.worker.jobs.values()):
            self.worker.drop(job)
        await asyncio.wait([self._ticking, *tasks], timeout=_LAST_WRITES_SECONDS)
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(_LAST_WRITES_SECONDS):
                await self.notices.exchange()
                await self._database.write(leases.retire, self.worker.id)

    def _require_open(self) -> None:
        if self._closing:
            raise DeskError("The server is shutting down. Try again.", "INTERRUPTED")

    async def _wait_for_own_runs(self, seconds: float) -> None:
        jobs = self.worker.jobs.values()
        tasks = [job.task for job in jobs if job.ending or not job.turn.adoptable]
        if tasks:
            await asyncio.wait(tasks, timeout=seconds)

    async def _accept(self, actor: Actor, submission: Submission) -> Run:
        conversation = submission.conversation
        run = await self._new_run(actor, submission)
        prompt = submission.prompt or submission.message
        whole = intake.Intake(
            actor=actor,
            run=run,
            conversation=conversation,
            opens=submission.opens,
            prompt=prompt,
            files=submission.files,
            retry_of=submission.retry_of,
            place=submission.place,
        )
        self._upkeep.arriving.add(run.id)
        try:
            run = await self._database.write(intake.accept, whole, self.worker.id, self._limits)
        except intake.AlreadyAccepted as repeat:
            return repeat.run
        except StoreError:
            self._upkeep.in_doubt = True
            raise
        finally:
            self._upkeep.arriving.discard(run.id)
        _log.info("run %s accepted (%s)", run.id, conversation.kind)
        self.originals.keep(run, submission.message)
        self.worker.start(self._mirrors.claim(run, conversation), prompt, actor)
        self.notices.publish(conversation, run.id)
        return run

    async def _new_run(self, actor: Actor, submission: Submission) -> Run:
        if len(submission.message) <= _SHORT_CHARS:
            message = self._redact(submission.message)
        else:
            await self._database.read(intake.require_room, actor, submission.key, self._limits)
            message = await asyncio.to_thread(self._redact, submission.message)
        known = {
            "attachments": [file.about for file in submission.files],
            "sender": submission.request.sender or _sender(actor),
            "roles": sorted(actor.roles),
            "masked": message != submission.message,
        }
        return Run(
            conversation_id=submission.conversation.id,
            team=actor.team,
            user_id=actor.id,
            message=message,
            delivered=not self.drivers[submission.conversation.kind]().adoptable,
            idempotency_key=submission.key,
            request=submission.request.model_copy(update=known),
            memo=Memo(taint=None if submission.reads_data else []),
        )

    def _accepted(self, accepting: asyncio.Task[Run]) -> None:
        self._accepting.discard(accepting)
        if not accepting.cancelled():
            accepting.exception()  # A caller that has left will not collect it.


def _sender(actor: Actor) -> Sender:
    return Sender(id=actor.id, name=users.shown_name(actor))
