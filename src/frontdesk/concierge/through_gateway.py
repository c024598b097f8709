"""An OpenClaw agent as the concierge's model, for any provider that OpenClaw has."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from frontdesk.concierge.exchange import OnText, Request
from frontdesk.core.errors import DeskError, ModelError
from frontdesk.core.wire import new_id
from frontdesk.gateway import Gateway, safe_agent_config, scratch_key
from frontdesk.models import items
from frontdesk.models.client import Endpoint, respond
from frontdesk.models.errors import ModelRefused
from frontdesk.models.reply import Reply

PREFIX = "openclaw/"
_DELETE_AFTER_SECONDS = (0, 2, 10, 60)
_CLOSE_SECONDS = 10
_log = logging.getLogger("frontdesk.concierge")


class GatewayExchange:
    """The session remembers, so each round after the first sends only the new results."""

    def __init__(
        self, http: aiohttp.ClientSession, endpoint: Endpoint, model: str, silence_seconds: float
    ) -> None:
        self.model: str | None = model
        self._http, self._endpoint, self._silence_seconds = http, endpoint, silence_seconds
        self._known = 0

    async def respond(self, request: Request, on_text: OnText) -> Reply:
        new = items.without_reasoning(request.input[self._known :])
        if self._known:
            new = [item for item in new if item["type"] != "message"]
        body = {"model": self.model, **request.body(), "input": new}
        try:
            reply = await respond(
                self._http,
                self._endpoint,
                body,
                on_text=on_text,
                silence_seconds=self._silence_seconds,
            )
        except ModelRefused as error:
            if error.http_status not in (404, 405):
                raise
            fix = "Set gateway.http.endpoints.responses.enabled to true in openclaw.json."
            problem = f"The gateway does not serve /v1/responses. {fix}"
            raise ModelError(problem, "MODEL_UNCONFIGURED") from None
        self._known = len(request.input)
        return reply


class ScratchSessions:
    """One gateway session for each turn, deleted when the turn is over."""

    def __init__(self, http: aiohttp.ClientSession, silence_seconds: float) -> None:
        self._http, self._silence_seconds = http, silence_seconds
        self._deleting: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def open(self, gateway: Gateway, model: str) -> AsyncIterator[GatewayExchange]:
        agent_id = model.removeprefix(PREFIX).lower()
        await _require_bare(gateway, agent_id)
        key = scratch_key(agent_id, new_id())
        endpoint = gateway.http.responses(key)
        try:
            yield GatewayExchange(self._http, endpoint, model, self._silence_seconds)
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
    if own := exposure.tools + exposure.leaks:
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
