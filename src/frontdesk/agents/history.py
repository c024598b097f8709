"""A session's history: the gateway's transcript, with what Frontdesk knows laid over it.

For a message that went through Frontdesk, that is the text as typed, its context and files, and
how its run ended. Messages that never reached the transcript are put in by time.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from frontdesk.commons import Commons
from frontdesk.core import limits
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Invalid
from frontdesk.core.events import Done, Failed, Tool, status_of
from frontdesk.core.messages import Message
from frontdesk.core.wire import iso
from frontdesk.gateway import Gateway
from frontdesk.gateway.history import Page
from frontdesk.gateway.transcript import Entry
from frontdesk.runs import View, export
from frontdesk.store import run_rows
from frontdesk.store.records import Conversation, Run

_SEQ = re.compile(r"(?:seq:)?([0-9]{1,15})")
_MARGIN_MS = 10 * 60_000  # A message waits in the queue, and two machines have two clocks.
_END_OF_TIME = 2**60
_MATCHED_CHARS = 200


@dataclass(frozen=True, slots=True)
class Shown:
    messages: list[Message]
    """Oldest first. Those that the transcript lacks have no `seq`."""
    next_before: str | None
    derived: dict[Any, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SessionHistory:
    commons: Commons
    gateway: Gateway
    key: str
    conversation: Conversation | None
    actor: Actor
    view: View

    async def page(self, limit: int, before: str | None = None, field: str = "before") -> Shown:
        """`before` is a `seq`, or the id of a message."""
        below = await self._seq(before, field) if before else None
        if below is not None and below <= 1:
            return Shown([], None)
        page = await self.gateway.page(self.key, limit, below)
        revision = self.conversation.revision if self.conversation else 0
        whose = self.actor.team, self.view
        kept: tuple[int, Shown] | None = page.derived.get(whose)
        if kept and kept[0] == revision:
            return kept[1]
        older = str(page.entries[0].seq) if page.older and page.entries else None
        shown = Shown(await self._overlay(page, below), older)
        if all(each.status not in ("queued", "running") for each in shown.messages):
            page.derived[whose] = revision, shown
        return shown

    async def exported(self, before: str | None) -> export.Page:
        shown = await self.page(limits.PAGE_MAX, before)
        return export.Page(shown.messages, shown.next_before)

    async def _seq(self, before: str, field: str) -> int:
        if found := _SEQ.fullmatch(before):
            return int(found[1])
        run_id, _, role = before.partition(":")
        run = await self.commons.database.read(run_rows.get, run_id)
        if not run or not self.conversation or run.conversation_id != self.conversation.id:
            raise Invalid(field, "is neither a position nor a message of this session")
        guess = run.memo.after + (1 if role else 2)
        return run.memo.seqs.get(role or "assistant", guess)

    async def _overlay(self, page: Page, below: int | None) -> list[Message]:
        entries = page.entries
        since = entries[0].at if page.older and entries else 0
        until = _END_OF_TIME if below is None else page.next_at or _END_OF_TIME
        own = await self._own_runs(entries, since - _MARGIN_MS, until + _MARGIN_MS)
        linked = self._link(entries, own)
        replied = {entry.run_id for entry in entries if entry.role == "assistant"}

        messages: list[Message] = []
        for entry in entries:
            if (run := linked.get(entry.run_id)) is None:
                messages.append(self._foreign(entry))
                continue
            question, *reply = await self._turn(run)
            if entry.role == "user":
                messages.append(question.model_copy(update={"seq": entry.seq}))
                if entry.run_id not in replied and run.status != "completed":
                    messages += reply
            elif not reply or (run.status in ("failed", "interrupted") and entry.outcome == Done()):
                # The gateway finished after Frontdesk had given the run up.
                late = {"id": run.id, "run_id": run.id}
                messages.append(self._foreign(entry).model_copy(update=late))
            else:
                known = {"seq": entry.seq, "attachments": entry.attachments}
                messages.append(reply[0].model_copy(update=known))

        placed = {run.id for run in linked.values()}
        first = entries[0].seq if page.older and entries else 0
        for run in own:
            if run.delivered:
                here = first <= run.memo.after + 1 < (below or _END_OF_TIME)
            else:
                here = since <= run.created_at < until or (below is None and not run.outcome)
            if here and run.id not in placed and run.status != "completed":
                _insert(messages, await self._turn(run), at_end=not run.outcome)
        return messages

    async def _own_runs(self, entries: list[Entry], since: int, until: int) -> list[Run]:
        if not self.conversation:
            return []
        ids = {entry.run_id for entry in entries if entry.run_id and "\0" not in entry.run_id}
        found = await self.commons.database.read(
            run_rows.around, self.conversation.id, ids, since, until
        )
        return [run for run in found if run.team == self.actor.team]

    def _link(self, entries: list[Entry], own: list[Run]) -> dict[str | None, Run]:
        """Runs by the transcript's name for them. Over HTTP, that is not ours to choose."""
        named = {entry.run_id for entry in entries}
        linked: dict[str | None, Run] = {run.id: run for run in own if run.id in named}
        questions = [entry for entry in entries if entry.role == "user"]
        for run in own:
            if not run.delivered or not run.memo.http:
                continue
            after, start = run.memo.after, run.message.strip()[:_MATCHED_CHARS]
            for entry in questions:
                unclaimed = entry.seq > after and entry.run_id not in linked
                if unclaimed and start in self.commons.redact(entry.text()):
                    linked[entry.run_id] = run
                if unclaimed:
                    break
        return linked

    async def _turn(self, run: Run) -> list[Message]:
        assert self.conversation
        return await self.commons.runs.messages(self.conversation, [run], self.view)

    def _foreign(self, entry: Entry) -> Message:
        tools = (
            self.view.mark(tool.redacted(self.commons.redact)) for tool in entry.tools.values()
        )
        return Message(
            id=f"seq:{entry.seq}",
            role=entry.role,
            content=self.commons.redact(entry.text()),
            created_at=iso(entry.at),
            status=status_of(entry.outcome or Done()),
            seq=entry.seq,
            attachments=entry.attachments,
            tools=[tool for tool in tools if isinstance(tool, Tool)],
            error=entry.outcome if isinstance(entry.outcome, Failed) else None,
            truncated=entry.truncated,
        )


def _insert(messages: list[Message], turn: list[Message], *, at_end: bool) -> None:
    later = (
        index
        for index, each in enumerate(messages)
        if each.role == "user" and each.created_at > turn[0].created_at
    )
    index = len(messages) if at_end else next(later, len(messages))
    messages[index:index] = turn
