"""Full-text search: one document of distinct terms for each conversation.

Terms are made here, so both databases find the same things. A document is written anew on each
change, which makes its id the order of recency. The terms of an answer that drew on data are
marked, so that a search matches them only for those who may read it.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import regex
from sqlalchemy import (
    Connection,
    Row,
    Select,
    bindparam,
    column,
    delete,
    insert,
    select,
    table,
    text,
)

from frontdesk.core.view import Taint, View
from frontdesk.store import tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.records import Conversation

_UNSPACED = r"\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = r"[\p{L}\p{N}\p{M}]"
_WORD = regex.compile(rf"(?V1)([{_LETTER}&&[{_UNSPACED}]]+)|[{_LETTER}--[{_UNSPACED}]]+")
# One call over a long text would hold up every other thread. A piece ends with a word.
_PIECE = regex.compile(rf"(?s).{{1,20000}}{_LETTER}{{0,20000}}")
_ASCII_GAPS = {code: " " for code in range(128) if not chr(code).isalnum()}
_ACCENTS = regex.compile("[\u0300-\u036f]")
_TERM_CHARS = 40
_QUERY_TERMS = 32
_DOCUMENT_BYTES = 500_000  # PostgreSQL holds 1 MB of terms in a row.

_GUARDED = "¶"  # No text gives a term with this sign.
_PAGES_AT_ONCE = 200

_c = tables.search.c
_TAKE = Prepared(
    delete(tables.search).where(_c.conversation_id == bindparam("id")).returning(_c.terms, _c.taint)
)
_PUT = Prepared(insert(tables.search).inline())
_SQLITE_INDEX = table("fd_search_index", column("rowid"))
_MERGE = text("INSERT INTO fd_search_index (fd_search_index, rank) VALUES ('merge', :pages)")
_CHANGES = text("SELECT total_changes()")


class Said(NamedTuple):
    question: str
    answer: str = ""
    taint: Taint = ()


class Onlooker(NamedTuple):
    """Someone who searches other people's conversations, and their view of those."""

    user_id: str
    view: View


class Search(NamedTuple):
    words: str
    kind: str
    team: str
    user_id: str | None
    """Whose conversations. None is the whole team's."""
    onlooker: Onlooker | None


class _Term(NamedTuple):
    text: str
    unfinished: bool = False


def terms(words: str) -> Iterator[str]:
    """Words without case or accents. Scripts that have no spaces give pairs of characters."""
    for piece in _PIECE.finditer(words):
        yield from _terms_of_piece(piece[0])


def _terms_of_piece(words: str) -> Iterator[str]:
    if words.isascii():
        yield from (word[:_TERM_CHARS] for word in words.lower().translate(_ASCII_GAPS).split())
        return
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", words).casefold())
    for word in _WORD.finditer(unicodedata.normalize("NFC", plain)):
        if word[1]:
            yield from map("".join, pairwise(word[1]))
            yield word[1][-1]
        else:
            yield word[0][:_TERM_CHARS]


def owner_term(kind: str, team: str, user_id: str | None) -> str:
    """Narrows a search inside the index. No text can give a term that starts with this sign."""
    return "§" + hashlib.sha256(repr((kind, team, user_id)).encode()).hexdigest()[:16]


def answer_terms(answer: str, taint: Taint) -> Iterator[str]:
    sign = _GUARDED if taint is None or taint else ""
    return (sign + term for term in terms(answer))


def _terms_of_turn(turn: Said) -> Iterator[str]:
    return chain(terms(turn.question), answer_terms(turn.answer, turn.taint))


def add(connection: Connection, conversation: Conversation, *turns: Said) -> None:
    """Make a conversation findable by its title and by `turns`, besides what it was found by."""
    earlier_terms, earlier_taint = _TAKE.first(connection, id=conversation.id) or ("", ())
    newest_first = chain(
        [owner_term(conversation.kind, conversation.team, conversation.user_id)],
        [owner_term(conversation.kind, conversation.team, None)],
        terms(conversation.title),
        *(_terms_of_turn(turn) for turn in reversed(turns)),
        earlier_terms.split(),
    )
    row = {
        "conversation_id": conversation.id,
        "terms": document(newest_first),
        "taint": joined([earlier_taint, *(turn.taint for turn in turns if turn.answer)]),
    }
    _PUT.run(connection, **row)


