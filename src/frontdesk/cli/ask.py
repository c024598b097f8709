"""`frontdesk ask`: the answer goes to standard output, all else to standard error."""

import asyncio
import sys
from collections.abc import Collection
from contextlib import suppress

from frontdesk.cli.target import named_actor, visit
from frontdesk.cli.terminal import plain
from frontdesk.core import limits
from frontdesk.core.actor import OWNER, Actor
from frontdesk.core.errors import Invalid
from frontdesk.core.events import Delta, Done, Event, Failed, Snapshot, Stopped
from frontdesk.desk import Desk

_STOP_SECONDS = 15


def asker(user: str | None, roles: Collection[str], team: str, scope: str | None = None) -> Actor:
    if user is not None:
        return named_actor(user, roles, team, scope=scope)
    return named_actor(OWNER.id, {*OWNER.roles, *roles}, team, OWNER.name, scope=scope)


def ask(desk: Desk, actor: Actor, question: str, agent: str | None) -> int:
    """Returns the exit status."""
    if question == "-":
        question = _standard_input()
    return asyncio.run(_converse(desk, actor, question, agent))


def _standard_input() -> str:
    try:
        with open(0, encoding="utf-8-sig", closefd=False) as text:
            return text.read(limits.MESSAGE_CHARS + 1)
    except UnicodeDecodeError:
        raise Invalid("question", "must be UTF-8 text") from None


async def _converse(desk: Desk, actor: Actor, question: str, agent: str | None) -> int:
    screen = Screen()
    async with visit(desk):
        if agent:
            session = await desk.create_session(actor, agent, first_message=question)
            run_id = (await desk.send(actor, session.session_key, question)).run_id
        else:
            run_id = (await desk.ask(actor, question)).run_id
        try:
            async for event in desk.follow(actor, run_id):
                screen.show(event)
        except asyncio.CancelledError, BrokenPipeError:
            await _stop(desk, actor, run_id)
            raise
    return 0 if screen.answered else 1


async def _stop(desk: Desk, actor: Actor, run_id: str) -> None:
    """Leave only once the stop is confirmed, or else an agent would work on unwatched."""
    await desk.stop(actor, run_id)
    with suppress(TimeoutError):
        async with asyncio.timeout(_STOP_SECONDS):
            async for _ in desk.follow(actor, run_id):
                pass


class Screen:
    """Shows a run's events on a terminal, which cannot take back what it has shown."""

    def __init__(self) -> None:
        self.answered = False
        self._pieces: list[str] = []

    def show(self, event: Event) -> None:
        match event:
            case Delta():
                self._write(event.text)
            case Snapshot():
                shown = "".join(self._pieces)
                if not event.text.startswith(shown):
                    self._end("(The reply starts again.)")
                    shown = ""
                self._write(event.text[len(shown) :])
            case Done():
                self.answered = True
                self._end(_basis(event))
            case Stopped():
                self._end("The reply was stopped.")
            case Failed():
                self._end(f"Error: {event.message}")

    def _write(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            print(plain(text), end="", flush=True)

    def _end(self, note: str | None) -> None:
        if self._pieces and not self._pieces[-1].endswith("\n"):
            print(flush=True)
        self._pieces.clear()
        if note:
            print(plain(note), file=sys.stderr)


def _basis(done: Done) -> str:
    lines = []
    if done.sources:
        labels = [each.label + (" (partial)" if each.partial else "") for each in done.sources]
        lines.append(f"Sources: {', '.join(labels)}")
    if done.unchecked:
        lines.append(f"Could not be matched to the data that was read: {'; '.join(done.unchecked)}")
    return "\n".join(lines)
