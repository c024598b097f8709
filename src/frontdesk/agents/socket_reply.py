"""Follows one reply on the gateway's socket. Events are quick, and the transcript is the truth.

This is the I/O. What to do about a transcript is decided in `reply_steps`.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from frontdesk.agents import reply_steps as steps
from frontdesk.agents.heard_rows import HeardRows
from frontdesk.agents.reply_steps import Phase
from frontdesk.agents.reply_text import ReplyText
from frontdesk.core.attachments import File
from frontdesk.core.errors import GatewayError
from frontdesk.core.events import Attachment, Done, Outcome, Status, Stopped, Tool
from frontdesk.gateway import Gateway, commands, transcript, updates
from frontdesk.gateway.errors import NoAnswer, Refused
from frontdesk.gateway.exposure import SLICE_TOOLS
from frontdesk.gateway.history import History, Page
from frontdesk.gateway.socket import DISCONNECTED
from frontdesk.runs import Turn

_SILENCE_SECONDS = 5
_DOUBT_SECONDS = 0.3
_OUTAGE_SECONDS = 180


class SocketReply:
    """`on_slice_tool` gets the calls of our own plugin's tools, in place of the turn.

    With `before_tokens`, a plain reply may end before the gateway has told its tokens.
    """

    def __init__(
        self,
        turn: Turn,
        gateway: Gateway,
        on_slice_tool: Callable[[Tool], object] | None = None,
        *,
        before_tokens: bool = False,
    ) -> None:
        self.tokens_to_come = False
        self.files: list[Attachment] = []
        """What the agent sent with its reply, under the gateway's ids."""
        self._turn = turn
        self._gateway = gateway
        self._on_slice_tool = on_slice_tool
        self._before_tokens = before_tokens
        self._key = turn.conversation.session_key or ""
        phase = Phase.DOUBTING if turn.run.delivered else Phase.FOLLOWING
        self._state = steps.State(phase, turn.run.memo.resent_as or turn.run.id)
        self._text = ReplyText()
        self._written: str | None = None if turn.feed.chars else ""
        self._tools: dict[str, Tool] = {}
        self._rows = HeardRows(turn.run)
        self._silent = False
        self._heard_at = time.monotonic()

    async def run(self, uploads: Sequence[File] = ()) -> Outcome:
        with self._gateway.watches.listen(self._key, self._hear):
            if not self._turn.run.delivered:
                await self._gateway.watches.subscribe(self._key)
                await self._turn.checkpoint(delivered=True, memo=self._turn.run.memo)
                if not await self._send(uploads):
                    return Done()
            return await self._see_through(uploads)

    async def _send(self, uploads: Sequence[File]) -> bool:
        """False if the gateway took the message as a stop, and so started no run."""
        turn = self._turn
        try:
            started = await self._gateway.send(self._key, turn.prompt, self._state.writer, uploads)
        except NoAnswer:
            self._doubt()
            return True
        except Refused:
            turn.run.delivered = False
            raise
        if not turn.feed.chars:
            turn.mark(Status(phase="preparing"))
        return started

    async def _see_through(self, uploads: Sequence[File]) -> Outcome:
        turn = self._turn
        in_touch_at = time.monotonic()
        while True:
            turn.wake.clear()
            if self._unsure() or time.monotonic() - self._heard_at >= _SILENCE_SECONDS:
                try:
                    outcome = await self._reconcile(uploads)
                except GatewayError:
                    ended = self._state.ended
                    if ended and ended.text and ended.outcome == Done():
                        return Done()
                    if not turn.run.delivered or time.monotonic() - in_touch_at > _OUTAGE_SECONDS:
                        raise
                    self._state = replace(self._state, phase=Phase.DOUBTING)
                    turn.mark(Status(phase="reconnecting"))
                    await asyncio.sleep(_DOUBT_SECONDS)
                    continue
                if outcome:
                    return outcome
            in_touch_at = time.monotonic()
            with suppress(TimeoutError):
                async with asyncio.timeout(_DOUBT_SECONDS if self._unsure() else _SILENCE_SECONDS):
                    await turn.wake.wait()

    def _unsure(self) -> bool:
        following = self._state.phase is Phase.FOLLOWING and not self._state.ended
        return not following or self._turn.stop_requested

    def _doubt(self) -> None:
        if self._state.phase is Phase.FOLLOWING:
            self._state = replace(self._state, phase=Phase.DOUBTING)
            self._turn.wake.set()

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        if event == "session.message":
            self._rows.add(payload.get("message") or {})
            return
        if payload.get("runId") != self._state.writer:
            if event in (DISCONNECTED, "chat"):
                self._doubt()
            return
        self._heard_at = time.monotonic()
        match updates.translate(event, payload, self._text.live):
            case updates.Text(whole):
                self._show(whole)
            case updates.Aside(text):
                self._text.add_aside(text)
                self._show(self._text.live)
            case updates.Silence():
                self._silent = True
            case updates.Settled() as settled:
                self._rows.settled = settled
            case updates.Ended(Stopped(), None) if self._silent:
                self._end(updates.Ended(Done(), None))
            case updates.Ended() as ended:
                self._end(ended)
            case Tool() as tool:
                self._text.at_tool = len(self._text.live)
                self._show_tool(tool, heard=True)
            case Status() as status:
                self._turn.mark(status)

    def _end(self, ended: updates.Ended) -> None:
        if ended.text:
            self._show(ended.text)
        self._state = replace(self._state, ended=self._state.ended or ended)
        self._turn.wake.set()

    def _show(self, live: str) -> None:
        if not transcript.is_silent(live):
            self._text.live = live
            self._write(self._text.whole())

    def _write(self, whole: str) -> None:
        if self._written is not None and whole.startswith(self._written):
            self._turn.write(whole[len(self._written) :])
        else:
            self._turn.set_text(whole)
        self._written = whole

    def _show_tool(self, tool: Tool, *, heard: bool = False) -> None:
        known = self._tools.get(tool.id)
        is_news = not known or tool.status not in ("running", known.status)
        if known and tool.arguments is None:
            tool = tool.model_copy(update={"arguments": known.arguments})
        if is_news:
            self._tools[tool.id] = tool.model_copy(update={"result": None})
        if tool.name not in SLICE_TOOLS:
            if is_news:
                self._turn.mark(tool)
        elif self._on_slice_tool and (is_news or heard):  # Some models give each call one id.
            self._on_slice_tool(tool)

    async def _reconcile(self, uploads: Sequence[File]) -> Outcome | None:
        """None means that the reply is still to come."""
        turn = self._turn
        ended = self._state.ended
        asked_at = time.monotonic()
        page = await self._page()
        if self._state.ended != ended:
            return None  # The page may be older than that end, which has woken us for another.
        self._note(page)
        self._state, step = steps.step(self._state, self._sent(), page, asked_at)
        match step:
            case steps.CatchUp(text):
                if self._heard_at < asked_at and not self._text.live.startswith(text):
                    self._show(text)
                self._heard_at = time.monotonic()
            case steps.TakeOver(earlier, text):
                self._text = ReplyText(earlier, at_tool=len(text))
                self._show(text)
            case steps.Resend():
                memo = turn.run.memo.model_copy(update={"resent_as": self._state.writer})
                await turn.checkpoint(memo=memo)
                return None if await self._send(uploads) else Done()
            case steps.Finish(outcome, text):
                if text is not None:
                    self._write(text)
                if outcome == Done() and self._state.writer == turn.run.id and not page.busy:
                    self._gateway.watches.rest(self._key, turn.run.id, page.total)
                return outcome
        return None

    async def _page(self) -> Page:
        run = self._turn.run
        state = self._state
        if state.phase is Phase.FOLLOWING and state.ended:
            heard = await self._heard_page(state.ended)
            if heard:
                return heard
        await self._gateway.watches.subscribe(self._key)
        if self._turn.stop_requested and not state.ended:
            await self._gateway.abort(self._key, state.writer)
        return await History(self._gateway.socket, self._key).since(run.memo.after, run.id)

    async def _heard_page(self, ended: updates.Ended) -> Page | None:
        if not ended.text:
            return None
        if not commands.may_be_command(self._turn.prompt):
            foreseen = self._rows.foreseen_page(ended)
            if foreseen and self._before_tokens and not self._tools:
                self.tokens_to_come = True
                return foreseen
            await self._rows.await_reply()
        return self._rows.page(ended.text)

    def _sent(self) -> steps.Sent:
        turn = self._turn
        return steps.Sent(
            run_id=turn.run.id,
            after=turn.run.memo.after,
            shown=turn.feed.text() if self._written is None else self._written,
            is_command=commands.may_be_command(turn.prompt),
            resent=turn.run.memo.resent_as is not None,
            stop_requested=turn.stop_requested,
        )

    def _note(self, page: Page) -> None:
        turn = self._turn
        found = steps.Found.of(page, turn.run.id)
        if found.question:
            turn.run.memo.seqs["user"] = found.question.seq
            turn.run.memo.fresh_start = found.question.fresh_start
        if found.reply:
            turn.run.memo.seqs["assistant"] = found.reply.seq
            turn.model = found.reply.model
            turn.input_tokens = found.reply.input_tokens
            turn.output_tokens = found.reply.output_tokens
            turn.cached_tokens = found.reply.cached_tokens
            self.files = found.reply.attachments
            for tool in found.reply.tools.values():
                self._show_tool(tool)
