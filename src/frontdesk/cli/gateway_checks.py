"""The doctor's checks of one gateway: connection, pairing and agent isolation."""

from collections.abc import AsyncIterator

from frontdesk.agents import policy
from frontdesk.cli.findings import Finding
from frontdesk.core.errors import GatewayError
from frontdesk.core.settings import Settings
from frontdesk.gateway import Exposure, Gateway, safe_agent_config
from frontdesk.gateway.exposure import PLUGIN_ID, SLICE_TOOLS
from frontdesk.gateway.handshake import QUESTIONS_SCOPE

_LEAKS = {
    "MEMORY.md": "its MEMORY.md goes into every user's chat",
    "USER.md": "its USER.md, which tells of the gateway's owner, goes into every user's chat",
    "hook": "a hook can add files to its prompts",
    "plugin": "a plugin can carry text from one chat into another",
    "runtime": "it runs in a program with tools and memory of its own",
    "unapplied-config": "the gateway has not taken up its saved config, and needs a restart",
    "shared-workspace": "another agent writes to its workspace",
    "unlisted-tools": "it may have tools that the gateway does not list, such as an MCP server's",
}
_OVER_HTTP = (
    "answers over HTTP. Without the socket, long messages are cut in history, there are no "
    "approvals, and no agent can be checked, so ordinary users are offered none."
)
_NO_QUESTIONS = (
    "is paired without the scope operator.questions, so an agent's questions are not shown. On its "
    "machine, run `openclaw devices approve --latest`, then restart Frontdesk."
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
        if not hello.grants(QUESTIONS_SCOPE):
            yield Finding("warn", "gateway", f"{label} {_NO_QUESTIONS}")
        async for finding in _check_agents(gateway, settings):
            yield finding
    except GatewayError as error:
        address = gateway.settings.base_url
        yield Finding("FAULT", "gateway", f"{label} at {address}: {error.message}")


async def _check_agents(gateway: Gateway, settings: Settings) -> AsyncIterator[Finding]:
    present = [agent.id for agent in await gateway.agents()]
    allowlist = settings.agent_allowlist and [each.lower() for each in settings.agent_allowlist]
    default = gateway.settings.default_agent_id.lower()
    named = {"defaultAgentId": [default], "agent_allowlist": allowlist or []}
    named["agent_slices"] = [] if gateway.name else [each.lower() for each in settings.agent_slices]
    for setting, agent_ids in named.items():
        for absent in (agent_id for agent_id in agent_ids if agent_id not in present):
            problem = f"{setting} names {absent}, but the gateway has only: {', '.join(present)}."
            if setting == "agent_slices":
                problem += f" To make it, {_slices_set_up(absent)}"
            yield Finding("FAULT", "agents", problem)
    unsafe = []
    offered = False
    for agent_id in (each for each in present if allowlist is None or each in allowlist):
        exposure = await gateway.exposure(agent_id)
        risks = policy.risks_in(exposure, settings, agent_id)
        if policy.slices_of(settings, agent_id):
            yield _check_slices(agent_id, exposure, risks)
        if risks:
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


def _check_slices(agent_id: str, exposure: Exposure, risks: list[str]) -> Finding:
    if set(exposure.slice_tools) != set(SLICE_TOOLS):
        problem = f"{agent_id} lacks the tools that read slices. To give it those and no others,"
        return Finding("FAULT", "agents", f"{problem} {_slices_set_up(agent_id)}")
    if risks:
        problem = f"{agent_id} reads no slice, since it could pass data on: {', '.join(risks)}."
        return Finding("FAULT", "agents", problem)
    return Finding("ok", "agents", f"{agent_id} reads slices for its users.")


def _slices_set_up(agent_id: str) -> str:
    commands = [
        "frontdesk plugin install openclaw",
        f"openclaw plugins enable {PLUGIN_ID}",
        safe_agent_config(agent_id, slices=True),
    ]
    return "\n".join(["run these on the gateway's machine:", *commands])


def _withheld(agent_id: str, exposure: Exposure, risks: list[str]) -> str:
    tools = [name for name in risks if name in exposure.tools]
    reasons = [f"it has the tools {', '.join(tools)}"] if tools else []
    leaks = [name for name in risks if name not in tools]
    reasons += [f"{_LEAKS[leak.partition(':')[0]]} ({leak})" for leak in leaks]
    return f"{agent_id} is for operators only: {'; '.join(reasons)}."
