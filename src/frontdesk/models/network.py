"""The way to a model server: through the environment's proxy, trusting its authorities."""

import os
import ssl
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from frontdesk.models.client import Endpoint
from frontdesk.models.errors import ModelUnreachable


def endpoint_at(base_url: str, path: str) -> Endpoint:
    """`path` goes between the path of `base_url` and its query. It may read the disk."""
    parts = urlsplit(base_url)
    url = parts._replace(path=parts.path.rstrip("/") + path).geturl()
    # aiohttp reads SSL_CERT_FILE only when it is imported, which may be before the host sets it.
    own_authorities = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    trust = ssl.create_default_context() if parts.scheme == "https" and own_authorities else True
    return Endpoint(url, ssl=trust, proxy=proxy_for(url))


def proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    proxies = getproxies_environment()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass_environment(parts.netloc, proxies):
        return None
    if _is_direct(parts.hostname or "", proxies.get("no", "")):
        return None
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        raise ModelUnreachable("proxy", "The proxy's URL is not an http: or https: one.")
    return proxy


def _is_direct(host: str, no_proxy: str) -> bool:
    """Loopback, or in a range that NO_PROXY lists."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    if address.is_loopback or address.is_unspecified:
        return True
    return any(_holds(entry.strip(), address) for entry in no_proxy.split(","))


def _holds(network: str, address: IPv4Address | IPv6Address) -> bool:
    with suppress(ValueError):
        return address in ip_network(network, strict=False)
    return False
