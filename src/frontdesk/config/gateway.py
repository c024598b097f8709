"""The gateway connection: variables, then `<data>/openclaw/config.json`, then local OpenClaw."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from frontdesk.config.files import read_object
from frontdesk.config.layers import Layers, variable
from frontdesk.config.openclaw import local_openclaw
from frontdesk.config.openclaw_secret import gateway_secret
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import GatewaySettings, Settings

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_KEPT_WHEN_MALFORMED = ("enabled", "label", "default_session", "default_agent_id")


class Resolved(NamedTuple):
    settings: GatewaySettings
    problem: str | None = None
    """Why `settings` is not configured, when a mistake is the cause. It holds no value."""


def gateway_file(settings: Settings) -> Path:
    return settings.data_dir / "openclaw" / "config.json"


def gateway_variables() -> Iterator[tuple[str, dict[str, str]]]:
    for key in GatewaySettings.model_fields:
        name = f"OPENCLAW_{key.upper()}"
        if key != "paths" and name in os.environ and _is_set(key, variable(name)):
            yield name, {key: variable(name) or ""}


def resolve_gateway(settings: Settings) -> Resolved:
    """Never raises: a gateway that is set up wrongly must not take the concierge down with it."""
    if settings.openclaw:
        return Resolved(settings.openclaw)
    layers = Layers(GatewaySettings)
    problem = None
    try:
        given = read_object(gateway_file(settings)) or {}
    except SettingsError as error:
        given = {}
        problem = str(error)
    given = {key: value for key, value in given.items() if _is_set(key, value)}
    layers.update(given, str(gateway_file(settings)))
    for name, values in gateway_variables():
        layers.update(values, name)
    try:
        if problem is None:
            _add_local(layers)
            return Resolved(layers.build())
    except SettingsError as error:
        problem = str(error)
    return Resolved(_unconfigured(layers.values), problem)


def _is_set(key: str, value: Any) -> bool:
    blank = value is None or (isinstance(value, str) and not value.strip())
    # A blank scheme has a meaning: send the bare token.
    return not blank or key == "auth_scheme" or (key == "authScheme" and value is not None)


def _add_local(layers: Layers[GatewaySettings]) -> None:
    given = layers.build()
    if not given.enabled or (given.base_url and given.auth_token):
        return
    if given.base_url and urlsplit(given.base_url).hostname not in _LOOPBACK:
        return
    local = local_openclaw()
    if not local.gateway_url:
        return
    if given.base_url and _listener(given.base_url) != _listener(local.gateway_url):
        return
    found = {
        "base_url": given.base_url or local.gateway_url,
        "auth_token": given.auth_token or gateway_secret(local),
    }
    if local.certificate and not given.ca_file:
        found["ca_file"] = str(local.certificate)
    layers.update(found, str(local.config_path))


def _listener(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.port or (443 if parts.scheme == "https" else 80)


def _unconfigured(values: dict[str, Any]) -> GatewaySettings:
    """No address, but whatever a status page can still show."""
    kept: dict[str, Any] = {}
    for key in values.keys() & _KEPT_WHEN_MALFORMED:
        with suppress(ValueError):
            kept[key] = getattr(GatewaySettings.model_validate({key: values[key]}), key)
    return GatewaySettings(**kept)
