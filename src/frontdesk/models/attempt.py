"""One request to a model, from its first text to its cost."""

from frontdesk.core import telemetry
from frontdesk.core.items import Item, ModelText, ToolCall
from frontdesk.models.causes import Cause
from frontdesk.models.client import Endpoint
from frontdesk.models.errors import ModelFault, ModelIncomplete
from frontdesk.models.inline import AnswerFilter, is_bare_call
from frontdesk.models.listener import Listener
from frontdesk.models.reply import ReplyReader, Usage
from frontdesk.models.request import Request

_CHARS_PER_TOKEN = 4


class Attempt:
    span: telemetry.ModelSpan

    def __init__(self, listener: Listener, reader: ReplyReader, after_wait: bool) -> None:
        self.reader = reader
        self.endpoint: Endpoint | None = None
        self.spoke = False
        self._listener = listener
        self._after_wait = after_wait
        self._filter = AnswerFilter()
        self._is_complete = False

    def opened(self) -> None:
        if self._after_wait:
            self._listener.retrying(False)

    def write(self, piece: str) -> None:
        text = self._filter.feed(piece)
        if self._filter.retracted:
            self._filter.retracted = False
            self.spoke = False
            self._listener.retract()
        self._show(text)

    def finish(self, items: list[Item], request: Request) -> list[Item]:
        self._is_complete = True
        calls = any(isinstance(item, ToolCall) for item in items)
        names = [tool.name for tool in request.tools]
        texts = [item.text for item in items if isinstance(item, ModelText)]
        is_bare = not calls and is_bare_call("".join(texts), names)
        if is_bare:
            self._listener.retract()
        if not is_bare and not self._wrote_call(request):
            self._show(self._filter.rest())
        elif not calls:
            # A server that is told to make no calls does not look for them either.
            may_call = request.tools and request.may_call
            cause: Cause = "no_tools" if may_call else "kept_calling"
            raise ModelFault(cause, "The model wrote a call as text.")
        if not calls and not self.spoke:
            raise ModelIncomplete("no_answer")
        return items

    def fail(self, request: Request) -> None:
        """Text that came before a failure stays."""
        if self.spoke and not self._is_complete and not self._wrote_call(request):
            self._show(self._filter.rest())

    def count(self, request_bytes: int) -> None:
        """What the server reported, and an estimate of what it did not."""
        reported = self.reader.usage
        written = reported.output_tokens
        if not written or not self._is_complete:
            written = max(written, _tokens(self.reader.output_chars))
        read = reported.input_tokens or _tokens(request_bytes)
        self.span.used(read, written, reported.cached_tokens)
        self._listener.used(Usage(read, written, reported.cached_tokens))

    def _show(self, text: str) -> None:
        if not text:
            return
        self._listener.write(text)
        if not self.spoke:
            self.spoke = True
            self.span.first_token()

    def _wrote_call(self, request: Request) -> bool:
        return self._filter.wrote_call(tool.name for tool in request.tools)


def _tokens(chars: int) -> int:
    return -(-chars // _CHARS_PER_TOKEN)
