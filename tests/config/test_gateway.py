import json
from pathlib import Path

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontdesk.config import load_settings, resolve_gateway
from frontdesk.config.data_dir import GATEWAY_TEMPLATE
from frontdesk.core.settings import GatewaySettings

FILE = Path("data/openclaw/config.json")


def resolve(content=None, **arguments):
    if content is not None:
        FILE.parent.mkdir(parents=True, exist_ok=True)
        FILE.write_text(content if isinstance(content, str) else json.dumps(content))
    return resolve_gateway(load_settings(**arguments))


@pytest.fixture
def local(home):
    (home / ".openclaw").mkdir()
    config = home / ".openclaw" / "openclaw.json"
    config.write_text("{gateway: {port: 19001, auth: {token: 'local-secret'}}}")
    return config


def test_with_nothing_set_up_there_is_no_gateway_and_no_problem():
    assert resolve() == (GatewaySettings(), None)


def test_a_real_gateway_is_found_and_accepts_the_secret(gateway, monkeypatch):
    monkeypatch.setenv("OPENCLAW_HOME", str(gateway.home))
    found = resolve().settings
    headers = {"Authorization": f"Bearer {found.auth_token}"}
    assert httpx.get(f"{found.base_url}/v1/models", headers=headers, timeout=60).status_code == 200
    assert found == gateway.settings


def test_each_layer_overrides_the_next(local, monkeypatch):
    monkeypatch.setenv("OPENCLAW_LABEL", "Variable")
    monkeypatch.setenv("OPENCLAW_TIMEOUT_MS", "")
    found = resolve({"label": "File", "timeoutMs": 5, "paths": {"toolsInvoke": "/t"}}).settings
    assert (found.label, found.timeout_ms, found.paths.tools_invoke) == ("Variable", 5, "/t")
    assert (found.base_url, found.auth_token) == ("http://127.0.0.1:19001", "local-secret")
    assert resolve({"authToken": "file-secret"}).settings.auth_token == "file-secret"


def test_a_gateway_given_as_a_setting_stands_alone(local, monkeypatch):
    monkeypatch.setenv("OPENCLAW_LABEL", "Variable")
    assert resolve(openclaw=GatewaySettings()) == (GatewaySettings(), None)


@pytest.mark.parametrize(
    ("url", "secret"),
    [
        ("http://127.0.0.1:19001/", "local-secret"),
        ("http://localhost:19001", "local-secret"),
        ("http://127.0.0.1:19002", None),
        ("https://127.0.0.1:19001", None),
        ("http://gateway.example:19001", None),
        ("http://127.0.0.1.example:19001", None),
    ],
)
def test_the_local_secret_goes_to_the_local_gateway_only(local, url, secret):
    found = resolve({"baseUrl": url}).settings
    assert found.configured
    assert found.auth_token == secret


def test_the_empty_scheme_is_a_value(monkeypatch):
    assert resolve({"authScheme": None}).settings.auth_scheme == "Bearer"
    assert resolve({"authScheme": ""}).settings.auth_scheme == ""
    monkeypatch.setenv("OPENCLAW_AUTH_SCHEME", "")
    assert resolve({"authScheme": "Token"}).settings.auth_scheme == ""


def test_the_template_is_switched_off_and_shows_every_default(local, monkeypatch):
    expected = GatewaySettings(enabled=False, base_url="http://127.0.0.1:18789")
    assert resolve(GATEWAY_TEMPLATE) == (expected, None)
    assert json.loads(GATEWAY_TEMPLATE).keys() == expected.model_dump(by_alias=True).keys()
    monkeypatch.setenv("OPENCLAW_ENABLED", "1")
    assert resolve().settings.configured


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"baseUrl": "ftp://hunter2"}, "baseUrl in {file}: must be an http: or https: URL"),
        ({"baseUrl": "http://a", "timeoutMs": "hunter2"}, "timeoutMs in {file}: "),
        ({"baseURL": "http://a"}, "baseURL in {file}: no such setting (did you mean baseUrl?)"),
        ('{\n"authToken": "hunter2"\n"label": 1}', "{file} is not valid JSON: line 3"),
        ("[]", "{file} must hold one JSON object"),
    ],
)
def test_a_mistake_leaves_it_unconfigured_and_is_named(local, monkeypatch, content, cause):
    monkeypatch.setenv("OPENCLAW_LABEL", "Lab")
    found, problem = resolve(content)
    assert found == GatewaySettings(label="Lab")
    assert cause.format(file=FILE.absolute()) in problem
    assert "hunter2" not in problem


def test_a_broken_local_config_matters_only_when_it_is_needed(local):
    local.write_text("{gateway: ")
    assert str(local) in resolve().problem
    assert resolve({"baseUrl": "https://gateway.example"}).settings.configured
    assert resolve({"enabled": False}).problem is None


@pytest.mark.parametrize(
    ("section", "key"), [("{port: 'x'}", "port"), ("{auth: {mode: 'Token'}}", "auth.mode")]
)
def test_a_value_that_openclaw_would_refuse_is_named(local, section, key):
    local.write_text(f"{{gateway: {section}}}")
    assert resolve().problem.startswith(f"gateway.{key} in {local}")


def test_comments_and_trailing_commas_are_welcome():
    assert resolve('{\r\n// Ours\r\n"baseUrl": "http://a/",}').settings.base_url == "http://a"


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just("http://localhost"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)
KEYS = st.sampled_from(sorted(json.loads(GATEWAY_TEMPLATE))) | st.text(max_size=4)


@given(st.dictionaries(KEYS, ANY_JSON, max_size=4))
def test_no_file_content_crashes_it(content):
    found, problem = resolve(content)
    assert not (problem and found.configured)


def test_a_local_gateways_own_certificate_is_trusted(local, home):
    assert resolve().settings.ca_file is None
    local.write_text("{gateway: {tls: {enabled: true}, auth: {token: 'a'}}}")
    assert resolve().settings.ca_file == home / ".openclaw/gateway/tls/gateway-cert.pem"
    local.write_text("{gateway: {tls: {enabled: true, certPath: '~/a.pem'}, auth: {token: 'a'}}}")
    assert resolve().settings.ca_file == home / "a.pem"
