"""The tools that a model is offered. They stay few and short, however many datasets there are."""

import asyncio
import logging
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from frontdesk.core.items import ToolSpec
from frontdesk.core.reads import COMPUTE
from frontdesk.slices.access import Access
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.bounding import bounded_text, shortened
from frontdesk.slices.catalog import Entry
from frontdesk.slices.contract import Slice
from frontdesk.slices.query.shape import COMPUTE_GUIDE, COMPUTE_SCHEMA, GUIDE, QUERY_SCHEMA
from frontdesk.slices.reader import Reader

READ = "read_"
READ_ANY = "read"
DESCRIBE = "describe"

_OWN_TOOLS = 24
_FIELDS_CHARS = 12_000
_DATASET_CHARS = 20_000
_INDEX_CHARS = 5_000
_LINE_CHARS = 160
_DESCRIBED = 12
_FOUND = 6
_OFFER_SECONDS = 2
_WORD = re.compile(r"[^\W_]{2,}")
_DESCRIBE_SCHEMA = {
    "type": "object",
    "properties": {
        "names": {"type": "array", "items": {"type": "string"}},
        "search": {"type": "string"},
    },
}
_log = logging.getLogger("frontdesk.concierge")


class Offer(NamedTuple):
    tools: list[ToolSpec]
    guide: str
    """How to write a query. It goes once in the instructions, not in each tool."""


async def offer(reader: Reader, access: Access) -> Offer:
    """A few datasets come with their fields, more without, and very many as one tool."""
    if not access.entries:
        return Offer([], "")
    entries = access.entries.values()
    fields: dict[str, str] = {}
    if len(access.datasets) > _OWN_TOOLS:
        tools = [_tool(each) for each in entries if each.signature]
        tools.append(_any_dataset(list(access.datasets)))
    else:
        fields = await _fields(reader, access, list(access.datasets), _OFFER_SECONDS)
        if sum(map(len, fields.values())) > _FIELDS_CHARS:
            fields = {}
        tools = [_tool(each, fields.get(each.slice.id)) for each in entries]
    if len(fields) < len(access.datasets):
        purpose = "Gives the fields of datasets, by names or by a search. Call it before a read."
        tools.append(ToolSpec(DESCRIBE, purpose, _DESCRIBE_SCHEMA))
    tools.append(ToolSpec(COMPUTE, COMPUTE_GUIDE, COMPUTE_SCHEMA))
    return Offer(tools, GUIDE)


async def every_tool(reader: Reader, access: Access) -> dict[str, ToolSpec]:
    """One for each slice by its id, in full, for a client that does its own choosing."""
    fields = await _fields(reader, access, list(access.datasets), reader.limits.slice_seconds)
    return {id: _tool(entry, fields.get(id)) for id, entry in access.entries.items()}


async def describe(
    reader: Reader, access: Access, arguments: dict[str, Any]
) -> list[dict[str, Any]]:
    """Slices by name, or by a search. With neither: all, in full if they are few."""
    names = arguments.get("names") or []
    search = arguments.get("search") or ""
    if isinstance(names, str):
        names = [names]
    if not isinstance(search, str) or not _are_texts(names):
        raise BadArguments("names is a list of names, and search is a few words.")
    ids = [id_of(name, access) for name in names[:_DESCRIBED]]
    unknown = [name for name, id in zip(names, ids, strict=False) if id is None]
    wanted = [id for id in ids if id]
    if search or unknown:
        wanted += await _search(reader, access, " ".join([search, *unknown]))
    if not wanted and len(access.entries) > _DESCRIBED:
        return [_in_brief(entry.slice) for entry in access.entries.values()]
    wanted = list(dict.fromkeys(wanted or access.entries))
    datasets = [id for id in wanted if id in access.datasets]
    fields = await _fields(reader, access, datasets, reader.limits.slice_seconds)
    return [_in_full(access.entries[id], fields) for id in wanted]


def id_of(name: str, access: Access) -> str | None:
    """A model may call a slice by its own name or by its tool's."""
    return next((id for id in (name, name.removeprefix(READ)) if id in access.entries), None)


def _are_texts(names: object) -> bool:
    return isinstance(names, list) and all(isinstance(name, str) for name in names)


def _tool(entry: Entry, fields: str | None = None) -> ToolSpec:
    slice = entry.slice
    description = f"{slice.description}\n{fields}" if fields else slice.description
    return ToolSpec(READ + slice.id, description, _parameters(entry))


def _parameters(entry: Entry) -> dict[str, Any]:
    if entry.signature is None:
        return QUERY_SCHEMA
    return dict(entry.slice.parameters or entry.signature.schema)


def _any_dataset(ids: Sequence[str]) -> ToolSpec:
    index = ", ".join(ids)
    if len(index) > _INDEX_CHARS:
        index = f"there are {len(ids)}, which describe finds by a search"
    properties = {"dataset": {"type": "string"}, **QUERY_SCHEMA["properties"]}
    parameters = {**QUERY_SCHEMA, "properties": properties, "required": ["dataset"]}
    return ToolSpec(READ_ANY, f"Runs a query on one dataset. The datasets: {index}.", parameters)


def _in_brief(slice: Slice) -> dict[str, Any]:
    line = slice.description.partition("\n")[0]
    return {"name": slice.id, "description": shortened(line, _LINE_CHARS)}


def _in_full(entry: Entry, fields: dict[str, str]) -> dict[str, Any]:
    slice = entry.slice
    found: dict[str, Any] = {"name": slice.id, "description": slice.description}
    if entry.signature is None:
        return found | {"dataset": fields.get(slice.id, "Its fields cannot be read now.")}
    return found | {"parameters": _parameters(entry)}


async def _search(reader: Reader, access: Access, text: str) -> list[str]:
    """The best first: a word counts most in a name, and least among the fields."""
    words = {word.removesuffix("s") for word in _WORD.findall(text[:_INDEX_CHARS].casefold())}
    fields = await _fields(reader, access, list(access.datasets), reader.limits.slice_seconds)

    def score(id: str) -> int:
        slice = access.entries[id].slice
        places = ((4, f"{id} {slice.label}"), (2, slice.description), (1, fields.get(id, "")))
        folded = [(weight, place.casefold()) for weight, place in places]
        return sum(weight for weight, place in folded for word in words if word in place)

    scores = await reader.describing(lambda: {id: score(id) for id in access.entries})
    ranked = sorted(scores, key=lambda id: (-scores[id], len(id)))
    return [id for id in ranked[:_FOUND] if scores[id]]


async def _fields(reader: Reader, access: Access, ids: list[str], seconds: float) -> dict[str, str]:
    """Of the datasets that answer in time. A database that is down must not stop a chat."""
    found: dict[str, str] = {}
    if ids:
        try:
            async with asyncio.timeout(seconds):
                await reader.describing(partial(_collect, reader, access, ids, found))
        except TimeoutError:
            _log.warning("The fields of %d datasets were not read in time", len(ids) - len(found))
    return found.copy()  # The thread may still be adding to it.


def _collect(reader: Reader, access: Access, ids: list[str], found: dict[str, str]) -> None:
    failures: dict[str, Exception] = {}
    for id in ids:
        try:
            found[id] = bounded_text(access.view.describe(id), reader.redact, _DATASET_CHARS)
        except Exception as error:
            failures[id] = error
    if failures:  # One entry, since a database that is down fails all of its datasets.
        first = next(iter(failures.values()))
        reader.log_failure(f"The fields of {', '.join(failures)} cannot be read", first)
