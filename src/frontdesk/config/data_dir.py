"""The data folder: private to its owner, and invisible to git."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from frontdesk.config.files import read_text
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import Settings
from frontdesk.core.wire import new_secret

_OURS = {"frontdesk", "openclaw", ".gitignore"}
GATEWAY_TEMPLATE = """\
{
  "enabled": false,
  "baseUrl": "http://127.0.0.1:18789",
  "authToken": "",
  "authHeader": "Authorization",
  "authScheme": "Bearer",
  "label": "OpenClaw Runtime",
  "defaultSession": "",
  "defaultAgentId": "main",
  "timeoutMs": 15000,
  "paths": {
    "toolsInvoke": "/tools/invoke",
    "responses": "/v1/responses"
  },
  "transport": "auto",
  "caFile": ""
}
"""


def own_dir(settings: Settings) -> Path:
    """Where the files that Frontdesk writes are kept."""
    return settings.data_dir / "frontdesk"


def prepare_data_dir(settings: Settings) -> Path:
    """Make the folders, and give `own_dir`."""
    data = settings.data_dir
    own = own_dir(settings)
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_private(own)
    except OSError as error:
        raise SettingsError(
            f"data_dir: cannot write to {data} ({error.strerror}). Choose another folder "
            "with --data-dir or FRONTDESK_DATA_DIR."
        ) from None
    # These may be mounted read-only, or belong to another user.
    with suppress(OSError):
        _make_private(data / "openclaw")
        write_private(data / "openclaw" / "config.example.json", GATEWAY_TEMPLATE, keep=True)
    with suppress(OSError):
        # A host may keep files of its own in `data`. Those stay as they are, and in git.
        if {entry.name for entry in data.iterdir()} <= _OURS:
            _make_private(data)
    return own


def owner_token(settings: Settings) -> str:
    """The `token` setting, or one that is made once and kept. Workers that race agree on it."""
    if settings.token:
        return settings.token
    path = prepare_data_dir(settings) / "token"
    write_private(path, new_secret() + "\n", keep=True)
    token = (read_text(path) or "").strip()
    if not token:
        raise SettingsError(f"{path} is empty. Delete it, and a new token is made.")
    return token


def write_private(path: Path, text: str, *, keep: bool = False) -> None:
    """Write a file that only its owner can read, whole or not at all.

    With `keep`, a file that is already there stays.
    """
    if keep and path.exists():
        return
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        if keep:
            with suppress(FileExistsError):
                path.hardlink_to(draft)
        else:
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    with suppress(PermissionError):
        folder.chmod(0o700)
    with suppress(FileExistsError), (folder / ".gitignore").open("x") as ignore:
        ignore.write("*\n")
