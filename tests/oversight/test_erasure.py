"""What is deleted or erased is gone: from every route, and from the bytes of the SQLite file."""

import sqlite3
import subprocess
import time
from base64 import b64encode
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from frontdesk.store import tables
from frontdesk.store.database import Database
from frontdesk.testing import Call, Hold, wait_until
from tests.commands import forked
from tests.concierge.host import API
from tests.site import Site

KEY = "sk-" + "a1B2" * 8
FOLDER = Path("data/frontdesk")


@pytest.fixture
def stored(database_url):
    """All that the database holds, as bytes."""

    def dump(connection):
        every = (connection.execute(select(each)).all() for each in tables.metadata.sorted_tables)
        return repr([tuple(row) for rows in every for row in rows]).encode()

    def read():
        if not database_url:
            # In another process, since closing a file drops this one's locks on it.
            return subprocess.check_output(["cat", *FOLDER.glob("frontdesk.sqlite*")])
        with closing(Database(database_url, FOLDER)) as database:
            return database.run(False, dump)

    return read


@pytest.fixture
def talk(host, lab):
    """Puts a word in a question, a file, an argument, a table, an answer and a comment."""

    @host.desk.slice()
    def echo(word: str) -> list[dict]:
        """Repeats a word."""
        return [{"word": word}]

    def talk(user, word, id=None):
        script = lab.script(Call("read_echo", {"word": word}), f"It is {word}.")
        file = {"name": "notes.txt", "data": b64encode(word.encode()).decode()}
        answer = user.ask(f"{word} {script.marker}", id, attachments=[file], route=f"/{word}")
        feedback = {"rating": "down", "comment": word}
        user.post(f"/api/runs/{answer.run_id}/feedback", json=feedback).raise_for_status()
        return answer.id

    return talk


def test_a_deleted_conversation_leaves_no_word(host, talk, stored):
    clerk = host.user()
    ids = [talk(clerk, word) for word in ("aardvark", "quixotry", "zeppelin")]
    talk(clerk, "quixotry", ids[1])
    assert b"uixotry" in stored()
    clerk.delete(f"{API}/conversations/{ids[1]}").raise_for_status()
    assert (b"uixotry" in stored(), b"zeppelin" in stored()) == (False, True)
    assert (len(host.admin().audit("slice.read")), clerk.found(q="zeppelin")) == (4, ids[2:])


def test_erasing_a_user_leaves_the_others_whole(host, lab, talk, stored):
    gone, namesake, admin = host.user("gone/1"), host.user("gone/1", team="rival"), host.admin()
    talk(gone, "quixotry")
    kept = [talk(user, "zeppelin") for user in (host.user(), namesake)]
    script = lab.script("quixotry ", hold := Hold())
    gone.begin(script.marker)
    wait_until(lambda: hold.reached)

    assert gone.delete("/api/admin/users/gone%2F1").status_code == 403
    erased = admin.delete("/api/admin/users/gone%2F1").json()
    assert erased == {"conversations": 2, "files": 1, "auditEntries": 1, "gatewaySessions": []}
    assert b"uixotry" not in stored()
    assert [host.user().found(), namesake.found(q="zeppelin"), gone.found()] == [
        kept[:1],
        kept[1:],
        [],
    ]
    assert [each["name"] for each in admin.get("/api/admin/users").json()["users"]] == [
        "Admin",
        "Clerk",
    ]
    assert [row["userId"] for row in admin.get("/api/admin/usage").json()["usage"]] == ["clerk"]
    assert admin.audit("erase")[0]["detail"] == {"userId": "gone/1"}


