"""`frontdesk plugin install`."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp
from pydantic import TypeAdapter, ValidationError

from frontdesk.admin import plugin_tokens
from frontdesk.admin.plugin_tokens import PluginName
from frontdesk.cli.target import named_actor, visit
from frontdesk.config import openclaw_state_dir, prepare_data_dir, write_private
from frontdesk.core.actor import AUDITOR
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import HttpUrl
from frontdesk.desk import Desk

_SOURCES = Path(__file__).parent.parent / "plugins"
_NEXT_STEPS = {
    "kitchen": "Restart ClawKitchen, then switch Frontdesk on in a team's Plugins tab.",
    "openclaw": "Switch it on: openclaw plugins enable currychat",
}
_USE_ITS_FOLDER = "Run this in the server's folder, or give its --desk or --data-dir."
_CHECK_TIMEOUT = aiohttp.ClientTimeout(total=10)


class KitchenOptions(NamedTuple):
    teams: list[str]
    """Each is KITCHEN=FRONTDESK."""
    auditor: bool
    roles: list[str]


def install(desk: Desk, host: PluginName, url: str, options: KitchenOptions) -> None:
    """Nothing that works is replaced if the server at `url` refuses the new token."""
    try:
        url = TypeAdapter(HttpUrl).validate_python(url)
    except ValidationError:
        raise SettingsError("--url must be an http: or https: URL, with no query.") from None
    if host != "kitchen" and any(options):
        raise SettingsError("--team, --auditor and --role are for the Kitchen plugin only.")
    if options.roles and not options.auditor:
        raise SettingsError("--role has no effect without --auditor.")
    teams = dict(map(_team_pair, options.teams))
    state = openclaw_state_dir()
    if not state.is_dir():
        raise SettingsError(f"There is no OpenClaw at {state}. OPENCLAW_STATE_DIR names another.")
    roles = [AUDITOR, *options.roles] if options.auditor else []
    try:
        folder = asyncio.run(_install(desk, host, state, url, roles, teams))
    except OSError as error:
        raise SettingsError(f"Cannot write {error.filename}: {error.strerror}.") from None
    print(f"Installed in {folder}. It reaches Frontdesk at {url}.\n{_NEXT_STEPS[host]}")


async def _install(
    desk: Desk, host: PluginName, state: Path, url: str, roles: list[str], teams: dict[str, str]
) -> Path:
    async with (
        visit(desk) as services,
        plugin_tokens.on_trial(services.commons.database, host, roles) as token,
    ):
        checked = await _check(desk, url, token)
        connection: dict[str, Any] = {"url": url, "token": token}
        if host == "kitchen":
            folder = prepare_data_dir(desk.settings) / "plugins" / "kitchen"
            link = state / "kitchen" / "plugins" / "node_modules" / "frontdesk-kitchen"
            if not checked:
                _refuse_move(link, folder, url)
            connection["teams"] = _teams_mapped_so_far(link) | teams
            _link(link, folder)
        else:
            folder = state / "extensions" / "currychat"
            _refuse_stranger(folder)
        _copy(_SOURCES / host, folder)
        write_private(folder / "connection.json", json.dumps(connection, indent=2) + "\n")
        if not checked:
            warning = (
                f"Warning: Frontdesk does not answer at {url}, so the token was not checked. "
                f"It works only for a server that uses {_store_of(desk)}."
            )
            print(warning, file=sys.stderr)
        return folder


def _store_of(desk: Desk) -> str:
    settings = desk.settings
    return "the database at database_url" if settings.database_url else str(settings.data_dir)


async def _check(desk: Desk, url: str, token: str) -> bool:
    """False if nothing answers: a plugin may be installed before its server runs."""
    reply = await _ask_server(url, token)
    if reply is None:
        return False
    if reply.get("code") == "UNAUTHENTICATED":
        raise SettingsError(
            f"The Frontdesk at {url} refuses the new token, because it does not use "
            f"{_store_of(desk)}. Nothing was installed. {_USE_ITS_FOLDER}"
        )
    if "plugin" not in reply:
        cause = "refuses it" if reply.get("code") == "FORBIDDEN" else "is not this Frontdesk"
        raise SettingsError(
            f"The server at {url} {cause}. Nothing was installed. --url must have the mount's "
            "prefix and a name in allowed_hosts, and that server must run this release."
        )
    return True


def _refuse_move(link: Path, folder: Path, url: str) -> None:
    """A plugin that may well work does not give way to one whose token nobody has checked."""
    if (link / "connection.json").is_file() and link.resolve() != folder.resolve():
        raise SettingsError(
            f"The plugin is installed in {link.resolve()}, and Frontdesk does not answer at {url} "
            f"to check a token from another folder. Nothing was installed. {_USE_ITS_FOLDER} "
            "To move the plugin, start the server first."
        )


async def _ask_server(url: str, token: str) -> dict[str, Any] | None:
    """Its reply, which is empty unless it is a JSON object. None if the server is away."""
    headers = {"Authorization": f"Bearer {token}"}
    try:
        async with (
            aiohttp.ClientSession(timeout=_CHECK_TIMEOUT) as http,
            http.get(f"{url}/api/plugin", headers=headers, allow_redirects=False) as response,
        ):
            if response.status in (502, 503, 504):
                return None
            reply = await response.json(content_type=None)
    except aiohttp.ClientError, TimeoutError:
        return None
    except ValueError:
        return {}
    return reply if isinstance(reply, dict) else {}


def _team_pair(text: str) -> tuple[str, str]:
    kitchen, _, team = text.partition("=")
    if not kitchen or not team:
        raise SettingsError("--team must be KITCHEN=FRONTDESK, such as support-team=default.")
    return kitchen, named_actor("kitchen", (), team).team


def _teams_mapped_so_far(plugin: Path) -> dict[str, str]:
    try:
        return dict(json.loads((plugin / "connection.json").read_bytes())["teams"])
    except OSError, ValueError, LookupError, TypeError:
        return {}


def _copy(source: Path, folder: Path) -> None:
    # Contents only: OpenClaw refuses a plugin that others can write, as an installed one may be.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for file in source.iterdir():
        if file.is_file():
            write_private(folder / file.name, file.read_text(encoding="utf-8"))


def _link(link: Path, folder: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.is_symlink():
        link.unlink()
    link.symlink_to(folder, target_is_directory=True)


def _refuse_stranger(folder: Path) -> None:
    manifest = folder / "package.json"
    ours = manifest.is_file() and b'"frontdesk-openclaw"' in manifest.read_bytes()
    if folder.exists() and any(folder.iterdir()) and not ours:
        raise SettingsError(f"{folder} holds another plugin. Move it away, then install again.")
