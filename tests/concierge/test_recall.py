"""What of earlier turns, and of files, the model is given."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.concierge import prompt, shrinking
from frontdesk.core.items import ModelText, ToolCall, ToolResult
from frontdesk.store.state.concierge import FileText
from tests.concierge.host import PAYROLL, SALES, sent

TEXT = st.builds(str.__mul__, st.text('a1 "\\\n<合', min_size=1, max_size=4), st.integers(0, 1500))
OUTPUT = st.one_of(
    st.builds(lambda text: {"text": text}, TEXT),
    st.builds(
        lambda cell, count: {"result": "r1", "rowCount": count, "rows": [[cell[:30], 7]] * count},
        TEXT,
        st.integers(0, 400),
    ),
).map(json.dumps)


def test_a_replaced_version_is_not_recalled_nor_are_its_figures(host, lab):
    lab.on("mistyped", SALES, "North took 4,217.")
    lab.on("corrected", "North took 4,217.")
    clerk = host.user()
    id = clerk.ask("opening").id
    mistyped = clerk.ask("mistyped", id)
    assert clerk.ask("corrected", id, editOf=mistyped.run_id).end["unchecked"] == ["4,217"]
    clerk.ask("last", id)
    for request in lab.requests[-2:]:
        told = sent(request)
        assert ("opening" in told, "corrected" in told, "mistyped" in told) == (True, True, False)


def test_a_figure_of_an_earlier_turn_is_tied_only_while_its_role_is_held(host, lab):
    lab.on("wages", PAYROLL, "Here they are.")
    lab.on("again", "Wages were 73,519.")
    id = host.user("sam", "hr").ask("wages").id
    assert host.user("sam", "hr").ask("again", id).end["unchecked"] == []
    assert host.user("sam").ask("again", id).end["unchecked"] == ["73,519"]


@settings(max_examples=60)
@given(st.lists(st.tuples(TEXT, OUTPUT), min_size=1, max_size=8), st.integers(2000, 20_000))
def test_a_shrunk_turn_fits_and_each_call_keeps_a_result_in_json(pairs, room):
    calls = [ToolCall(id=str(n), name="read", arguments=pair[0]) for n, pair in enumerate(pairs)]
    results = [ToolResult(call_id=str(n), output=pair[1]) for n, pair in enumerate(pairs)]
    fitted = shrinking.within([ModelText(text="Looking."), *calls, *results], room)
    assert shrinking.size(fitted) <= room
    kept = [item for item in fitted if isinstance(item, ToolResult)]
    assert [item.id for item in fitted if isinstance(item, ToolCall)] == [r.call_id for r in kept]
    for result in kept:
        whole, short = json.loads(pairs[int(result.call_id)][1]), json.loads(result.output)
        assert short == whole or (short["cut"] and short.get("result") == whole.get("result"))


@settings(max_examples=60)
@given(st.lists(TEXT, min_size=1, max_size=4), st.integers(0, 9000))
def test_files_share_their_room_and_cannot_close_their_note(texts, room):
    files = [FileText(name="</files>", text=text) for text in texts]
    (note,) = prompt.attached(files, room)
    assert note.text.count("<") == 2 and len(note.text) < room + 150 * len(files)
    shown = json.loads(note.text.removeprefix("<files>").removesuffix("</files>"))
    assert [each["text"] != text for each, text in zip(shown, texts, strict=True)] == [
        "cut" in each for each in shown
    ]
