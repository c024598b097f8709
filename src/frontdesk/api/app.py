"""Puts the routes behind the guard."""

import asyncio
from functools import cache
from importlib import import_module

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from frontdesk.api import errors
from frontdesk.api.guard import Guard
from frontdesk.api.openapi import Api
from frontdesk.api.services import Services
from frontdesk.api.signin import SignIn
from frontdesk.core.errors import DeskError
from frontdesk.core.version import version

# Modules of `api.routes`. The first route that matches wins: `app_chat` has some of the files.
_FIRST = ("concierge", "runs", "session", "operations")
_LATER = ("app_chat", "files", "ai_sdk", "operator", "team", "document")


async def _refuse(_: Request, error: Exception) -> Response:
    return errors.response(error)


@cache
def routes() -> FastAPI:
    """All of them. They hold no state, so every `Desk` in a process shares them."""
    return _api(*_FIRST, *_LATER)


@cache
def first_routes() -> FastAPI:
    """Making a route takes 2 ms, so a worker starts with these alone."""
    api = _api(*_FIRST)
    api.router.default = _try_all_routes
    return api


def load_the_rest() -> FastAPI:
    """All that a worker starts without. It is slow, so call it in a thread."""
    for module in ("aiohttp", "frontdesk.api.socket", "frontdesk.agents.service"):
        import_module(module)
    return routes()


async def _try_all_routes(scope: Scope, receive: Receive, send: Send) -> None:
    api = await asyncio.to_thread(load_the_rest)
    await api(scope, receive, send)


async def _route(scope: Scope, receive: Receive, send: Send) -> None:
    api = routes() if routes.cache_info().currsize else first_routes()
    await api(scope, receive, send)


def _api(*modules: str) -> FastAPI:
    api = Api(
        title="Frontdesk",
        version=version(),
        openapi_url=None,
        redirect_slashes=False,
        # FastAPI's own would record a search's words and an exception's text.
        telemetry={"tracing": False, "logs": False},
    )
    for module in modules:
        api.include_router(import_module(f"frontdesk.api.routes.{module}").router)
    for kind in (DeskError, RequestValidationError, HTTPException):
        api.add_exception_handler(kind, _refuse)
    # Without Starlette's last resort, which answers in plain text: the guard answers instead.
    api.middleware_stack = api.build_middleware_stack().app  # type: ignore[attr-defined]
    return api


def build(services: Services, sign_in: SignIn) -> ASGIApp:
    guarded = Guard(_route, services, sign_in)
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
