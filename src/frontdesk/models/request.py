"""What is asked of a model, in no provider's format, and made fit to send to any."""

import hashlib
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic_core import from_json

from frontdesk.core.items import Api, Item, ModelText, Reasoning, ToolCall, ToolResult, ToolSpec

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_IDS: dict[Api, re.Pattern[str]] = {
    "responses": re.compile(r".{1,64}"),
    "chat": re.compile(r".{1,40}"),
    "anthropic": _NAME,
}
_MADE_ID_CHARS = 9  # Mistral takes no other length.


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    items: Sequence[Item]
    """The whole conversation."""
    tools: Sequence[ToolSpec] = ()
    may_call: bool = True


def tidied(items: Iterable[Item], api: Api) -> list[Item]:
    """The items as a strict server takes them, whichever server wrote them.

    Each call gets a legal name, an id of its own and a JSON object as its arguments. Only the
    reasoning of `api` stays. The same items always give the same result, for the prompt cache.
    """
    legal_id = _IDS[api]
    used: set[str] = set()
    awaited: defaultdict[str, deque[str]] = defaultdict(deque)
    tidy: list[Item] = []
    for item in items:
        if isinstance(item, ToolCall):
            id = item.id
            if id in used or not legal_id.fullmatch(id):
                id = hashlib.sha256(f"{len(used)} {id}".encode()).hexdigest()[:_MADE_ID_CHARS]
            used.add(id)
            awaited[item.id].append(id)
            name = item.name if _NAME.fullmatch(item.name) else "unknown"
            tidy.append(ToolCall(id=id, name=name, arguments=_object_text(item.arguments)))
        elif isinstance(item, ToolResult):
            if awaited[item.call_id]:
                tidy.append(ToolResult(call_id=awaited[item.call_id].popleft(), output=item.output))
        elif isinstance(item, Reasoning):
            if item.api == api:
                tidy.append(item)
        elif not isinstance(item, ModelText) or item.text.strip():
            tidy.append(item)
    return tidy


def without_reasoning(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if not isinstance(item, Reasoning)]


def _object_text(arguments: str) -> str:
    try:
        is_object = isinstance(from_json(arguments, allow_inf_nan=False), dict)
    except ValueError:
        is_object = False
    return arguments if is_object else "{}"
