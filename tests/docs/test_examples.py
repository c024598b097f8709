"""The code in the docs, run as it is written."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi import FastAPI

from frontdesk import Actor, Desk, testing
from frontdesk.testing import Call, programs
from tests.commands import gateway_variables, model_variables
from tests.docs.pages import PAGES, examples
from tests.site import SECRET, Caller, Site, frames


def run(name, **given):
    exec("\n".join(examples(name, "python")), given)
    return SimpleNamespace(**given)


def node(source, **variables):
    Path("node_modules").symlink_to(programs.openclaw_modules())
    Path("example.mjs").write_text(source)
    command = [programs.node(), "example.mjs"]
    return subprocess.check_output(command, env=os.environ | variables, text=True)


@pytest.mark.parametrize("file", [file for file in PAGES if examples(file, "toml")], ids=str)
def test_settings_load(file):
    defaults = Desk().settings
    for example in examples(file, "toml"):
        Path("frontdesk.toml").write_text(example)
        assert Desk().settings != defaults


def test_the_readmes_host(model, monkeypatch):
    async def my_login(request):
        return SimpleNamespace(id=7, groups=["finance"], company="acme")

    with closing(sqlite3.connect("shop.sqlite")) as shop, shop:
        shop.execute("CREATE TABLE sales (company TEXT, day DATE, store TEXT, price INTEGER)")
        sales = [("acme", 4000), ("acme", 217), ("rival", 99)]
        shop.executemany("INSERT INTO sales VALUES (?, '2026-05-04', 'North', ?)", sales)
    for name, value in model_variables(model).items():
        monkeypatch.setenv(name, value)
    app = run("README.md", app=FastAPI(), my_login=my_login).app
    script = model.script(Call("read_sales", {"select": ["sum(price)"]}), "It was 4,217.")
    with testing.serve(app) as url, Caller(url, None) as user:
        assert user.get("/desk/embed.js").is_success
        answer = user.post("/desk/api/concierge/chat", json={"message": script.marker})
    assert list(frames(answer))[-1][1]["sources"][0]["figures"] == ["4,217"]


def test_slices():
    assert [each.id for each in run("docs/slices.md").desk.slices] == ["daily_sales", "open_orders"]


def test_mounting():
    with testing.serve(run("docs/deployment.md").app) as url, Caller(url, None) as probe:
        assert probe.get("/desk/readyz").is_success


def test_a_hosts_login():
    desk = run("docs/sign-in.md").desk

    async def with_session(scope, receive, send):
        user = {"id": 7, "groups": ["desk:admin"], "company": "north"}
        await desk(scope | {"session": {"user": user}}, receive, send)

    with testing.serve(with_session) as url, Caller(url, None) as user:
        me = user.ok("GET", "/api/me")
    assert (me["id"], me["team"], me["admin"]) == ("7", "north", True)


async def test_an_agent_from_python(gateway, monkeypatch, capsys):
    for name, value in gateway_variables(gateway).items():
        monkeypatch.setenv(name, value)
    example = run("docs/agents.md")
    async with example.desk.lifespan():
        await example.greet(Actor("ann"))
    assert capsys.readouterr().out == "You said: Hello"


def test_a_token_and_a_chat_from_another_language(gateway):
    (signing,), (chatting,) = (examples(f"docs/{name}.md", "js") for name in ("sign-in", "socket"))
    source = f'{signing}\nprocess.env.USER_TOKEN = deskToken("42");\n{chatting}'
    with Site(openclaw=gateway.settings) as site:
        said = node(source, FRONTDESK_JWT_SECRET=SECRET, DESK_URL=f"ws{site.url[4:]}/ws")
        assert len(site.user("42").rpc("currychat.sessions.list")["sessions"]) == 1
    assert said == "You said: Hello"
