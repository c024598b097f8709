"""The way to a page: the mount's slash, and the sign-in link."""

from urllib.parse import parse_qsl, quote, urlencode

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import Scope

from frontdesk.api import pages
from frontdesk.api.signin import SignIn
from frontdesk.api.tokens import BadToken
from frontdesk.core.errors import Unauthenticated

_WHY_SIGNED_OUT = "signedOut"


def add_slash(scope: Scope) -> Response:
    mount = scope.get("root_path", "").rpartition("/")[2]
    return _redirect(f"{quote(mount)}/", _query(scope), 307)


async def open_page(sign_in: SignIn, scope: Scope, path: str) -> Response:
    query = _query(scope)
    token = dict(query).get("token")
    if token is None:
        signed_in = _WHY_SIGNED_OUT not in dict(query) and await _is_user(sign_in, scope)
        return pages.page(Headers(scope=scope), signed_in=signed_in)
    rest = [pair for pair in query if pair[0] not in ("token", _WHY_SIGNED_OUT)]
    scope["query_string"] = urlencode(rest).encode()  # A server's access log reads it from here.
    try:
        cookie = await sign_in.cookie_for(token)
    except BadToken as refusal:
        cookie = None
        rest.append((_WHY_SIGNED_OUT, refusal.reason))
    response = _redirect(path.removeprefix("/"), rest, 303)
    await sign_in.replace_cookie(scope, response, cookie)
    return response


async def _is_user(sign_in: SignIn, scope: Scope) -> bool:
    try:
        return not (await sign_in.identify(scope)).plugin
    except Unauthenticated:
        return False


def _query(scope: Scope) -> list[tuple[str, str]]:
    return parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)


def _redirect(page: str, query: list[tuple[str, str]], status: int) -> Response:
    """To a relative address, since a proxy may have taken a prefix off the path."""
    search = f"?{urlencode(query)}" if query else ""
    return RedirectResponse(f"./{page}{search}", status, pages.NO_TRACE)
