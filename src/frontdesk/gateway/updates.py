"""A run's `chat` and `agent` events as typed updates. No I/O."""

from dataclasses import dataclass
from typing import Any

from frontdesk.core.events import Done, Outcome, Status, Stopped, Tool
from frontdesk.gateway import errors, transcript


@dataclass(frozen=True, slots=True)
class Text:
    """All that the gateway run has written so far."""

    whole: str


@dataclass(frozen=True, slots=True)
class Aside:
    """What the agent said before a tool call. `Text` holds it only if it came slowly."""

    text: str


@dataclass(frozen=True, slots=True)
class Silence:
    """The agent chose not to answer. The gateway goes on to call that aborted."""


@dataclass(frozen=True, slots=True)
class Settled:
    """A run that used no tool has stored its reply, and is about to end."""

    text: str
    """As stored, with any lines that name files."""
    model: str


@dataclass(frozen=True, slots=True)
class Ended:
    outcome: Outcome
    text: str | None


Update = Text | Aside | Silence | Settled | Ended | Status | Tool


def translate(event: str, payload: dict[str, Any], so_far: str) -> Update | None:
    """`so_far` is the text that earlier events gave, for a delta that does not repeat it."""
    if event == "agent":
        return _of_agent(payload.get("stream"), payload.get("data") or {})
    if event != "chat":
        return None
    message = payload.get("message")
    text = transcript.text_of(message.get("content")) if message else None
    match payload.get("state"):
        case "status" if payload.get("retry"):
            return Status(phase="retrying")
        case "status":
            starting = payload.get("phase") == "starting_model"
            return Status(phase="thinking" if starting else "preparing")
        case "delta" if text is None:
            added = transcript.text_of(payload.get("deltaText"))
            return Text(added if payload.get("replace") else so_far + added)
        case "delta":
            return Text(text or "")
        case "final":
            cut = payload.get("stopReason") == "length"
            return Ended(transcript.CUT_SHORT if cut else Done(), text)
        case "aborted":
            return Ended(Stopped(), text)
        case "error":
            status = (payload.get("errorDetail") or {}).get("httpStatus")
            signs = f"{status} {payload.get('errorKind')} {payload.get('errorMessage')}"
            return Ended(errors.agent_failure(signs), None)
    return None


def _of_agent(stream: str | None, data: dict[str, Any]) -> Update | None:
    match stream, data:
        case "tool", _:
            return _tool(data)
        case "item", {"kind": "preamble", "phase": "end", "progressText": str(text)}:
            return Aside(transcript.text_of(text).strip())
        case "lifecycle", {"aborted": False, "terminalReply": {"disposition": "silent"}}:
            return Silence()
        case "lifecycle", {
            "terminalReply": {"text": str(text)},
            "terminalReceipt": {"effective": {"model": str(model)}, "successfulToolNames": []},
        }:
            return Settled(transcript.text_of(text), model)
    return None


def _tool(data: dict[str, Any]) -> Tool | None:
    call = transcript.tool_call(str(data["toolCallId"]), str(data["name"]), data.get("args", {}))
    if data.get("phase") == "result":
        result = data.get("result")
        content = result.get("content") if isinstance(result, dict) else result
        call = call.model_copy(update={"arguments": None})
        return transcript.tool_result(call, data.get("isError"), content)
    return call if data.get("phase") == "start" else None
