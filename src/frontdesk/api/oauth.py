"""Tells an OAuth client, such as an MCP client, which issuer gives tokens for us (RFC 9728)."""

from urllib.parse import quote

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import Scope

from frontdesk.core.errors import NotFound
from frontdesk.core.settings import Settings

MCP = "/mcp"
WELL_KNOWN = "/.well-known/oauth-protected-resource"
_PUBLIC = {"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"}


def metadata(scope: Scope, path: str, settings: Settings) -> Response:
    """At the origin's root, the resource's own path follows the well-known one."""
    resource = path.removeprefix(WELL_KNOWN) or MCP
    if not settings.jwks_url or not resource.endswith(MCP):
        raise NotFound("route")
    about = {
        "resource": _base(scope) + quote(resource),
        "authorization_servers": [settings.jwt_issuer],
        "bearer_methods_supported": ["header"],
        "resource_name": "Frontdesk",
    }
    return JSONResponse(about, headers=_PUBLIC)


def challenge(scope: Scope, settings: Settings) -> str:
    """The `WWW-Authenticate` of a 401 from the MCP endpoint."""
    if not settings.jwks_url:
        return "Bearer"
    return f'Bearer resource_metadata="{_base(scope)}{WELL_KNOWN}{MCP}"'


def _base(scope: Scope) -> str:
    """Our address as this caller sees it. It goes back to them alone, so headers may shape it."""
    headers = Headers(scope=scope)

    def forwarded(name: str) -> str:
        return headers.get(f"x-forwarded-{name}", "").partition(",")[0].strip()

    scheme = "https" if "https" in (scope.get("scheme"), forwarded("proto")) else "http"
    host = forwarded("host") or headers.get("host", "")
    mount = scope.get("root_path", "")
    stripped = forwarded("prefix").rstrip("/")
    # uvicorn's --root-path has put a stripped prefix back already.
    prefix = mount if f"{mount}/".startswith(f"{stripped}/") else stripped + mount
    return f"{scheme}://{quote(host, ':[]')}{quote(prefix)}"
