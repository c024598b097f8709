"""Puts the routes behind the guard."""

from functools import cache

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from frontdesk.api import errors
from frontdesk.api.guard import Guard
from frontdesk.api.openapi import Api
from frontdesk.api.routes import (
    ai_sdk,
    app_chat,
    concierge,
    operations,
    operator,
    runs,
    session,
    team,
)
from frontdesk.api.services import Services
from frontdesk.api.signin import SignIn
from frontdesk.core.errors import DeskError
from frontdesk.core.version import version


async def _refuse(_: Request, error: Exception) -> Response:
    return errors.response(error)


@cache
def routes() -> FastAPI:
    """The routes hold no state, so every `Desk` in a process shares them."""
    api = Api(
        title="Frontdesk",
        version=version(),
        openapi_url=None,
        redirect_slashes=False,
        # FastAPI's own would record a search's words and an exception's text.
        telemetry={"tracing": False, "logs": False},
    )
    # The first route that matches wins: an agent's files come before all other files.
    for module in (concierge, ai_sdk, app_chat, runs, operator, session, team, operations):
        api.include_router(module.router)
    for kind in (DeskError, RequestValidationError, HTTPException):
        api.add_exception_handler(kind, _refuse)
    # Without Starlette's last resort, which answers in plain text: the guard answers instead.
    api.middleware_stack = api.build_middleware_stack().app  # type: ignore[attr-defined]
    return api


def build(services: Services, sign_in: SignIn) -> ASGIApp:
    guarded = Guard(routes(), services, sign_in)
    if not services.settings.allowed_origins:
        return guarded
    return CORSMiddleware(
        guarded,
        allow_origins=services.settings.allowed_origins,
        allow_credentials=True,
        allow_methods=["GET", "POST", "PATCH", "DELETE"],
        allow_headers=["*"],
        expose_headers=["Content-Disposition", "Retry-After", "WWW-Authenticate"],
    )