def test_erasing_before_a_date_also_takes_the_old_turns_of_a_chat_that_went_on(
    host, talk, stored, database_url, monkeypatch
):
    clerk = host.user()
    with monkeypatch.context() as past:
        real = time.time_ns
        past.setattr(time, "time_ns", lambda: real() - 5 * 86_400 * 10**9)
        talk(clerk, "quixotry")
        went_on = talk(clerk, "quixotry")
    talk(clerk, "zeppelin", went_on)

    yesterday = str(datetime.now(UTC).date() - timedelta(days=1))
    arguments = ["erase", "--team", "acme", "--before", yesterday, "--yes"]
    monkeypatch.setenv("FRONTDESK_DATABASE_URL", database_url or "")
    assert "1 conversations, 2 files" in forked(*arguments).stdout
    assert b"uixotry" not in stored()
    assert clerk.found() == clerk.found(q="zeppelin") == [went_on]
    assert clerk.messages(went_on)[1]["content"] == "It is zeppelin."
    assert host.admin().post("/api/admin/erase", json={"before": "2999-01-01"}).status_code == 400


def test_a_user_is_never_taken_for_the_whole_team(open_host):
    host = open_host()
    ann, bob, admin = host.user("ann"), host.user("bob"), host.admin()
    ann.ask("Hello")
    kept = bob.ask("Hello").id
    tomorrow = str(datetime.now(UTC).date() + timedelta(days=1))
    for whose, status in [({"user": "ann"}, 400), ({"userId": ""}, 400), ({"userId": "ann"}, 200)]:
        response = admin.post("/api/admin/erase", json={"before": tomorrow, **whose})
        assert response.status_code == status
    blank = forked("erase", "--team", "acme", "--user", "", "--before", tomorrow, "--yes")
    assert "--user is blank" in blank.stderr
    assert (ann.found(), bob.found()) == ([], [kept])


@pytest.mark.parametrize("database_url", [None])
def test_erasing_clears_the_copies_that_sqlite_did_not_zero(host, stored):
    """SQLite leaves one now and then when it moves a row, and 0.1.0 left them in free pages."""
    host.user("gone").ask("quixotry")
    with closing(sqlite3.connect(FOLDER / "frontdesk.sqlite")) as database, database:
        database.execute("PRAGMA secure_delete = OFF")
        database.execute("INSERT INTO fd_meta VALUES ('moved', ?)", ["quixotry " * 20_000])
        database.execute("DELETE FROM fd_meta WHERE name = 'moved'")
    host.admin().delete("/api/admin/users/gone").raise_for_status()
    assert b"uixotry" not in stored()


def test_no_key_is_stored_with_a_question_or_in_the_audit_log(host, stored):
    host.user().ask("hi", route=f"/login?key={KEY}", filters={"note": [f"a\n{KEY}"], KEY: 1})
    assert KEY.encode() not in stored()
    host.admin().configure(persona=f"Use\n{KEY}").raise_for_status()
    assert host.admin().audit("settings.change")[0]["detail"] == {"persona": "Use\n[redacted]"}


def test_stored_files_have_a_quota_that_deleting_frees(open_host):
    clerk = open_host(limits={"stored_file_bytes": 1500}).user()
    file = {"name": "notes.txt", "data": b64encode(b"word " * 200).decode()}
    body = {"message": "Hi", "attachments": [file]}
    id = clerk.ask(**body).id
    assert clerk.post(f"{API}/runs", json=body).status_code == 413
    clerk.delete(f"{API}/conversations/{id}").raise_for_status()
    assert clerk.post(f"{API}/runs", json=body).status_code == 200


def test_an_erased_users_agent_chat_goes_from_the_gateway_too(gateway):
    with Site(openclaw=gateway.settings) as site:
        user = site.user("gone")
        key = user.new_session()
        user.say(key, "quixotry")
        erased = site.owner.ok("DELETE", "/api/admin/users/gone")
        assert (erased["conversations"], erased["gatewaySessions"]) == (1, [])
        assert site.owner.get(f"/api/openclaw/sessions/{key}/messages").status_code == 404
    with Site(openclaw=gateway.settings, data_dir="another") as unaware:
        assert unaware.owner.messages(key) == []
