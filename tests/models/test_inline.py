from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.models.inline import AnswerFilter

CALL = '{"name": "read_sales", "arguments": {}}'
PARTS = ["<think>", "</think>", "<tool_call>", CALL, "<", "[", "`", " ", "\n", "a", "<thi", "{"]


def heard(pieces):
    """What a user is left with, and whether a call was written."""
    answer_filter = AnswerFilter()
    shown = ""
    for piece in pieces:
        text = answer_filter.feed(piece)
        shown = text if answer_filter.retracted else shown + text
        answer_filter.retracted = False
    if answer_filter.wrote_call(["read_sales"]):
        return shown, True
    return shown + answer_filter.rest(), False


@pytest.mark.parametrize(
    ("text", "shown", "is_call"),
    [
        ("\n<think>\n\n</think>\n\nYes.", "Yes.", False),
        (f"<think>I could <tool_call>{CALL}</think>No.", "No.", False),
        ("<thought>a</thought> <thinking>b</thinking>Yes.", "Yes.", False),
        ("[THINK]a[/THINK]Yes.", "Yes.", False),
        ("<think>Never closed", "", False),
        ("Well, then.\n</think>\nYes.", "Yes.", False),
        (f"<tool_call>{CALL}</tool_call>", "", True),
        ("One moment.\n<tool_call>read_sales\n<arg_key>a</arg_key>", "One moment.\n", True),
        ("<function=read_sales>\n</function>", "", True),
        ("[TOOL_CALLS]read_sales[ARGS]{}", "", True),
        (f"<|python_tag|>{CALL}", "", True),
    ],
)
def test_thoughts_and_calls_are_kept_from_the_user(text, shown, is_call):
    assert heard([text]) == heard(text) == (shown, is_call)


@pytest.mark.parametrize(
    "text",
    [
        "1 < 2, and [a link](/x) <b>",
        "The ticket says that <think> and </think> show up.",
        "It ends with </think> there.",
        f"```\n<tool_call>{CALL}</tool_call>\n```",
        "A `<tool_call>` tag wraps read_sales.",
        "The ticket mentions <tool_call> tags.",
        '{"name": "Ada", "parameters": 3}',
        "It ends in <",
    ],
)
def test_other_text_stays_as_it_is(text):
    assert heard([text]) == heard(text) == (text, False)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join), st.data())
def test_cuts_never_change_the_result(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    assert heard(pieces) == heard([text])
