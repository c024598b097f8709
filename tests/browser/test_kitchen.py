"""The plugin, installed by its command, inside the real ClawKitchen."""

import json

import httpx
import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from frontdesk import Actor, testing
from frontdesk.core.actor import ADMIN
from tests.browser import kitchen as real_kitchen
from tests.browser.host import cookie_of, page_with
from tests.commands import frontdesk
from tests.gateway.files import attached

pytestmark = pytest.mark.kitchen

TEAMS = ("north-team", "south-team", "west-team", "empty-team", "idle-team")
FROM_TAB = {"X-Frontdesk-Tab": "1"}
READ_CONFIG = {"method": "GET", "route": "api/concierge/config"}


def install(home, host, *options):
    """In a folder that is not the server's."""
    command = ["plugin", "install", "kitchen", "--url", f"{host.url}/desk", *options]
    return frontdesk(*command, HOME=str(home))


@pytest.fixture(scope="module")
def kitchen_home(tmp_path_factory):
    return tmp_path_factory.mktemp("kitchen")


@pytest.fixture(scope="module")
def kitchen(host, kitchen_home):
    state = kitchen_home / ".openclaw"
    for team in TEAMS:
        (state / f"workspace-{team}").mkdir(parents=True)
        (state / f"workspace-{team}" / "team.json").write_text(json.dumps({"teamId": team}))
    config = {"agents": {"defaults": {"workspace": str(state / "workspace")}}}
    (state / "openclaw.json").write_text(json.dumps(config))
    options = ["--data-dir", host.desk.settings.data_dir, "--team", "north-team=default"]
    install(kitchen_home, host, *options).check_returncode()
    with real_kitchen.running(kitchen_home) as url:
        for team in TEAMS[:-1]:
            switch = {"teamId": team, "pluginId": "frontdesk", "enabled": True}
            httpx.post(f"{url}/api/teams/plugins", json=switch, timeout=60).raise_for_status()
        yield url


def as_admin_of(team, host):
    login = {"login": cookie_of(Actor("manager", team=team, roles={ADMIN}))}
    return httpx.Client(base_url=f"{host.url}/desk/api/concierge/", cookies=login)


def test_each_team_has_its_own_settings_and_conversations(kitchen, host, new_tab):
    north, south = (as_admin_of(team, host) for team in ("default", "south-team"))
    north.post("chat", json={"message": "Asked in the north"}).raise_for_status()
    south.post("chat", json={"message": "Asked in the south"}).raise_for_status()
    tab, received = new_tab(), []
    tab.page.on("requestfinished", lambda request: received.append(request))
    tab.page.goto(f"{kitchen}/teams/north-team?tab=plugins")

    expect(tab.page.get_by_text("This tab is for")).to_have_text(
        "This tab is for the Frontdesk team default."
    )
    tab.page.get_by_label("Persona").fill("Be brief.")
    tab.button("Save changes").click()
    expect(tab.page.get_by_text("The settings were saved.")).to_be_visible()
    assert [team.get("config").json()["persona"] for team in (north, south)] == ["Be brief.", None]

    tab.page.get_by_role("button", name="Conversations").click()
    expect(tab.page.locator(".grid .link")).to_have_text(["Asked in the north"])
    tab.button("Asked in the north").click()
    expect(tab.dialog).to_contain_text("You said: Asked in the north")
    tab.button("Close").click()
    assert "## User" in tab.downloaded(tab.button("Export Asked in the north").click)
    tab.button("Delete Asked in the north").click()
    tab.button("Delete").click()
    expect(tab.page.get_by_text("No conversations yet")).to_be_visible()
    assert north.get("conversations").json()["conversations"] == []

    connection = host.desk.settings.data_dir / "frontdesk/plugins/kitchen/connection.json"
    token = json.loads(connection.read_text())["token"]
    ours = [request.response().text() for request in received if "/frontdesk/" in request.url]
    assert ours
    assert token not in "".join(ours)


def test_the_tab_works_after_an_install_from_another_folder(kitchen, kitchen_home, host, new_tab):
    tab = new_tab()
    for options, said in (
        ([], "refuses the new token"),
        (["--data-dir", host.desk.settings.data_dir], "Installed in"),
    ):
        done = install(kitchen_home, host, *options)
        assert said in done.stdout + done.stderr
        tab.page.goto(f"{kitchen}/teams/north-team?tab=plugins")
        expect(tab.page.get_by_text("This tab is for")).to_contain_text("team default.")
        expect(tab.page.get_by_label("Persona")).to_be_visible()


