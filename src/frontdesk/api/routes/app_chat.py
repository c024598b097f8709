"""The app methods over HTTP, an agent's files, and the calls of the plugin's tools."""

from typing import Annotated, Any

from fastapi import Body, Request, Response
from pydantic_core import to_json

from frontdesk.agents import reading, sent_files
from frontdesk.agents.app_calls import PluginOptions
from frontdesk.agents.app_chat import worded_for
from frontdesk.api import downloads
from frontdesk.api.bodies import load_json, new_router
from frontdesk.api.services import Caller
from frontdesk.core.access import may
from frontdesk.core.errors import Forbidden, NotFound
from frontdesk.core.wire import Line, Name, Wire, parse

router = new_router("/api")


class ToolResult(Wire):
    text: str


@router.post("/rpc/{method}", responses={200: {"content": {"application/json": {}}}})
async def call_method(
    caller: Caller,
    request: Request,
    method: Name,
    params: Annotated[dict[str, Any] | None, Body()] = None,
) -> Response:
    plugin = _plugin_settings(request) if caller.credential.plugin else None
    payload = await caller.services.app_chat.call(caller.actor, method, params, plugin)
    return Response(to_json(payload), media_type="application/json")


@router.get("/sessions/{key:path}/export", **downloads.DOCUMENTED)
async def export_own_session(
    caller: Caller, key: Name, kind: downloads.ExportFormat = "markdown"
) -> Response:
    with worded_for(caller.actor):
        transcript = await caller.services.app_chat.export(caller.actor, key)
        return await downloads.export(transcript, kind)


@router.get(f"/files/{sent_files.PREFIX}{{reference}}", include_in_schema=False)
async def get_agents_file(caller: Caller, reference: Line) -> Response:
    """To a client this is `GET /api/files/{id}`."""
    services = caller.services
    actor = caller.actor
    key, artifact_id = sent_files.locate(reference)
    try:
        with worded_for(actor):
            if may(actor, "operate") and not await services.app_chat.owns(actor, key):
                file = await services.operator.file(actor, key, artifact_id)
            else:
                file = await services.app_chat.file(actor, key, artifact_id)
    except NotFound:
        raise NotFound("file") from None
    return downloads.attachment(file)


@router.post("/agent-tools/{verb}", include_in_schema=False)
async def call_agent_tool(caller: Caller, verb: reading.Verb, body: reading.Call) -> ToolResult:
    if caller.credential.plugin != "openclaw":
        raise Forbidden("Only the OpenClaw plugin calls this.")
    return ToolResult(text=await caller.services.agents.driver.tool_calls.answer(verb, body))


def _plugin_settings(request: Request) -> PluginOptions:
    agents = request.headers.get("x-frontdesk-agents", "null").encode("latin-1")
    summary = "x-frontdesk-session-summary" in request.headers
    return parse(PluginOptions, {"agents": load_json(agents, "agents"), "sessionSummary": summary})
