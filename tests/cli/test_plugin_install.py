import json
from pathlib import Path

import httpx
import pytest

from frontdesk import Desk
from frontdesk.testing import serve
from tests.commands import frontdesk


@pytest.fixture
def state(home):
    (home / ".openclaw").mkdir()
    return home / ".openclaw"


def test_kitchen_gets_a_link_and_a_private_token_and_installing_again_renews_it(state):
    link = state / "kitchen/plugins/node_modules/frontdesk-kitchen"
    tokens = []
    for _ in range(2):
        done = frontdesk("plugin", "install", "kitchen", "--url", "https://shop.example/desk/")
        connection = json.loads((link / "connection.json").read_text())
        assert connection["url"] == "https://shop.example/desk"
        assert connection["token"] not in done.stdout + done.stderr
        tokens.append(connection["token"])
    assert link.readlink() == Path.cwd() / "data/frontdesk/plugins/kitchen"
    assert (link / "connection.json").stat().st_mode & 0o777 == 0o600
    with serve(Desk()) as url:
        headers = [{"Authorization": f"Bearer {t}", "X-Frontdesk-Team": "red"} for t in tokens]
        replies = [httpx.get(f"{url}/api/concierge/config", headers=each) for each in headers]
    assert [reply.status_code for reply in replies] == [401, 200]


def test_another_plugin_of_the_same_name_is_left_alone(state):
    theirs = state / "extensions/currychat/index.js"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("// Theirs")
    done = frontdesk("plugin", "install", "openclaw")
    assert "holds another plugin" in done.stderr
    assert theirs.read_text() == "// Theirs"


def test_without_openclaw_nothing_is_made(home):
    done = frontdesk("plugin", "install", "openclaw")
    assert (done.returncode, list(home.iterdir())) == (1, [])
    assert "OPENCLAW_STATE_DIR" in done.stderr


def test_a_bad_url_is_named(state):
    assert "--url must be" in frontdesk("plugin", "install", "kitchen", "--url", "shop:80").stderr
