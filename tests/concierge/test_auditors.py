"""Another person's answer that drew on data needs desk:auditor and the roles of its slices."""

import pytest

from frontdesk.concierge.prompt import SUMMARY_RULES
from frontdesk.testing import Call, Hold, wait_until
from tests.concierge.host import API, PAYROLL, SALES

WAGES = "73519"
AUDITOR = "desk:admin desk:auditor"
READERS = {
    "desk:admin": ["Welcome"],
    "desk:admin hr": ["Welcome"],
    AUDITOR: ["Welcome", "4217"],
    f"{AUDITOR} hr": ["Welcome", "4217", WAGES],
}


@pytest.fixture
def host(open_host, database_url):
    return open_host(database_url=database_url)


def shown(text):
    return [word for word in ("Welcome", "4217", WAGES) if word in text]


def test_every_way_to_an_answer_keeps_to_the_readers_roles(host, lab):
    lab.on("greeting", "Welcome.")
    lab.on("takings", SALES, "Turnover was 4217.")
    lab.on("costs", PAYROLL, f"Salaries are {WAGES}.")
    lab.on("repeat", f"As I said, {WAGES}.")
    sam = host.user("sam", "hr")
    id = sam.ask("greeting").id
    turns = [sam.ask(question, id) for question in ("takings", "costs", "repeat")]
    for turn in turns:
        sam.post(f"/api/runs/{turn.run_id}/feedback", json={"rating": "down"}).raise_for_status()
    lab.on("greeting", f"They asked about {WAGES}.")
    sam.summarize(id)
    assert lab.requests[-1].body["instructions"] == SUMMARY_RULES

    for roles, visible in READERS.items():
        reader = host.user("reader", roles)
        for path in ("", "/export?format=json", "/export?format=markdown"):
            text = reader.get(f"{API}/conversations/{id}{path}").raise_for_status().text
            assert shown(text) == visible, (roles, path)
            assert "costs" in text
        paths = [f"/api/runs/{turn.run_id}/events" for turn in turns]
        paths += [f"/api/admin/reviews/{turn.run_id}/case" for turn in turns]
        paths += [
            f"/api/runs/{turn.run_id}/tables/{read['readId']}"
            for turn in turns
            for read in turn.all("slice")
        ]
        paths += ["/api/admin/reviews", "/api/admin/audit", f"{API}/conversations?all=true"]
        rest = [reader.get(path).text for path in paths] + [reader.archive(id).text]
        assert shown("".join(rest)) == visible[1:], roles
        hidden = [message["hidden"] for message in reader.messages(id)[1::2]]
        assert hidden == [False, "4217" not in visible, *[WAGES not in visible] * 2]
        assert reader.read(f"conversations/{id}")["summaryHidden"] == (WAGES not in visible)


def test_search_matches_only_what_the_searcher_may_read(host, lab):
    lab.on("greeting", "Welcome.")
    lab.on("takings", SALES, "Turnover was 4217.")
    lab.on("costs", PAYROLL, f"Salaries are {WAGES}.")
    sam = host.user("sam", "hr")
    ids = dict(
        zip(
            READERS[f"{AUDITOR} hr"],
            (sam.ask(it).id for it in ("greeting", "takings", "costs")),
            strict=True,
        )
    )

    assert sam.found(q=f"costs {WAGES}") == [ids[WAGES]]
    for roles, visible in READERS.items():
        reader = host.user("reader", roles)
        for whose in ({"all": True}, {"userId": "sam"}):
            for word, id in ids.items():
                for words in (word, word[:3]):
                    assert reader.found(q=words, **whose) == [id] * (word in visible), roles
            assert reader.found(q="costs", **whose) == [ids[WAGES]]
            assert reader.found(q="costs salaries", **whose) == [ids[WAGES]] * (WAGES in visible)
    assert host.user("sam", "desk:admin").found(q="salaries", all=True) == [ids[WAGES]]


def test_an_answer_under_way_is_shown_to_others_once_it_is_known_what_it_drew_on(open_host, lab):
    host = open_host()
    for steps, told in [(["Welcome. "], "Welcome. "), ([PAYROLL, f"{WAGES} "], "")]:
        hold = Hold()
        run = host.user("sam", "hr").begin(lab.script(*steps, hold).marker)
        id = run["conversationId"]
        wait_until(lambda id=id: host.user("sam", "hr").messages(id)[1]["content"])
        assert host.admin().messages(id)[1]["content"] == ""
        with host.admin().stream("GET", f"/api/runs/{run['runId']}/events") as stream:
            hold.release()
            assert shown(stream.read().decode()) == shown(told)


def test_each_read_of_someone_elses_conversation_is_audited(open_host, lab):
    host = open_host()
    lab.on("go", SALES, "Done.")
    answer = host.user("sam").ask("go")
    auditor = host.user("ada", AUDITOR)
    paths = [
        f"{API}/conversations/{answer.id}",
        f"{API}/conversations/{answer.id}/export",
        f"/api/runs/{answer.run_id}/events",
        f"/api/runs/{answer.run_id}/tables/{answer.all('slice')[0]['readId']}",
    ]
    for user in (host.user("sam"), auditor):
        for path in paths:
            user.get(path).raise_for_status()
    entries = auditor.audit("conversation.read")[::-1]
    assert [entry["detail"]["what"] for entry in entries] == [
        "conversation",
        "export",
        "reply",
        "table",
    ]
    assert {(e["userName"], e["detail"]["owner"]) for e in entries} == {("Ada", "sam")}


def test_arguments_that_may_repeat_data_are_audited_as_an_answer_is(open_host, lab):
    host = open_host()
    compute = Call("compute", {"from": "r1", "select": ["wages"], "where": f"wages = {WAGES}"})
    lab.on("go", SALES, PAYROLL, compute, Call(SALES.name, {"day": "7351-09-01"}), "Done.")
    host.user("sam", "hr").ask("go")
    told = host.admin().get("/api/admin/audit").text
    assert ("2026-05-04" in told, "7351" in told) == (True, False)
    assert "7351" in host.user("ada", f"{AUDITOR} hr").get("/api/admin/audit").text
