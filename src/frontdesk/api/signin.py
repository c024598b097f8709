"""Who is calling: by token, by the host's own check, by a trusted proxy, or by our cookie."""

import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Scope

from frontdesk.admin import plugin_tokens
from frontdesk.admin.flags import Flags
from frontdesk.api.cookie import Cookie, Held
from frontdesk.api.credential import Credential
from frontdesk.api.host_login import Authenticate as Authenticate
from frontdesk.api.host_login import HostLogin
from frontdesk.api.proxy import actor_from_proxy
from frontdesk.api.tokens import BadToken, Tokens
from frontdesk.core.actor import OWNER, Actor
from frontdesk.core.errors import StoreError, Unauthenticated
from frontdesk.core.settings import Settings
from frontdesk.models.session import Http


class SignIn:
    def __init__(
        self,
        settings: Settings,
        http: Http,
        authenticate: Authenticate | None,
        *,
        owner_token: str,
        installation: str,
        plugin_of: Callable[[str], Awaitable[plugin_tokens.Holder | None]],
        sign_outs: Flags,
    ) -> None:
        """`installation` is any text that all workers of one database share, and no others."""
        seconds = settings.limits.authenticate_seconds
        self.host = HostLogin(authenticate, seconds) if authenticate else None
        self._proxy = settings.proxy
        self._owner_token = owner_token
        self._tokens = Tokens(settings, http)
        self._cookie = Cookie(installation, owner_token)
        self._plugin_of = plugin_of
        self._sign_outs = sign_outs

    def close(self) -> None:
        self._tokens.close()

    async def identify(self, scope: Scope) -> Credential:
        """Raises `Unauthenticated`. `scope` must stay the host's own: it may be asked again."""
        connection = HTTPConnection(scope)
        scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
        token = bearer.strip() if scheme.lower() == "bearer" else ""
        if not token:
            return await self._by_host(scope) or await self._by_cookie(connection)
        if token.startswith(plugin_tokens.PREFIX):
            holder = await self._plugin_of(token)
            if holder:
                return _of_plugin(holder, connection)
        try:
            return await self._by_token(token)
        except BadToken:
            # It may be the host's own. It must not turn its sender into whoever the cookie is for.
            credential = await self._by_host(scope)
            if credential is None:
                raise
            return credential

    async def cookie_for(self, token: str) -> Held:
        """A new page session, for the token in a link. Raises `BadToken`."""
        credential = await self._by_token(token)
        if credential.actor is OWNER:
            return self._cookie.for_owner()
        return self._cookie.for_user(token)

    async def replace_cookie(self, scope: Scope, response: Response, new: Held | None) -> None:
        """Ends the browser's page session, in all of its tabs, and gives it the `new` one."""
        connection = HTTPConnection(scope)
        # The browser must drop the old cookie even while the database is away.
        with suppress(Unauthenticated, StoreError):
            last = await self._by_cookie(connection)
            assert last.page_session
            await self._sign_outs.add(last.page_session, last.expires_at)
        self._cookie.write(response, connection, new)

    async def _by_token(self, token: str) -> Credential:
        if hmac.compare_digest(token.encode(errors="replace"), self._owner_token.encode()):
            return Credential(OWNER)
        return Credential(*await self._tokens.verify(token))

    async def _by_host(self, scope: Scope) -> Credential | None:
        if self.host:
            actor = await self.host.ask(scope)
            if actor:
                return Credential(actor, ask_again=partial(self.host.ask, scope))
        actor = actor_from_proxy(self._proxy, HTTPConnection(scope)) if self._proxy else None
        return Credential(actor) if actor else None

    async def _by_cookie(self, connection: HTTPConnection) -> Credential:
        held = self._cookie.read(connection)
        if held is None:
            raise Unauthenticated
        owner_until = self._cookie.owner_until(held)
        if owner_until:
            credential = Credential(OWNER, owner_until)
        else:
            credential = Credential(*await self._tokens.verify(held.token))
        credential.page_session = held.session
        credential.ask_again = partial(self._unless_signed_out, held.session, credential.actor)
        await credential.renew()
        return credential

    async def _unless_signed_out(self, session: str, actor: Actor) -> Actor | None:
        with suppress(StoreError):  # A reply in memory goes on while the database is away.
            if await self._sign_outs.has(session):
                return None
        return actor


def _of_plugin(holder: plugin_tokens.Holder, connection: HTTPConnection) -> Credential:
    team = unquote(connection.headers.get("x-frontdesk-team", "default"))
    try:
        actor = Actor(id=f"plugin:{holder.plugin}", roles=holder.roles, team=team)
    except ValueError:
        raise Unauthenticated("X-Frontdesk-Team does not name a team.") from None
    return Credential(actor, plugin=holder.plugin)
