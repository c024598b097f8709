import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from frontdesk.config import load_settings, owner_token, prepare_data_dir
from frontdesk.core.errors import SettingsError


def mode(path):
    return Path(path).stat().st_mode & 0o777


def seen_by_git():
    subprocess.run(["git", "init", "--quiet"], check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    return subprocess.check_output(listing, text=True).split()


def test_the_folder_is_private_and_hidden_from_git():
    owner_token(load_settings())
    assert [mode(f"data/{name}") for name in ("", "frontdesk", "openclaw")] == [0o700] * 3
    assert mode("data/frontdesk/token") == 0o600
    assert '"enabled": false' in Path("data/openclaw/config.example.json").read_text()
    assert seen_by_git() == []


def test_a_folder_that_the_host_uses_too_is_left_as_it_is():
    Path("data").mkdir()
    Path("data").chmod(0o755)
    Path("data/prices.csv").touch()
    owner_token(load_settings())
    assert (mode("data"), mode("data/frontdesk")) == (0o755, 0o700)
    assert seen_by_git() == ["data/prices.csv"]


def test_workers_that_start_together_agree_on_one_token():
    settings = load_settings()
    with ThreadPoolExecutor(16) as workers:
        (token,) = set(workers.map(owner_token, [settings] * 16))
    assert len(token) >= 43
    assert {path.name for path in Path("data/frontdesk").iterdir()} == {"token", ".gitignore"}


def test_a_given_token_is_never_stored():
    assert owner_token(load_settings(token="given")) == "given"
    assert not Path("data/frontdesk/token").exists()


def test_an_emptied_token_file_opens_nothing():
    (prepare_data_dir(load_settings()) / "token").write_text("\n")
    with pytest.raises(SettingsError, match="is empty"):
        owner_token(load_settings())


def test_an_unusable_folder_names_the_setting():
    Path("data").touch()
    with pytest.raises(SettingsError, match="FRONTDESK_DATA_DIR"):
        prepare_data_dir(load_settings())
