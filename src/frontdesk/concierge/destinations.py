"""Where a team's questions go: the gateway, a model server, or the Codex backend."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from frontdesk.concierge.through_gateway import PREFIX, ScratchSessions
from frontdesk.core.admin import TeamSettings
from frontdesk.core.errors import DeskError
from frontdesk.core.items import UserText
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Settings
from frontdesk.core.wire import new_id
from frontdesk.gateway import Gateways
from frontdesk.models.codex import Codex
from frontdesk.models.direct import Keyed, Server
from frontdesk.models.errors import ModelFault, ModelRefused
from frontdesk.models.exchange import Exchange, Means
from frontdesk.models.formats import FORMATS
from frontdesk.models.listener import Collector
from frontdesk.models.probe import prove_tool_call
from frontdesk.models.request import Request
from frontdesk.models.session import Http

_TRIAL_SECONDS = 8
_FAULTS_OF_AN_AGENT = ("MODEL_UNCONFIGURED", "OPENCLAW_NOT_FOUND")


class Destinations:
    def __init__(
        self, settings: Settings, redact: Redactor, http: Http, gateways: Gateways
    ) -> None:
        means = Means(http, settings.limits, redact)
        self._settings = settings
        self._gateways = gateways
        self._sessions = ScratchSessions(means)
        if settings.model_url:
            self._server = Server(means, settings, settings.model_url, settings.model_api)
        else:
            self._server = Server(means, settings, settings.codex_url, "responses")
        self.default_model = settings.model
        self.pressure = means.pressure

    def objection(self, model: str) -> str | None:
        """Why an admin may not choose `model`: it would send data where the host does not."""
        settings = self._settings
        own = settings.model or ""
        if model == own:
            return None
        if not model.startswith(PREFIX):
            only_gateway = own.startswith(PREFIX) and not settings.model_url
            return f"must be an agent, such as {own}" if only_gateway else None
        if (own or settings.model_url) and not own.startswith(PREFIX):
            return "cannot be an agent, since this server does not ask through the gateway"
        allowlist = settings.agent_allowlist
        listed = allowlist is None or model.removeprefix(PREFIX) in allowlist
        return None if listed else "is not an agent that this server allows"

    async def problem_with(self, team: str, model: str) -> str | None:
        """Why `model` cannot be the team's. None too when its server cannot be asked just now."""
        objection = self.objection(model)
        if objection:
            return objection
        hello = Request("Reply with one word.", [UserText(text="Ready?")])
        try:
            async with (
                asyncio.timeout(_TRIAL_SECONDS),
                self.open(team, TeamSettings(model=model), new_id()) as exchange,
            ):
                await exchange.respond(hello, Collector(), patient=False)
        except ModelRefused as refusal:
            if refusal.cause in ("no_model", "no_tools", "rejected", "wrong_format"):
                return "is not a model that the server will answer with. Check its spelling"
        except DeskError as error:
            if model.startswith(PREFIX) and error.code in _FAULTS_OF_AN_AGENT:
                return error.message
        except TimeoutError:
            pass
        return None

    @asynccontextmanager
    async def open(
        self, team: str, team_settings: TeamSettings, conversation_id: str
    ) -> AsyncIterator[Exchange]:
        model = team_settings.model
        if not model or self.objection(model):
            model = self._settings.model
        if model and model.startswith(PREFIX):
            async with self._sessions.open(self._gateways.for_team(team), model) as exchange:
                yield exchange
        elif self._settings.model_url:
            yield Keyed(self._server, model, conversation_id)
        else:
            yield await Codex.open(self._server, model, conversation_id)

    async def check(self, team: str, team_settings: TeamSettings) -> str:
        """Have the team's model call a tool. Returns its name, or raises a `DeskError`."""
        async with self.open(team, team_settings, new_id()) as model:
            try:
                await prove_tool_call(model)
            except ModelFault as fault:
                if fault.cause == "wrong_format" and isinstance(model, Keyed):
                    fault.fix = await self._other_format(model.model) or fault.fix
                raise
            return model.model or "The server's default model"

    async def _other_format(self, model: str | None) -> str | None:
        """The setting to change, if the server speaks another format."""
        server = self._server
        for api in FORMATS:
            if api != server.api:
                other = Server(server.means, self._settings, server.url, api)
                with suppress(ModelFault):
                    await prove_tool_call(Keyed(other, model, new_id()))
                    return f"It answers in another. Set FRONTDESK_MODEL_API={api}."
        return None

    async def close(self) -> None:
        await self._sessions.close()
