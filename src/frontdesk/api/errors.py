"""Every failure as `{"error": text, "code": CODE}`."""

import logging
import traceback

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from frontdesk.core.errors import (
    DeskError,
    Invalid,
    NotFound,
    RateLimited,
    StoreError,
    Unauthenticated,
)
from frontdesk.core.wire import invalid

_log = logging.getLogger("frontdesk.api")


def explain(error: Exception) -> DeskError:
    if isinstance(error, DeskError):
        return error
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes):
            return Invalid("body", "must be JSON, sent with Content-Type: application/json")
        return invalid(error.errors())
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, DeskError):  # FastAPI wraps what reading a body raises.
            return error.__cause__
        if error.status_code == 405:
            return DeskError("This route does not take that method.", "METHOD_NOT_ALLOWED")
        return NotFound("route") if error.status_code == 404 else Invalid("body", "is unreadable")
    # An exception's text may quote a message or a secret. Its type and place do not.
    place = "".join(traceback.format_tb(error.__traceback__))
    _log.error("a request failed with %s\n%s", type(error).__qualname__, place)
    return DeskError("Something went wrong. Try again.")


def response(error: Exception) -> Response:
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    known = explain(error)
    if isinstance(known, RateLimited):
        headers["Retry-After"] = str(known.retry_after_seconds)
    if isinstance(known, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    body = {"error": known.message, "code": known.code}
    if isinstance(known, Invalid):
        body["field"] = known.field
    return JSONResponse(body, known.status, headers)


async def unavailable(scope: Scope, receive: Receive, send: Send) -> None:
    """Stands in for an application that could not start. The next request tries again."""
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1013})
        return
    refusal = response(StoreError("Frontdesk cannot start. Its log says why."))
    await refusal(scope, receive, send)
