"""The real ClawKitchen from npm, installed once into the cache."""

import os
from pathlib import Path

from frontdesk.testing import programs

VERSION = "0.6.3"


def installed() -> Path:
    """Kitchen's package folder."""

    def install(folder: Path) -> None:
        folder.mkdir()
        (folder / "package.json").write_text('{"private": true}\n')
        env = os.environ | {
            "PATH": programs.path_with_node(),
            "npm_config_nodedir": str(programs.node().resolve().parent.parent),
        }
        packages = [f"@jiggai/kitchen@{VERSION}", "typescript@5.9.3"]
        for command in (
            ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *packages],
            ["npm", "rebuild", "better-sqlite3", "--build-from-source"],
        ):
            fix = "ClawKitchen needs the npm registry, make and a C++ compiler."
            programs.run_installer(command, fix, cwd=folder, env=env)

    return programs.cached(f"kitchen-{VERSION}", install) / "node_modules/@jiggai/kitchen"
