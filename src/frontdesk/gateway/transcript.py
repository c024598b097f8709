"""A gateway's transcript rows as questions and replies. No I/O.

This is the one filter for history, export and a run's reconciliation: rows that the gateway adds
for itself are dropped, and all the rows of one answer become one reply.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import to_json

from frontdesk.core.events import Attachment, Done, Failed, Outcome, Stopped, Tool
from frontdesk.gateway import errors
from frontdesk.gateway.commands import unguard

Row = dict[str, Any]
CUT_SHORT = Failed(code="MODEL_INCOMPLETE", message="The reply was cut short by a length limit.")
SECOND_TRY = ":again"
"""Ends the key of a message that was sent anew, because the gateway had used up its own key."""
_RECOVERY = "main_session_restart_recovery"
_HEARTBEAT = "[OpenClaw heartbeat poll]"
_SILENT = ("NO_REPLY", "HEARTBEAT_OK")
_FILE_PARTS = ("image", "audio", "video", "attachment", "attachment_error")
_CUT_MARK = "(truncated)…"


@dataclass(slots=True)
class Entry:
    role: Literal["user", "assistant"]
    id: str
    seq: int
    at: int
    run_id: str | None
    """The idempotency key of the question, on both the question and its reply."""
    parts: list[tuple[str | None, str]] = field(default_factory=list)
    """Each piece of text with the gateway run that wrote it."""
    attachments: list[Attachment] = field(default_factory=list)
    tools: dict[str, Tool] = field(default_factory=dict)
    outcome: Outcome | None = None
    """How a reply's last row ended. None while more should come."""
    truncated: bool = False
    fresh_start: bool = False
    """The gateway reset the session just before this question."""
    model: str | None = None
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    def text(self, without_run: str | None = "") -> str:
        parts = [text for run_id, text in self.parts if run_id != without_run]
        return "\n\n".join([text.rstrip() for text in parts[:-1]] + parts[-1:])


def meta(row: Row) -> dict[str, Any]:
    return row.get("__openclaw") or {}


def text_of(content: Any) -> str:
    if isinstance(content, list):
        content = "\n\n".join(part["text"] for part in content if part.get("type") == "text")
    return unguard(content) if isinstance(content, str) else ""


def is_silent(text: str) -> bool:
    return text.strip().upper() in _SILENT


def tool_call(call_id: str, name: str, arguments: Any) -> Tool:
    return Tool(id=call_id, name=name, status="running", arguments=to_json(arguments).decode())


def tool_result(call: Tool, failed: Any, content: Any) -> Tool:
    change = {"status": "failed" if failed else "done", "result": text_of(content)}
    return call.model_copy(update=change)


def fold(rows: Iterable[Row]) -> list[Entry]:
    entries: list[Entry] = []
    reply: Entry | None = None
    asked_by: str | None = None
    writer = None
    was_reset = False
    for row in rows:
        if meta(row).get("kind") == "reset":
            was_reset = True
        elif row.get("role") == "user":
            provenance = row.get("provenance") or {}
            if provenance.get("sourceTool") == _RECOVERY:
                if reply:
                    reply.outcome = None
                continue
            reply = None
            asked_by = None
            if provenance.get("kind", "external_user") == "external_user":
                question = _question(row)
                if question.text() != _HEARTBEAT:
                    question.fresh_start = was_reset
                    was_reset = False
                    entries.append(question)
                    asked_by = question.run_id
        elif _is_part_of_a_reply(row):
            run_id = meta(row).get("runId")
            if reply and reply.outcome == Done() and run_id != writer:
                # The agent spoke unasked.
                reply = None
                asked_by = None
            if not reply:
                reply = _entry("assistant", row, asked_by)
                entries.append(reply)
            writer = run_id
            _add_to_reply(reply, row)
    return [each for each in entries if each.run_id or each.parts or each.tools or each.attachments]


