"""Our messages, reads and sources as the parts of the AI SDK's messages."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_core import from_json

from frontdesk.core.events import Done, Tool
from frontdesk.core.messages import Message
from frontdesk.core.reads import SliceRead
from frontdesk.core.sources import Source

Part = dict[str, Any]
QUESTION_SUFFIX = ":user"
"""A reply has the id of its run, and a question has that id with this after it."""
TOOL_FAILED = "The data could not be read."
# The client sends every part back with each later question.
_MOST_ROWS = 1_000


def of_read(read: SliceRead) -> Part:
    table = read.table
    if table is None:
        return {"type": "data-read", "id": read.read_id, "data": read}
    if len(table.rows) > _MOST_ROWS:
        total = table.total or (None if read.partial else len(table.rows))
        first_rows = table.model_copy(update={"rows": table.rows[:_MOST_ROWS], "total": total})
        read = read.model_copy(update={"table": first_rows, "partial": True})
    return {"type": "data-table", "id": read.read_id, "data": read}


def of_sources(sources: Sequence[Source]) -> Iterator[Part]:
    for index, source in enumerate(sources):
        about = {"sourceId": f"{source.id}-{index}", "title": source.label}
        if source.href:
            yield {"type": "source-url", "url": source.href, **about}
        else:
            yield {"type": "source-document", "mediaType": "text/plain", **about}


def call_of(tool: Tool) -> Part:
    """Marked as run by the server, or the client would wait to run it itself."""
    return {"toolCallId": tool.id, "providerExecuted": True}


def input_of(tool: Tool) -> Any:
    try:
        return from_json(tool.arguments or "{}")
    except ValueError:  # It was cut, or the model did not write JSON.
        return {}


def output_of(tool: Tool) -> Part:
    return {"label": tool.label, "result": tool.result}


def checks_of(answer: Done | Message) -> Part:
    return {"sources": answer.sources, "unchecked": answer.unchecked, "figures": answer.figures}


def of_message(message: Message, conversation_id: str) -> Part:
    text = [{"type": "text", "text": message.content}] if message.content else []
    metadata = {"runId": message.run_id, "conversationId": conversation_id}
    if message.role == "user":
        id = f"{message.run_id}{QUESTION_SUFFIX}"
        files = {"attachments": message.attachments}
        return {"id": id, "role": "user", "parts": text, "metadata": metadata | files}
    parts = [
        {"type": "step-start"},
        *map(_of_tool, message.tools),
        *map(of_read, message.reads),
        *text,
        *of_sources(message.sources),
    ]
    ending = {"status": message.status, "error": message.error, **checks_of(message)}
    return {
        "id": message.run_id,
        "role": "assistant",
        "parts": parts,
        "metadata": metadata | ending,
    }


def _of_tool(tool: Tool) -> Part:
    part = {"type": "dynamic-tool", "toolName": tool.name, "input": input_of(tool), **call_of(tool)}
    if tool.status == "running":
        return part | {"state": "input-available"}
    if tool.status == "failed":
        return part | {"state": "output-error", "errorText": TOOL_FAILED}
    return part | {"state": "output-available", "output": output_of(tool)}
