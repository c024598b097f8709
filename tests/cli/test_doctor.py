import re
import shlex
from pathlib import Path

import pytest

from frontdesk.testing import Fail, ScratchGateway, ScriptedModel, wait_until
from frontdesk.testing.model import echo
from frontdesk.testing.process import free_port
from tests.commands import forked, frontdesk, gateway_variables, model_variables
from tests.site import Site


def doctor(*arguments, run=forked, **variables):
    """Its findings as (level, area, text)."""
    done = run("doctor", *arguments, **variables)
    assert done.stderr == ""
    assert variables.get("OPENCLAW_AUTH_TOKEN", "\0") not in done.stdout
    found = re.findall(r"^(ok|warn|FAULT) +(\S+) +(.*(?:\n +.*)*)", done.stdout, re.MULTILINE)
    assert done.returncode == any(level == "FAULT" for level, _, _ in found)
    return found


def texts(findings, level, area):
    return [text for *head, text in findings if head == [level, area]]


def test_a_sound_set_up_has_no_fault_and_names_what_keeps_an_agent_from_users(
    gateway, model, database_url
):
    variables = gateway_variables(gateway) | model_variables(model)
    found = doctor(**variables, FRONTDESK_DATABASE_URL=database_url or "")
    assert "FAULT" not in [level for level, _, _ in found]
    areas = [area for level, area, _ in found if level == "ok"]
    assert areas == ["settings", "sign-in", "database", "gateway", "agents", "model"]
    assert texts(found, "ok", "agents") == ["desk is offered to ordinary users."]
    (main,) = [text for text in texts(found, "warn", "agents") if text.startswith("main is for")]
    assert {"exec", "read", "sessions_history"} <= set(re.findall(r"\w+", main))


@pytest.mark.restarts
def test_the_config_that_it_prints_fixes_a_fresh_openclaw(model):
    only_main = {"entries": {"main": {"default": None}, "desk": None, "careful": None}}
    password = {"auth": {"mode": "password", "password": "open sesame", "token": None}}
    with ScratchGateway(model.url, {"agents": only_main, "gateway": password}) as gateway:
        found = doctor(HOME=str(gateway.home))
        advice = texts(found, "warn", "agents")[-1]
        assert advice.startswith("Ordinary users have no agent")
        assert texts(found, "warn", "model"), "Operator chat alone needs no concierge."

        gateway.cli(*shlex.split(advice.splitlines()[-1])[1:])
        offered = wait_until(lambda: texts(doctor(HOME=str(gateway.home)), "ok", "agents"))
        assert offered == ["desk is offered to ordinary users."]


def test_an_agent_that_the_host_has_chosen_must_exist_and_be_safe(gateway):
    found = doctor(**gateway_variables(gateway), FRONTDESK_AGENT_ALLOWLIST="careful,dsek")
    absent, unsafe = texts(found, "FAULT", "agents")
    assert absent.startswith("agent_allowlist names dsek")
    assert """agents.entries.careful '{"tools": {"deny": ["*"]}""" in unsafe


@pytest.mark.parametrize(
    ("change", "level", "fix"),
    [
        ({"OPENCLAW_AUTH_TOKEN": "not-the-secret"}, "FAULT", "Set OPENCLAW_AUTH_TOKEN"),
        ({"OPENCLAW_BASE_URL": "http://127.0.0.1:{closed}"}, "FAULT", "that it is running"),
        ({"OPENCLAW_BASE_URL": "gateway:18789"}, "FAULT", "baseUrl in OPENCLAW_BASE_URL"),
        ({"OPENCLAW_TRANSPORT": "http"}, "warn", "answers over HTTP"),
        ({"OPENCLAW_ENABLED": "false"}, "warn", "switched off"),
    ],
)
def test_each_gateway_fault_has_its_own_fix(gateway, model, change, level, fix):
    change = {name: value.format(closed=free_port()) for name, value in change.items()}
    found = doctor(**gateway_variables(gateway) | model_variables(model) | change)
    (text,) = texts(found, level, "gateway")
    assert fix in text


def only_chat(request):
    return echo(request) if request.api == "chat" else Fail(404, {"detail": "Not Found"})


@pytest.mark.parametrize(
    ("step", "says"),
    [
        (Fail(401, "Wrong key."), ["Wrong key.", "FRONTDESK_MODEL_KEY"]),
        (only_chat, ["does not serve this API format", "Set FRONTDESK_MODEL_API=chat."]),
        ("I cannot call tools.", ["not set up for tools", "--jinja"]),
    ],
    ids=["key", "format", "tools"],
)
def test_a_failing_model_is_a_fault_with_its_own_fix(step, says):
    with ScriptedModel(step) as model:
        (text,) = texts(doctor(**model_variables(model)), "FAULT", "model")
    assert all(part in text for part in says)
    assert "frontdesk doctor" not in text


def test_with_nothing_set_up_it_says_how_to_start():
    found = doctor(run=frontdesk, FRONTDESK_MODLE="x", FRONTDESK_JWT_SECRET="short")
    assert "OPENCLAW_BASE_URL" in texts(found, "warn", "gateway")[0]
    assert "FRONTDESK_MODEL_URL" in texts(found, "FAULT", "model")[0]
    assert "Did you mean FRONTDESK_MODEL?" in texts(found, "warn", "settings")[0]
    assert "FRONTDESK_JWT_SECRET" in texts(found, "warn", "sign-in")[0]


def test_keys_that_cannot_be_fetched_and_a_database_that_takes_no_write_are_faults():
    with Site():
        pass
    with Path("data/frontdesk/frontdesk.sqlite").open("r+b") as file:
        file.seek(18)  # The header's write version. Root ignores a file's mode.
        file.write(b"\3")
    pinned = {"FRONTDESK_JWT_ISSUER": "us", "FRONTDESK_JWT_AUDIENCE": "desk"}
    Path("shop.py").write_text("from frontdesk import Desk\ndesk = Desk(lambda request: None)")
    keys = f"http://127.0.0.1:{free_port()}/keys"
    found = doctor("--desk", "shop", FRONTDESK_JWKS_URL=keys, **pinned)
    assert "your application's own login" in texts(found, "ok", "sign-in")[0]
    assert "no connection" in texts(found, "FAULT", "sign-in")[0]
    assert "readonly database" in texts(found, "FAULT", "database")[0]


def test_a_mistyped_key_is_a_fault():
    Path("frontdesk.toml").write_text("modle = 'x'")
    assert "did you mean model?" in texts(doctor(), "FAULT", "settings")[0]


def test_a_database_that_does_not_open_gives_the_cause(postgres_url):
    wrong = re.sub(r":\w+@", ":hunter2@", postgres_url)
    (text,) = texts(doctor(FRONTDESK_DATABASE_URL=wrong), "FAULT", "database")
    assert "password authentication failed" in text
    assert "hunter2" not in text

    Path("data/frontdesk/frontdesk.sqlite").write_text("Not a database. " * 100)
    assert "not a database" in texts(doctor(), "FAULT", "database")[0]
