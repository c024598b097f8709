from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_jsonable_python

from frontdesk.core.events import Delta, Done, Tool
from frontdesk.runs import Follower, View
from frontdesk.runs.feed import Feed
from frontdesk.store.records import Conversation, Run
from tests.runs.cluster import text_of

STEPS = st.lists(
    st.tuples(
        st.sampled_from(["text", "text", "mark", "replace"]), st.text(max_size=5), st.booleans()
    )
)


def new_feed(local=True):
    conversation = Conversation("concierge", "team", "user", "Title")
    return Feed(Run(conversation.id, "team", "user", "hello"), conversation, local=local)


def play(feed, index, kind, text):
    if kind == "text":
        feed.append(text)
    elif kind == "mark":
        feed.add(Tool(id=str(index), name=text, status="done"))
    else:
        feed.restart(f"e{index}", text, feed.marks)


def drain(follower):
    return [(str(at), event) for batch in iter(follower.take, []) for at, event in batch]


def tools_of(seen):
    tools = []
    for event in seen:
        if event.type == "snapshot":
            tools = list(event.marks)
        elif event.type == "tool":
            tools.append(event)
    return tools


@given(STEPS, st.randoms())
def test_a_follower_that_drops_at_any_event_ends_with_the_whole_reply(steps, random):
    feed, seen, cursor = new_feed(), [], None
    for index, (kind, text, reads) in enumerate(steps):
        play(feed, index, kind, text)
        if reads:
            pairs = drain(Follower(feed, View(), cursor))
            for cursor, event in pairs[: random.randint(0, len(pairs))]:  # noqa: B007
                seen.append(event)
    feed.end(Done())
    seen += [event for _, event in drain(Follower(feed, View(), cursor))]

    assert text_of(seen) == feed.text()
    assert tools_of(seen) == [mark for _, mark in feed.marks]
    assert [event.type for event in seen if event.type in ("start", "done")] == ["start", "done"]


@given(STEPS)
def test_a_mirror_catches_up_from_chunks_that_overlap(steps):
    feed, mirror, stored = new_feed(), new_feed(local=False), (0, 0)
    for index, (kind, text, acknowledged) in enumerate(steps):
        play(feed, index, kind, text)
        stored = (0, 0) if kind == "replace" else stored
        chunk = feed.chunk(*stored)
        mirror.absorb(feed.epoch, [chunk._replace(marks=to_jsonable_python(chunk.marks))])
        stored = (feed.chars, len(feed.marks)) if acknowledged else stored
        assert (mirror.text(), mirror.marks) == (feed.text(), feed.marks)


@given(st.text() | st.from_regex(r"0\.\d{1,12}\.\d{1,2}(\.end)?", fullmatch=True))
def test_any_cursor_gives_a_true_tail_or_a_snapshot(cursor):
    feed = new_feed()
    feed.append("abcdef")
    feed.end(Done())
    seen = [event for _, event in drain(Follower(feed, View(), cursor))]
    if seen and isinstance(seen[0], Delta):
        assert text_of(seen) == "abcdef"[int(cursor.split(".")[1]) :]
    elif len(seen) > 1:
        assert text_of(seen) == "abcdef"
    else:
        assert int(cursor.split(".")[1]) == 6


def test_nothing_follows_the_outcome():
    feed = new_feed()
    feed.append("x" * 200_000)
    feed.end(Done())
    pairs = drain(Follower(feed, View()))
    assert max(len(event.text) for _, event in pairs if event.type == "delta") <= 65_536
    assert drain(Follower(feed, View(), pairs[-1][0])) == []