def remove(connection: Connection, conversation_id: str) -> None:
    _TAKE.rows(connection, id=conversation_id)


def document(newest_first: Iterable[str]) -> str:
    """As many of the distinct terms as fit."""
    kept: dict[str, None] = {}
    size = 0
    for term in newest_first:
        if term not in kept:
            size += len(term.encode()) + 1
            if size > _DOCUMENT_BYTES:
                break
            kept[term] = None
    return " ".join(kept)


def joined(taints: Sequence[Taint]) -> list[str] | None:
    if None in taints:
        return None
    return sorted({grant for taint in taints for grant in taint or ()})


def matches(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    search: Search,
    before: int | None,
    limit: int,
) -> list[tuple[int, Conversation]]:
    """Those of `query`, a select of conversations, that hold all the words, with their positions.

    The last word may be unfinished.
    """
    wanted = _wanted(search.words)
    if not wanted:
        return []
    on_sqlite = connection.dialect.name == "sqlite"
    query = query.join(tables.search, _c.conversation_id == tables.conversations.c.id)
    position: Any = _c.id
    if on_sqlite:
        position = _SQLITE_INDEX.c.rowid
        query = query.join(_SQLITE_INDEX, position == _c.id)
        query = query.where(text("fd_search_index MATCH :match"))
    else:
        query = query.where(text("lexemes @@ CAST(:match AS tsquery)"))
    query = query.add_columns(_c.taint, position.label("position"))
    query = query.order_by(position.desc()).limit(limit)
    match = _expression(search, wanted, on_sqlite)

    found: list[tuple[int, Conversation]] = []
    while True:
        older = query if before is None else query.where(position < before)
        rows = connection.execute(older, {"match": match}).all()
        for row in rows:
            if _may_match(connection, search.onlooker, row, wanted):
                found.append((row.position, Conversation(*row[:-2])))
        if len(found) >= limit or len(rows) < limit:
            return found[:limit]
        before = rows[-1].position


def purge_step(connection: Connection, first: bool) -> bool:
    """Rewrite a part of SQLite's index, where deleted terms linger. False once all of it is new."""
    before = connection.scalar(_CHANGES)
    # FTS5 begins to merge all segments for a negative number, and goes on for a positive one.
    connection.execute(_MERGE, {"pages": -_PAGES_AT_ONCE if first else _PAGES_AT_ONCE})
    return bool(connection.scalar(_CHANGES) - before > 1)


def _wanted(words: str) -> list[_Term]:
    found = list(terms(words))[:_QUERY_TERMS]
    # A lone character of an unspaced script is stored as the start of a pair.
    return [
        _Term(term, index == len(found) - 1 or (len(term) == 1 and not term.isascii()))
        for index, term in enumerate(found)
    ]


def _expression(search: Search, wanted: Sequence[_Term], on_sqlite: bool) -> str:
    both, either = (" AND ", " OR ") if on_sqlite else (" & ", " | ")

    def quoted(term: _Term, sign: str = "") -> str:
        word = f'"{sign}{term.text}"' if on_sqlite else f"'{sign}{term.text}'"
        return word + ("*" if on_sqlite else ":*") if term.unfinished else word

    def owned_by(user_id: str | None) -> str:
        return quoted(_Term(owner_term(search.kind, search.team, user_id)))

    match = both.join(f"({quoted(term)}{either}{quoted(term, _GUARDED)})" for term in wanted)
    onlooker = search.onlooker
    if onlooker and not onlooker.view.auditable and not onlooker.view.audits_all:
        unguarded = both.join(map(quoted, wanted))
        match = f"(({unguarded}){either}({owned_by(onlooker.user_id)}{both}{match}))"
    return owned_by(search.user_id) + both + match


def _may_match(
    connection: Connection, onlooker: Onlooker | None, row: Row[Any], wanted: Sequence[_Term]
) -> bool:
    """Unless the onlooker may read all of its answers, only its unguarded terms count."""
    if not onlooker or row.user_id == onlooker.user_id or onlooker.view.shows(row.taint):
        return True
    stored = connection.scalar(select(_c.terms).where(_c.id == row.position))
    spaced = f" {stored or ''} "
    return all(f" {term.text}{'' if term.unfinished else ' '}" in spaced for term in wanted)
