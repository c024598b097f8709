"""The wire formats. Each module only encodes a request and decodes a reply."""

from collections.abc import Callable
from typing import NamedTuple

from frontdesk.core.items import Api
from frontdesk.models.formats import anthropic, chat, responses
from frontdesk.models.reply import Json, ReplyReader
from frontdesk.models.request import Request


class Format(NamedTuple):
    path: str
    provider: str
    """Its name in OpenTelemetry's conventions."""
    headers: Callable[[str | None], dict[str, str]]
    """From the key."""
    extras: Callable[[str], Json]
    """From the conversation's id: fields that help, but that a server may not know."""
    encode: Callable[[Request], Json]
    reader: Callable[[], ReplyReader]


def _bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


FORMATS: dict[Api, Format] = {
    "responses": Format(
        "/responses", "openai", _bearer, responses.extras, responses.encode, responses.Reader
    ),
    "chat": Format("/chat/completions", "openai", _bearer, chat.extras, chat.encode, chat.Reader),
    "anthropic": Format(
        "/messages",
        "anthropic",
        anthropic.headers,
        anthropic.extras,
        anthropic.encode,
        anthropic.Reader,
    ),
}
