"""The user whom a trusted reverse proxy names in its headers."""

from email.errors import HeaderParseError
from email.header import decode_header, make_header
from ipaddress import ip_address

from starlette.requests import HTTPConnection

from frontdesk.core.actor import Actor
from frontdesk.core.settings import ProxySettings


def actor_from_proxy(proxy: ProxySettings, connection: HTTPConnection) -> Actor | None:
    def header(name: str | None) -> str | None:
        values = connection.headers.getlist(name) if name else []
        # Two values mean that the proxy added its own to one that the client sent.
        return values[0].encode("latin-1").decode().strip() if len(values) == 1 else None

    try:
        user = header(proxy.user_header)
        if not user or not _comes_from(proxy, connection):
            return None
        roles = [role.strip() for role in (header(proxy.roles_header) or "").split(",")]
        return Actor(
            id=user,
            name=_readable(header(proxy.name_header)),
            email=header(proxy.email_header),
            roles=[*filter(None, roles), *proxy.roles.get(user, [])],
            team=header(proxy.team_header) or "default",
        )
    except ValueError:
        return None


def _comes_from(proxy: ProxySettings, connection: HTTPConnection) -> bool:
    peer = ip_address(connection.client.host if connection.client else "")
    peer = getattr(peer, "ipv4_mapped", None) or peer
    return any(peer in network for network in proxy.addresses)


def _readable(name: str | None) -> str | None:
    """Tailscale encodes a name that is not ASCII as in mail. Ids stay as they are, and distinct."""
    if not name:
        return name
    try:
        return str(make_header(decode_header(name)))
    except HeaderParseError, LookupError, ValueError:
        return name
