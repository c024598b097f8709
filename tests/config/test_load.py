from pathlib import Path

import pytest

from frontdesk.config import load_settings, mistyped_variables
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import Limits

FILE = Path("frontdesk.toml")


def problem(**arguments):
    with pytest.raises(SettingsError) as refusal:
        load_settings(**arguments)
    return str(refusal.value)


def test_arguments_win_over_variables_which_win_over_the_file(monkeypatch):
    FILE.write_text('model = "file"\nnotice = "file"\njwt_issuer = "file"')
    monkeypatch.setenv("FRONTDESK_MODEL", "variable")
    monkeypatch.setenv("FRONTDESK_NOTICE", "variable")
    settings = load_settings(model="argument")
    assert (settings.model, settings.notice) == ("argument", "variable")
    assert settings.jwt_issuer == "file"


def test_a_section_is_overridden_key_by_key(monkeypatch):
    FILE.write_text("[limits]\nrounds = 2\nqueue_length = 3\ndaily_tokens = 4")
    monkeypatch.setenv("FRONTDESK_LIMITS__QUEUE_LENGTH", "30")
    limits = load_settings(limits={"daily_tokens": 40}).limits
    assert limits == Limits(rounds=2, queue_length=30, daily_tokens=40)
    assert load_settings(limits=Limits(rounds=9)).limits == Limits(rounds=9)


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("agent_allowlist", "desk, sales,", ["desk", "sales"]),
        ("agent_allowlist", '["a,b"]', ["a,b"]),
        ("agent_allowlist", "[]", []),
        ("agent_allowlist", " ", None),
        ("agent_tools", '{"desk": ["web_search"]}', {"desk": ["web_search"]}),
        ("show_tool_details", "true", True),
        ("archive_after_hours", "0.5", 0.5),
        ("token", "[12345]\r\n", "[12345]"),
    ],
)
def test_variables_are_read_by_the_type_of_their_setting(monkeypatch, key, text, value):
    monkeypatch.setenv(f"FRONTDESK_{key.upper()}", text)
    assert getattr(load_settings(), key) == value


def test_a_pattern_is_not_cut_at_its_comma(monkeypatch):
    monkeypatch.setenv("FRONTDESK_REDACT_PATTERNS", r"key-\d{4,8}")
    assert "FRONTDESK_REDACT_PATTERNS must be a JSON array" in problem()


def test_each_bad_value_is_named_with_its_source_and_never_repeated(monkeypatch):
    FILE.write_text("[limits]\nrounds = -7")
    monkeypatch.setenv("FRONTDESK_DATABASE_URL", "mysql://user:hunter2@db")
    monkeypatch.setenv("FRONTDESK_LIMITS__QUEUE_LENGTH", "hunter2")
    message = problem(model_url="hunter2")
    assert {line.split(":")[0] for line in message.splitlines()} == {
        "limits.rounds in frontdesk.toml",
        "limits.queue_length in FRONTDESK_LIMITS__QUEUE_LENGTH",
        "database_url in FRONTDESK_DATABASE_URL",
        "model_url in the arguments",
    }
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("text", "key", "meant"),
    [
        ('modle = "x"', "modle", "model"),
        ('modelUrl = "x"', "modelUrl", "model_url"),
        ("[limits]\nround = 1", "limits.round", "rounds"),
        ('[gateways.red]\nbaseURL = "x"', "gateways.red.baseURL", "baseUrl"),
    ],
)
def test_a_mistyped_key_is_refused_with_a_suggestion(text, key, meant):
    FILE.write_text(text)
    assert problem() == f"{key} in frontdesk.toml: no such setting (did you mean {meant}?)."


def test_a_mistyped_key_in_a_context_is_refused():
    FILE.write_text('[[contexts]]\napp_name = "Shop"\nrepoPth = "/srv/shop"')
    assert "contexts.0.repoPth in frontdesk.toml: no such setting" in problem()


def test_a_missing_key_and_a_broken_rule_are_named():
    assert problem(proxy={"addresses": ["127.0.0.1"]}).startswith("proxy.user_header in the arg")
    assert "jwt_issuer" in problem(jwks_url="https://login.example.com/keys")


def test_only_near_misses_among_variables_are_reported(monkeypatch, caplog):
    monkeypatch.setenv("FRONTDESK_JWT_SECRT", "x")
    monkeypatch.setenv("FRONTDESK_SERVICE_HOST", "10.0.0.1")
    load_settings()
    warning = "FRONTDESK_JWT_SECRT is not a setting. Did you mean FRONTDESK_JWT_SECRET?"
    assert mistyped_variables() == caplog.messages == [warning]


def test_gateway_variables_win_over_the_file_but_not_over_an_argument(monkeypatch):
    FILE.write_text('[openclaw]\nbaseUrl = "http://file.test"\nauthToken = "secret"')
    monkeypatch.setenv("OPENCLAW_BASE_URL", "http://variable.test")
    gateway = load_settings().openclaw
    assert (gateway.base_url, gateway.auth_token) == ("http://variable.test", "secret")
    gateway = load_settings(openclaw={"base_url": "http://argument.test"}).openclaw
    assert (gateway.base_url, gateway.auth_token) == ("http://argument.test", None)


def test_the_data_folder_stays_put_when_the_process_moves(home):
    assert load_settings().data_dir == Path.cwd() / "data"
    assert load_settings(data_dir="~/desk").data_dir == home / "desk"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_reads_alike_from_any_editor(encoding, newline):
    FILE.write_text('notice = "Grüße"\nmodel = "m"\n', encoding=encoding, newline=newline)
    assert load_settings().notice == "Grüße"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('notice = "Grüße"'.encode("utf-16"), "not UTF-8"),
        ('notice = "Grüße"'.encode("cp1252"), "not UTF-8"),
        ("\nnotice = “hello”".encode(), "line 2"),
        (b"#" * 3_000_000, "larger than 2 MB"),
    ],
    ids=["utf-16", "cp1252", "curly-quotes", "huge"],
)
def test_an_unreadable_file_is_named_with_the_cause(content, cause):
    FILE.write_bytes(content)
    assert problem().startswith("frontdesk.toml ")
    assert cause in problem()
