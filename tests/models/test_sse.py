from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.models.sse import EventParser, EventTooLarge

LINE = st.text(st.characters(exclude_characters="\r\n", codec="utf-8"), max_size=12)
NOISE = st.sampled_from([[], [": keep-alive"], ["event: x", "id: 7"], ["database: no"]])


def parse(raw, cuts):
    parser, edges = EventParser(10_000), [0, *sorted(cuts), len(raw)]
    return [data for start, end in pairwise(edges) for data in parser.feed(raw[start:end])]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    events=st.lists(st.tuples(NOISE, st.lists(LINE, min_size=1, max_size=3)), max_size=5),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    bom=st.sampled_from(["", "\ufeff"]),
    data=st.data(),
)
def test_events_survive_any_cuts_and_line_ends(events, newline, bom, data):
    lines = [
        line for noise, own in events for line in [*noise, *(f"data: {part}" for part in own), ""]
    ]
    raw = (bom + "".join(line + newline for line in lines)).encode()
    expected = ["\n".join(own).encode() for _, own in events]

    assert parse(raw, data.draw(st.lists(st.integers(0, len(raw))))) == expected
    assert parse(raw, range(len(raw))) == expected


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([b"data", b":", b" ", b"\r", b"\n", b"x", b"\xff"])), st.data())
def test_cuts_never_change_the_result_of_any_bytes(pieces, data):
    raw = b"".join(pieces)
    assert parse(raw, data.draw(st.lists(st.integers(0, len(raw))))) == parse(raw, [])


def test_only_one_space_is_dropped_and_an_unfinished_event_is_not_given():
    assert parse(b"data:a\ndata:  b\ndata\n\ndata: cut", []) == [b"a\n b\n"]


@pytest.mark.parametrize("piece", [b"x" * 60, b"data: " + b"x" * 60 + b"\n"])
def test_an_endless_event_is_refused(piece):
    parser = EventParser(100)
    parser.feed(piece)
    with pytest.raises(EventTooLarge):
        parser.feed(piece)


def test_the_limit_is_for_each_event():
    assert len(EventParser(100).feed(b"data: 0123456789\n\n" * 50)) == 50
