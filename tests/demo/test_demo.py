import json
import os
import re
import sys
from contextlib import contextmanager
from html import unescape
from pathlib import Path

import pytest

from frontdesk.cli.eval import Plan, evaluate
from frontdesk.demo import stage
from frontdesk.demo.pages import PAGES
from frontdesk.demo.stand_in import stand_in
from frontdesk.testing import MissingProgram, ScriptedModel, serve, wait_until
from frontdesk.testing.process import Child
from tests.concierge.host import API, User, sent


@contextmanager
def visiting(url):
    with User(base_url=f"{url}/desk", timeout=120, follow_redirects=True) as user:
        user.shop = url
        yield user


@contextmanager
def without_node(monkeypatch):
    def no_gateway(*_):
        raise MissingProgram("Install Node 26.")

    monkeypatch.setattr(stage, "ScratchGateway", no_gateway)
    with stage.staged("http://127.0.0.1:1") as demo, serve(demo.app) as url, visiting(url) as user:
        user.get(f"{url}/?token={demo.token}").raise_for_status()
        yield user


@pytest.fixture
def user(monkeypatch):
    with without_node(monkeypatch) as user:
        yield user


def become(user, name):
    return user.post(f"{user.shop}/users/{name}").raise_for_status()


def shown(user, href):
    """The texts of a page of the shop."""
    page = user.get(user.shop + href).raise_for_status().text
    return re.sub(r"<[^>]*>", " ", page.partition("<main>")[2])


def ask_the_agent(user, message):
    def call(method, **params):
        return user.post(f"/api/rpc/{method}", json=params).raise_for_status().json()

    session = call("currychat.sessions.create", agentId="desk")["session"]
    return user.follow(
        call("chat.send", sessionKey=session["sessionKey"], message=message)["runId"]
    )


def assert_checked_and_on_its_page(user, answer):
    assert answer.end["unchecked"] == []
    written = re.findall(r"\$[\d,.]*\d", answer.text)
    tied = [figure for source in answer.end["sources"] for figure in source["figures"]]
    assert tied
    assert set(written) <= set(tied)
    for source in answer.end["sources"]:
        on_the_page = re.findall(r"\$?\d(?:[\d,.]*\d)?%?", shown(user, source["href"]))
        assert set(source["figures"]) <= set(on_the_page), source["href"]


def test_a_manager_gets_cited_payroll_and_a_clerk_no_trace_of_it(monkeypatch):
    question = "What did we pay our staff last month?"
    with ScriptedModel(stand_in) as model:
        monkeypatch.setenv("FRONTDESK_MODEL_URL", model.url)
        with without_node(monkeypatch) as user:
            assert user.get("/api/me").json()["notice"] is None
            answer = user.ask(question)
            assert_checked_and_on_its_page(user, answer)
            assert [read["id"] for read in answer.all("slice")] == ["payroll", "compute"]
            user.archive(answer.id).raise_for_status()
            wait_until(lambda: user.read(f"conversations/{answer.id}")["summary"])

            become(user, "clerk")
            model.requests.clear()
            assert user.ask(question).end["sources"] == []
            (request,) = model.requests
            pay = answer.end["sources"][0]["figures"]
            assert not any(trace in sent(request).lower() for trace in ["payroll", *pay])
            assert user.get(f"{user.shop}/payroll").status_code == 403


def test_every_figure_is_tied_and_stands_on_the_page_that_its_source_opens(user):
    me = user.get("/api/me").json()
    assert "stand-in" in me["notice"]
    asked = [user.ask(question) for question in me["suggestions"]]
    asked.append(user.ask("What were sales in Old Town and Harbour in the last 9 days?"))
    for path in PAGES:
        page = user.get(user.shop + path, params={"days": 7, "store": "Riverside"}).text
        filters = json.loads(unescape(re.search(r'filters="(.*?)"', page)[1]))
        asked.append(user.ask("What stands out here?", route=path, filters=filters))
    for answer in asked:
        assert_checked_and_on_its_page(user, answer)
    cited = {answer.end["sources"][0]["id"] for answer in asked}
    assert cited == {each["id"] for each in user.read("slices")["slices"]}


def test_the_pages_and_the_concierge_agree_on_the_users_day(user):
    # These two zones are never on the same day.
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        user.cookies.set("shop_zone", zone)
        answer = user.ask("What were sales in the last 7 days?", timeZone=zone)
        total = answer.end["figures"][0]["text"]
        assert total in shown(user, "/sales?days=7")
        assert_checked_and_on_its_page(user, user.ask("How is today going?", timeZone=zone))


def test_a_clerk_sees_one_store_and_an_odd_address_still_opens(user):
    assert "Harbour" not in become(user, "clerk").text
    read, _ = user.ask("How did each store do last week?").all("slice")
    assert [row[0] for row in read["table"]["rows"]] == ["Riverside"]
    assert user.ask("What were sales in Harbour?").all("slice")[0]["table"]["rows"] == []
    assert "$0.00" in shown(user, "/sales?store=Harbour")
    for query in (
        "from=0001-01-01&to=0001-01-02",
        "from=x&days=y",
        "from=9999-12-31&to=2026-01-01",
    ):
        assert "Revenue" in shown(user, f"/sales?{query}")


def test_the_shops_own_cases_pass(capsys):
    assert evaluate(None, Plan(repeat=1, threshold=1, jobs=7), None, None, demo=True) == 0
    assert "Passed 7 of 7" in capsys.readouterr().out


def test_nothing_opens_without_the_link(user):
    cross_site = user.post(f"{user.shop}/users/clerk", headers={"Sec-Fetch-Site": "same-site"})
    user.cookies.clear()
    refused = [
        cross_site,
        user.get(f"{user.shop}/?token=wrong"),
        user.post(f"{user.shop}/users/manager"),
        user.get(f"{API}/slices"),
    ]
    assert {response.status_code for response in refused} == {401}


def test_without_node_it_says_what_to_install_and_goes_on(capsys, monkeypatch):
    with without_node(monkeypatch) as user:
        assert user.get("/api/openclaw/status").json()["configured"] is False
    assert "Install Node 26." in capsys.readouterr().err


@pytest.mark.restarts
def test_the_command_has_its_own_gateway_and_leaves_nothing_behind(home):
    stage.ScratchGateway("http://127.0.0.1:1").close()  # Installs OpenClaw, or skips the test.
    log, scratch = Path("demo.log"), Path("tmp").absolute()
    scratch.mkdir()
    command = [sys.executable, "-m", "frontdesk", "demo", "--port", "0"]
    demo = Child(command, log, env=os.environ | {"TMPDIR": str(scratch)})
    try:
        link = wait_until(lambda: re.search(r"(http://\S+)/\?token=\S+\n", log.read_text()), 180)
        with visiting(link[1]) as user:
            user.get(link[0].strip()).raise_for_status()
            body = {"message": "Hello there"}
            reply = user.post("/api/openclaw/sessions/main/messages", json=body).raise_for_status()
            assert "> Hello there" in reply.json()["message"]["content"]

            become(user, "clerk")
            answer = ask_the_agent(user, "How did each store do last week?")
            assert "Riverside" in answer.text
            assert "Harbour" not in json.dumps(answer.events)
            assert_checked_and_on_its_page(user, answer)
            assert "cannot see" in ask_the_agent(user, "What was payroll last month?").text
    finally:
        demo.stop()
    assert demo.process.returncode == 0
    assert sorted(Path().iterdir()) == [log, Path("home"), Path("tmp")]
    assert [*scratch.iterdir(), *home.iterdir()] == []
