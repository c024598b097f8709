"""A run as the gateway's `chat` and `agent` events, for the app socket."""

from collections.abc import Iterator
from typing import Any

from frontdesk.core.events import Delta, Done, Event, Failed, Snapshot, Status, Stopped, Tool
from frontdesk.core.reads import SliceRead
from frontdesk.core.wire import now_ms
from frontdesk.runs import Cursor
from frontdesk.runs.feed import Feed

Frame = tuple[str, dict[str, Any]]


class ChatEvents:
    """Call `frames` as soon as an event is taken: it reads the feed as that event left it."""

    def __init__(self, feed: Feed, *, compact: bool) -> None:
        self._feed = feed
        self._compact = compact
        self._seq = 0

    def frames(self, cursor: Cursor, event: Event) -> Iterator[Frame]:
        if isinstance(event, Tool | SliceRead):
            yield self._frame("agent", cursor, **_agent(event))
        elif isinstance(event, Snapshot):
            for mark in event.marks:
                if isinstance(mark, Tool | SliceRead):  # No cursor: the snapshot is not whole yet.
                    yield self._frame("agent", None, **_agent(mark))
        fields = self._chat(event, cursor.chars)
        if fields:
            yield self._frame("chat", cursor, **fields)

    def _chat(self, event: Event, chars: int) -> dict[str, Any] | None:
        match event:
            case Delta() | Snapshot():
                replace = {"replace": True} if isinstance(event, Snapshot) else {}
                growing = {} if self._compact else self._message(chars)
                return {"state": "delta", "deltaText": event.text, **replace, **growing}
            case Status():
                phase = "starting_model" if event.phase == "thinking" else "preparing_context"
                return {"state": "status", "phase": phase, "detail": event.phase}
            case Done():
                return {"state": "final", **self._message(chars), **_besides(event)}
            case Stopped():
                return {"state": "aborted", **self._message(chars)}
            case Failed():
                error = {"errorMessage": event.message, "errorCode": event.code}
                return {"state": "error", **error, **self._message(chars)}
        return None

    def _message(self, chars: int) -> dict[str, Any]:
        content = [{"type": "text", "text": self._feed.text(0, chars)}]
        return {"message": {"role": "assistant", "content": content, "timestamp": now_ms()}}

    def _frame(self, name: str, cursor: Cursor | None, **fields: Any) -> Frame:
        # Taken from the cursor where it can be, so that it still rises after a resume.
        self._seq = max(self._seq + 1, cursor.chars + cursor.marks + cursor.ended if cursor else 0)
        about = {"runId": self._feed.run.id, "sessionKey": self._feed.conversation.session_key}
        return name, {
            **about,
            "seq": self._seq,
            **fields,
            **({"cursor": str(cursor)} if cursor else {}),
        }


def _besides(done: Done) -> dict[str, Any]:
    """Sources, figures and files, where there are any."""
    return {name: value for name, value in done if value and name != "type"}


def _agent(mark: Tool | SliceRead) -> dict[str, Any]:
    if isinstance(mark, Tool):
        return _tool(mark)
    return {"stream": "slice", "ts": now_ms(), "data": mark}


def _tool(tool: Tool) -> dict[str, Any]:
    data = {
        "phase": "start" if tool.status == "running" else "result",
        "name": tool.name,
        "toolCallId": tool.id,
        "status": tool.status,
        "isError": tool.status == "failed",
        "args": tool.arguments,
        "result": tool.result,
    }
    shown = {name: value for name, value in data.items() if value is not None}
    return {"stream": "tool", "ts": now_ms(), "data": shown}
