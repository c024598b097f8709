"""An OpenClaw agent as the concierge's model, for any provider that OpenClaw has."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from frontdesk.core.errors import DeskError, ModelError
from frontdesk.core.items import Item, ToolCall, ToolResult
from frontdesk.core.wire import new_id
from frontdesk.gateway import Gateway, safe_agent_config, scratch_key
from frontdesk.models.client import Endpoint
from frontdesk.models.errors import ModelFault, ModelRefused
from frontdesk.models.exchange import Exchange, Means
from frontdesk.models.listener import Listener
from frontdesk.models.reply import Json
from frontdesk.models.request import Request, tidied, without_reasoning

PREFIX = "openclaw/"
_DELETE_AFTER_SECONDS = (0, 2, 10, 60)
_CLOSE_SECONDS = 10
_log = logging.getLogger("frontdesk.concierge")


class GatewayExchange(Exchange):
    """The session remembers, so each round after the first sends only the new results."""

    def __init__(self, means: Means, endpoint: Endpoint, model: str) -> None:
        super().__init__(means, "responses", model)
        self._session = endpoint
        self._known_calls: set[str] | None = None

    async def respond(
        self, request: Request, listener: Listener, *, patient: bool = True
    ) -> list[Item]:
        """The gateway waits out a busy provider itself, and would store a repeat twice."""
        items = without_reasoning(tidied(request.items, self.api))
        known = self._known_calls
        new = items if known is None else [item for item in items if _is_news(item, known)]
        try:
            said = await super().respond(replace(request, items=new), listener, patient=False)
        except ModelRefused as error:
            if error.http_status not in (404, 405):
                raise
            fix = "Set gateway.http.endpoints.responses.enabled to true in openclaw.json."
            problem = f"The gateway does not serve /v1/responses. {fix}"
            raise ModelError(problem, "MODEL_UNCONFIGURED") from None
        calls = {item.id for item in items if isinstance(item, ToolCall)}
        self._known_calls = calls | (known or set())
        return said

    async def _endpoint(self) -> Endpoint:
        return self._session

    def _body(self, request: Request) -> Json:
        return {"model": self.model, **self._format.encode(request)}

    async def _mend(self, fault: ModelFault, request: Request) -> str | None:
        return None


def _is_news(item: Item, known_calls: set[str]) -> bool:
    if isinstance(item, ToolCall):
        return item.id not in known_calls
    return isinstance(item, ToolResult) and item.call_id not in known_calls


class ScratchSessions:
    """One gateway session for each turn, deleted when the turn is over."""

    def __init__(self, means: Means) -> None:
        self._means = means
        self._deleting: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def open(self, gateway: Gateway, model: str) -> AsyncIterator[GatewayExchange]:
        agent_id = model.removeprefix(PREFIX).lower()
        await _require_bare(gateway, agent_id)
        key = scratch_key(agent_id, new_id())
        endpoint = gateway.http.responses(key)
        try:
            yield GatewayExchange(self._means, endpoint, model)
        finally:
            task = asyncio.create_task(_delete(gateway, key))
            self._deleting.add(task)
            task.add_done_callback(self._deleting.discard)

    async def close(self) -> None:
        if self._deleting:
            _, late = await asyncio.wait(self._deleting, timeout=_CLOSE_SECONDS)
            for task in late:
                task.cancel()


async def _require_bare(gateway: Gateway, agent_id: str) -> None:
    exposure = await gateway.exposure(agent_id)
    own = exposure.tools + exposure.leaks
    if own:
        # The main agent is the owner's own, and should keep its tools.
        bare = "concierge" if agent_id == "main" else agent_id
        raise ModelError(
            f"The agent {agent_id} has tools or memory of its own ({', '.join(own)}), so the "
            f"concierge cannot use it. Use the model {PREFIX}{bare}, after this command:"
            f"\n{safe_agent_config(bare)}",
            "MODEL_UNCONFIGURED",
        )


async def _delete(gateway: Gateway, key: str) -> None:
    for seconds in _DELETE_AFTER_SECONDS:
        await asyncio.sleep(seconds)
        try:
            await gateway.delete_session(key)
            return
        except DeskError as error:
            code = error.code
    _log.warning("The gateway session %s could not be deleted: %s", key, code)
