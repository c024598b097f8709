"""The door. Nothing reaches a route, and no body is read, before the caller is known."""

from urllib.parse import parse_qsl, quote, urlencode

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from frontdesk.api import bodies, errors, origins, pages
from frontdesk.api.services import Services, Visit
from frontdesk.api.signin import COOKIE, SignIn
from frontdesk.api.socket import Socket
from frontdesk.core.actor import OWNER
from frontdesk.core.errors import Forbidden, NotFound, Unauthenticated

_PROBES = ("/healthz", "/readyz")
_PRIVATE = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_COOKIE_SECONDS = 30 * 24 * 3600


class Guard:
    def __init__(self, app: ASGIApp, services: Services, sign_in: SignIn) -> None:
        self._app, self._services, self._sign_in = app, services, sign_in

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def privately(message: Message) -> None:
            nonlocal started
            if not started and message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_PRIVATE]
            started = True
            await send(message)

        try:
            if scope["type"] == "websocket":
                await self._socket(scope, receive, privately)
            elif response := await self._http(scope, receive, privately):
                await response(scope, receive, send)
        except Exception as error:
            refusal = errors.response(error)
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
        path, method, headers = _route_path(scope), scope["method"], Headers(scope=scope)
        if path in _PROBES:
            await self._app({**scope, "frontdesk.services": self._services}, receive, send)
            return None
        self._check_host(scope, headers)
        if method in ("GET", "HEAD"):
            if not path:
                return RedirectResponse(_here(scope) + "/" + _query(scope["query_string"].decode()))
            if path in pages.PAGES:
                return await self._page(scope, headers)
            if asset := pages.asset(path, headers):
                return asset
        origins.check_origin(headers, method, self._services.settings)
        credential = await self._sign_in.identify(scope)
        if credential is None:
            raise Unauthenticated
        if not credential.opens(method, path):
            raise Forbidden("A plugin's token is not good for this route.")
        receive = bodies.bounded(receive, headers, path)
        await self._app(
            {**scope, "frontdesk.visit": Visit(self._services, credential)}, receive, send
        )
        return None

    async def _page(self, scope: Scope, headers: Headers) -> Response:
        query = parse_qsl(scope["query_string"].decode("latin-1"))
        token = dict(query).get("token")
        if token is None:
            credential = await self._sign_in.identify(scope)
            return pages.page(headers, signed_in=bool(credential and not credential.plugin))
        rest = urlencode([pair for pair in query if pair[0] != "token"])
        scope["query_string"] = rest.encode()  # The server's access log reads it from here.
        credential = await self._sign_in.by_token(token)
        if credential is None:
            return pages.page(headers, signed_in=False)
        response = RedirectResponse(_here(scope) + _query(rest), 303, pages.NO_TRACE)
        response.set_cookie(
            COOKIE,
            self._sign_in.tokens.owner_cookie() if credential.actor is OWNER else token,
            max_age=_COOKIE_SECONDS,
            path=quote(scope.get("root_path", "")) or "/",
            secure="https" in (scope.get("scheme"), headers.get("x-forwarded-proto")),
            httponly=True,
            samesite="lax",
        )
        return response

    def _check_host(self, scope: Scope, headers: Headers) -> None:
        # An application that mounts us behind its own sign-in knows its own names.
        hosted = self._sign_in.authenticate and ("app" in scope or scope.get("root_path"))
        if not hosted or self._services.settings.allowed_hosts:
            origins.check_host(headers, self._services.settings)


def _route_path(scope: Scope) -> str:
    path: str = scope["path"]
    root = scope.get("root_path", "")
    return path[len(root) :] if path == root or path.startswith(f"{root}/") else path


def _here(scope: Scope) -> str:
    return quote(scope.get("root_path", "") + _route_path(scope))


def _query(query: str) -> str:
    return f"?{query}" if query else ""
