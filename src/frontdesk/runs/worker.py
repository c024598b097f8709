"""Carries the runs that this process owns from their turn in the queue to their outcome."""

import asyncio
import logging
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from frontdesk.core import telemetry
from frontdesk.core.actor import Actor
from frontdesk.core.errors import DeskError, StoreError
from frontdesk.core.events import Done, Failed, Outcome, Status, Stopped, Tool, status_of
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Limits
from frontdesk.core.wire import new_id, now_ms
from frontdesk.runs.feed import Feed
from frontdesk.runs.notices import Notices
from frontdesk.runs.turn import Drivers, Turn
from frontdesk.store import leases, reviews, usage
from frontdesk.store.database import Database

INTERRUPTED = Failed(code="INTERRUPTED", message="The server stopped during this reply. Try again.")
_STORE_RETRY_SECONDS = 0.5
_log = logging.getLogger("frontdesk.runs")


@dataclass(eq=False, slots=True)
class Job:
    turn: Turn
    stored: tuple[str, int, int]
    """The epoch, characters and marks that the database has."""
    task: asyncio.Task[None] = field(init=False)
    its_turn: asyncio.Event = field(default_factory=asyncio.Event)
    ending: bool = False


class Worker:
    def __init__(
        self, database: Database, limits: Limits, redact: Redactor, drivers: Drivers
    ) -> None:
        self.id = new_id()
        self.jobs: dict[str, Job] = {}
        self.notices = Notices(database, self.id)
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.nudge = asyncio.Event()
        """Set when a queued run may have reached its turn."""
        self._database = database
        self._limits = limits
        self._redact = redact
        self._drivers = drivers

    def start(self, feed: Feed, prompt: str, actor: Actor | None, *, stop: bool = False) -> None:
        turn = Turn(feed, prompt, actor, self._redact, self._limits.reply_chars, self._checkpoint)
        turn.adoptable = self._drivers[feed.conversation.kind]().adoptable
        turn.stop_requested = stop
        job = self.jobs[feed.run.id] = Job(turn, (feed.epoch, feed.chars, len(feed.marks)))
        if feed.run.status == "queued":
            turn.mark(Status(phase="queued"))
        job.task = asyncio.create_task(self._carry(job))

    def drop(self, job: Job) -> None:
        """Leave a run without an outcome, to whoever holds its lease next."""
        job.turn.feed.local = False
        job.task.cancel()
        if self.jobs.get(job.turn.run.id) is job:
            del self.jobs[job.turn.run.id]

    async def _carry(self, job: Job) -> None:
        turn = job.turn
        try:
            with telemetry.run(turn.conversation.kind, turn.run.id, turn.conversation.id) as span:
                outcome = await self._outcome(job)
                span.ended(outcome)
            turn.work = None
            job.ending = True
            await self._finish(turn, outcome)
        except leases.LeaseLost:
            _log.info("run %s is no longer this worker's", turn.run.id)
            turn.feed.local = False
        except Exception as error:
            _log.error("run %s could not be ended: %s", turn.run.id, type(error).__name__)
            turn.feed.local = False
        finally:
            if self.jobs.get(turn.run.id) is job:
                del self.jobs[turn.run.id]

    async def _outcome(self, job: Job) -> Outcome:
        turn = job.turn
        if turn.actor is None and not turn.adoptable:
            _estimate_tokens(turn)
            return Stopped() if turn.stop_requested else INTERRUPTED
        if turn.stop_requested and not turn.outlives_us:
            return Stopped()
        turn.work = asyncio.create_task(self._drive(job))
        try:
            return await turn.work
        except asyncio.CancelledError:
            if job.task.cancelling():
                raise
            return Stopped() if turn.stop_requested else INTERRUPTED
        except DeskError as error:
            return Failed(code=error.code, message=error.message)
        except leases.LeaseLost:
            raise
        except Exception:
            _log.exception("run %s failed unexpectedly", turn.run.id)
            return Failed(code="INTERNAL_ERROR", message="Something went wrong. Try again.")

    async def _drive(self, job: Job) -> Outcome:
        turn = job.turn
        if turn.run.status == "queued":
            await job.its_turn.wait()
            if self._limits.daily_tokens:
                whose = turn.run.team, turn.run.user_id
                await self._database.read(usage.check, *whose, now_ms(), self._limits)
            await turn.checkpoint(status="running", delivered=not turn.adoptable)
            turn.mark(Status(phase="preparing"))
            self.notices.publish(turn.conversation)
        return await self._drivers[turn.conversation.kind]().run(turn)

    async def _finish(self, turn: Turn, outcome: Outcome) -> None:
        feed = turn.feed
        text = turn.text()
        outcome = turn.verdict or outcome
        if isinstance(outcome, Failed):
            outcome = outcome.model_copy(update={"message": self._redact(outcome.message)})
        ended = replace(
            turn.run,
            status=status_of(outcome),
            ended_at=now_ms(),
            outcome=outcome.model_dump(),
            epoch=feed.epoch,
            text=text,
            marks=feed.marks,
        )
        if not ended.delivered:
            ended.memo.taint = []
        tokens = usage.Tokens(turn.model, turn.input_tokens, turn.output_tokens, turn.cached_tokens)
        await self._persist(leases.finish, ended, turn.conversation, tokens, _doubts(feed, outcome))
        feed.run = ended
        feed.end(outcome)
        self.outcomes[turn.conversation.kind, ended.status] += 1
        code = f" ({outcome.code})" if isinstance(outcome, Failed) else ""
        _log.info("run %s %s%s", ended.id, ended.status, code)
        self.notices.publish(turn.conversation)
        if any(job.turn.run.status == "queued" for job in self.jobs.values()):
            self.nudge.set()

    async def _checkpoint(self, run_id: str, **values: Any) -> None:
        await self._persist(leases.checkpoint, run_id, **values)

    async def _persist(self, query: Any, *args: Any, **values: Any) -> None:
        """Write, however long the database is away: a reply in memory is not given up."""
        while True:
            try:
                await self._database.write(query, self.id, *args, **values)
                return
            except StoreError:
                await asyncio.sleep(_STORE_RETRY_SECONDS)


def _estimate_tokens(turn: Turn) -> None:
    """For a run whose worker died with the real counts."""
    if turn.run.delivered:
        turn.input_tokens = len(turn.prompt) // usage.CHARS_PER_TOKEN
        turn.output_tokens = turn.feed.chars // usage.CHARS_PER_TOKEN


def _doubts(feed: Feed, outcome: Outcome) -> reviews.Doubts:
    # Of all tool calls, only the reads of slices have a label.
    reads = [mark for _, mark in feed.marks if isinstance(mark, Tool) and mark.label]
    return reviews.Doubts(
        unchecked=isinstance(outcome, Done) and bool(outcome.unchecked),
        failed_read=any(read.status == "failed" for read in reads),
    )
