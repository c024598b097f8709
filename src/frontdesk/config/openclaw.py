"""The OpenClaw that is installed on this machine, found and read the way it does so itself."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

lazy from dotenv import dotenv_values

from frontdesk.config.files import read_text
from frontdesk.config.layers import variable
from frontdesk.config.openclaw_includes import read_config
from frontdesk.core.errors import SettingsError

_DEFAULT_PORT = 18789
_REFERENCE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]*)\}")
_PORT = re.compile(r"(?:.*:)?([0-9]{1,5})")


@dataclass(frozen=True)
class LocalOpenClaw:
    state_dir: Path
    config_path: Path
    installed: bool
    """Its config file exists."""
    config: dict[str, Any] = field(repr=False)
    """With `$include` and `${VAR}` resolved. Empty when there is no file."""
    env: Mapping[str, str] = field(repr=False)
    """Our variables, over its `.env` files, over the config's `env`."""

    def get(self, *path: str) -> Any:
        """The config's value at `path`, or None."""
        return dig(self.config, *path)

    @property
    def gateway_url(self) -> str | None:
        """Where its gateway listens, unless this machine has none."""
        port_variable = _PORT.fullmatch(self.env.get("OPENCLAW_GATEWAY_PORT", "").strip())
        announced = port_variable or self.env.get("OPENCLAW_GATEWAY_TOKEN")
        if not (self.installed or announced) or self.get("gateway", "mode") == "remote":
            return None
        port = port_variable[1] if port_variable else self.get("gateway", "port") or _DEFAULT_PORT
        if not re.fullmatch(r"[0-9]{1,5}(\.0)?", str(port)):
            raise SettingsError(f"gateway.port in {self.config_path}: must be a port number.")
        scheme = "https" if self.get("gateway", "tls", "enabled") else "http"
        return f"{scheme}://127.0.0.1:{float(port):.0f}"

    @property
    def certificate(self) -> Path | None:
        """Its gateway's own, which is self-signed by default."""
        if not self.get("gateway", "tls", "enabled"):
            return None
        named = self.get("gateway", "tls", "certPath")
        if named and isinstance(named, str):
            return openclaw_path(named)
        return self.state_dir / "gateway" / "tls" / "gateway-cert.pem"


def local_openclaw() -> LocalOpenClaw:
    """Raises `SettingsError` if the config is malformed. A missing one is not an error."""
    state_dir = openclaw_state_dir()
    config_path = openclaw_path(variable("OPENCLAW_CONFIG_PATH") or state_dir / "openclaw.json")
    env = _dotenv(state_dir / ".env") | {name: text for name, text in os.environ.items() if text}
    if not variable("OPENCLAW_STATE_DIR"):
        env = _dotenv(_home() / ".config" / "openclaw" / "gateway.env") | env
    roots = filter(None, env.get("OPENCLAW_INCLUDE_ROOTS", "").split(os.pathsep))
    config = read_config(config_path, [openclaw_path(root) for root in roots])
    env = _strings(dig(config, "env")) | _strings(dig(config, "env", "vars")) | env
    installed = config is not None
    return LocalOpenClaw(state_dir, config_path, installed, _substitute(config or {}, env), env)


def openclaw_state_dir() -> Path:
    return openclaw_path(variable("OPENCLAW_STATE_DIR") or "~/.openclaw")


def openclaw_path(path: str | Path) -> Path:
    """A path as OpenClaw reads it: `~` is `OPENCLAW_HOME` where that is set."""
    parts = Path(path).parts
    return _home().joinpath(*parts[1:]) if parts[:1] == ("~",) else Path(path).absolute()


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _home() -> Path:
    return Path(variable("OPENCLAW_HOME") or "~").expanduser().absolute()


def _dotenv(path: Path) -> dict[str, str]:
    text = read_text(path)
    if not text:
        return {}
    return _strings(dotenv_values(stream=StringIO(text), interpolate=False))


def _strings(values: Any) -> dict[str, str]:
    items = values.items() if isinstance(values, dict) else ()
    return {name: value for name, value in items if value and isinstance(value, str)}


def _substitute(value: Any, env: Mapping[str, str]) -> Any:
    """`${VAR}` becomes its value, or stays if it has none. `$${VAR}` is the literal."""
    if isinstance(value, dict):
        return {key: _substitute(item, env) for key, item in value.items()}
    if isinstance(value, list):
        return [_substitute(item, env) for item in value]
    if isinstance(value, str):
        return _REFERENCE.sub(lambda ref: ref[0][1:] if ref[1] else env.get(ref[2], ref[0]), value)
    return value
