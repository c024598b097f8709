"""How `frontdesk doctor` proves that a model can call a tool and go on from its result."""

from frontdesk.core.items import Item, ToolCall, ToolResult, ToolSpec, UserText
from frontdesk.models.errors import ModelFault
from frontdesk.models.exchange import Exchange
from frontdesk.models.listener import Collector
from frontdesk.models.request import Request

PROBE = ToolSpec(
    "read_check_code", "Gives today's check code.", {"type": "object", "properties": {}}
)
_RULES = "You answer questions with the help of your tools. Be brief."
_QUESTION = f"Call {PROBE.name}, and then tell me today's check code."
_TRIES = 2


async def prove_tool_call(model: Exchange) -> None:
    """Raises a `ModelError` if it cannot."""
    asked = UserText(text=_QUESTION)
    for _ in range(_TRIES):
        said = await model.respond(Request(_RULES, [asked], [PROBE]), Collector())
        calls = [item for item in said if isinstance(item, ToolCall)]
        if calls:
            results = [ToolResult(call_id=call.id, output='{"code":4217}') for call in calls]
            items: list[Item] = [asked, *said, *results]
            await model.respond(Request(_RULES, items, [PROBE]), Collector())
            return
    raise ModelFault("no_tools", "The model answers, but did not call a tool when told to.")
