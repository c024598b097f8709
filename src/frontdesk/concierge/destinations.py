"""Where a team's questions go: the gateway, a Responses server, or the Codex backend."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from frontdesk.concierge.exchange import Direct, Exchange
from frontdesk.concierge.through_gateway import PREFIX, ScratchSessions
from frontdesk.config import local_openclaw
from frontdesk.core.admin import TeamSettings
from frontdesk.core.errors import ModelError, SettingsError
from frontdesk.core.settings import Settings
from frontdesk.gateway import Gateways
from frontdesk.models import codex
from frontdesk.models.client import Endpoint
from frontdesk.models.credential import SIGN_IN_FIX, Credential, read_credential


class Destinations:
    def __init__(self, settings: Settings, http: aiohttp.ClientSession, gateways: Gateways) -> None:
        self._settings, self._http, self._gateways = settings, http, gateways
        self._silence = settings.limits.model_silence_seconds
        self._sessions = ScratchSessions(http, self._silence)
        self.default_model = settings.model

    def objection(self, model: str) -> str | None:
        """Why an admin may not choose `model`: it would send data where the host does not."""
        settings, own = self._settings, self._settings.model or ""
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

    @asynccontextmanager
    async def open(
        self, team: str, team_settings: TeamSettings, conversation_id: str
    ) -> AsyncIterator[Exchange]:
        settings, model = self._settings, team_settings.model
        if not model or self.objection(model):
            model = settings.model
        if model and model.startswith(PREFIX):
            async with self._sessions.open(self._gateways.for_team(team), model) as exchange:
                yield exchange
        elif settings.model_url:
            key = {"Authorization": f"Bearer {settings.model_key}"} if settings.model_key else {}
            endpoint = Endpoint(f"{settings.model_url}/responses", key)
            yield Direct(self._http, endpoint, model, conversation_id, self._silence)
        else:
            yield await self._codex(model, conversation_id)

    async def close(self) -> None:
        await self._sessions.close()

    async def _codex(self, model: str | None, conversation_id: str) -> Direct:
        url = self._settings.codex_url
        credential, configured = await asyncio.to_thread(_sign_in)

        async def sign_again(refused: Endpoint) -> Endpoint:
            endpoint = codex.endpoint(url, (await asyncio.to_thread(_sign_in))[0], conversation_id)
            if endpoint == refused:
                problem = f"ChatGPT refused OpenClaw's sign-in. {SIGN_IN_FIX}"
                raise ModelError(problem, "MODEL_UNAUTHORIZED")
            return endpoint

        name = model or configured or await codex.listed_model(self._http, url, credential)
        endpoint = codex.endpoint(url, credential, conversation_id)
        return Direct(
            self._http, endpoint, codex.bare_name(name), conversation_id, self._silence, sign_again
        )


def _sign_in() -> tuple[Credential, str | None]:
    """OpenClaw's sign-in as it is now, and the OpenAI model that its config names."""
    try:
        local = local_openclaw()
    except SettingsError:
        problem = "OpenClaw's config cannot be read. Run `frontdesk doctor` on the server."
        raise ModelError(problem, "MODEL_UNCONFIGURED") from None
    return read_credential(local), codex.configured_model(local)
