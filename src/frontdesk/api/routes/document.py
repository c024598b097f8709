"""The OpenAPI document."""

import asyncio

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from frontdesk.api.bodies import new_router

router = new_router()


@router.get("/openapi.json", include_in_schema=False)
async def get_openapi(request: Request) -> Response:
    document = await asyncio.to_thread(request.app.openapi)
    # Relative to the document, so that it holds under any prefix.
    return JSONResponse(document | {"servers": [{"url": "."}]})
