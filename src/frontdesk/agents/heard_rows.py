"""The transcript's rows that came as events during a turn. They spare a plain turn any read."""

import asyncio
from contextlib import suppress

from frontdesk.core.events import Done
from frontdesk.gateway import transcript, updates
from frontdesk.gateway.history import Page, heard_page
from frontdesk.store.records import Run

_MOST_ROWS = 3  # One more than a plain turn has.
_TRAILING_SECONDS = 0.3


class HeardRows:
    def __init__(self, run: Run) -> None:
        self.settled: updates.Settled | None = None
        self._run = run
        self._rows: list[transcript.Row] = []
        self._added = asyncio.Event()

    def add(self, row: transcript.Row) -> None:
        if transcript.meta(row).get("seq") == self._run.memo.after:
            return  # The last turn's reply, heard of late.
        if len(self._rows) < _MOST_ROWS:
            self._rows.append(row)
        self._added.set()

    def foreseen_page(self, ended: updates.Ended) -> Page | None:
        """The turn but for its tokens, if only the reply's row is missing and its text is sure."""
        settled = self.settled
        if not self._only_asked() or not settled or ended != updates.Ended(Done(), settled.text):
            return None
        after = self._run.memo.after
        reply = {
            "role": "assistant",
            "content": settled.text,
            "stopReason": "stop",
            "__openclaw": {"seq": after + 2},
        }
        page = heard_page([*self._rows, reply], after, self._run.id)
        if page:
            page.entries[-1].model = settled.model
        return page

    async def await_reply(self) -> None:
        """Its row may trail the run's end. A read would queue behind it, and delay it too."""
        if self._only_asked():
            self._added.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._added.wait(), _TRAILING_SECONDS)

    def page(self, text: str) -> Page | None:
        """The turn, if it is a plain one whose reply is `text`."""
        page = heard_page(self._rows, self._run.memo.after, self._run.id)
        return page if page and page.entries[-1].text().strip() == text.strip() else None

    def _only_asked(self) -> bool:
        return [transcript.question_key(row) for row in self._rows] == [self._run.id]
