"""What Django and Flask have in common."""

import io
import sys
from collections.abc import Iterable
from typing import Any

from starlette.requests import HTTPConnection

from frontdesk.core.settings import Settings


def environ(connection: HTTPConnection) -> dict[str, Any]:
    """The caller's address and headers, as a WSGI server would give them for a GET."""
    forwarded = connection.headers.get("x-forwarded-proto")
    secure = connection.scope.get("scheme") in ("https", "wss") or forwarded == "https"
    found: dict[str, Any] = {
        "REQUEST_METHOD": "GET",
        "SCRIPT_NAME": "",
        "PATH_INFO": connection.scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": "",
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "443" if secure else "80",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": connection.client.host if connection.client else "",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "https" if secure else "http",
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
    }
    for name, value in connection.headers.items():
        # X_User would pass for the X-User that a proxy sets, so WSGI servers drop it too.
        if "_" in name or name in ("content-length", "content-type", "transfer-encoding"):
            continue
        key = "HTTP_" + name.upper().replace("-", "_")
        separator = "; " if name == "cookie" else ","
        found[key] = found[key] + separator + value if key in found else value
    return found


def with_host_names(settings: Settings, names: Iterable[str]) -> Settings:
    """The application's own names, unless Frontdesk has been given some."""
    if settings.allowed_hosts:
        return settings
    allowed = []
    for name in map(str.lower, names):
        # To both frameworks, .example.com is that domain and all below it.
        allowed += [name[1:], f"*{name}"] if name.startswith(".") else [name]
    return settings.model_copy(update={"allowed_hosts": allowed})
