"""The door. Nothing reaches a route, and no body is read, before the caller is known."""

import asyncio
from functools import partial

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from frontdesk.api import bodies, errors, links, oauth, origins, pages
from frontdesk.api.in_flight import SMALL_BYTES
from frontdesk.api.services import Services, Visit
from frontdesk.api.signin import SignIn
from frontdesk.core.errors import Forbidden, NotFound
lazy from frontdesk.api.socket import Socket

_PROBES = ("/healthz", "/readyz")
_BEGUN_AT_ONCE = 8
_PRIVATE = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class Guard:
    def __init__(self, app: ASGIApp, services: Services, sign_in: SignIn) -> None:
        self._app = app
        self._services = services
        self._sign_in = sign_in
        self._places = asyncio.Semaphore(_BEGUN_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def privately(message: Message) -> None:
            nonlocal started
            if not started and message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_PRIVATE]
            started = True
            await send(message)

        try:
            if scope["type"] == "websocket":
                await self._socket(scope, receive, privately)
                return
            response = await self._http(scope, receive, privately)
            if response:
                await response(scope, receive, send)
        except Exception as error:
            refusal = errors.response(error)
            if refusal.status_code == 401 and _route_path(scope) == oauth.MCP:
                challenge = oauth.challenge(scope, self._services.settings)
                refusal.headers["WWW-Authenticate"] = challenge
            if started:
                return
            if scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": 1008})
            else:
                await refusal(scope, receive, privately)

    async def _socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        self._check_host(scope, headers)
        origins.check_origin(headers, "CONNECT", self._services.settings)
        if _route_path(scope) != "/ws":
            raise NotFound("route")
        await Socket(self._services, self._sign_in, scope, receive, send).serve()

    async def _http(self, scope: Scope, receive: Receive, send: Send) -> Response | None:
        """Serves a route itself, or returns a response that sets its own caching."""
        path = _route_path(scope)
        headers = Headers(scope=scope)
        if path in _PROBES:
            await self._app({**scope, "frontdesk.services": self._services}, receive, send)
            return None
        await self._wait_in_line()
        self._check_host(scope, headers)
        if scope["method"] in ("GET", "HEAD"):
            public = await self._public(scope, path, headers)
            if public:
                return public
        origins.check_origin(headers, scope["method"], self._services.settings)
        await self._route(scope, receive, send, await self._admit(scope, path, headers))
        return None

    async def _wait_in_line(self) -> None:
        """A burst of requests is spread over turns of the event loop, so that streams go on."""
        await self._places.acquire()
        asyncio.get_running_loop().call_soon(self._places.release)

    async def _public(self, scope: Scope, path: str, headers: Headers) -> Response | None:
        if not path:
            return links.add_slash(scope)
        if path in pages.PAGES:
            return await links.open_page(self._sign_in, scope, path)
        if path.startswith(oauth.WELL_KNOWN):
            return oauth.metadata(scope, path, self._services.settings)
        return pages.asset(path, headers, self._services.settings)

    async def _admit(self, scope: Scope, path: str, headers: Headers) -> Visit:
        credential = await self._sign_in.identify(scope)
        if not credential.opens(scope["method"], path):
            raise Forbidden("A plugin's token is not good for this route.")
        # Signing out is right whoever has signed in since.
        if path != "/api/sign-out":
            credential.require_user(headers.get("x-frontdesk-user"))
        return Visit(self._services, credential)

    async def _route(self, scope: Scope, receive: Receive, send: Send, visit: Visit) -> None:
        path = _route_path(scope)
        app = partial(self._services.mcp.serve, visit.actor) if path == oauth.MCP else self._app
        size = bodies.most_bytes(Headers(scope=scope), path)
        with await self._services.in_flight.reserve(visit.actor, size) as room:

            async def freeing_room(message: Message) -> None:
                room.close()  # A stream does not keep the body that began it.
                await send(message)

            known = {"frontdesk.visit": visit, "frontdesk.sign_in": self._sign_in}
            answer = freeing_room if size > SMALL_BYTES else send
            await app({**scope, **known}, bodies.bounded(receive, size), answer)

    def _check_host(self, scope: Scope, headers: Headers) -> None:
        # An application that mounts us behind its own sign-in knows its own names.
        hosted = self._sign_in.host and ("app" in scope or scope.get("root_path"))
        if not hosted or self._services.settings.allowed_hosts:
            origins.check_host(headers, self._services.settings)


def _route_path(scope: Scope) -> str:
    path: str = scope["path"]
    root = scope.get("root_path", "")
    return path[len(root) :] if path == root or path.startswith(f"{root}/") else path
