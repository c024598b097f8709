"""What a scripted model was asked, read alike from every format."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from frontdesk.core.items import Api

# An OpenClaw gateway dates the user's text, appends to it, and adds user messages of its own.
_GATEWAY_CONTEXT = re.compile(
    r"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>", re.DOTALL
)
_GATEWAY_WRAPPING = re.compile(r"^\[\w{3} \d{4}-\d\d-\d\d [^\]]*\] |\n\nRuntime: .*\Z", re.DOTALL)
_GATEWAY_NOTES = ("[System]",)


@dataclass(eq=False)
class ModelRequest:
    api: Api
    headers: Mapping[str, str] = field(repr=False)
    body: dict[str, Any] = field(repr=False)
    query: Mapping[str, str] = field(repr=False, default_factory=dict)
    text: str = field(init=False, default="")
    """The newest thing that the user typed."""
    results: list[str] = field(init=False, default_factory=list)
    """The tool results since then, oldest first."""
    finished: bool = field(init=False, default=False)
    """The request is over, in whatever way."""
    hung_up: bool = field(init=False, default=False)
    """The client left before the reply was complete."""

    def __post_init__(self) -> None:
        for message in reversed(self._messages):
            self.results[:0] = _results_in(message)
            if message.get("role") == "user":
                self.text = _typed(_text_of(message["content"]))
            if self.text:
                break

    @property
    def tools(self) -> list[str]:
        """The names of the tools on offer."""
        return [tool.get("function", tool).get("name") for tool in self.body.get("tools") or []]

    @property
    def may_call(self) -> bool:
        return bool(self.tools) and self.body.get("tool_choice") not in ("none", {"type": "none"})

    @property
    def instructions(self) -> str:
        """The system prompt."""
        apart = self.body.get("instructions") or self.body.get("system")
        among = [each["content"] for each in self._messages if each.get("role") == "system"]
        return "\n".join(map(_text_of, [apart] if apart else among))

    @property
    def _messages(self) -> list[dict[str, Any]]:
        messages = self.body.get("input" if self.api == "responses" else "messages", [])
        if isinstance(messages, str):
            return [{"role": "user", "content": messages}]
        return list(messages)


def _results_in(message: dict[str, Any]) -> Iterator[str]:
    content = message.get("content")
    if message.get("role") == "tool":
        yield _text_of(message["content"])
    elif message.get("type") == "function_call_output":
        yield _text_of(message["output"])
    elif isinstance(content, list):
        for block in content:
            if block.get("type") == "tool_result":
                yield _text_of(block["content"])


def _text_of(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


def _typed(text: str) -> str:
    typed = _GATEWAY_WRAPPING.sub("", _GATEWAY_CONTEXT.sub("", text).strip())
    return "" if typed.startswith(_GATEWAY_NOTES) else typed
