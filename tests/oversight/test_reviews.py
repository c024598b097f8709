import tomllib

from frontdesk.testing import Call
from tests.concierge.host import PAYROLL, SALES


def rate(user, answer, **feedback):
    return user.post(f"/api/runs/{answer.run_id}/feedback", json=feedback)


def reviews(user, **query):
    return user.get("/api/admin/reviews", params=query).raise_for_status().json()


def test_ratings_unchecked_figures_and_failed_reads_are_listed(host, lab):
    host.desk.slice(id="broken")(lambda: 1 / 0)
    lab.on("right", SALES, "North took 4,217.")
    lab.on("wrong", SALES, "North took 9,999.")
    lab.on("broken", Call("read_broken"), "I cannot say.")
    clerk, auditor = host.user(), host.user("ada", "desk:admin desk:auditor")
    right, wrong, broken, _ = map(clerk.ask, ("right", "wrong", "broken", "right again"))
    comment = "Thanks, sk-" + "a1B2" * 8
    assert rate(clerk, right, rating="down").status_code == 200
    assert (
        rate(clerk, right, rating="up", comment=comment).json()["comment"] == "Thanks, [redacted]"
    )
    rate(clerk, wrong, rating="down")

    listed = {each["runId"]: each["reasons"] for each in reviews(auditor)["reviews"]}
    assert listed == {
        right.run_id: ["up"],
        wrong.run_id: ["down", "unchecked"],
        broken.run_id: ["failedRead"],
    }
    first = reviews(auditor, limit=2)
    pages = first["reviews"] + reviews(auditor, cursor=first["nextCursor"])["reviews"]
    assert [each["runId"] for each in pages] == list(listed)
    (liked,) = reviews(auditor, kind="up")["reviews"]
    assert (liked["userName"], liked["answer"]["content"]) == ("Clerk", "North took 4,217.")
    assert liked["answer"]["feedback"] == clerk.messages(right.id)[1]["feedback"]
    assert reviews(host.admin("rival"))["reviews"] == []
    case = tomllib.loads(auditor.get(f"/api/admin/reviews/{right.run_id}/case").text)
    assert "right" in str(case)

    for answer in (right, wrong):
        clerk.delete(f"/api/runs/{answer.run_id}/feedback").raise_for_status()
    assert [each["reasons"] for each in reviews(auditor)["reviews"]] == [
        ["unchecked"],
        ["failedRead"],
    ]
    assert clerk.messages(right.id)[1]["feedback"] is None


def test_a_figure_opens_its_table_for_those_who_may_read_the_answer(open_host, lab):
    host = open_host()
    lab.on("first", PAYROLL, "Wages were 73,519, not 9,999.")
    lab.on("again", "As I said, 73,519.")
    clerk, auditor = host.user(roles="hr"), host.user("ada", "desk:admin desk:auditor hr")
    first = clerk.ask("first")
    again = clerk.ask("again", first.id)

    def figure(user, answer, index=0):
        return user.get(f"/api/admin/reviews/{answer.run_id}/figures/{index}")

    for answer in (first, again):
        assert figure(auditor, answer).json()["table"]["rows"] == [[73519]]
    assert [each["detail"]["what"] for each in auditor.audit("conversation.read")] == ["table"] * 2
    assert [figure(auditor, first, index).status_code for index in (1, 2, -1)] == [404, 404, 400]
    refused = [
        host.user("admin", "desk:admin hr"),
        host.user("bea", "desk:admin desk:auditor"),
        host.user("ada", "desk:admin desk:auditor hr", team="rival"),
        clerk,
    ]
    assert [figure(user, first).status_code for user in refused] == [404, 404, 404, 403]
    auditor.configure(switches={"payroll": False}).raise_for_status()
    assert figure(auditor, first).json()["table"] is None


def test_only_the_asker_rates(open_host):
    host = open_host()
    answer = host.user().ask("hello")
    statuses = [
        rate(user, answer, rating=rating).status_code
        for user, rating in [(host.user("other"), "up"), (host.admin(), "up"), (host.user(), "meh")]
    ]
    assert statuses == [404, 403, 400]
