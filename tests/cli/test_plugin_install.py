import json
import os
from pathlib import Path

import httpx
import pytest

from frontdesk import Desk
from frontdesk.testing import serve
from frontdesk.testing.process import free_port
from tests.commands import forked


@pytest.fixture
def state(home):
    (home / ".openclaw").mkdir()
    return home / ".openclaw"


@pytest.fixture
def nowhere():
    return ["--url", f"http://127.0.0.1:{free_port()}/desk/"]


def as_plugin(url, token, path="/api/plugin"):
    headers = {"Authorization": f"Bearer {token}", "X-Frontdesk-Team": "default"}
    return httpx.get(url + path, headers=headers, trust_env=False)


def test_kitchens_token_is_private_checked_renewed_and_no_auditor_unless_asked(state, nowhere):
    link = state / "kitchen/plugins/node_modules/frontdesk-kitchen"

    def install(*options):
        done = forked("plugin", "install", "kitchen", *options)
        connection = json.loads((link / "connection.json").read_text())
        assert connection["token"] not in done.stdout + done.stderr
        return done, connection

    done, first = install(*nowhere, "--team", "north-team=default")
    assert (done.returncode, first["url"]) == (0, nowhere[1].rstrip("/"))
    assert "the token was not checked" in done.stderr
    assert link.readlink() == Path.cwd() / "data/frontdesk/plugins/kitchen"
    assert (link / "connection.json").stat().st_mode & 0o777 == 0o600

    with serve(Desk()) as url:
        assert as_plugin(url, first["token"]).json()["auditor"] is False
        done, second = install("--url", url, "--auditor", "--team", "*=red")
        assert (done.returncode, done.stderr) == (0, "")
        assert second["teams"] == {"north-team": "default", "*": "red"}
        assert as_plugin(url, first["token"]).status_code == 401

        done, kept = install("--url", f"{url}/wrong")
        assert (done.returncode, done.stdout, kept) == (1, "", second)
        assert "the mount's prefix" in done.stderr
        assert as_plugin(url, second["token"]).json()["auditor"] is True
        assert as_plugin(url, second["token"], "/api/concierge/config").is_success
        assert as_plugin(url, second["token"], "/api/admin/audit").status_code == 403


def test_from_another_folder_a_working_plugin_is_kept(state, nowhere, tmp_path, monkeypatch):
    connection = state / "kitchen/plugins/node_modules/frontdesk-kitchen/connection.json"
    install = ["plugin", "install", "kitchen"]
    data = os.path.relpath("data", tmp_path)
    with serve(Desk()) as url:
        monkeypatch.chdir(tmp_path)
        assert forked(*install, "--url", url, "--data-dir", data).returncode == 0
        for options, named in ((["--url", url], "refuses the new token"), (nowhere, "to check")):
            done = forked(*install, *options)
            assert (done.returncode, done.stdout) == (1, "")
            assert named in done.stderr
        assert as_plugin(url, json.loads(connection.read_text())["token"]).is_success


def test_another_plugin_of_the_same_name_is_left_alone(state, nowhere):
    theirs = state / "extensions/currychat/index.js"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("// Theirs")
    done = forked("plugin", "install", "openclaw", *nowhere)
    assert "holds another plugin" in done.stderr
    assert theirs.read_text() == "// Theirs"


def test_without_openclaw_nothing_is_made(home):
    done = forked("plugin", "install", "openclaw")
    assert (done.returncode, list(home.iterdir())) == (1, [])
    assert "OPENCLAW_STATE_DIR" in done.stderr


def test_a_bad_url_is_named(state):
    assert "--url must be" in forked("plugin", "install", "kitchen", "--url", "shop:80").stderr
