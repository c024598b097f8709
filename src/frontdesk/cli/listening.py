"""The address that a command listens on."""

import socket

from frontdesk.core.errors import SettingsError


def claim_port(host: str, port: int) -> int:
    """`port`, or a free one for 0. Fails before any slow start-up if it cannot be had."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as listener:
            claimed: int = listener.getsockname()[1]
            return claimed
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise SettingsError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None


def reachable_host(host: str) -> str:
    """An address at which this machine reaches a server that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def accepts(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True