def test_a_team_with_no_users_is_said_to_be_one(kitchen, new_tab):
    tab = new_tab()
    tab.page.goto(f"{kitchen}/teams/empty-team?tab=plugins")
    expect(tab.page.get_by_text("This tab is for")).to_contain_text("--team empty-team=default")


def test_it_speaks_the_browsers_language_loads_maths_on_demand_and_saves_a_file(
    kitchen, host, model, new_tab
):
    script = model.script("So $x^2$.\n\n```python\nimport os\n```")
    notes = "Köln".encode("cp1252")
    question = {"message": script.marker, "attachments": [attached("notes.txt", notes)]}
    as_admin_of("west-team", host).post("chat", json=question).raise_for_status()
    tab, parts = new_tab(locale="de-DE"), []
    tab.page.on("request", lambda it: "/part?" in it.url and parts.append(it.url.split("=")[1]))
    tab.page.goto(f"{kitchen}/teams/west-team?tab=plugins")
    expect(tab.page.get_by_text("Dieser Tab gilt")).to_contain_text("west-team")
    expect(tab.button("Sichern")).to_be_disabled()
    assert parts == ["de"]

    tab.page.get_by_role("button", name="Conversations").click()
    tab.button(script.marker).click()
    expect(tab.dialog.locator("msup")).to_be_visible()
    expect(tab.dialog.locator(".hljs-keyword")).to_have_text("import")
    with tab.page.expect_download() as download:
        tab.dialog.get_by_role("button", name="notes.txt").click()
    assert download.value.path().read_bytes() == notes


@pytest.mark.parametrize("name", ["nl", "/../routes", "", "../connection"])
def test_only_a_part_is_served_as_one(kitchen, name):
    reply = httpx.get(f"{kitchen}/api/plugins/frontdesk/part", params={"name": name}, timeout=60)
    assert reply.status_code == 404


def test_another_site_cannot_post_to_it(kitchen, host, new_tab):
    body = json.dumps({"persona": "Changed by a stranger."})
    call = {"method": "POST", "route": "api/concierge/config", "body": body}
    tab = new_tab()
    with testing.serve(HTMLResponse(page_with("", "")), lifespan="off") as elsewhere:
        tab.page.goto(elsewhere)
        with tab.page.expect_response("**/call?*") as answer:
            tab.page.evaluate(
                "([url, body]) => void fetch(url, { method: 'POST', mode: 'no-cors', body })",
                [f"{kitchen}/api/plugins/frontdesk/call?teamId=south-team", json.dumps(call)],
            )
    assert answer.value.status == 403
    assert as_admin_of("south-team", host).get("config").json()["persona"] is None


@pytest.mark.parametrize(
    ("team", "headers", "call", "status"),
    [
        ("south-team", FROM_TAB, READ_CONFIG, 200),
        ("south-team", {}, READ_CONFIG, 403),
        ("south-team", FROM_TAB | {"Sec-Fetch-Site": "same-site"}, READ_CONFIG, 403),
        ("south-team", FROM_TAB | {"Host": "rebound.example"}, READ_CONFIG, 403),
        ("south-team", FROM_TAB, {"method": "GET", "route": "api/admin/audit"}, 403),
        ("south-team", FROM_TAB, {"method": "POST", "route": "api/concierge/chat"}, 403),
        ("south-team", FROM_TAB, READ_CONFIG | {"route": "api/concierge/conversations/../x"}, 403),
        ("south-team", FROM_TAB, {"method": "GET", "route": "api/files/agent.a.b"}, 403),
        ("idle-team", FROM_TAB, READ_CONFIG, 403),
        ("default", FROM_TAB, READ_CONFIG, 400),
        ("", FROM_TAB, READ_CONFIG, 400),
    ],
)
def test_it_passes_on_only_the_tabs_calls_for_an_enabled_team(kitchen, team, headers, call, status):
    url = f"{kitchen}/api/plugins/frontdesk/call"
    reply = httpx.post(url, params={"teamId": team}, headers=headers, json=call, timeout=60)
    assert reply.status_code == status
