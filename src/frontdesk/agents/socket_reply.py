"""Follows one reply on the gateway's socket. Events are quick, and the transcript is the truth."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from frontdesk.agents.sending import session_key
from frontdesk.core.attachments import File
from frontdesk.core.errors import GatewayError
from frontdesk.core.events import Done, Failed, Outcome, Status, Stopped, Tool
from frontdesk.gateway import Gateway, commands, transcript, updates
from frontdesk.gateway.errors import NoAnswer, Refused
from frontdesk.gateway.history import DROPPED, QUEUED, History, Page
from frontdesk.gateway.socket import DISCONNECTED
from frontdesk.gateway.transcript import Entry
from frontdesk.runs import Turn

_SILENCE_SECONDS = 5
_DOUBT_SECONDS = 0.3
_ABSENCE_SECONDS = 2
_RECOVERY_SECONDS = 20
_OUTAGE_SECONDS = 180
_LOST = Failed(code="INTERRUPTED", message="The gateway lost this reply. Try again.")
_ONLY_QUEUED = updates.Ended(Done(), None)
"""The gateway ends a message's own run as it puts the message in its queue."""


class SocketReply:
    def __init__(self, turn: Turn, gateway: Gateway, files: Sequence[File]) -> None:
        self._turn, self._gateway, self._files = turn, gateway, files
        self._key = session_key(turn.conversation)
        self._writer: str = turn.run.memo.resent_as or turn.run.id
        """The gateway run that is answering. A restart or a busy session makes it another."""
        self._earlier = self._live = ""
        """The text of the writers before it, and its own."""
        self._asides: list[tuple[int, str]] = []
        """What belongs between the parts of `_live`, by position."""
        self._chars_at_tool = 0
        self._silent = False
        self._written: str | None = None if turn.feed.chars else ""
        self._tools: dict[str, Tool] = {}
        self._ended: updates.Ended | None = None
        self._in_doubt = turn.run.delivered
        self._heard_at = time.monotonic()
        self._idle_since: float | None = None

    async def run(self) -> Outcome:
        with self._gateway.watches.listen(self._key, self._hear):
            if not self._turn.run.delivered:
                await self._gateway.watches.subscribe(self._key)
                await self._turn.checkpoint(delivered=True, memo=self._turn.run.memo)
                if not await self._send():
                    return Done()
            return await self._see_through()

    async def _send(self) -> bool:
        turn = self._turn
        try:
            started = await self._gateway.send(self._key, turn.prompt, self._writer, self._files)
        except NoAnswer:
            self._in_doubt = True
            return True
        except Refused:
            turn.run.delivered = False
            raise
        if not turn.feed.chars:
            turn.mark(Status(phase="preparing"))
        return started

    async def _see_through(self) -> Outcome:
        turn, in_touch_at = self._turn, time.monotonic()
        while True:
            turn.wake.clear()
            silent = time.monotonic() - self._heard_at >= _SILENCE_SECONDS
            if self._in_doubt or self._ended or turn.stop_requested or silent:
                try:
                    if outcome := await self._reconcile():
                        return outcome
                except GatewayError:
                    if self._ended and self._ended.text and self._ended.outcome == Done():
                        return Done()
                    if not turn.run.delivered or time.monotonic() - in_touch_at > _OUTAGE_SECONDS:
                        raise
                    self._in_doubt, self._idle_since = True, None
                    turn.mark(Status(phase="reconnecting"))
                    await asyncio.sleep(_DOUBT_SECONDS)
                    continue
            in_touch_at = time.monotonic()
            soon = self._in_doubt or self._ended or turn.stop_requested
            with suppress(TimeoutError):
                async with asyncio.timeout(_DOUBT_SECONDS if soon else _SILENCE_SECONDS):
                    await turn.wake.wait()

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        if payload.get("runId") != self._writer:
            if not self._in_doubt and event in (DISCONNECTED, "chat"):
                self._in_doubt = True
                self._turn.wake.set()
            return
        self._heard_at = time.monotonic()
        match updates.translate(event, payload, self._live):
            case updates.Text(whole):
                self._show(whole)
            case updates.Aside(text) if len(self._live) == self._chars_at_tool:
                self._asides.append((len(self._live), text))
                self._show(self._live)
            case updates.Silence():
                self._silent = True
            case updates.Ended(Stopped(), None) if self._silent:
                self._ended = self._ended or updates.Ended(Done(), None)
                self._turn.wake.set()
            case updates.Ended(_, text) as ended:
                if text:
                    self._show(text)
                self._ended = self._ended or ended
                self._turn.wake.set()
            case Tool() as tool:
                self._chars_at_tool = len(self._live)
                self._show_tool(tool)
            case Status() as status:
                self._turn.mark(status)

    def _show(self, live: str) -> None:
        if transcript.is_silent(live):
            return
        self._live = live
        parts, start = [self._earlier.rstrip()], 0
        for end, aside in self._asides:
            parts += [live[start:end].strip(), aside]
            start = end
        parts.append(live[start:].lstrip("\n") if start else live)
        self._write("\n\n".join(filter(None, parts)))

    def _write(self, whole: str) -> None:
        if self._written is not None and whole.startswith(self._written):
            self._turn.write(whole[len(self._written) :])
        else:
            self._turn.set_text(whole)
        self._written = whole

    def _show_tool(self, tool: Tool) -> None:
        known = self._tools.get(tool.id)
        if known and tool.status in ("running", known.status):
            return
        if known and tool.arguments is None:
            tool = tool.model_copy(update={"arguments": known.arguments})
        self._tools[tool.id] = tool.model_copy(update={"result": None})
        self._turn.mark(tool)

    async def _reconcile(self) -> Outcome | None:
        """Compare with the transcript. None means that the reply is still to come."""
        turn, gateway = self._turn, self._gateway
        await gateway.watches.subscribe(self._key)
        if turn.stop_requested and not self._ended:
            await gateway.abort(self._key, self._writer)
        ended, asked_at = self._ended, time.monotonic()
        page = await History(gateway.socket, self._key).since(turn.run.memo.after)
        ours = {entry.role: entry for entry in page.entries if entry.run_id == turn.run.id}
        question, reply = ours.get("user"), ours.get("assistant")
        self._note(ours)
        if page.unread.get(self._writer) in (QUEUED, DROPPED) and ended == _ONLY_QUEUED:
            ended = self._ended = None
        latest = not question or not any(
            entry.role == "user" and entry.seq > question.seq for entry in page.entries
        )
        finished = reply is not None and reply.outcome == Done()
        if page.in_flight:
            writer, text = page.in_flight
            if writer != self._writer and question and latest and not finished:
                self._writer, self._ended, self._in_doubt = writer, None, True
                self._earlier = reply.text(without_run=writer) if reply else ""
                self._asides, self._chars_at_tool = [], len(text)
                self._show(text)
                return None
            if writer == self._writer and not ended:
                if self._heard_at < asked_at and text and not self._live.startswith(text):
                    self._show(text)
                self._heard_at, self._in_doubt, self._idle_since = time.monotonic(), False, None
                return None
        if ended and ended.text and not isinstance(ended.outcome, Stopped):
            # The transcript masks some text, so it replaces a whole reply only to add to it.
            if reply and len(_unspaced(reply.text())) > len(_unspaced(self._written or "")):
                self._write(reply.text())
            return ended.outcome
        self._in_doubt = True
        if page.busy and latest and not finished:
            self._idle_since = None
            return None
        self._idle_since = self._idle_since or asked_at
        unstarted = not question or (latest and not reply and page.last_start < question.at)
        if unstarted and not ended:
            return await self._send_if_lost(page, asked_at - self._idle_since)
        if not ended and not finished and asked_at == self._idle_since:
            return None  # A page's rows can be older than its status, so look once more.
        outcome = self._conclusion(ended, reply, page.last_outcome if latest else _LOST)
        if outcome or asked_at - self._idle_since > _RECOVERY_SECONDS:
            self._keep_fuller_text(reply)
            return outcome or (Stopped() if turn.stop_requested else _LOST)
        return None

    def _conclusion(
        self, ended: updates.Ended | None, reply: Entry | None, of_session: Outcome | None
    ) -> Outcome | None:
        """The outcome, given that the gateway is not working on our message now."""
        stored = reply.outcome if reply else None
        if stored in (Done(), transcript.CUT_SHORT):
            return stored
        if ended and ended.outcome == Done():
            return Done()
        if self._turn.stop_requested and (ended or stored or of_session):
            return Stopped()
        if of_session is None:
            return ended.outcome if ended and isinstance(ended.outcome, Failed) else None
        return ended.outcome if ended else stored or of_session

    async def _send_if_lost(self, page: Page, absent_for: float) -> Outcome | None:
        """No run has begun on the message and none is queued, so no model has seen it."""
        turn, memo = self._turn, self._turn.run.memo
        if absent_for < _ABSENCE_SECONDS:
            return None
        if turn.stop_requested:
            return Stopped()
        # A command leaves no row, and a reset removes the rows: then absence proves nothing.
        unprovable = commands.is_command(turn.prompt) or page.total < memo.after
        if unprovable or turn.feed.chars or memo.resent_as:
            return _LOST
        # The same key guards against a first copy that is only slow, but a dropped one is refused.
        if page.unread.get(self._writer) == DROPPED:
            self._writer += transcript.SECOND_TRY
        memo.resent_as = self._writer
        await turn.checkpoint(memo=memo)
        self._idle_since = None
        return None if await self._send() else Done()

    def _note(self, ours: dict[Any, Entry]) -> None:
        self._turn.run.memo.seqs = {role: entry.seq for role, entry in ours.items()}
        if reply := ours.get("assistant"):
            self._turn.input_tokens = reply.input_tokens
            self._turn.output_tokens = reply.output_tokens
            for tool in reply.tools.values():
                self._show_tool(tool)

    def _keep_fuller_text(self, reply: Entry | None) -> None:
        stored = reply.text() if reply else ""
        shown = self._turn.feed.text() if self._written is None else self._written
        if _unspaced(stored) not in _unspaced(shown):
            self._write(stored)


def _unspaced(text: str) -> str:
    """The gateway spaces one text in several ways."""
    return "".join(text.split())
