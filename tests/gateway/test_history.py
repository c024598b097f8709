"""Paging through a transcript far longer than a test could make in the real gateway."""

from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.gateway.history import History


class Transcript:
    """Counts offsets from its end, as the gateway does, and grows between calls."""

    def __init__(self, turns, most_rows, growth):
        self.rows, self.served, self._most_rows, self._growth = [], 0, most_rows, growth
        self.add(turns)

    def add(self, turns):
        for _ in range(turns):
            seq = len(self.rows) + 1
            turn = [{"role": "user", "content": f"Question {seq}"}]
            turn += [{"role": "toolResult", "toolCallId": "a", "content": "Result"}] * (seq % 3)
            turn += [{"role": "assistant", "content": f"Answer {seq}", "stopReason": "stop"}]
            self.rows += [row | {"__openclaw": {"seq": seq + n}} for n, row in enumerate(turn)]

    async def invoke(self, _tool, *, limit, offset, **_):
        total = len(self.rows)
        end = max(0, total - offset)
        start = max(0, end - min(limit, self._most_rows))
        rows = self.rows[start:end]
        self.served += len(rows)
        self.add(self._growth)
        more = {"hasMore": start > 0, "nextOffset": total - start}
        return {"messages": rows, "totalMessages": total, **more}


async def walk(history, limit):
    page = await history.page(limit)
    entries = page.entries
    while page.older:
        page = await history.page(limit, page.entries[0].seq)
        entries = page.entries + entries
    return [entry.text() for entry in entries]


def spoken(rows):
    return [row["content"] for row in rows if row["role"] != "toolResult"]


async def test_5000_messages_give_a_small_first_page_and_all_can_be_reached():
    transcript = Transcript(2_500, 1_000, 0)
    history = History(transcript, "key")
    assert len((await history.page(50)).entries) == 50
    assert transcript.served < 200
    assert await walk(history, 200) == spoken(transcript.rows)


@settings(max_examples=60)
@given(st.integers(1, 40), st.integers(1, 15), st.integers(9, 30), st.integers(0, 2))
async def test_no_message_is_skipped_or_repeated_while_the_session_grows(
    turns, limit, most_rows, growth
):
    transcript = Transcript(turns, most_rows, growth)
    expected = spoken(transcript.rows)
    assert await walk(History(transcript, "key"), limit) == expected
