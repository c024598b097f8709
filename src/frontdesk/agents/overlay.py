"""A page of the gateway's transcript, with what Frontdesk knows laid over it.

For a message that went through Frontdesk, that is the text as typed, its sender, context and
files, and how its run ended. Messages that never reached the transcript are put in by time.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from frontdesk.agents import sent_files
from frontdesk.agents.place import Place
from frontdesk.core.access import may
from frontdesk.core.events import Attachment, Done, Failed, Tool, status_of
from frontdesk.core.messages import Message, Sender
from frontdesk.core.redaction import Redactor
from frontdesk.core.view import View, outline
from frontdesk.core.wire import iso
from frontdesk.gateway.exposure import SLICE_TOOLS
from frontdesk.gateway.history import Page
from frontdesk.gateway.transcript import Entry
from frontdesk.store import run_rows, sessions
from frontdesk.store.records import Run
from frontdesk.store.sessions import END

ANOTHER_CLIENT = Sender(id="")
"""The sender of a turn that we store only because an operator stopped its reply."""
_MARGIN_MS = 10 * 60_000  # A message waits in the queue, and two machines have two clocks.
_MATCHED_CHARS = 200


@dataclass(frozen=True, slots=True)
class Known:
    """Our runs around a page."""

    runs: list[Run]
    linked: dict[str | None, Run]
    """Those on the page, by the transcript's name for them."""


