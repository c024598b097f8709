"""Probes and metrics, which describe the worker that answers, and the OpenAPI document."""

import asyncio

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Ok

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
    from frontdesk.api import metrics

    page = metrics.page(caller.services, caller.actor)
    return Response(page, media_type="text/plain; version=0.0.4")


@router.get("/openapi.json", include_in_schema=False)
async def get_openapi(request: Request) -> Response:
    document = await asyncio.to_thread(request.app.openapi)
    # Relative to the document, so that it holds under any prefix.
    return JSONResponse(document | {"servers": [{"url": "."}]})
