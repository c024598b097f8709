from concurrent.futures import ThreadPoolExecutor

import pytest

from frontdesk.testing import Fail
from tests.concierge.host import API, SALES


def test_settings_hold_for_one_team_and_are_audited(host, lab):
    admin = host.admin()
    admin.configure(persona="Speak like a pirate.", model="bigger")
    config = admin.configure(enabledSlices=["payroll"]).json()
    assert (config["model"], config["defaultModel"]) == ("bigger", "scripted")
    assert config == admin.read("config")

    host.user().ask("hi")
    host.user(team="rival").ask("hi")
    _, ours, theirs = lab.requests
    assert (ours.body["model"], ours.tools) == ("bigger", [])
    assert (theirs.body["model"], theirs.tools) == ("scripted", ["read_daily_sales", "compute"])
    assert ["pirate" in each.body["instructions"] for each in (ours, theirs)] == [True, False]
    assert admin.audit("settings.change")[0]["detail"] == {"slicesOff": ["daily_sales"]}

    reset = admin.configure(model=None, enabledSlices=None).json()
    assert (reset["persona"], reset["model"]) == ("Speak like a pirate.", None)
    assert len(host.user().read("slices")["slices"]) == 1


def test_only_an_admin_sees_or_changes_settings(host):
    operator = host.user("operator", "desk:operator desk:service hr")
    assert operator.get(f"{API}/config").status_code == 403
    assert operator.configure(persona="x").status_code == 403


def test_no_setting_adds_a_slice_or_a_role(host):
    admin = host.admin()
    before = admin.read("config")
    refused = admin.configure(persona="x", enabledSlices=["shell"])
    assert (refused.status_code, refused.json()["error"][:14]) == (400, "enabledSlices:")
    admin.configure(slices=[{"id": "payroll", "role": None}], roles=["hr"], modelUrl="http://x")
    assert admin.read("config") == before


@pytest.mark.parametrize(
    ("settings", "model", "status"),
    [
        ({}, "openclaw/desk", 400),
        ({"model": "openclaw/desk", "model_url": None}, "gpt", 400),
        ({"model": "openclaw/desk", "agent_allowlist": ["a"]}, "openclaw/b", 400),
        ({"model": "openclaw/desk", "agent_allowlist": ["a"]}, "openclaw/a", 200),
        ({"model": None, "model_url": None}, "openclaw/desk", 200),
    ],
)
def test_an_admin_cannot_send_data_where_the_host_does_not(open_host, settings, model, status):
    assert open_host(**settings).admin().configure(model=model).status_code == status


def test_the_audit_log_says_who_read_what(host, lab):
    lab.on("go", SALES, "Done.")
    id = host.user().ask("go").id
    (entry,) = host.admin().audit("slice.read")
    detail = {"slice": "daily_sales", "arguments": {"day": "2026-05-04"}, "conversationId": id}
    assert (entry["userId"], entry["detail"]) == ("clerk", detail)
    assert host.admin("rival").audit("slice.read") == []


def test_switched_off_the_concierge_refuses(host):
    clerk = host.user()
    answer = clerk.ask("hi")
    host.admin().post("/api/admin/features", json={"concierge": False}).raise_for_status()
    responses = [
        clerk.post(f"{API}/chat", json={"message": "hi"}),
        clerk.get(f"{API}/slices"),
        clerk.get(f"{API}/conversations"),
        clerk.get(f"{API}/conversations/{answer.id}"),
        clerk.get(f"/api/runs/{answer.run_id}/events"),
    ]
    assert {response.json()["code"] for response in responses} == {"FEATURE_DISABLED"}


def test_a_responses_server_gets_its_key_and_may_refuse_optional_fields(open_host, lab):
    refusal = Fail(400, {"error": {"param": "include"}})
    lab.default = lambda request: refusal if "include" in request.body else "Fine."
    assert open_host(model_key="the-model-key").user().ask("hi").text == "Fine."
    assert lab.requests[-1].headers["Authorization"] == "Bearer the-model-key"


def test_two_admins_changes_both_hold(open_host, database_url):
    host = open_host(database_url=database_url)
    one, two = host.admin(), host.user("second", "desk:admin")
    one.configure(switches={"payroll": False})
    assert two.configure(persona="Be brief.").json()["enabledSlices"] == ["daily_sales"]
    assert two.configure(switches={"payroll": True}).json()["enabledSlices"] is None
    details = [entry["detail"] for entry in one.audit("settings.change")]
    assert details == [
        {"slicesOn": ["payroll"]},
        {"persona": "Be brief."},
        {"slicesOff": ["payroll"]},
    ]

    with ThreadPoolExecutor(2) as pool:
        for on in [False, True] * 5:
            switches = [{"payroll": on}, {"daily_sales": on}]
            list(pool.map(lambda admin, it: admin.configure(switches=it), (one, two), switches))
            assert one.read("config")["enabledSlices"] == (None if on else [])


def test_settings_can_be_changed_while_the_concierge_is_off(host):
    admin = host.admin()
    admin.post("/api/admin/features", json={"concierge": False}).raise_for_status()
    assert admin.configure(persona="Be brief.").json() == admin.read("config")
    assert (admin.read("config")["team"], admin.read("config")["users"]) == ("acme", 1)


def test_a_model_that_the_server_does_not_have_is_not_saved(host, lab):
    unknown = Fail(404, {"error": {"code": "model_not_found", "message": "No such model."}})
    lab.default = lambda request: unknown if request.body["model"] == "biger" else "Yes."
    refused = host.admin().configure(model="biger", persona="Be brief.")
    assert (refused.status_code, refused.json()["error"][:6]) == (400, "model:")
    assert host.admin().read("config")["persona"] is None
