"""The model loop: ask, read what the model calls for, and ask again until it answers."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from frontdesk.concierge import prompt
from frontdesk.concierge.window import Window
from frontdesk.core.events import Status
from frontdesk.core.items import Item, ToolCall, ToolResult
from frontdesk.models.errors import ModelFault, ModelIncomplete, ModelRefused
from frontdesk.models.exchange import Exchange
from frontdesk.models.reply import Usage
from frontdesk.models.request import Request
from frontdesk.runs import Turn

CallAll = Callable[[Sequence[ToolCall], int], Awaitable[Sequence[str]]]
"""From a round's calls, and the characters that their outputs share, to those outputs."""

_LEAST_ROOM = 500


class Rounds:
    def __init__(self, turn: Turn, model: Exchange, preamble: Request, window: Window) -> None:
        self.said: list[Item] = []
        """What the model has said and been told since the question."""
        self._speech = _Speech(turn)
        self._model = model
        self._preamble = preamble
        self._window = window

    async def until_answered(self, call_all: CallAll, most_rounds: int) -> None:
        for _ in range(most_rounds):
            calls = await self._round(self._preamble)
            if not calls:
                return
            self._tell(calls, await call_all(calls, self._window.free(self.said)))
            if self._window.free(self.said) < _LEAST_ROOM:
                break
        # The tools stay in the request, for the provider's cache, unless the model ignores that
        # it may not call them.
        for tools in (self._preamble.tools, ()):
            try:
                calls = await self._round(replace(self._preamble, tools=tools, may_call=False))
            except ModelFault as fault:
                if fault.cause != "kept_calling":
                    raise
                continue
            if not calls:
                return
            self._tell(calls, [prompt.NO_MORE_READS] * len(calls))
        raise ModelIncomplete("kept_calling")

    async def _round(self, preamble: Request) -> list[ToolCall]:
        """The calls that the model makes. With none, it has answered."""
        self._speech.begin_round()
        while True:
            request = replace(preamble, items=self._window.items(self.said))
            try:
                said = await self._model.respond(request, self._speech)
                break
            except ModelRefused as fault:
                if fault.cause != "too_long":
                    raise
                if self._speech.has_spoken:
                    raise ModelIncomplete("length") from None
                if not self._window.shrink(self.said, fault.share_that_fits):
                    raise
        self._window.taken()
        self.said += said
        return [item for item in said if isinstance(item, ToolCall)]

    def _tell(self, calls: Sequence[ToolCall], outputs: Sequence[str]) -> None:
        for call, output in zip(calls, outputs, strict=True):
            self.said.append(ToolResult(call_id=call.id, output=output))


class _Speech:
    """Writes what the model says to the turn. Each round's text is a paragraph of its own."""

    def __init__(self, turn: Turn) -> None:
        self.has_spoken = False
        """In this round."""
        self._turn = turn
        self._before = ""

    def begin_round(self) -> None:
        if self.has_spoken:
            self._before = self._turn.text()
        self.has_spoken = False

    def write(self, text: str) -> None:
        if not self.has_spoken and self._before:
            text = f"\n\n{text}"
        self.has_spoken = True
        self._turn.write(text)

    def retract(self) -> None:
        if self.has_spoken:
            self._turn.set_text(self._before)
        self.has_spoken = False

    def retrying(self, waiting: bool) -> None:
        self._turn.mark(Status(phase="retrying" if waiting else "thinking"))

    def used(self, usage: Usage) -> None:
        self._turn.input_tokens += usage.input_tokens
        self._turn.output_tokens += usage.output_tokens
        self._turn.cached_tokens += usage.cached_tokens
