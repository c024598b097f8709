from pathlib import Path

import httpx

from frontdesk import Desk
from frontdesk.testing import serve
from tests.commands import forked, frontdesk, model_variables


def conversations(**settings):
    with serve(Desk(token="t" * 32, **settings)) as url:
        headers = {"Authorization": "Bearer " + "t" * 32}
        reply = httpx.get(f"{url}/api/concierge/conversations?q=pineapple", headers=headers)
    return reply.raise_for_status().json()["conversations"]


def test_history_goes_to_postgresql_and_back_into_a_file(model, postgres_url):
    assert frontdesk("ask", "One pineapple", **model_variables(model)).returncode == 0
    (original,) = conversations()

    assert "Copied" in frontdesk("db", "copy", postgres_url).stdout
    assert conversations(database_url=postgres_url) == [original]
    again = forked("db", "copy", FRONTDESK_DATABASE_URL=postgres_url)
    assert "already holds" in again.stderr

    Path("restored/frontdesk").mkdir(parents=True)
    file = "restored/frontdesk/frontdesk.sqlite"
    assert forked("db", "backup", file, FRONTDESK_DATABASE_URL=postgres_url).returncode == 0
    assert conversations(data_dir="restored") == [original]
    assert "exists already" in forked("db", "backup", file).stderr
    assert "Cannot write absent/file" in forked("db", "backup", "absent/file").stderr


def test_a_mistyped_folder_is_not_backed_up_as_empty():
    done = forked("db", "backup", "backup.sqlite", "--data-dir", "dta")
    assert done.returncode == 1
    assert "--data-dir" in done.stderr
    assert not Path("backup.sqlite").exists()
    assert not Path("dta").exists()