@dataclass(frozen=True, slots=True)
class Overlay:
    place: Place
    view: View

    async def known(self, page: Page, below: int | None) -> Known:
        conversation = self.place.conversation
        if not conversation:
            return Known([], {})
        database = self.place.commons.database
        since, until = _span(page, below)
        ids = {entry.run_id for entry in page.entries if entry.run_id and "\0" not in entry.run_id}
        span = since - _MARGIN_MS, until + _MARGIN_MS
        runs = await database.read(run_rows.around, conversation.id, ids, *span)
        inherited = ids.difference(run.id for run in runs)
        if inherited and conversation.details.inherits:
            runs += await database.read(sessions.runs_named, conversation, inherited)
        ours = [run for run in runs if run.team == self.place.actor.team]
        return Known(ours, self._link(page.entries, ours))

    async def messages(
        self, page: Page, below: int | None, known: Known, first: int
    ) -> list[Message]:
        """Runs with a `seq` under `first` are from before the transcript, and are left out."""
        replied = {entry.run_id for entry in page.entries if entry.role == "assistant"}
        messages: list[Message] = []
        for entry in page.entries:
            run = known.linked.get(entry.run_id)
            if run is None:
                messages.append(self._foreign(entry))
            elif not run.shelved:
                messages += await self._ours(entry, run, entry.run_id in replied)

        placed = {run.id for run in known.linked.values()}
        for run in known.runs:
            unplaced = run.id not in placed and run.status != "completed" and not run.shelved
            if unplaced and run.seq >= first and _belongs(run, page, below):
                _insert(messages, await self.turn(run), at_end=not run.outcome)
        return messages

    async def turn(self, run: Run) -> list[Message]:
        place = self.place
        question, *reply = await place.commons.runs.messages(place.bound, [run], self.view)
        context = question.context if may(place.actor, "operate") else None
        known = {
            "context": context,
            "fresh_start": run.memo.fresh_start,
            "versions": self._versions(None, run),
        }
        return [question.model_copy(update=known), *reply]

    def _link(self, entries: list[Entry], runs: list[Run]) -> dict[str | None, Run]:
        named = {entry.run_id for entry in entries}
        linked: dict[str | None, Run] = {run.id: run for run in runs if run.id in named}
        for run in runs:
            if run.delivered and run.memo.http:
                free = (each for each in entries if each.run_id not in linked)
                question = asked_over_http(run, free, self.place.commons.redact)
                if question:
                    linked[question.run_id] = run
        return linked

    async def _ours(self, entry: Entry, run: Run, replied: bool) -> list[Message]:
        question, *reply = await self.turn(run)
        if entry.role == "user":
            known = {"seq": entry.seq, "versions": self._versions(entry.id, run)}
            if entry.fresh_start:
                known["fresh_start"] = True
            question = question.model_copy(update=known)
            if run.request.sender == ANOTHER_CLIENT:
                question = self._foreign(entry)
            unanswered = not replied and run.status != "completed"
            return [question, *(reply if unanswered else ())]
        if not reply or (run.status in ("failed", "interrupted") and entry.outcome == Done()):
            # The gateway finished after Frontdesk had given the run up.
            return [self._foreign(entry).model_copy(update={"id": run.id, "run_id": run.id})]
        files = reply[0].attachments or ([] if reply[0].hidden else self._files(entry))
        return [reply[0].model_copy(update={"seq": entry.seq, "attachments": files})]

    def _foreign(self, entry: Entry) -> Message:
        redact = self.place.commons.redact
        is_reply = entry.role == "assistant"
        hidden = is_reply and not self.view.shows(self.place.taint)
        files = self._files(entry) if is_reply else entry.attachments
        return Message(
            id=f"seq:{entry.seq}",
            role=entry.role,
            content="" if hidden else redact(entry.text()),
            created_at=iso(entry.at),
            status=status_of(entry.outcome or Done()),
            seq=entry.seq,
            attachments=[] if hidden else files,
            tools=[self._tool(tool, hidden) for tool in entry.tools.values()],
            error=entry.outcome if isinstance(entry.outcome, Failed) else None,
            truncated=entry.truncated,
            hidden=hidden,
            versions=[] if is_reply else self._versions(entry.id, None),
            fresh_start=entry.fresh_start,
        )

    def _tool(self, tool: Tool, hidden: bool) -> Tool:
        whole = self.view.tool_details and not hidden and tool.name not in SLICE_TOOLS
        shown = tool.redacted(self.place.commons.redact) if whole else outline(tool)
        assert isinstance(shown, Tool)
        return shown

    def _files(self, reply: Entry) -> list[Attachment]:
        place = self.place
        guarded = not may(place.actor, "operate")
        return sent_files.named(
            reply.attachments, place.key, place.commons.settings, guarded=guarded
        )

    def _versions(self, entry_id: str | None, run: Run | None) -> list[str]:
        """The sessions that hold each version of a question, with this one in its own place."""
        conversation = self.place.conversation
        first_id = (run and run.request.version_of) or entry_id
        family = conversation.details.forks if conversation else []
        forks = [fork for fork in family if fork.version_of == first_id]
        if not forks:
            return []
        versions = [forks[0].first_key, *(fork.key for fork in forks)]
        holders = [fork.conversation_id for fork in forks]
        is_edit = run and run.request.version_of and run.conversation_id in holders
        versions[holders.index(run.conversation_id) + 1 if run and is_edit else 0] = self.place.key
        return versions


def asked_over_http(run: Run, entries: Iterable[Entry], redact: Redactor) -> Entry | None:
    """Over HTTP a question's name is not ours to choose, so it is found by place and text."""
    later = (each for each in entries if each.role == "user" and each.seq > run.memo.after)
    question = next(later, None)
    start = run.message.strip()[:_MATCHED_CHARS]
    return question if question and start in redact(question.text()) else None


def _span(page: Page, below: int | None) -> tuple[int, int]:
    since = page.entries[0].at if page.older and page.entries else 0
    return since, END if below is None else page.next_at or END


def _belongs(run: Run, page: Page, below: int | None) -> bool:
    """Whether a run that the transcript lacks is shown with this page."""
    if below is None and not run.outcome:
        return True
    if run.delivered:
        first = page.entries[0].seq if page.older and page.entries else 0
        return first <= run.memo.after + 1 < (below or END)
    since, until = _span(page, below)
    return since <= run.created_at < until


def _insert(messages: list[Message], turn: list[Message], *, at_end: bool) -> None:
    later = (
        index
        for index, each in enumerate(messages)
        if each.role == "user" and each.created_at > turn[0].created_at
    )
    index = len(messages) if at_end else next(later, len(messages))
    messages[index:index] = turn
