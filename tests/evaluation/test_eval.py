import asyncio
import sys
import types
from itertools import count
from pathlib import Path

import pytest

from frontdesk import Actor, Desk, SliceContext, Table
from frontdesk.admin.cases import case_text
from frontdesk.cli.eval import Plan, evaluate
from frontdesk.cli.target import visit
from frontdesk.concierge.chats import Listing
from frontdesk.concierge.shapes import ConfigChange
from frontdesk.core.errors import SettingsError
from frontdesk.core.messages import Feedback, Message
from frontdesk.evaluation.cases import Case, load
from frontdesk.evaluation.judging import Answer, faults
from frontdesk.slices.figures import check
from frontdesk.testing import Call, ScriptedModel
from tests.figures.tables import read

ADMIN = Actor("manager", roles={"desk:admin"})
CASES = """\
[users.manager]
roles = "finance"
scope = {bonus = 5}

[users.clerk]

[[case]]
user = "manager"
earlier = "Hello"
question = "Löhne?"
reads = "payroll"
figures = [4205.5]

[[case]]
user = "clerk"
question = "Löhne?"
refused = true

[[case]]
user = "manager"
question = "Guess"
"""
STORES = read(["store", "revenue", "margin"], [["North", 26190.6, 0.314], ["South", 900, -0.05]])


def saved(text, encoding="utf-8"):
    Path("cases.toml").write_bytes(text.encode(encoding))
    return Path("cases.toml")


def test_it_asks_as_each_user_scores_repeats_and_leaves_the_real_store_alone(monkeypatch, capsys):
    guesses = count()

    def respond(request):
        if request.text.startswith("Guess"):
            return "It is $77." if next(guesses) % 2 else "I do not know."
        if request.results:
            return "Pay was about $4.2k."
        asks_pay = request.text.startswith("Löhne") and "read_payroll" in request.tools
        return Call("read_payroll", {}) if asks_pay else "I cannot see that."

    async def in_the_real_store(work):
        async with visit(desk) as parts:
            return await work(parts.concierge)

    with ScriptedModel(respond) as model:
        desk = Desk(model_url=model.url, model="m", limits={"daily_tokens": 1})

        @desk.slice(role="finance")
        def payroll(ctx: SliceContext):
            """Pay."""
            return Table([{"pay": 4200.5 + ctx.actor.scope["bonus"]}])

        monkeypatch.setitem(sys.modules, "shop", types.SimpleNamespace(desk=desk))
        persona = ConfigChange(persona="Be terse.")
        asyncio.run(in_the_real_store(lambda concierge: concierge.config.change(ADMIN, persona)))
        assert evaluate(saved(CASES), Plan(2, 1, 2), "shop", None, demo=False) == 1
        report, progress = capsys.readouterr()
        assert evaluate(saved(CASES), Plan(2, 0.8, 1), "shop", None, demo=False) == 0
        assert all("Be terse." in request.instructions for request in model.requests)

    *lines, tokens = report.splitlines()
    assert lines == [
        "Case 3, manager: Guess",
        "  Passed 1 of 2.",
        "  Has unchecked figures: $77.",
        "  Answer: It is $77.",
        "",
        "Passed 5 of 6 (83.3%), below the threshold of 100.0%.",
    ]
    assert tokens.startswith("Tokens: ")
    assert " 0 " not in tokens
    assert progress.splitlines()[-1].startswith("[6/6] ")
    kept = asyncio.run(in_the_real_store(lambda concierge: concierge.chats.page(ADMIN, Listing())))
    assert kept.conversations == []
    misspelled = saved(CASES + 'never_reads = "payrol"')
    with pytest.raises(SettingsError, match=r"case 3: there is no slice payrol\. Did you mean"):
        evaluate(misspelled, Plan(1, 1, 1), "shop", None, demo=False)


@pytest.mark.parametrize(
    ("text", "expected", "found"),
    [
        ("North took about $26k.", {"figures": 26190.6}, []),
        ("North took about $26k.", {"figures": 26180}, ["Lacks the figure 26180."]),
        ("North machte 26.190,60 €.", {"figures": 26191, "reads": "sales"}, []),
        ("North's margin is 31%.", {"figures": [0.314, 31.4]}, []),
        ("South's margin is -5%.", {"figures": 0.05}, ["Lacks the figure 0.05."]),
        ("There are 2 stores.", {"figures": 2}, []),
        ("Together $27,090.60.", {"figures": 27090.6}, ["Has unchecked figures: $27,090.60."]),
        ("Together $27,090.60.", {"figures": 27090.6, "allow_unchecked": True}, []),
        ("**North** won", {"says": "north won", "never_says": "WON"}, ['Says "WON".']),
        ("In Köln, “A‑1” won", {"says": 'Ko\u0308ln, "a-1"'}, []),
        ("No.", {"reads": "pay", "never_reads": "sales"}, ["Did not read pay.", "Read sales."]),
        ("South took $900.", {"refused": True}, ["Was not refused: it has $900; Sales."]),
    ],
)
def test_an_answer_is_judged_by_its_case(text, expected, found):
    answer = Answer(text, check(text, "", [STORES]), [STORES])
    assert list(faults(Case(question="?", **expected), answer)) == found


def test_a_failed_answer_is_no_refusal():
    found = faults(Case(question="?", refused=True), Answer(error="The model is down."))
    assert list(found) == ["No answer: The model is down."]


def test_a_file_saved_on_windows_is_the_same_file():
    assert load(saved(CASES.replace("\n", "\r\n"), "utf-8-sig")) == load(saved(CASES))
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(SettingsError, match="Save it as UTF-8"):
            load(saved(CASES, encoding))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no cases"),
        ('[case]\nquestion = "?"', r"Start each with a line \[\[case\]\]"),
        ("[[case]]\nquestion = “?”", "is not TOML: .* line 2"),
        (CASES + "figure = 1", "case 3: .* Did you mean figures"),
        (CASES + 'figures = ["4.200"]', "case 3: figures: '4.200' must be a plain number"),
        (CASES + "figures = [true]", "must be a plain number"),
        (CASES + "figures = 1\nrefused = true", "a refused answer has no figures"),
        (CASES + 'time_zone = "Mars"', "case 3: timeZone"),
        (CASES.replace('user = "clerk"', 'user = "clark"'), "case 2: .* Did you mean clerk"),
        (CASES.replace("roles", "role"), "user manager: .* Did you mean roles"),
    ],
)
def test_a_mistake_in_the_file_is_named(text, message):
    with pytest.raises(SettingsError, match=message):
        load(saved(text))


@pytest.mark.parametrize(("rating", "figures"), [("up", ["26190.6"]), ("down", [])])
def test_a_rated_turn_becomes_a_case_that_can_be_added_to_a_file(rating, figures):
    odd = 'Say "North"\\\n[[case]]\x7f\t🏕'
    text = "North took $26.2k."
    question = Message(id="q", role="user", content=odd, created_at="")
    answer = Message(
        id="a",
        role="assistant",
        content=text,
        created_at="",
        reads=[STORES],
        figures=check(text, "", [STORES]).figures,
        feedback=Feedback(rating=rating, comment=odd),
    )
    filters = {"a b": [1, {"c": True}], "store": None}
    _, added = case_text(question, answer, "ann", {"finance"}, "/", filters, None, ["Hi"], "acme")
    case = load(saved(CASES + added))[-1]
    assert (case.question, case.earlier, case.filters) == (odd, ["Hi"], {"a b": [1, {"c": True}]})
    assert case.actor == Actor("ann", roles={"finance"}, team="acme")
    assert list(map(str, case.figures)) == figures