def _entry(role: Literal["user", "assistant"], row: Row, run_id: str | None) -> Entry:
    seq = int(meta(row).get("seq") or 0)
    return Entry(role, str(meta(row).get("id") or seq), seq, int(row.get("timestamp") or 0), run_id)


def _add_text(entry: Entry, row: Row) -> None:
    text = text_of(row.get("content"))
    if row.get("openclawAbort"):
        # A stop writes all that the run has streamed, also what earlier rows already hold.
        for run_id, earlier in entry.parts:
            if run_id == meta(row).get("runId"):
                text = text.removeprefix(earlier.strip()).lstrip("\n")
    if text and (entry.role == "user" or not is_silent(text)):
        entry.parts.append((meta(row).get("runId"), text))
        entry.truncated |= bool(meta(row).get("truncated")) or text.endswith(_CUT_MARK)


def question_key(row: Row) -> str | None:
    """The key under which a question was sent. None for any other row."""
    if row.get("role") != "user":
        return None
    key = row.get("idempotencyKey") or meta(row).get("idempotencyKey") or meta(row).get("id")
    return str(key).removesuffix(":user").removesuffix(SECOND_TRY)


def _question(row: Row) -> Entry:
    question = _entry("user", row, question_key(row))
    _add_text(question, row)
    for media in meta(row).get("media") or []:
        media_type = media.get("contentType") or "application/octet-stream"
        question.attachments.append(
            Attachment(
                kind="image" if media_type.startswith("image/") else "file",
                name=media.get("fileName") or "attachment",
                media_type=media_type,
                size=media.get("sizeBytes"),
            )
        )
    return question


def _is_part_of_a_reply(row: Row) -> bool:
    failed_early = row.get("customType") == "run-failed-before-reply"
    return failed_early or row.get("role") in ("assistant", "toolResult")


def _sent_file(part: Row) -> Attachment:
    """Its `id` is the gateway's artifact id. One that could not be delivered has none."""
    about = part.get("attachment") or part
    is_image = "image" in (part["type"], about.get("kind"))
    return Attachment(
        id=about.get("artifactId"),
        kind="image" if is_image else "file",
        name=about.get("label")
        or about.get("alt")
        or about.get("fileName")
        or part["type"].title(),
        media_type=about.get("mimeType")
        or ("image/png" if is_image else "application/octet-stream"),
        size=about.get("sizeBytes"),
    )


def _add_to_reply(reply: Entry, row: Row) -> None:
    content = row.get("content")
    stop_reason = row.get("stopReason")
    if row["role"] == "toolResult":
        call_id = str(row.get("toolCallId"))
        call = reply.tools.get(call_id) or tool_call(call_id, row.get("toolName") or "tool", {})
        reply.tools[call_id] = tool_result(call, row.get("isError"), content)
        return
    usage = row.get("usage") or {}
    if usage.get("totalTokens"):
        reply.model = row.get("model")
    reply.input_tokens += sum(usage.get(name) or 0 for name in ("input", "cacheRead", "cacheWrite"))
    reply.cached_tokens += usage.get("cacheRead") or 0
    reply.output_tokens += usage.get("output") or 0
    if row["role"] != "assistant" or stop_reason == "error":
        reply.outcome = errors.agent_failure(f"{text_of(content)} {row.get('errorMessage')}")
        return
    _add_text(reply, row)
    for part in content if isinstance(content, list) else []:
        if part.get("type") == "toolCall":
            reply.tools[part["id"]] = tool_call(part["id"], part["name"], part.get("arguments"))
        elif part.get("type") in _FILE_PARTS:
            reply.attachments.append(_sent_file(part))
    if row.get("openclawAbort") or stop_reason == "aborted":
        reply.outcome = Stopped()
    elif stop_reason == "toolUse" or (stop_reason is None and meta(row).get("runId")):
        reply.outcome = None
    else:
        reply.outcome = CUT_SHORT if stop_reason == "length" else Done()
