"""Keeps other sites out: the Host check stops DNS rebinding, the Origin check forged requests."""

from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import Headers

from frontdesk.core.errors import Forbidden
from frontdesk.core.settings import Settings

# Nobody else can point one of these names at this machine.
_SAFE_SUFFIXES = (".localhost", ".ts.net")


def check_host(headers: Headers, settings: Settings) -> None:
    name = _hostname(headers.get("host", ""))
    with suppress(ValueError):
        ip_address(name)
        return
    if "." in name and not name.endswith(_SAFE_SUFFIXES) and not _is_listed(name, settings):
        raise Forbidden("This host name is not allowed. Add it to the setting allowed_hosts.")


def check_origin(headers: Headers, method: str, settings: Settings) -> None:
    origin = headers.get("origin")
    site = headers.get("sec-fetch-site")
    if origin is None:
        allowed = method in ("GET", "HEAD") or site in (None, "same-origin", "none")
    else:
        place = origin.lower().partition("://")[2]
        # A proxy may rewrite Host, and a browser sends no Sec-Fetch-Site with a WebSocket.
        ours = [headers.get(name, "?").lower() for name in ("host", "x-forwarded-host")]
        same = site == "same-origin" if site else place in [*ours, *settings.allowed_hosts]
        allowed = same or origin.lower() in settings.allowed_origins
    if not allowed:
        raise Forbidden("This origin is not allowed. Add it to the setting allowed_origins.")


def _hostname(host: str) -> str:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower()


def _is_listed(name: str, settings: Settings) -> bool:
    return any(
        name.endswith(listed[1:]) if listed.startswith("*") else name == _hostname(listed)
        for listed in settings.allowed_hosts
    )
