"""A run's events as the AI SDK's UI message stream."""

from collections.abc import Iterator

from pydantic_core import to_json

from frontdesk.api.ai_sdk import parts
from frontdesk.api.ai_sdk.parts import Part
from frontdesk.core.errors import DeskError
from frontdesk.core.events import (
    Delta,
    Done,
    Event,
    Failed,
    Snapshot,
    Start,
    Status,
    Stopped,
    Tool,
    status_of,
)
from frontdesk.core.reads import SliceRead
from frontdesk.runs import Cursor

HEADERS = [(b"x-vercel-ai-ui-message-stream", b"v1")]
_END = b"data: [DONE]\n\n"


class Chunks:
    """One stream, from the start of its run."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self._open_text: str | None = None
        self._tools: dict[str, Tool] = {}

    def encode(self, _cursor: Cursor, event: Event) -> bytes:
        frames = b"".join(map(_frame, self._of(event)))
        return frames + _END if isinstance(event, Done | Stopped | Failed) else frames

    def cut_short(self, error: DeskError) -> bytes:
        """Without this, the client would take the text so far for the whole answer."""
        return _frame({"type": "error", "errorText": error.message}) + _END

    def _of(self, event: Event) -> Iterator[Part]:
        match event:
            case Delta():
                yield from self._write(event.text)
            case Start():
                metadata = {"runId": event.run_id, "conversationId": event.conversation_id}
                yield {"type": "start", "messageId": event.run_id, "messageMetadata": metadata}
                yield {"type": "start-step"}
            case Status():
                yield {"type": "data-status", "data": {"phase": event.phase}, "transient": True}
            case Tool():
                yield from self._tool(event)
            case SliceRead():
                yield from self._close_text()
                yield parts.of_read(event)
            case Snapshot():
                yield from self._catch_up(event)
            case _:
                yield from self._end(event)

    def _write(self, text: str) -> Iterator[Part]:
        if self._open_text is None:
            self._open_text = f"text-{len(self._text)}"
            yield {"type": "text-start", "id": self._open_text}
        self._text.append(text)
        yield {"type": "text-delta", "id": self._open_text, "delta": text}

    def _close_text(self) -> Iterator[Part]:
        if self._open_text is not None:
            yield {"type": "text-end", "id": self._open_text}
            self._open_text = None

    def _tool(self, tool: Tool) -> Iterator[Part]:
        call = {**parts.call_of(tool), "dynamic": True}
        if tool.id not in self._tools:
            yield from self._close_text()
            asked = {"toolName": tool.name, "input": parts.input_of(tool)}
            yield {"type": "tool-input-available", **call, **asked}
        self._tools[tool.id] = tool
        if tool.status == "done":
            yield {"type": "tool-output-available", **call, "output": parts.output_of(tool)}
        elif tool.status == "failed":
            yield {"type": "tool-output-error", **call, "errorText": parts.TOOL_FAILED}

    def _catch_up(self, snapshot: Snapshot) -> Iterator[Part]:
        shown = "".join(self._text)
        if not snapshot.text.startswith(shown):
            yield {"type": "reset-step"}
            shown = ""
            self._text.clear()
            self._tools.clear()
            self._open_text = None
        # A part that the client already has is replaced, by its id.
        for mark in snapshot.marks:
            yield from self._of(mark)
        if snapshot.text != shown:
            yield from self._write(snapshot.text[len(shown) :])

    def _end(self, outcome: Done | Stopped | Failed) -> Iterator[Part]:
        yield from self._close_text()
        for tool in list(self._tools.values()):
            if tool.status == "running":
                yield from self._tool(tool.model_copy(update={"status": "failed"}))
        metadata: Part = {"status": status_of(outcome)}
        if isinstance(outcome, Done):
            yield from parts.of_sources(outcome.sources)
            yield {"type": "finish-step"}
            yield {"type": "finish", "messageMetadata": metadata | parts.checks_of(outcome)}
        elif isinstance(outcome, Stopped):
            yield {"type": "message-metadata", "messageMetadata": metadata}
            yield {"type": "abort"}
        else:
            yield {"type": "message-metadata", "messageMetadata": metadata | {"error": outcome}}
            yield {"type": "error", "errorText": outcome.message}


def _frame(chunk: Part) -> bytes:
    return b"data: %b\n\n" % to_json(chunk)
