import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from frontdesk.config import local_openclaw
from frontdesk.core.errors import ModelError
from frontdesk.models.codex import configured_model
from frontdesk.models.credential import read_credential
from tests.models.stores import REFRESH, access_token, sign_in, store

FENCE = "openclaw-oauth-refresh-fence:v1:"
WORK_IS_DEFAULT = {"agents": {"entries": {"work": {"default": True}}}}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    home = tmp_path_factory.mktemp("written")
    shared = {
        "openai:key": {"type": "api_key", "provider": "openai", "key": "sk-key"},
        "other:x": sign_in("other", provider="anthropic"),
        "openai:expired": sign_in("expired", expires=1),
        "openai:both": sign_in("shared"),
        "openai:second": sign_in("second", accountId="named"),
    }
    store(home, shared, agent={"openai:both": sign_in("agent")})
    return home / ".openclaw"


@pytest.fixture
def state(written, home):
    return shutil.copytree(written, home / ".openclaw")


def configure(state, config):
    state.mkdir(exist_ok=True)
    (state / "openclaw.json").write_text(json.dumps(config))


def put(state, key, value):
    with closing(sqlite3.connect(state / "state/openclaw.sqlite")) as database, database:
        row = (key, json.dumps(value))
        database.execute("INSERT OR REPLACE INTO config_machine_state VALUES (?, ?, 0)", row)


def account():
    return read_credential(local_openclaw()).account_id


def test_the_first_live_chatgpt_sign_in_is_taken_from_the_shared_store(state):
    credential = read_credential(local_openclaw())
    assert (credential.access_token, credential.account_id) == (access_token("shared"), "shared")
    assert access_token("shared") not in repr(credential)


def test_the_default_agents_profile_wins(state):
    configure(state, WORK_IS_DEFAULT)
    assert account() == "agent"


def test_an_older_install_has_only_the_main_agents_store(state):
    shutil.rmtree(state / "state")
    (state / "agents/work").rename(state / "agents/main")
    assert account() == "agent"


def test_the_stored_order_wins_over_the_configs(state):
    configure(state, {"auth": {"order": {"openai": ["openai:expired", "openai:second"]}}})
    assert account() == "named"
    put(state, "authProfiles.state", {"order": {"openai": ["openai:both"]}})
    assert account() == "shared"


@pytest.mark.parametrize(
    ("profile", "code", "says"),
    [
        (sign_in("a", expires=1), "MODEL_UNAUTHORIZED", "expired.*auth login"),
        (sign_in("a", access=f"{FENCE}1"), "MODEL_UNAUTHORIZED", "Try again in a moment"),
        (sign_in("a", access=f"{FENCE}failed:1"), "MODEL_UNAUTHORIZED", "not renew.*auth login"),
        (sign_in("a", setup={"replacement": True}), "MODEL_UNCONFIGURED", "auth login"),
        ("nonsense", "MODEL_UNCONFIGURED", "FRONTDESK_MODEL_URL"),
    ],
)
def test_an_unusable_sign_in_gives_the_fix(state, profile, code, says):
    put(state, "authProfiles.store", {"profiles": {"openai:a": profile}})
    with pytest.raises(ModelError, match=says) as caught:
        account()
    assert caught.value.code == code
    assert REFRESH not in caught.value.message


def test_without_openclaw_nothing_is_created(home):
    with pytest.raises(ModelError, match="auth login"):
        account()
    assert list(home.iterdir()) == []


def test_a_damaged_store_is_named(state):
    shutil.rmtree(state / "state")
    (state / "state").mkdir()
    (state / "state/openclaw.sqlite").write_text("not a database " * 100)
    with pytest.raises(ModelError, match=r"openclaw\.sqlite cannot be read"):
        account()


@pytest.mark.parametrize(
    ("agents", "model"),
    [
        ({"defaults": {"model": "openai/one@openai:work"}}, "one"),
        ({"defaults": {"model": {"primary": "x/y", "fallbacks": ["openai-codex/two"]}}}, "two"),
        (
            {"defaults": {"model": "openai/one"}, "entries": {"main": {"model": "openai/own"}}},
            "own",
        ),
        ({"defaults": {"model": "x/y"}}, None),
    ],
)
def test_the_default_model_is_the_one_that_openclaw_names(home, agents, model):
    configure(home / ".openclaw", {"agents": agents})
    assert configured_model(local_openclaw()) == model
