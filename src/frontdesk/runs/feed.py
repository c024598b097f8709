"""One run's reply in memory, and the followers who pull from it. No I/O.

A reply is a text with marks at positions in it. A cursor is `epoch.characters.marks`; the epoch
changes whenever what was already shown may no longer hold.
"""

import asyncio
import io
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from frontdesk.core.events import Delta, Event, Mark, Outcome, Snapshot, Start, Status, Tool
from frontdesk.store.records import Chunk, Conversation, Run

View = Callable[[Mark], Mark | None]
"""What one reader may see of a mark."""
Batch = list[tuple[str, Event]]

_CURSOR = re.compile(r"(\w{1,16})\.([0-9]{1,10})\.([0-9]{1,10})(\.end)?", re.ASCII)
_BATCH_CHARS = 64 * 1024
_BATCH_MARKS = 16


@cache
def _marks() -> TypeAdapter[list[tuple[int, Mark]]]:
    return TypeAdapter(list[tuple[int, Mark]])


@cache
def _outcome() -> TypeAdapter[Outcome]:
    return TypeAdapter(Outcome)


def position(cursor: str) -> tuple[int, int]:
    """The characters and marks before a cursor that a `Follower` gave."""
    chars, marks = cursor.split(".")[1:3]
    return int(chars), int(marks)


class Feed:
    def __init__(self, run: Run, conversation: Conversation, *, local: bool = False) -> None:
        self.run, self.conversation = run, conversation
        self.local = local
        """This process writes it. Otherwise it mirrors the database, a little late."""
        self.outcome: Outcome | None = None
        self._waiters: dict[asyncio.Future[None], None] = {}
        self.restart(run.epoch)
        if run.outcome:
            self.settle(run)

    @property
    def reach(self) -> int:
        return self.chars + len(self.marks)

    def restart(self, epoch: str, text: str = "", marks: Iterable[tuple[int, Mark]] = ()) -> None:
        self.epoch = epoch
        self.marks = [(min(at, len(text)), mark) for at, mark in marks]
        self.chars = 0
        self._text = io.StringIO(newline="")
        self.append(text)

    def append(self, text: str) -> None:
        self._text.seek(self.chars)
        self.chars += self._text.write(text)
        self._wake()

    def add(self, mark: Mark) -> None:
        self.marks.append((self.chars, mark))
        self._wake()

    def end(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._wake()

    def text(self, start: int = 0, end: int | None = None) -> str:
        self._text.seek(start)
        return self._text.read((self.chars if end is None else end) - start)

    def chunk(self, chars: int, marks: int) -> Chunk:
        """Everything after the first `chars` characters and `marks` marks."""
        new: list[Any] = self.marks[marks:]
        return Chunk(self.run.id, self.epoch, self.reach, chars, marks, self.text(chars), new)

    def absorb(self, epoch: str, chunks: Iterable[Chunk]) -> None:
        """Catch up with stored chunks. They may overlap what is here, and each other."""
        if epoch != self.epoch:
            self.restart(epoch)
        for chunk in chunks:
            if chunk.chars_before > self.chars or chunk.marks_before > len(self.marks):
                break
            self.marks += _marks().validate_python(
                chunk.marks[len(self.marks) - chunk.marks_before :]
            )
            self.append(chunk.text[self.chars - chunk.chars_before :])

    def settle(self, run: Run) -> None:
        """Become the stored `run`, which has ended."""
        self.run = run
        self.restart(run.epoch, run.text, _marks().validate_python(run.marks))
        self.end(_outcome().validate_python(run.outcome))

    def shown_marks(self, view: View) -> list[Mark]:
        """The marks that still stand: each tool's last state, each read, and a last status."""
        latest: dict[object, Mark] = {}
        for index, (at, mark) in enumerate(self.marks):
            if not isinstance(mark, Status):
                latest[mark.id if isinstance(mark, Tool) else index] = mark
            elif index == len(self.marks) - 1 and at == self.chars and not self.outcome:
                latest[index] = mark
        return [shown for mark in latest.values() if (shown := view(mark))]

    async def changed(self) -> None:
        waiter = asyncio.get_running_loop().create_future()
        self._waiters[waiter] = None
        try:
            await waiter
        finally:
            del self._waiters[waiter]

    def _wake(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)


class Follower:
    """Yields batches of events, each with the cursor that resumes after it.

    Events come in order, with no gap and no repeat; a cursor that cannot be continued exactly
    gets a snapshot. Nothing is buffered for a follower, so a slow one only lags.
    """

    def __init__(self, feed: Feed, view: View, cursor: str | None = None) -> None:
        self.feed, self.view = feed, view
        self._starting = not cursor
        self._epoch, self.chars, self._marks, self.over = "", 0, 0, False
        if found := _CURSOR.fullmatch(cursor or ""):
            self._epoch, self.chars, self._marks = found[1], int(found[2]), int(found[3])
            self.over = bool(found[4] and feed.outcome and self._cursor() == self._tip())

    def __aiter__(self) -> "Follower":
        return self

    async def __anext__(self) -> Batch:
        while not (batch := self.take()):
            if self.over:
                raise StopAsyncIteration
            await self.feed.changed()
        return batch

    def take(self) -> Batch:
        """The events that are ready now."""
        feed = self.feed
        batch: Batch = []
        if self.over:
            return batch
        if self._starting:
            self._starting, self._epoch = False, feed.epoch
            batch.append((self._cursor(), self._start()))
        if self._epoch != feed.epoch or not self._continues():
            if self._epoch == feed.epoch and not feed.local and not feed.outcome:
                return batch  # The cursor came from the run's owner, and this mirror is behind.
            self._epoch, self.chars, self._marks = feed.epoch, feed.chars, len(feed.marks)
            snapshot = Snapshot(text=feed.text(), marks=feed.shown_marks(self.view))
            batch.append((self._cursor(), snapshot))
        self._advance(batch)
        if feed.outcome and self.chars + self._marks == feed.reach:
            self.over = True
            batch.append((self._cursor() + ".end", feed.outcome))
        return batch

    def _advance(self, batch: Batch) -> None:
        feed, most = self.feed, self.chars + _BATCH_CHARS
        while len(batch) < _BATCH_MARKS:
            at, mark = (
                feed.marks[self._marks] if self._marks < len(feed.marks) else (feed.chars, None)
            )
            if (end := min(at, most)) > self.chars:
                text, self.chars = feed.text(self.chars, end), end
                batch.append((self._cursor(), Delta(text=text)))
            if mark is None or at > most:
                return
            self._marks += 1
            if shown := self.view(mark):
                batch.append((self._cursor(), shown))

    def _continues(self) -> bool:
        marks, count = self.feed.marks, self._marks
        if count > len(marks) or (count and marks[count - 1][0] > self.chars):
            return False
        return self.chars <= (marks[count][0] if count < len(marks) else self.feed.chars)

    def _start(self) -> Start:
        run, key = self.feed.run, self.feed.conversation.session_key
        conversation_id = None if key else run.conversation_id
        return Start(run_id=run.id, conversation_id=conversation_id, session_key=key)

    def _cursor(self) -> str:
        return f"{self._epoch}.{self.chars}.{self._marks}"

    def _tip(self) -> str:
        return f"{self.feed.epoch}.{self.feed.chars}.{len(self.feed.marks)}"
