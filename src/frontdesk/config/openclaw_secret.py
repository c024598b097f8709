"""The local gateway's shared secret, wherever its config says that it is kept."""

import re
from typing import Any

from frontdesk.config.files import read_json, read_text
from frontdesk.config.openclaw import LocalOpenClaw, dig, openclaw_path
from frontdesk.core.errors import SettingsError

_MODES = ("token", "password", "trusted-proxy", "none")
_SHORTHAND = re.compile(r"\$([A-Z][A-Z0-9_]*)|\$\{([A-Z][A-Z0-9_]*)\}")


def gateway_secret(local: LocalOpenClaw) -> str | None:
    """Its token or password. As in OpenClaw, the config wins over the variable."""
    given = {
        kind: local.get("gateway", "auth", kind)
        or local.env.get(f"OPENCLAW_GATEWAY_{kind.upper()}")
        for kind in ("token", "password")
    }
    mode = local.get("gateway", "auth", "mode") or ("password" if given["password"] else "token")
    if mode not in _MODES:
        modes = ", ".join(_MODES)
        raise SettingsError(f"gateway.auth.mode in {local.config_path}: must be one of {modes}.")
    kind = "token" if mode == "token" else "password"
    if mode == "none" or not given[kind]:
        return None
    secret = _resolve(given[kind], local)
    if not isinstance(secret, str) or not secret.strip():
        raise SettingsError(
            f"gateway.auth.{kind} in {local.config_path} refers to a secret that Frontdesk "
            f"cannot read. Set OPENCLAW_AUTH_TOKEN to the gateway's {kind}."
        )
    return secret.strip()


def _resolve(value: Any, local: LocalOpenClaw) -> Any:
    """Secrets that come from a command or from OpenClaw's own store are left to the owner."""
    if isinstance(value, str):
        shorthand = _SHORTHAND.fullmatch(value.strip())
        return local.env.get(shorthand[1] or shorthand[2]) if shorthand else value
    source = dig(value, "source")
    key = str(dig(value, "id"))
    if source == "env":
        return local.env.get(key)
    provider = local.get("secrets", "providers", str(dig(value, "provider")))
    path = dig(provider, "path")
    if source != "file" or not isinstance(path, str):
        return None
    if dig(provider, "mode") == "singleValue":
        return read_text(openclaw_path(path))
    pointer = [part.replace("~1", "/").replace("~0", "~") for part in key.split("/")[1:]]
    return dig(read_json(openclaw_path(path)), *pointer)
