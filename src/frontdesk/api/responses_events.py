"""A run under the event names of the Responses API, for operator chat's stream."""

from typing import Any

from pydantic_core import to_json

from frontdesk.core.events import Delta, Done, Event, Failed, Snapshot, Start, Stopped
from frontdesk.runs import Cursor, Follower

_DONE = b"data: [DONE]\n\n"


def encode(follower: Follower, cursor: Cursor, event: Event) -> bytes:
    def frame(name: str, **fields: Any) -> bytes:
        data = to_json({"type": f"response.{name}", **fields})
        return f"id: {cursor}\nevent: response.{name}\n".encode() + b"data: %b\n\n" % data

    def response(status: str, **fields: Any) -> dict[str, Any]:
        return {"id": follower.feed.run.id, "object": "response", "status": status, **fields}

    def ending(name: str, status: str, **fields: Any) -> bytes:
        text = follower.text()
        part = {"type": "output_text", "text": text}
        output = [{"type": "message", "role": "assistant", "content": [part]}]
        last = frame(name, response=response(status, output=output, **fields), **fields)
        return frame("output_text.done", text=text) + last + _DONE

    match event:
        case Start():
            return frame("created", response=response("in_progress"))
        case Delta():
            return frame("output_text.delta", delta=event.text)
        case Snapshot():
            return frame("output_text.snapshot", text=event.text)
        case Done():
            return ending("completed", "completed")
        case Stopped():
            error = {"code": "STOPPED", "message": "The reply was stopped."}
            return ending("failed", "cancelled", error=error)
        case Failed():
            return ending("failed", "failed", error={"code": event.code, "message": event.message})
    return b""
