"""What a scripted model was asked, read alike from both APIs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

# An OpenClaw gateway dates the user's text, appends to it, and adds user messages of its own.
_GATEWAY_CONTEXT = re.compile(
    r"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>", re.DOTALL
)
_GATEWAY_WRAPPING = re.compile(r"^\[\w{3} \d{4}-\d\d-\d\d [^\]]*\] |\n\nRuntime: .*\Z", re.DOTALL)
_GATEWAY_NOTES = ("[System]",)


@dataclass(eq=False)
class ModelRequest:
    api: Literal["responses", "chat"]
    headers: Mapping[str, str] = field(repr=False)
    body: dict[str, Any] = field(repr=False)
    text: str = field(init=False, default="")
    """The newest thing that the user typed."""
    results: list[str] = field(init=False, default_factory=list)
    """The tool results since then, oldest first."""
    finished: bool = field(init=False, default=False)
    """The request is over, in whatever way."""
    hung_up: bool = field(init=False, default=False)
    """The client left before the reply was complete."""

    def __post_init__(self) -> None:
        items = self.body.get("input" if self.api == "responses" else "messages", [])
        for item in reversed([{"role": "user", "content": items}] if type(items) is str else items):
            if item.get("role") == "tool":
                self.results.insert(0, _text_of(item["content"]))
            elif item.get("type") == "function_call_output":
                self.results.insert(0, _text_of(item["output"]))
            elif item.get("role") == "user" and (typed := _typed(_text_of(item["content"]))):
                self.text = typed
                break

    @property
    def tools(self) -> list[str]:
        """The names of the tools on offer."""
        return [tool.get("function", tool).get("name") for tool in self.body.get("tools") or []]


def _text_of(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


def _typed(text: str) -> str:
    typed = _GATEWAY_WRAPPING.sub("", _GATEWAY_CONTEXT.sub("", text).strip())
    return "" if typed.startswith(_GATEWAY_NOTES) else typed
