import json

import pytest

from frontdesk.config import local_openclaw
from frontdesk.config.openclaw_secret import gateway_secret
from frontdesk.core.errors import SettingsError
from frontdesk.testing import ScratchGateway


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.fixture
def state(home):
    return home / ".openclaw"


def test_without_openclaw_there_is_an_empty_config(state):
    local = local_openclaw()
    assert (local.state_dir, local.config, local.gateway_url) == (state, {}, None)


def test_its_variables_move_it(home, monkeypatch):
    monkeypatch.setenv("OPENCLAW_HOME", "~/service")
    assert local_openclaw().config_path == home / "service/.openclaw/openclaw.json"
    monkeypatch.setenv("OPENCLAW_STATE_DIR", "~/state")
    assert local_openclaw().config_path == home / "service/state/openclaw.json"
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(home / "other.json"))
    assert local_openclaw().config_path == home / "other.json"


@pytest.mark.parametrize(
    ("gateway_config", "port_variable", "url"),
    [
        ({}, "", "http://127.0.0.1:18789"),
        ({"port": 19001.0}, "", "http://127.0.0.1:19001"),
        ({"port": 1}, "2", "http://127.0.0.1:2"),
        ({"port": 1}, "0.0.0.0:3", "http://127.0.0.1:3"),
        ({"port": 1, "tls": {"enabled": True}}, "many", "https://127.0.0.1:1"),
        ({"mode": "remote"}, "", None),
    ],
)
def test_the_gateway_address(state, monkeypatch, gateway_config, port_variable, url):
    write(state, {"openclaw.json": {"gateway": gateway_config}})
    monkeypatch.setenv("OPENCLAW_GATEWAY_PORT", port_variable)
    assert local_openclaw().gateway_url == url


def test_includes_and_variables_read_as_in_the_real_openclaw(model, monkeypatch):
    real = ScratchGateway(model.url)
    files = {
        "openclaw.json": """{
            // Siblings win over what is included.
            env: {vars: {FROM_CONFIG: 'config', FROM_FILE: 'loses'}},
            gateway: {$include: ['parts/a.json5', './parts/b.json5'], port: 0x4A39,},
        }""",
        "parts/a.json5": "{port: 1, tools: {deny: ['${FROM_FILE}', '$${FROM_FILE}']}}",
        "parts/b.json5": "{bind: 'loopback', tools: {$include: 'c.json5'}}",
        "parts/c.json5": "{deny: ['x-${FROM_CONFIG}', '${lower}']}",
        ".env": "# Secrets\r\nexport FROM_FILE='dot env'\r\n",
    }
    write(real.state_dir, files)
    monkeypatch.setenv("OPENCLAW_HOME", str(real.home))
    try:
        theirs = json.loads(real.cli("config", "get", "gateway", "--json"))
        ours = local_openclaw().config["gateway"]
    finally:
        real.close()
    assert ours["tools"]["deny"] == ["dot env", "${FROM_FILE}", "x-config", "${lower}"]
    assert ours == {key: theirs[key] for key in ("port", "bind", "tools")}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is missing"),
        ({"a": {"$include": "openclaw.json"}}, "includes it in turn"),
        ({"a": {"$include": "../outside"}, "../outside": {}}, "outside the config's folder"),
        ({"a": {"$include": 7}}, "must be a path"),
        ({"a": [1]}, "one JSON object"),
        ({"a" * n: {"$include": "a" * (n + 1)} for n in range(1, 13)}, "10 includes deep"),
    ],
)
def test_a_bad_include_is_named(state, files, cause):
    write(state, {"openclaw.json": {"$include": "a"}} | files)
    with pytest.raises(SettingsError, match=cause):
        local_openclaw()


def test_more_include_roots_can_be_allowed(home, state, monkeypatch):
    write(state, {"openclaw.json": {"$include": "../shared/a"}, "../shared/a": {"a": 1}})
    monkeypatch.setenv("OPENCLAW_INCLUDE_ROOTS", str(home / "shared"))
    assert local_openclaw().config == {"a": 1}


def secret_for(state, auth):
    providers = {
        "many": {"source": "file", "path": "~/.openclaw/secrets.json"},
        "one": {"source": "file", "path": str(state / "secret"), "mode": "singleValue"},
    }
    files = {
        "openclaw.json": {"gateway": {"auth": auth}, "secrets": {"providers": providers}},
        "secrets.json": {"a/b": {"token": "from-json"}},
        "secret": "from-file\n",
        ".env": "KEPT=from-env\nOPENCLAW_GATEWAY_TOKEN=fallback",
    }
    write(state, files)
    return gateway_secret(local_openclaw())


@pytest.mark.parametrize(
    ("auth", "secret"),
    [
        ({"token": "plain"}, "plain"),
        ({}, "fallback"),
        ({"password": "word"}, "word"),
        ({"mode": "token", "token": "plain", "password": "word"}, "plain"),
        ({"mode": "none", "token": "plain"}, None),
        ({"mode": "trusted-proxy"}, None),
        ({"token": "${KEPT}"}, "from-env"),
        ({"token": "$KEPT"}, "from-env"),
        ({"token": {"source": "env", "provider": "default", "id": "KEPT"}}, "from-env"),
        ({"token": {"source": "file", "provider": "many", "id": "/a~1b/token"}}, "from-json"),
        ({"token": {"source": "file", "provider": "one", "id": "value"}}, "from-file"),
    ],
)
def test_the_secret_is_found_wherever_it_is_kept(state, auth, secret):
    assert secret_for(state, auth) == secret


@pytest.mark.parametrize(
    "token",
    [
        "${UNSET}",
        {"source": "exec", "provider": "vault", "id": "gateway"},
        {"source": "file", "provider": "many", "id": "/absent"},
    ],
)
def test_a_secret_out_of_reach_names_the_fix(state, token):
    with pytest.raises(SettingsError, match="Set OPENCLAW_AUTH_TOKEN"):
        secret_for(state, {"token": token})
