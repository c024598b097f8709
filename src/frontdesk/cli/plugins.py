"""`frontdesk plugin install`."""

import asyncio
import json
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from frontdesk.admin.plugin_tokens import PluginName
from frontdesk.cli.target import visit
from frontdesk.config import openclaw_state_dir, prepare_data_dir, write_private
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import HttpUrl
from frontdesk.desk import Desk

_SOURCES = Path(__file__).parent.parent / "plugins"
_NEXT_STEPS = {
    "kitchen": "Restart ClawKitchen, then switch Frontdesk on in a team's Plugins tab.",
    "openclaw": "Switch it on: openclaw plugins enable currychat",
}


def install(desk: Desk, host: PluginName, url: str) -> None:
    try:
        url = TypeAdapter(HttpUrl).validate_python(url)
    except ValidationError:
        raise SettingsError("--url must be an http: or https: URL, with no query.") from None
    state = openclaw_state_dir()
    if not state.is_dir():
        raise SettingsError(f"There is no OpenClaw at {state}. OPENCLAW_STATE_DIR names another.")
    try:
        if host == "kitchen":
            folder = prepare_data_dir(desk.settings) / "plugins" / "kitchen"
            _link(state / "kitchen" / "plugins" / "node_modules" / "frontdesk-kitchen", folder)
        else:
            folder = state / "extensions" / "currychat"
            _refuse_stranger(folder)
        _copy(_SOURCES / host, folder)
        connection = {"url": url, "token": asyncio.run(_issue_token(desk, host))}
        write_private(folder / "connection.json", json.dumps(connection, indent=2) + "\n")
    except OSError as error:
        raise SettingsError(f"Cannot write {error.filename}: {error.strerror}.") from None
    print(f"Installed in {folder}. It reaches Frontdesk at {url}.\n{_NEXT_STEPS[host]}")


async def _issue_token(desk: Desk, host: PluginName) -> str:
    async with visit(desk):
        return await desk.issue_plugin_token(host)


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
