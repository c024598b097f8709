"""What a driver is, and the turn that it writes a reply to."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from frontdesk.core import limits
from frontdesk.core.actor import Actor
from frontdesk.core.events import Failed, Mark, Outcome, Status, Tool
from frontdesk.core.messages import Kind
from frontdesk.core.redaction import RedactedStream, Redactor
from frontdesk.core.view import View
from frontdesk.core.wire import new_id
from frontdesk.runs.feed import Feed
from frontdesk.store.records import Conversation, Run


class Driver(Protocol):
    adoptable: bool
    """The work goes on upstream without this process, so another worker can take it over."""

    async def run(self, turn: Turn) -> Outcome:
        """Produce the reply. A `DeskError` fails the run with its code and message.

        A stop cancels this, unless `turn.outlives_us`: then the driver sees `stop_requested`,
        ends the work upstream, and returns once that is confirmed.
        """

    async def view(self, actor: Actor, run: Run, conversation: Conversation) -> View:
        """What `actor` may see of a run. Raises `NotFound` if they may not know of it."""


Drivers = dict[Kind, Callable[[], Driver]]
"""How to get each kind's driver, whose code may not be loaded yet."""


class Turn:
    """A run in its owner's hands. All that is written here is redacted and bounded."""

    def __init__(
        self,
        feed: Feed,
        prompt: str,
        actor: Actor | None,
        redact: Redactor,
        most_chars: int,
        save: Callable[..., Awaitable[None]],
    ) -> None:
        self.feed = feed
        self.run = feed.run
        self.conversation = feed.conversation
        self.prompt = prompt
        """The text for upstream. `run.message` is the redacted text that history shows."""
        self.actor = actor
        """None once adopted: an actor's `scope` lives only in the process that accepted it."""
        self.model: str | None = None
        self.input_tokens = 0
        self.output_tokens = 0
        self.cached_tokens = 0
        self.adoptable = False
        self.stop_requested = False
        self.wake = asyncio.Event()
        """For a driver to wait on. A stop that does not cancel it sets this."""
        self.verdict: Failed | None = None
        """Why the core ended the run. It stands whatever the driver returns."""
        self.work: asyncio.Task[Outcome] | None = None
        self._redact = redact
        self._most_chars = most_chars
        self._save = save
        self._stream = RedactedStream(redact)

    @property
    def outlives_us(self) -> bool:
        """The message has gone to an upstream that works on whatever becomes of this process."""
        return self.adoptable and self.run.delivered

    def write(self, text: str) -> None:
        shown = self._stream.feed(text.replace("\0", ""))
        if shown:
            self._append(shown)

    def set_text(self, text: str) -> None:
        """Make `text` the whole reply so far. Followers get a delta if it only adds to it."""
        self._stream = RedactedStream(self._redact)
        shown = self._stream.feed(text.replace("\0", ""))
        if not shown.startswith(self.feed.text()):
            self.feed.restart(new_id()[:8], "", self.feed.marks)
        self._append(shown[self.feed.chars :])

    def text(self) -> str:
        """The whole reply, for a driver that has finished writing."""
        self._append(self._stream.feed("", last=True))
        return self.feed.text()

    def mark(self, mark: Mark) -> None:
        marks = self.feed.marks
        if len(marks) >= limits.MARKS_PER_RUN:
            return
        if isinstance(mark, Status) and marks and marks[-1] == (self.feed.chars, mark):
            return
        # A read comes masked: its table may be too large to mask on the event loop.
        self.feed.add(mark.redacted(self._redact) if isinstance(mark, Tool) else mark)

    async def checkpoint(self, **values: Any) -> None:
        """Store fields of `run` before going on. It raises if this worker has lost the run."""
        await self._save(self.run.id, **values)
        for name, value in values.items():
            setattr(self.run, name, value)

    def stop(self, verdict: Failed | None = None) -> None:
        self.verdict = self.verdict or verdict
        if self.stop_requested:
            return
        self.stop_requested = True
        if self.outlives_us:
            self.wake.set()
        elif self.work:
            self.work.cancel()

    def _append(self, text: str) -> None:
        room = self._most_chars - self.feed.chars
        if text and room > 0:
            self.feed.append(text[:room])
        if len(text) > room:
            problem = f"The reply was cut at the limit of {self._most_chars} characters."
            self.stop(Failed(code="REPLY_TOO_LONG", message=problem))
