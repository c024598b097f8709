"""A message as Markdown, for export. Only what was written as Markdown stays Markdown."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from frontdesk.core.events import Tool
from frontdesk.core.messages import Context, Message
from frontdesk.core.reads import Cell, SliceRead, TableData

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
_BACKTICKS = re.compile(r"`+")
_CONTEXT_LABELS = {
    "app_name": "App",
    "repo_path": "Repository",
    "directory_path": "Directory",
    "extra_instructions": "Instructions",
}


def title(text: str) -> str:
    return f"# {_plain(text)}\n"


def section(message: Message) -> str:
    return "".join(f"\n{block}\n" for block in _blocks(message) if block)


def _blocks(message: Message) -> Iterator[str]:
    if message.fresh_start:
        yield "*The agent's memory begins anew here.*"
    yield _heading(message)
    if message.context:
        yield _context(message.context)
    for tool in message.tools:
        yield from _tool(tool, message)
    if message.hidden:
        yield "*This answer is hidden: it drew on data that you may not see.*"
    yield message.content
    for read in message.reads:
        yield from _read(read)
    yield _listed("Attachments", (_plain(file.name) for file in message.attachments))
    yield _listed("Sources", (_link(source.label, source.href) for source in message.sources))
    yield _listed("Not checked against the data", map(_plain, message.unchecked))
    if message.status != "completed":
        yield f"Status: {message.status}"
    if message.error:
        yield _plain(message.error.message)


def _heading(message: Message) -> str:
    who = message.role.capitalize()
    if message.sender and (message.sender.name or message.sender.operator):
        role = "Operator" if message.sender.operator else who
        who = f"{role} ({_plain(message.sender.name or message.sender.id)})"
    heading = f"## {who}, {message.created_at}"
    if message.run_id in message.versions:
        number = message.versions.index(message.run_id) + 1
        heading += f", version {number} of {len(message.versions)}"
    return heading


def _context(context: Context) -> str:
    given = {label: getattr(context, name) for name, label in _CONTEXT_LABELS.items()}
    return "\n".join(f"- {label}: {_plain(value)}" for label, value in given.items() if value)


def _tool(tool: Tool, message: Message) -> Iterator[str]:
    if any(read.read_id == tool.id for read in message.reads):
        return
    yield f"Tool: {_plain(tool.label or tool.name)} ({tool.status})"
    yield from (_fenced(detail) for detail in (tool.arguments, tool.result) if detail)


def _read(read: SliceRead) -> Iterator[str]:
    yield f"### {_link(read.label, read.href)}"
    yield _plain(read.in_words)
    if read.table:
        yield _table(read.table)
    if read.text:
        yield _fenced(read.text)
    for passage in read.passages:
        yield f"> {_link(passage.title, passage.href)}: {_plain(passage.text)}"
    if read.partial:
        yield "*This is only a part of the data.*"


def _table(table: TableData) -> str:
    if not table.columns:
        return ""
    rows = [_row(table.columns), _row(["---"] * len(table.columns)), *map(_row, table.rows)]
    return "\n".join(rows)


def _row(cells: Iterable[Cell]) -> str:
    return "| " + " | ".join(map(_cell, cells)) + " |"


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return _plain(cell)
    return "" if cell is None else str(cell).lower()


def _link(label: str, href: str | None) -> str:
    if not href:
        return _plain(label)
    return f"[{_plain(label)}]({quote(href, safe=':/?#&=%+,;@')})"


def _listed(label: str, items: Iterable[str]) -> str:
    joined = ", ".join(items)
    return joined and f"{label}: {joined}"


def _fenced(text: str) -> str:
    longest = max(map(len, _BACKTICKS.findall(text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}\n{text}\n{fence}"


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(r"\\\g<0>", text).splitlines())
