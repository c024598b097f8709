"""One run's reply in memory: a text, with marks at positions in it. No I/O."""

import asyncio
import io
from collections.abc import Iterable
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from frontdesk.core.events import Mark, Outcome, Status, Tool
from frontdesk.core.view import View
from frontdesk.store.records import Chunk, Conversation, Run


@cache
def _marks() -> TypeAdapter[list[tuple[int, Mark]]]:
    return TypeAdapter(list[tuple[int, Mark]])


@cache
def _outcome() -> TypeAdapter[Outcome]:
    return TypeAdapter(Outcome)


class Feed:
    def __init__(self, run: Run, conversation: Conversation, *, local: bool = False) -> None:
        self.run = run
        self.conversation = conversation
        self.local = local
        """This process writes it. Otherwise it mirrors the database, a little late."""
        self.outcome: Outcome | None = None
        self.changes = 0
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
        return list(map(view.mark, latest.values()))

    async def changed(self) -> None:
        waiter = asyncio.get_running_loop().create_future()
        self._waiters[waiter] = None
        try:
            await waiter
        finally:
            del self._waiters[waiter]

    def _wake(self) -> None:
        self.changes += 1
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)
