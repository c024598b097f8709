"""Which agents and models the app's users may have."""

import asyncio

from frontdesk.core.access import may
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Forbidden, GatewayError, Invalid
from frontdesk.core.settings import Settings
from frontdesk.gateway import Exposure, Gateway, keys
from frontdesk.gateway.shapes import Agent, Model


def not_allowed() -> Forbidden:
    return Forbidden("This assistant is not available to you.", "AGENT_NOT_ALLOWED")


def accepted_risks(settings: Settings, agent_id: str) -> list[str]:
    return _for_agent(settings.agent_tools, agent_id)


def slices_of(settings: Settings, agent_id: str) -> list[str]:
    """The slices that the agent may read for a user. `*` stands for all."""
    return _for_agent(settings.agent_slices, agent_id)


def risks_in(exposure: Exposure, settings: Settings, agent_id: str) -> list[str]:
    reads_slices = bool(slices_of(settings, agent_id))
    return exposure.risks(accepted_risks(settings, agent_id), reads_slices=reads_slices)


async def risks(
    gateway: Gateway, settings: Settings, agent_id: str, session_key: str | None = None
) -> list[str]:
    """The agent's tools and leaks that could show one user another's data, as of now."""
    return risks_in(await gateway.exposure(agent_id, session_key), settings, agent_id)


async def require_isolated(
    gateway: Gateway, settings: Settings, agent_id: str, session_key: str | None = None
) -> None:
    try:
        found = await risks(gateway, settings, agent_id, session_key)
    except GatewayError as error:
        # An unknown agent must look like one that is not on offer.
        raise (not_allowed() if error.code == "OPENCLAW_NOT_FOUND" else error) from None
    if found:
        raise not_allowed()


async def require_isolated_session(gateway: Gateway, settings: Settings, key: str) -> None:
    await require_isolated(gateway, settings, keys.agent_of(key) or "", key)


async def offered_agents(
    gateway: Gateway, settings: Settings, actor: Actor, allowlist: frozenset[str] | None
) -> list[Agent]:
    agents = [each for each in await gateway.agents() if allowlist is None or each.id in allowlist]
    if may(actor, "operate"):
        return agents
    await gateway.require_socket()
    checks = (risks(gateway, settings, agent.id) for agent in agents)
    verdicts = await asyncio.gather(*checks, return_exceptions=True)
    return [agent for agent, found in zip(agents, verdicts, strict=True) if found == []]


async def offered_models(gateway: Gateway, allowlist: list[str] | None) -> list[Model]:
    models = await gateway.models()
    return [each for each in models if allowlist is None or set(_names(each)) & set(allowlist)]


async def chosen_model(
    gateway: Gateway, allowlist: list[str] | None, field: str, wanted: str | None
) -> str | None:
    """`wanted` as `provider/id`. The gateway itself accepts a model that does not exist."""
    if wanted is None:
        return None
    await gateway.require_socket()
    names = [_names(model) for model in await offered_models(gateway, allowlist)]
    matches = [full for full, _ in names if full == wanted]
    matches += [full for full, short in names if short == wanted]
    if not matches:
        raise Invalid(field, "is not one of the models on offer")
    return matches[0]


def _for_agent(by_agent: dict[str, list[str]], agent_id: str) -> list[str]:
    return next((each for name, each in by_agent.items() if name.lower() == agent_id), [])


def _names(model: Model) -> tuple[str, str]:
    return f"{model.provider}/{model.id}", model.id
