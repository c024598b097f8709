"""The doctor's checks of one gateway: connection, pairing and agent isolation."""

from collections.abc import AsyncIterator

from frontdesk.cli.findings import Finding
from frontdesk.core.errors import GatewayError
from frontdesk.core.settings import Settings
from frontdesk.gateway import Exposure, Gateway, safe_agent_config

_LEAKS = {
    "MEMORY.md": "its MEMORY.md goes into every user's chat",
    "shared-workspace": "another agent writes to its workspace",
    "unlisted-tools": "it may have tools that the gateway does not list, such as an MCP server's",
}
_OVER_HTTP = (
    "answers over HTTP. Without the socket, long messages are cut in history, there are no "
    "approvals, and no agent can be checked, so ordinary users are offered none."
)
_DREAMS = (
    "OpenClaw may later write what users said into its MEMORY.md, and then it is withdrawn. "
    'Prevent that with "contextInjection": "never" in its entry.'
)


async def check_gateway(gateway: Gateway, settings: Settings) -> AsyncIterator[Finding]:
    label = gateway.settings.label + (f" (team {gateway.name})" if gateway.name else "")
    try:
        if gateway.settings.transport == "http":
            await gateway.sessions()
            await gateway.agents()
            yield Finding("warn", "gateway", f"{label} {_OVER_HTTP}")
            return
        hello = await (await gateway.require_socket()).ready()
        yield Finding("ok", "gateway", f"{label}: connected to OpenClaw {hello.version}.")
        async for finding in _check_agents(gateway, settings):
            yield finding
    except GatewayError as error:
        address = gateway.settings.base_url
        yield Finding("FAULT", "gateway", f"{label} at {address}: {error.message}")


async def _check_agents(gateway: Gateway, settings: Settings) -> AsyncIterator[Finding]:
    present = [agent.id for agent in await gateway.agents()]
    allowlist = settings.agent_allowlist and [each.lower() for each in settings.agent_allowlist]
    accepted = {agent_id.lower(): tools for agent_id, tools in settings.agent_tools.items()}
    default = gateway.settings.default_agent_id.lower()
    named = {"defaultAgentId": [default], "agent_allowlist": allowlist or []}
    for setting, agent_ids in named.items():
        for absent in (agent_id for agent_id in agent_ids if agent_id not in present):
            problem = f"{setting} names {absent}, but the gateway has only: {', '.join(present)}."
            yield Finding("FAULT", "agents", problem)
    unsafe, offered = [], False
    for agent_id in (each for each in present if allowlist is None or each in allowlist):
        exposure = await gateway.exposure(agent_id)
        if risks := exposure.risks(accepted.get(agent_id, [])):
            unsafe.append(agent_id)
            yield Finding("warn", "agents", _withheld(agent_id, exposure, risks))
            continue
        offered = True
        text = f"{agent_id} is offered to ordinary users."
        yield (
            Finding("warn", "agents", f"{text} {_DREAMS}")
            if exposure.remembers
            else Finding("ok", "agents", text)
        )
    if unsafe:
        # Unless the host has chosen it, an agent with tools should keep them.
        fresh = "guest" if "desk" in present else "desk"
        lead = "To offer another agent" if offered else "Ordinary users have no agent. To offer one"
        fix = (
            f"{lead}, accept an agent's tools by name in the setting agent_tools, or run this "
            f"on the gateway's machine:\n{safe_agent_config(unsafe[0] if allowlist else fresh)}"
        )
        yield Finding("FAULT" if allowlist else "warn", "agents", fix)


def _withheld(agent_id: str, exposure: Exposure, risks: list[str]) -> str:
    tools = [name for name in risks if name in exposure.tools]
    reasons = [f"it has the tools {', '.join(tools)}"] if tools else []
    for leak in (name for name in risks if name not in tools):
        reasons.append(f"{_LEAKS.get(leak, 'it runs in a program with tools of its own')} ({leak})")
    return f"{agent_id} is for operators only: {'; '.join(reasons)}."
