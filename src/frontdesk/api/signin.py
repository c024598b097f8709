"""Who is calling: by token, by the host's own check, by a trusted proxy, or by our cookie."""

import hmac
import inspect
import math
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.types import Scope

from frontdesk.admin.plugin_tokens import PREFIX, PluginName
from frontdesk.api.tokens import Tokens
from frontdesk.core.actor import ADMIN, OWNER, SERVICE, Actor
from frontdesk.core.errors import Unauthenticated
from frontdesk.core.settings import ProxySettings

Authenticate = Callable[[Any], Awaitable[Actor | None] | Actor | None]
COOKIE = "frontdesk_session"
_TRUSTED_SECONDS = 2
_PLUGIN_ROUTES: dict[PluginName, re.Pattern[str]] = {
    "openclaw": re.compile(r"POST /api/rpc/currychat\.[a-z.]+"),
    "kitchen": re.compile(
        r"(GET|POST) /api/concierge/config"
        r"|GET /api/concierge/conversations(/\w+(/export)?)?"
        r"|DELETE /api/concierge/conversations/\w+"
    ),
}


@dataclass(slots=True)
class Credential:
    actor: Actor
    expires_at: float = math.inf
    plugin: PluginName | None = None
    ask_again: Callable[[], Awaitable[Actor | None]] | None = None
    checked_at: float = field(default_factory=time.time)

    @property
    def fresh(self) -> bool:
        return time.time() < min(self.checked_at + _TRUSTED_SECONDS, self.expires_at)

    async def renew(self) -> None:
        """For an open stream or socket: raise if the caller has lost access, and note new roles."""
        actor = await self.ask_again() if self.ask_again else self.actor
        self.checked_at = time.time()
        same = actor and (actor.team, actor.id) == (self.actor.team, self.actor.id)
        if not actor or not same or self.checked_at >= self.expires_at:
            self.expires_at = 0
            raise Unauthenticated("Your sign-in has ended.")
        self.actor = actor

    def opens(self, method: str, path: str) -> bool:
        return not self.plugin or bool(_PLUGIN_ROUTES[self.plugin].fullmatch(f"{method} {path}"))


@dataclass(frozen=True, slots=True)
class SignIn:
    owner_token: str = field(repr=False)
    tokens: Tokens
    plugin_of: Callable[[str], Awaitable[PluginName | None]]
    authenticate: Authenticate | None
    proxy: ProxySettings | None

    async def identify(self, scope: Scope) -> Credential | None:
        """`scope` must be the host's own, and stay so: its check may be asked again."""
        connection = HTTPConnection(scope)
        scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
        token = bearer.strip() if scheme.lower() == "bearer" else ""
        if token.startswith(PREFIX) and (plugin := await self.plugin_of(token)):
            return _plugin(plugin, connection)
        if token and (credential := await self.by_token(token)):
            return credential
        if self.authenticate and (actor := await self._ask_host(scope)):
            return Credential(actor, ask_again=lambda: self._ask_host(scope))
        if self.proxy and (actor := _from_proxy(self.proxy, connection)):
            return Credential(actor)
        # A token that has expired must not turn its sender into whoever the cookie is for.
        cookie = None if token else connection.cookies.get(COOKIE)
        return await self.by_token(cookie) if cookie else None

    async def by_token(self, token: str) -> Credential | None:
        if hmac.compare_digest(token.encode(errors="replace"), self.owner_token.encode()):
            return Credential(OWNER)
        signed = await self.tokens.verify(token) if token.count(".") == 2 else None
        return Credential(*signed) if signed else None

    async def _ask_host(self, scope: Scope) -> Actor | None:
        assert self.authenticate
        # A new object each time, so that nothing that the host cached on the last one is reused.
        request = (Request if scope["type"] == "http" else HTTPConnection)(dict(scope))
        found: Any
        if inspect.iscoroutinefunction(self.authenticate):
            found = self.authenticate(request)
        else:
            found = await run_in_threadpool(self.authenticate, request)
        actor = await found if inspect.isawaitable(found) else found
        if actor and not isinstance(actor, Actor):
            raise TypeError("authenticate must return a frontdesk.Actor or None")
        return actor or None


def _plugin(plugin: PluginName, connection: HTTPConnection) -> Credential | None:
    try:
        team = unquote(connection.headers.get("x-frontdesk-team", "default"))
        roles = {ADMIN if plugin == "kitchen" else SERVICE}
        return Credential(Actor(id=f"plugin:{plugin}", roles=roles, team=team), plugin=plugin)
    except ValueError:
        return None


def _from_proxy(proxy: ProxySettings, connection: HTTPConnection) -> Actor | None:
    def header(name: str | None) -> str | None:
        values = connection.headers.getlist(name) if name else []
        # Two values mean that the proxy added its own to one that the client sent.
        return values[0].encode("latin-1").decode().strip() if len(values) == 1 else None

    try:
        peer = ip_address(connection.client.host if connection.client else "")
        peer = getattr(peer, "ipv4_mapped", None) or peer
        user = header(proxy.user_header)
        if not user or not any(peer in network for network in proxy.addresses):
            return None
        roles = [role.strip() for role in (header(proxy.roles_header) or "").split(",")]
        return Actor(
            id=user,
            name=header(proxy.name_header),
            email=header(proxy.email_header),
            roles=[*filter(None, roles), *proxy.roles.get(user, [])],
            team=header(proxy.team_header) or "default",
        )
    except ValueError:
        return None
