"""The official conformance suite, in the scenarios that need no tool of its own design."""

import os
import subprocess

import pytest

from frontdesk import Desk, testing
from frontdesk.testing import programs
from tests.site import SECRET, signed

PACKAGE = "@modelcontextprotocol/conformance@0.1.16"
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "tools-call-error",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]


def install(folder):
    folder.mkdir()
    (folder / "package.json").write_text('{"private": true}\n')
    programs.run_installer(
        ["npm", "install", "--save-exact", "--no-audit", "--no-fund", PACKAGE],
        "The MCP conformance suite is fetched from the npm registry: check the network.",
        cwd=folder,
        env=os.environ | {"PATH": programs.path_with_node()},
    )


@pytest.fixture(scope="module")
def suite():
    folder = programs.cached("mcp-conformance-" + PACKAGE.rpartition("@")[2], install)
    return [programs.node(), folder / "node_modules" / ".bin" / "conformance"]


def with_token(app):
    """The suite cannot send a token."""

    async def signed_in(scope, receive, send):
        if scope["type"] == "http":
            scope["headers"].append((b"authorization", f"Bearer {signed('ann')}".encode()))
        await app(scope, receive, send)

    return signed_in


def test_the_conformance_suite_passes(suite):
    desk = Desk(jwt_secret=SECRET)

    @desk.slice()
    def hours(store: str) -> str:
        """Opening hours."""
        return "9 to 5"

    with testing.serve(with_token(desk)) as url:
        for scenario in SCENARIOS:
            command = [*suite, "server", "--url", f"{url}/mcp", "--scenario", scenario]
            result = subprocess.run(command, capture_output=True, text=True, timeout=120)
            assert result.returncode == 0, result.stdout + result.stderr
            assert " 0 failed" in result.stdout, result.stdout
