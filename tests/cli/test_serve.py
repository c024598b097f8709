import signal
import socket
from pathlib import Path

import httpx
import psutil
import pytest

from frontdesk.cli.listening import accepts
from frontdesk.testing import Hold, wait_until
from tests.commands import forked, model_variables, serving

SHOP = """
import os
from frontdesk import Actor, Desk

desk = Desk(authenticate=lambda request: Actor("clerk", name=f"Worker {os.getpid()}"))
fixed = Desk(data_dir="elsewhere")
"""


def test_the_printed_link_signs_the_owner_in_and_stays_out_of_the_log():
    with serving("serve", "--data-dir", "kept") as served, httpx.Client() as browser:
        assert browser.get(f"{served.url}/api/me").status_code == 401
        assert browser.get(f"{served.url}/?token={served.token}").is_redirect
        assert browser.get(f"{served.url}/api/me").status_code == 200
    assert served.url.startswith("http://127.0.0.1:")
    assert served.child.log.read_text().count(served.token) == 1
    assert Path("kept/frontdesk/token").read_text().strip() == served.token
    assert not Path("data").exists()


def test_on_a_machine_with_openclaw_it_needs_no_settings(gateway):
    with serving("serve", HOME=str(gateway.home)) as served:
        headers = {"Authorization": f"Bearer {served.token}"}
        status = httpx.get(f"{served.url}/api/openclaw/status", headers=headers, timeout=60)
    assert status.json()["reachable"] is True
    assert gateway.token not in served.child.log.read_text()


def test_a_token_of_ones_own_is_not_printed():
    with serving("serve", FRONTDESK_TOKEN="own-token-0123456789") as served:
        assert "own-token" not in served.child.log.read_text()


def test_a_forwarded_address_is_not_believed():
    Path("frontdesk.toml").write_text('[proxy]\naddresses = ["192.0.2.1"]\nuser_header = "X-User"')
    with serving("serve") as served:
        headers = {"X-User": "manager", "X-Forwarded-For": "192.0.2.1"}
        assert httpx.get(f"{served.url}/api/me", headers=headers).status_code == 401


def test_workers_serve_the_hosts_desk_and_end_together():
    Path("shop.py").write_text(SHOP)
    with serving("serve", "shop:desk", "--workers", "2", "--data-dir", "kept") as served:
        answers = set()

        def both_have_answered():
            answers.add(httpx.get(f"{served.url}/api/me").raise_for_status().text)
            return len(answers) == 2

        wait_until(both_have_answered)
        workers = psutil.Process(served.child.process.pid).children()
        served.child.process.terminate()
        assert psutil.wait_procs(workers, timeout=60)[1] == []
    assert not Path("data").exists()


def test_an_answer_under_way_outlives_sigterm(model):
    hold = Hold()
    script = model.script("Before. ", hold, "After.")
    with serving("serve", **model_variables(model)) as served:
        headers, question = {"Authorization": f"Bearer {served.token}"}, {"message": script.marker}
        url = f"{served.url}/api/concierge"
        with httpx.stream("POST", f"{url}/chat", headers=headers, json=question, timeout=60) as sse:
            wait_until(lambda: hold.reached)
            served.child.process.send_signal(signal.SIGTERM)
            wait_until(lambda: not accepts("127.0.0.1", sse.url.port))
            hold.release()
            assert b"After." in sse.read()
            assert b'"type":"done"' in sse.content
        served.child.process.wait(60)
    assert "Traceback" not in served.child.log.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent:desk"], "There is no module absent"),
        (["shop:absent"], "The module shop has no absent"),
        (["shop:os"], "shop:os is a module, not a Desk"),
        (["shop.py:fixed", "--data-dir", "here"], "sets its own data_dir"),
        (["--data-dir", "shop.py"], "data_dir: cannot write"),
        (["--data-dir", "shop.py", "--workers", "2"], "data_dir: cannot write"),
    ],
)
def test_a_mistake_ends_it_with_a_plain_message(arguments, message):
    Path("shop.py").write_text(SHOP)
    done = forked("serve", *arguments, "--port", "0")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("command", ["serve", "demo"])
def test_a_busy_port_is_named(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = forked(command, "--port", str(taken.getsockname()[1]))
    assert done.returncode == 1
    assert "Choose another --host or --port" in done.stderr
