"""The Codex backend: how a request is signed, and which model it asks for."""

import asyncio
from contextlib import suppress

lazy import aiohttp

from frontdesk.config import local_openclaw
from frontdesk.config.openclaw import LocalOpenClaw, dig
from frontdesk.core.errors import ModelError, SettingsError
from frontdesk.models.client import Endpoint
from frontdesk.models.credential import (
    PROVIDERS,
    SIGN_IN_FIX,
    Credential,
    default_agent,
    read_credential,
)
from frontdesk.models.direct import Direct, Server
from frontdesk.models.reply import Json
from frontdesk.models.request import Request

# The backend lists the models that this version of its own client can use.
_CLIENT_VERSION = "0.155.1"
_LIST_SECONDS = 15


class Codex(Direct):
    def __init__(
        self, server: Server, model: str, conversation_id: str, credential: Credential
    ) -> None:
        super().__init__(server, bare_name(model), conversation_id)
        self._session = {"session-id": conversation_id}
        self._credential = credential

    @classmethod
    async def open(cls, server: Server, model: str | None, conversation_id: str) -> Codex:
        credential, configured = await asyncio.to_thread(_sign_in)
        model = model or configured or await _listed_model(server, credential)
        return cls(server, model, conversation_id, credential)

    async def _endpoint(self) -> Endpoint:
        return self._server.endpoint(_signed(self._credential) | self._session)

    async def _sign_again(self) -> bool:
        credential, _ = await asyncio.to_thread(_sign_in)
        if credential == self._credential:
            problem = f"ChatGPT refused OpenClaw's sign-in. {SIGN_IN_FIX}"
            raise ModelError(problem, "MODEL_UNAUTHORIZED")
        self._credential = credential
        return True

    def _body(self, request: Request) -> Json:
        """The backend stores nothing, and refuses an id as one that it cannot find."""
        body = super()._body(request)
        body["input"] = [
            {name: value for name, value in item.items() if name != "id"} for item in body["input"]
        ]
        return body


def bare_name(model: str) -> str:
    """OpenClaw writes a model as provider/name@profile."""
    provider, _, name = model.partition("/")
    return name.partition("@")[0] if provider in PROVIDERS else model


def configured_model(openclaw: LocalOpenClaw) -> str | None:
    """The first OpenAI model that OpenClaw's config names."""
    named = []
    for section in (("entries", default_agent(openclaw)), ("defaults",)):
        model = openclaw.get("agents", *section, "model")
        named += [model, dig(model, "primary")]
        fallbacks = dig(model, "fallbacks")
        if isinstance(fallbacks, list):
            named += fallbacks
    ours = (name for name in named if isinstance(name, str) and bare_name(name) != name)
    return next(map(bare_name, ours), None)


def _sign_in() -> tuple[Credential, str | None]:
    """OpenClaw's sign-in as it is now, and the OpenAI model that its config names."""
    try:
        local = local_openclaw()
    except SettingsError:
        problem = "OpenClaw's config cannot be read. Run `frontdesk doctor` on the server."
        raise ModelError(problem, "MODEL_UNCONFIGURED") from None
    return read_credential(local), configured_model(local)


async def _listed_model(server: Server, credential: Credential) -> str:
    """The first model that the account is offered."""
    endpoint = server.endpoint(_signed(credential))
    with suppress(aiohttp.ClientError, TimeoutError, ValueError, TypeError):
        async with server.means.http.session.get(
            f"{server.url}/models",
            params={"client_version": _CLIENT_VERSION},
            headers=endpoint.headers,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=_LIST_SECONDS),
            ssl=endpoint.ssl,
            proxy=endpoint.proxy,
        ) as response:
            for row in dig(await response.json(content_type=None), "models"):
                if isinstance(dig(row, "slug"), str) and dig(row, "visibility") in (None, "list"):
                    return str(row["slug"])
    raise ModelError(
        "OpenClaw's config names no OpenAI model, and the account's could not be listed. "
        "Set FRONTDESK_MODEL.",
        "MODEL_UNCONFIGURED",
    )


def _signed(credential: Credential) -> dict[str, str]:
    return {
        "Authorization": f"Bearer {credential.access_token}",
        "chatgpt-account-id": credential.account_id,
        "originator": "frontdesk",
    }
