"""The real ClawKitchen from npm, installed once into the cache."""

import os
import socket
from contextlib import contextmanager
from pathlib import Path

from frontdesk.testing import programs
from frontdesk.testing.process import Child, free_port

VERSION = "0.6.3"


def installed():
    """Kitchen's package folder."""

    def install(folder):
        folder.mkdir()
        (folder / "package.json").write_text('{"private": true}\n')
        env = os.environ | {
            "PATH": programs.path_with_node(),
            "npm_config_build_from_source": "true",
            "npm_config_nodedir": str(programs.node().resolve().parent.parent),
        }
        packages = [f"@jiggai/kitchen@{VERSION}", "typescript@5.9.3"]
        for command in (
            ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *packages],
            ["npm", "rebuild", "better-sqlite3"],
        ):
            fix = "ClawKitchen needs the npm registry, make and a C++ compiler."
            programs.run_installer(command, fix, cwd=folder, env=env)

    return programs.cached(f"kitchen-{VERSION}", install) / "node_modules/@jiggai/kitchen"


@contextmanager
def running(home):
    """Kitchen on loopback with `home` as its home. Gives its URL."""
    port = free_port()

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [
        programs.node(),
        Path(__file__).with_name("kitchen_host.mjs"),
        installed(),
        str(port),
    ]
    env = {"HOME": str(home), "PATH": programs.path_with_node(), "NEXT_TELEMETRY_DISABLED": "1"}
    child = Child(command, home / "kitchen.log", cwd=home, env=env)
    try:
        child.wait_ready(listening)
        yield f"http://127.0.0.1:{port}"
    finally:
        child.kill()
