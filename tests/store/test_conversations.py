from unittest.mock import Mock

import pytest
from sqlalchemy import insert

from frontdesk.core.errors import Invalid
from frontdesk.store import conversations, erasure, search, summaries, tables
from frontdesk.store.conversations import Filter
from frontdesk.store.records import Conversation, Run, row_of


def store(connection, text="", user="alice", team="t", **fields):
    conversation = Conversation("concierge", team, user, "Untitled", **fields)
    conversations.add(connection, conversation)
    search.add(connection, conversation, search.Said(text))
    return conversation.id


async def listed(database, user="alice", limit=2, **wanted):
    ids, cursor = [], None
    while True:
        asked = Filter("concierge", "t", user, **wanted)
        found, cursor = await database.read(conversations.page, asked, limit, cursor)
        ids += [conversation.id for conversation in found]
        if not cursor:
            return ids


async def test_pages_hold_each_of_a_users_conversations_once_newest_first(database):
    made = [
        await database.write(store, "word", id=f"{n:02x}", updated_at=n // 3, status=status)
        for n, status in enumerate(["active", "archived", "active"] * 3)
    ]
    bobs = await database.write(store, "word", user="bob")
    await database.write(store, "word", team="other")

    assert await listed(database) == await listed(database, words="word") == made[::-1]
    assert await listed(database, status="archived") == made[1::3][::-1]
    assert await listed(database, status="archived", words="word") == made[1::3][::-1]
    assert await listed(database, user=None, words="word") == [bobs, *made[::-1]]
    with pytest.raises(Invalid, match="cursor"):
        await database.read(conversations.page, Filter("concierge", "t", None), 1, "1 OR 1")


async def test_erasing_the_old_turns_of_a_long_conversation_indexes_the_rest_once(
    database, monkeypatch
):
    id = await database.write(store, "word0")
    runs = [
        row_of(Run(id, "t", "alice", f"word{n}", seq=n + 1, follows=n, created_at=n))
        for n in range(50)
    ]
    await database.write(lambda connection: connection.execute(insert(tables.runs), runs))
    document = Mock(wraps=search.document)
    monkeypatch.setattr(search, "document", document)

    await database.write(erasure.some_conversations, erasure.Scope("t", before=1))

    assert document.call_count <= 2  # Once more for its new title.
    found = [await listed(database, words=word) for word in ("word0", "word1", "word49")]
    assert found == [[], [id], [id]]


def test_no_word_of_a_long_text_is_cut_in_two():
    words = ["revenue", "Cafe\u0301", "東京都の売上", "Выручка"] * 5_000
    each = [term for word in words for term in search.terms(word)]
    assert list(search.terms(" ".join(words))) == each


async def test_search_finds_words_in_any_script(database):
    text = "Café Straße revenue_total O'Brien 4,217 東京都の売上 Выручка 매출보고 ยอดขาย ＡＢＣ"
    found = await database.write(store, text)
    await database.write(store, "nothing of the kind")
    for words in [
        *text.split(),
        "CAFE",
        "strasse",
        "reven",
        "京都",
        "売",
        "выручка",
        "매출",
        "abc",
    ]:
        assert await listed(database, words=words) == [found], words
    for words in ["cafe missing", "京東", '"', "*", "' | 'cafe", "NOT cafe", "§", "\\"]:
        assert await listed(database, words=words) == ([found] if "|" in words else []), words


async def test_search_keeps_earlier_turns_and_forgets_deleted_conversations(database):
    found = await database.write(store, "apples")
    await database.write(conversations.change, found, title="Pears")
    assert await listed(database, words="apples pears") == [found]
    assert await database.write(conversations.remove, found)
    assert await listed(database, words="apples") == []


async def test_a_huge_vocabulary_is_indexed_from_its_start(database):
    found = await database.write(store, " ".join(f"word{n}" for n in range(200_000)))
    assert await listed(database, words="word17 word40000") == [found]


async def test_a_session_is_bound_once(database):
    one, two = (
        Conversation("agent", "t", user, "Title", gateway="", session_key="k") for user in "ab"
    )
    assert (await database.write(conversations.bind, one)).user_id == "a"
    assert (await database.write(conversations.bind, two)).user_id == "a"


async def test_an_idle_conversation_is_claimed_by_one_worker_at_a_time(database):
    idle = await database.write(store, idle_since=10, status="archived")
    await database.write(store, idle_since=99, status="archived")
    assert (await database.write(summaries.claim, 50, 60)).id == idle
    assert await database.write(summaries.claim, 50, 60) is None
