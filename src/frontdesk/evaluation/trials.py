"""Asks the cases of a host's `Desk`, in a scratch store.

So no user finds them in their history, no limit of theirs is spent, and no earlier conversation
colours an answer. Each team's persona, model and switches are copied from the real store.
"""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from frontdesk.concierge.shapes import ConfigChange
from frontdesk.core.actor import ADMIN, Actor
from frontdesk.core.errors import DeskError
from frontdesk.core.events import Delta, Done, Failed, Snapshot, Stopped
from frontdesk.core.reads import SliceRead
from frontdesk.desk import Desk
from frontdesk.evaluation.cases import Case
from frontdesk.evaluation.judging import Answer, faults

_UNLIMITED = {"daily_tokens": None, "sends_per_minute": sys.maxsize}


class Trial(NamedTuple):
    """One asking of one case."""

    number: int
    """The case's place in its file, from 1."""
    case: Case
    answer: Answer
    faults: list[str]


class Tokens(NamedTuple):
    read: int
    written: int


async def run(
    desk: Desk, cases: Sequence[Case], repeat: int, jobs: int, on_trial: Callable[[Trial], object]
) -> Tokens:
    admins = [Actor("eval", roles={ADMIN}, team=team) for team in {case.team for case in cases}]
    waiting = (numbered for _ in range(repeat) for numbered in enumerate(cases, 1))

    async def work() -> None:
        for number, case in waiting:
            answer = await _converse(desk, case)
            on_trial(Trial(number, case, answer, list(faults(case, answer))))

    async with _in_a_scratch_store(desk, admins):
        await asyncio.gather(*(work() for _ in range(jobs)))
        teams = (await desk.parts()).commons.teams
        # Two days, for a run that goes past midnight.
        rows = [row for admin in admins for row in (await teams.usage(admin, 2)).usage]
    return Tokens(sum(row.input_tokens for row in rows), sum(row.output_tokens for row in rows))


@asynccontextmanager
async def _in_a_scratch_store(desk: Desk, admins: Sequence[Actor]) -> AsyncIterator[None]:
    own = desk.settings
    desk.visiting = True
    async with desk.lifespan():
        concierge = (await desk.parts()).concierge
        configs = [await concierge.config.get(admin) for admin in admins]
    with TemporaryDirectory(prefix="frontdesk-eval-") as folder:
        limits = own.limits.model_copy(update=_UNLIMITED)
        scratch = {"data_dir": Path(folder), "database_url": None, "limits": limits}
        desk.settings = own.model_copy(update=scratch)
        try:
            async with desk.lifespan():
                concierge = (await desk.parts()).concierge
                for admin, config in zip(admins, configs, strict=True):
                    kept = config.model_dump(include={"persona", "model", "enabled_slices"})
                    await concierge.config.change(admin, ConfigChange.model_validate(kept))
                yield
        finally:
            desk.settings = own


async def _converse(desk: Desk, case: Case) -> Answer:
    fields = case.model_dump(include={"route", "filters", "time_zone"})
    answer = Answer()
    for question in [*case.earlier, case.question]:
        answer = Answer(recalled=[*answer.recalled, *answer.reads])
        try:
            accepted = await desk.ask(case.actor, question, **fields)
            fields["conversation_id"] = accepted.conversation_id
            await _follow(desk, case.actor, accepted.run_id, answer)
        except DeskError as error:
            answer.error = str(error)
        if answer.error:
            break
    return answer


async def _follow(desk: Desk, actor: Actor, run_id: str, answer: Answer) -> None:
    async for event in desk.follow(actor, run_id):
        match event:
            case Delta():
                answer.text += event.text
            case SliceRead():
                answer.reads.append(event)
            case Snapshot():
                answer.text = event.text
                answer.reads = [mark for mark in event.marks if isinstance(mark, SliceRead)]
            case Done():
                answer.done = event
            case Stopped():
                answer.error = "The reply was stopped."
            case Failed():
                answer.error = event.message
