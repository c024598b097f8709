"""The Codex backend: how a request is signed, and which model it asks for."""

from contextlib import suppress

import aiohttp

from frontdesk.config.openclaw import LocalOpenClaw, dig
from frontdesk.core.errors import ModelError
from frontdesk.models.client import Endpoint
from frontdesk.models.credential import PROVIDERS, Credential, default_agent

# The backend lists the models that this version of its own client can use.
_CLIENT_VERSION = "0.155.1"
_LIST_TIMEOUT = aiohttp.ClientTimeout(total=15)


def endpoint(base_url: str, credential: Credential, conversation_id: str) -> Endpoint:
    return Endpoint(f"{base_url}/responses", _signed(credential) | {"session-id": conversation_id})


def bare_name(model: str) -> str:
    """OpenClaw writes a model as provider/name@profile."""
    provider, _, name = model.partition("/")
    return name.partition("@")[0] if provider in PROVIDERS else model


def configured_model(openclaw: LocalOpenClaw) -> str | None:
    """The first OpenAI model that OpenClaw's config names."""
    named = []
    for section in (("entries", default_agent(openclaw)), ("defaults",)):
        model = openclaw.get("agents", *section, "model")
        fallbacks = dig(model, "fallbacks")
        named += [model, dig(model, "primary"), *(fallbacks if type(fallbacks) is list else [])]
    ours = (name for name in named if isinstance(name, str) and bare_name(name) != name)
    return next(map(bare_name, ours), None)


async def listed_model(http: aiohttp.ClientSession, base_url: str, credential: Credential) -> str:
    """The first model that the account is offered."""
    with suppress(aiohttp.ClientError, TimeoutError, ValueError, TypeError):
        async with http.get(
            f"{base_url}/models",
            params={"client_version": _CLIENT_VERSION},
            headers=_signed(credential),
            allow_redirects=False,
            timeout=_LIST_TIMEOUT,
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
