"""One reader's way through a feed. No I/O."""

import re
from typing import NamedTuple

from frontdesk.core.events import Delta, Done, Event, Snapshot, Start
from frontdesk.core.view import View
from frontdesk.runs.feed import Feed

_CURSOR = re.compile(r"(\w{1,16})\.([0-9]{1,10})\.([0-9]{1,10})(\.end)?", re.ASCII)
_BATCH_CHARS = 64 * 1024
_BATCH_MARKS = 16
_HIDDEN = "hidden"


class Cursor(NamedTuple):
    """A place in a reply. Resuming from it gives what came after, with no gap and no repeat.

    That holds within one `epoch`, which changes whenever what was shown may no longer hold. A
    cursor of another epoch gets a snapshot.
    """

    epoch: str
    chars: int = 0
    marks: int = 0
    ended: bool = False
    """The outcome has been given."""

    @classmethod
    def parse(cls, text: str) -> Cursor:
        """Any other text than one of ours is a cursor of no epoch."""
        found = _CURSOR.fullmatch(text)
        return cls(found[1], int(found[2]), int(found[3]), bool(found[4])) if found else cls("")

    def __str__(self) -> str:
        return f"{self.epoch}.{self.chars}.{self.marks}{'.end' if self.ended else ''}"


Batch = list[tuple[Cursor, Event]]


class Follower:
    """Yields batches of events, each with the cursor that resumes after it.

    Nothing is buffered for a follower, so a slow one only lags. A reply that `view` hides is
    followed as one with no text and no marks.
    """

    def __init__(self, feed: Feed, view: View, cursor: str | None = None) -> None:
        self.feed = feed
        self.view = view
        self._starting = not cursor
        given = Cursor.parse(cursor or "")
        self._at = given._replace(ended=False)
        self._taken_at: int | None = None
        """The feed's count of changes when nothing was left to take."""
        self.over = given.ended and feed.outcome is not None and self._at == self._tip()

    @property
    def hidden(self) -> bool:
        return not self.view.shows(self.feed.run.memo.taint)

    @property
    def must_wait(self) -> bool:
        """There is nothing to take until the feed changes."""
        return self._taken_at == self.feed.changes

    def text(self) -> str:
        """As much of the reply as has been given."""
        return self.feed.text(0, self._at.chars)

    def __aiter__(self) -> Follower:
        return self

    async def __anext__(self) -> Batch:
        while not self.over:
            if self.must_wait:
                await self.feed.changed()
            batch = self.take()
            if batch:
                return batch
        raise StopAsyncIteration

    def take(self) -> Batch:
        """The events that are ready now."""
        feed = self.feed
        batch: Batch = []
        if self.over:
            return batch
        self._taken_at = feed.changes
        hidden = self.hidden
        if self._starting:
            self._starting = False
            self._at = Cursor(self._tip().epoch)
            batch.append((self._at, self._start()))
        if hidden and self._at != self._tip():
            self._at = self._tip()
            batch.append((self._at, Snapshot(text="", marks=[])))
        elif not hidden and not self._catch_up(batch):
            return batch
        if feed.outcome and self._at == self._tip():
            self.over = True
            outcome = Done() if hidden and isinstance(feed.outcome, Done) else feed.outcome
            batch.append((self._at._replace(ended=True), outcome))
        return batch

    def _catch_up(self, batch: Batch) -> bool:
        """False if the cursor came from the run's owner, and this mirror is behind it."""
        feed = self.feed
        same_epoch = self._at.epoch == feed.epoch
        if not same_epoch or not self._continues():
            if same_epoch and not feed.local and not feed.outcome:
                return False
            self._at = self._tip()
            batch.append((self._at, Snapshot(text=feed.text(), marks=feed.shown_marks(self.view))))
        self._advance(batch)
        return True

    def _advance(self, batch: Batch) -> None:
        feed = self.feed
        epoch, chars, marks, _ = self._at
        most = chars + _BATCH_CHARS
        while len(batch) < _BATCH_MARKS:
            at, mark = feed.marks[marks] if marks < len(feed.marks) else (feed.chars, None)
            end = min(at, most)
            if end > chars:
                batch.append((Cursor(epoch, end, marks), Delta(text=feed.text(chars, end))))
                chars = end
            if mark is None or at > most:
                break
            marks += 1
            batch.append((Cursor(epoch, chars, marks), self.view.mark(mark)))
        self._at = Cursor(epoch, chars, marks)
        if chars < feed.chars or marks < len(feed.marks):
            self._taken_at = None

    def _continues(self) -> bool:
        marks = self.feed.marks
        _, chars, count, _ = self._at
        if count > len(marks) or (count and marks[count - 1][0] > chars):
            return False
        return chars <= (marks[count][0] if count < len(marks) else self.feed.chars)

    def _start(self) -> Start:
        run = self.feed.run
        key = self.feed.conversation.session_key
        conversation_id = None if key else run.conversation_id
        return Start(run_id=run.id, conversation_id=conversation_id, session_key=key)

    def _tip(self) -> Cursor:
        if self.hidden:
            return Cursor(_HIDDEN)
        return Cursor(self.feed.epoch, self.feed.chars, len(self.feed.marks))
