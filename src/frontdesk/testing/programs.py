"""The programs that tests and the demo need: found here, or fetched once into a cache."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

OPENCLAW_VERSION = "2026.9.6"
_OPENCLAW_PACKAGES = (
    f"openclaw@{OPENCLAW_VERSION}",
    "@openclaw/gateway-client@2026.9.1",
    "@openclaw/gateway-protocol@2026.9.1",
)
_CHROME_ON_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


class MissingProgram(RuntimeError):
    """A program is absent and could not be fetched. The message says what to install."""


def cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "frontdesk"


def cached(name: str, install: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `install` fills once however many processes ask."""
    folder = cache_dir() / name
    finished = folder / ".installed"
    if finished.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            print(f"Installing {name} into {folder}. This happens once.", file=sys.stderr)
            install(folder)
            finished.touch()
    return folder


def run_installer(
    command: Sequence[str | Path],
    fix: str,
    *,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
) -> None:
    """Run an installer with its progress on standard error."""
    try:
        subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=2, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise MissingProgram(f"{Path(command[0]).name} failed. {fix}") from error


def from_conda(name: str, package: str, fix: str) -> Path:
    """The `bin` folder of a conda-forge package."""

    def install(folder: Path) -> None:
        micromamba = shutil.which("micromamba")
        if not micromamba:
            raise MissingProgram(f"{fix} Or install micromamba, and it is fetched for you.")
        channel = ["--override-channels", "--channel", "conda-forge"]
        run_installer([micromamba, "create", "--yes", "--prefix", folder, *channel, package], fix)

    return cached(name, install) / "bin"


@cache
def _runs_openclaw(program: str) -> bool:
    output = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    found = re.match(r"v(\d+)\.(\d+)", output)
    version = tuple(map(int, found.groups())) if found else ()
    return version >= (26, 1)


def node() -> Path:
    """A Node that OpenClaw runs on."""
    on_path = shutil.which("node")
    if on_path and _runs_openclaw(on_path):
        return Path(on_path)
    fix = "Install Node 26 from https://nodejs.org."
    return from_conda("node-26", "nodejs>=26.1,<27", fix) / "node"


def path_with_node() -> str:
    """A PATH on which `node` and `npm` are the ones of `node()`."""
    return os.pathsep.join([str(node().parent), os.environ.get("PATH", os.defpath)])


def openclaw_modules() -> Path:
    """The `node_modules` with the pinned OpenClaw, its official client and its protocol schema."""

    def install(folder: Path) -> None:
        env = os.environ | {"PATH": path_with_node()}
        folder.mkdir()
        (folder / "package.json").write_text('{"private": true}\n')
        run_installer(
            ["npm", "install", "--save-exact", "--no-audit", "--no-fund", *_OPENCLAW_PACKAGES],
            "OpenClaw (650 MB) is fetched from the npm registry: check the network and the disk.",
            cwd=folder,
            env=env,
        )

    return cached(f"openclaw-{OPENCLAW_VERSION}", install) / "node_modules"


def postgres_bin() -> Path:
    """The folder that holds PostgreSQL's server programs."""
    on_path = shutil.which("initdb")
    if on_path:
        return Path(on_path).resolve().parent
    debian = list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if debian:
        return max(debian, key=lambda initdb: float(initdb.parts[-3])).parent
    fix = "Install the PostgreSQL server (apt-get install postgresql, or brew install postgresql)."
    if os.geteuid() == 0:  # The server runs as another user, who cannot enter root's cache.
        raise MissingProgram(fix)
    return from_conda("postgresql", "postgresql", fix)


def chromium() -> Path:
    return _installed(
        ["chromium", "chromium-browser", "google-chrome", _CHROME_ON_MACOS],
        "Install Chromium (apt-get install chromium) or Google Chrome.",
    )


def nginx() -> Path:
    return _installed(
        ["nginx", "/usr/sbin/nginx"],
        "Install nginx (apt-get install nginx-light, or brew install nginx).",
    )


def _installed(names: Sequence[str], fix: str) -> Path:
    for name in names:
        found = shutil.which(name)
        if found:
            return Path(found)
    raise MissingProgram(fix)
