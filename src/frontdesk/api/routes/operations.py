"""Probes and metrics. Each describes the worker that answers."""

from fastapi import Request, Response

from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Ok
lazy from frontdesk.api import metrics

router = new_router()


@router.get("/healthz")
async def is_alive() -> Ok:
    return Ok()


@router.get("/readyz")
async def is_ready(request: Request) -> Ok:
    await request.scope["frontdesk.services"].runs.require_ready()
    return Ok()


@router.get("/metrics", response_class=Response)
async def get_metrics(caller: Caller) -> Response:
    page = metrics.page(caller.services, caller.actor)
    return Response(page, media_type="text/plain; version=0.0.4")
