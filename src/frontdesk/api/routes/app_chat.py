"""The app methods over HTTP."""

from typing import Annotated, Any

from fastapi import Body, Request, Response
from pydantic_core import to_json

from frontdesk.agents.app_chat import Plugin
from frontdesk.api import downloads
from frontdesk.api.bodies import load_json, new_router
from frontdesk.api.services import Caller
from frontdesk.core.wire import Name, parse

router = new_router("/api")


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
    return await downloads.export(await caller.services.app_chat.export(caller.actor, key), kind)


def _plugin_settings(request: Request) -> Plugin:
    agents = request.headers.get("x-frontdesk-agents", "null").encode("latin-1")
    summary = "x-frontdesk-session-summary" in request.headers
    return parse(Plugin, {"agents": load_json(agents, "agents"), "sessionSummary": summary})
