"""Makes a turn's items smaller, for a request that must stay within a number of characters."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import from_json

from frontdesk.core.items import Item, ModelText, Reasoning, ToolCall, ToolResult
from frontdesk.slices.bounding import shortened
from frontdesk.slices.telling import dump

LEAST_CHARS = 400
_WRAPPING_CHARS = 30
_CUT = "Part of this is left out, so give no total from it. Compute, or read again, for more."


def size(items: Iterable[Item]) -> int:
    """About what they take of a request, in any format."""
    return sum(len(item.model_dump_json()) + _WRAPPING_CHARS for item in items)


def within(items: Sequence[Item], room: int) -> list[Item]:
    """The longest items are cut first. If that is not enough, the last calls are left out."""
    most = room
    fitted = list(items)
    while size(fitted) > room and most > LEAST_CHARS:
        most = max(LEAST_CHARS, most * 3 // 4)
        fitted = each_within(items, most)
    excess = size(fitted) - room
    calls = [place for place, item in enumerate(fitted) if isinstance(item, ToolCall)]
    results = [place for place, item in enumerate(fitted) if isinstance(item, ToolResult)]
    dropped: set[int] = set()
    for call, result in reversed(list(zip(calls, results, strict=True))[1:]):
        if excess > 0:
            dropped |= {call, result}
            excess -= size([fitted[call], fitted[result]])
    return [item for place, item in enumerate(fitted) if place not in dropped]


def each_within(items: Iterable[Item], most: int) -> list[Item]:
    """Reasoning cannot be cut, so a long piece of it is left out."""
    kept = (item for item in items if not isinstance(item, Reasoning) or size([item]) <= most)
    return [_short(item, most) for item in kept]


def with_short_results(items: Iterable[Item], most: int) -> list[Item]:
    return [_short(item, most) if isinstance(item, ToolResult) else item for item in items]


def _short(item: Item, most: int) -> Item:
    if isinstance(item, ToolResult) and len(item.output) > most:
        return item.model_copy(update={"output": _short_output(item.output, most)})
    if isinstance(item, ToolCall) and len(item.arguments) + len(item.name) + len(item.id) > most:
        return item.model_copy(update={"arguments": "{}", "name": item.name[:most]})
    if isinstance(item, ModelText) and len(item.text) > most:
        return item.model_copy(update={"text": shortened(item.text, most)})
    return item


def _short_output(output: str, most: int) -> str:
    """Still JSON, with a table's name and its count of rows: only the longest values are cut."""
    try:
        told = from_json(output)
    except ValueError:
        told = None
    if not isinstance(told, dict):
        told = {"text": output}
    told["cut"] = _CUT
    lengths = {name: len(dump(value)) for name, value in told.items() if name != "cut"}
    for name in sorted(lengths, key=lengths.__getitem__, reverse=True):
        excess = len(dump(told)) - most
        if excess <= 0:
            break
        told[name] = _start_of(told[name], lengths[name] - excess)
    return dump(told)


def _start_of(value: Any, most: int) -> Any:
    if isinstance(value, str):
        # JSON's escapes take room too.
        return shortened(value, max(0, most) * len(value) // len(dump(value)))
    if not isinstance(value, list):
        return value
    kept = []
    for element in value:
        most -= len(dump(element)) + 1
        if most < 1:
            break
        kept.append(element)
    return kept
