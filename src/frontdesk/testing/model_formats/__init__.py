"""The formats that the scripted model speaks."""

from frontdesk.core.items import Api
from frontdesk.testing.model_formats.anthropic import AnthropicWire
from frontdesk.testing.model_formats.chat import ChatWire
from frontdesk.testing.model_formats.responses import ResponsesWire
from frontdesk.testing.model_wire import ReplyWire

WIRES: dict[Api, type[ReplyWire]] = {
    "responses": ResponsesWire,
    "chat": ChatWire,
    "anthropic": AnthropicWire,
}
