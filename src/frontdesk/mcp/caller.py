"""What one signed-in caller can list and call, apart from how MCP spells it."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import from_json

from frontdesk.core.errors import DeskError
from frontdesk.core.items import ToolSpec
from frontdesk.mcp.pace import Pace
from frontdesk.slices.access import Access
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.offers import every_tool
from frontdesk.slices.reader import Audit, Reader
from frontdesk.slices.telling import dump
from frontdesk.slices.tools import Toolbox

CALLER = "frontdesk.caller"
"""The key of the caller in a request's ASGI scope."""

# Not every client passes a server's instructions on to its model.
_QUERY_IN_BRIEF = (
    'The arguments are a query in PostgreSQL expressions, with no FROM or join: {"select": ["a",'
    ' "link.b", "sum(c) as total"], "where": "d > 0", "order": ["total desc"], "limit": 10}.'
)
_log = logging.getLogger("frontdesk.mcp")


class Listed(NamedTuple):
    title: str
    tool: ToolSpec


class Answer(NamedTuple):
    body: dict[str, Any]
    failed: bool


@dataclass(frozen=True, slots=True)
class Caller:
    reader: Reader
    context: SliceContext
    enabled: Collection[str] | None
    audit: Audit
    pace: Pace

    async def tools(self) -> list[Listed]:
        access = Access(self.reader.catalog, self.context, self.enabled)
        listed = []
        for id, tool in (await every_tool(self.reader, access)).items():
            hint = f"\n{_QUERY_IN_BRIEF}" if id in access.datasets else ""
            described = ToolSpec(tool.name, tool.description + hint, tool.parameters)
            listed.append(Listed(access.entries[id].slice.label, described))
        return listed

    async def call(self, name: str, arguments: dict[str, Any]) -> Answer:
        box = Toolbox(self.reader, self.context, self.enabled, audit=self.audit, earlier=None)
        try:
            async with self.pace.call(self.context.actor):
                output = await box.call(name, dump(arguments))
        except DeskError as error:
            return Answer({"error": str(error)}, failed=True)
        except Exception:  # The SDK would show its text to the client.
            _log.exception("A call through MCP failed")
            return Answer({"error": "The read failed."}, failed=True)
        body = from_json(output.text)
        for read in box.reads:
            body["source"] = {"label": read.label, "href": read.href}
        return Answer(body, output.failed)
