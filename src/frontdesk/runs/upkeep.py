"""The tick that keeps one worker in step with the others, through the database alone."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from frontdesk.core.errors import StoreError
from frontdesk.core.wire import new_id
from frontdesk.runs.mirrors import Mirrors
from frontdesk.runs.worker import Worker
from frontdesk.store import leases, meta
from frontdesk.store.database import Database

TICK_SECONDS = 0.2
_SURVEY_SECONDS = 0.5
_PROBE_SECONDS = 0.25
_log = logging.getLogger("frontdesk.runs")


class Upkeep:
    def __init__(
        self, database: Database, worker: Worker, mirrors: Mirrors, lease_seconds: float
    ) -> None:
        self._database = database
        self._worker = worker
        self._mirrors = mirrors
        self._probed_at = -math.inf
        self._renewing_since: float | None = None
        self._lease_seconds = lease_seconds
        self._silences: dict[str, tuple[int, float]] = {}
        self._surveyed_at = time.monotonic()
        self._strays: set[str] = set()
        self.arriving: set[str] = set()
        """Runs whose lease may be stored before they have a job."""
        self.in_doubt = False
        """A write failed, and may yet have left this worker a lease."""
        self.adopting = True

    async def forever(self) -> None:
        # Apart, so that followers keep reading while a write waits for a lock.
        await asyncio.gather(
            _repeat(self.renew, TICK_SECONDS, self._worker.nudge),
            _repeat(self._beat_if_held_up, TICK_SECONDS),
            _repeat(self._mirrors.refresh, TICK_SECONDS / 2),
            _repeat(self._worker.notices.exchange, TICK_SECONDS),
            _repeat(self._survey, min(_SURVEY_SECONDS, self._lease_seconds / 4)),
        )

    async def probe(self) -> None:
        """Raise unless the database takes a write. Anyone may ask, so writes are spaced."""
        if time.monotonic() - self._probed_at > _PROBE_SECONDS:
            await self._database.write(meta.put, "probe", new_id())
            self._probed_at = time.monotonic()
        else:
            await self._database.read(meta.get, "probe")

    async def renew(self) -> None:
        """Store every reply's new text in one transaction, and act on what the leases say."""
        worker = self._worker
        jobs = dict(worker.jobs)
        if not jobs and not self.in_doubt:
            return
        self.in_doubt = False
        chunks = []
        restarted = set()
        reached = {}
        for run_id, job in jobs.items():
            feed = job.turn.feed
            epoch, chars, marks = job.stored
            reached[run_id] = feed.epoch, feed.chars, len(feed.marks)
            if job.ending or reached[run_id] == job.stored:
                continue
            if feed.epoch != epoch:
                restarted.add(run_id)
                chars = marks = 0
            chunks.append(feed.chunk(chars, marks))
        self._renewing_since = self._renewing_since or time.monotonic()
        try:
            held = await self._database.write(leases.renew, worker.id, chunks, restarted)
        except StoreError:
            self.in_doubt = True
            raise
        self._renewing_since = None
        for run_id, job in jobs.items():
            if job.ending:
                continue
            lease = held.get(run_id)
            if lease is None:
                worker.drop(job)
                continue
            job.stored = reached[run_id]
            if lease.stop:
                job.turn.stop()
            elif not lease.blocked:
                job.its_turn.set()
        self._strays |= held.keys() - jobs.keys() - worker.jobs.keys() - self.arriving

    async def _beat_if_held_up(self) -> None:
        """A lock on one run or table holds up all of `renew`, but this worker still lives."""
        if self._renewing_since and time.monotonic() - self._renewing_since > TICK_SECONDS:
            await self._database.write(leases.beat, self._worker.id)

    async def _survey(self) -> None:
        """Retire workers that have been silent for a whole lease, and adopt the free runs.

        Silence is timed on this worker's own clock, and only while it can use the database.
        """
        beats, free = await self._database.peek(leases.survey)
        now = time.monotonic()
        elapsed = min(now - self._surveyed_at, 2 * _SURVEY_SECONDS)
        self._surveyed_at = now
        beats.pop(self._worker.id, None)
        before = self._silences
        self._silences = {}
        silences = {}
        for other, beat in beats.items():
            last_beat, silence = before.get(other, (None, 0.0))
            silences[other] = beat, silence + elapsed if beat == last_beat else 0.0
        if any(silence >= self._lease_seconds / 3 for _, silence in silences.values()):
            # A full disk or a lock silences everyone. If this write fails or has to wait, all the
            # counts start again.
            await self.probe()
            if time.monotonic() - now > self._lease_seconds / 3:
                return
        self._silences = silences
        for other, (beat, silence) in silences.items():
            if silence >= self._lease_seconds:
                await self._database.write(leases.retire, other, beat)
        strays = self._strays
        self._strays = set()
        await self._adopt([*free, *strays])

    async def _adopt(self, run_ids: Iterable[str]) -> None:
        for run_id in run_ids:
            if not self.adopting or run_id in self._worker.jobs or run_id in self.arriving:
                continue
            self.arriving.add(run_id)
            try:
                found = await self._database.write(leases.adopt, self._worker.id, run_id)
            except StoreError:
                self.in_doubt = True
                raise
            finally:
                self.arriving.discard(run_id)
            if found:
                _log.info("run %s adopted", run_id)
                feed = self._mirrors.claim(found.run, found.conversation)
                feed.absorb(found.run.epoch, found.chunks)
                self._worker.start(feed, found.prompt, None, stop=found.stop)
                self._worker.notices.publish(found.conversation, run_id)


async def _repeat(
    step: Callable[[], Awaitable[None]], seconds: float, nudge: asyncio.Event | None = None
) -> None:
    while True:
        try:
            await step()
        except StoreError:
            await asyncio.sleep(_SURVEY_SECONDS)
        except Exception:
            _log.exception("upkeep failed")
        if nudge is None:
            await asyncio.sleep(seconds)
            continue
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await nudge.wait()
        nudge.clear()
