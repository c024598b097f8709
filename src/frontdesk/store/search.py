"""Full-text search: one document of distinct terms for each conversation.

Terms are made here, so both databases find the same things. A document is written anew on each
change, which makes its id the order of recency.
"""

import hashlib
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import regex
from sqlalchemy import Connection, Row, Select, bindparam, column, delete, insert, table, text

from frontdesk.store import tables
from frontdesk.store.records import Conversation

_UNSPACED = r"\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = r"[\p{L}\p{N}\p{M}]"
_WORD = regex.compile(rf"(?V1)([{_LETTER}&&[{_UNSPACED}]]+)|[{_LETTER}--[{_UNSPACED}]]+")
_ASCII_GAPS = {code: " " for code in range(128) if not chr(code).isalnum()}
_ACCENTS = regex.compile("[\u0300-\u036f]")
_TERM_CHARS = 40
_QUERY_TERMS = 32
_DOCUMENT_BYTES = 500_000  # PostgreSQL holds 1 MB of terms in a row.

_c = tables.search.c
_TAKE = delete(tables.search).where(_c.conversation_id == bindparam("id")).returning(_c.terms)
_PUT = insert(tables.search).inline()
_SQLITE_INDEX = table("fd_search_index", column("rowid"))


def terms(words: str) -> Iterator[str]:
    """Words without case or accents. Scripts that have no spaces give pairs of characters."""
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


def add(connection: Connection, conversation: Conversation, *texts: str) -> None:
    """Make a conversation findable by its title and by `texts`, besides what it was found by."""
    earlier = connection.scalar(_TAKE, {"id": conversation.id}) or ""
    kind, team = conversation.kind, conversation.team
    owners = [owner_term(kind, team, conversation.user_id), owner_term(kind, team, None)]
    newest_first = [*owners, *terms(" ".join([conversation.title, *texts])), *earlier.split()]
    document = " ".join(dict.fromkeys(newest_first))
    if len(encoded := document.encode()) > _DOCUMENT_BYTES:
        document = encoded[:_DOCUMENT_BYTES].rpartition(b" ")[0].decode()
    connection.execute(_PUT, {"conversation_id": conversation.id, "terms": document})


def matches(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    owner: str,
    words: str,
    before: int | None,
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Rows of `query`, a select of conversations, that hold all `words`, each with its position.

    The last word may be unfinished.
    """
    wanted = list(terms(words))[:_QUERY_TERMS]
    if not wanted:
        return []
    quoted = [(owner, False)] + [
        # A lone character of an unspaced script is stored as the start of a pair.
        (term, index == len(wanted) - 1 or (len(term) == 1 and not term.isascii()))
        for index, term in enumerate(wanted)
    ]
    query = query.join(tables.search, _c.conversation_id == tables.conversations.c.id)
    position: Any = _c.id
    if connection.dialect.name == "sqlite":
        position = _SQLITE_INDEX.c.rowid
        match = " AND ".join(f'"{term}"' + "*" * prefix for term, prefix in quoted)
        query = query.join(_SQLITE_INDEX, position == _c.id)
        query = query.where(text("fd_search_index MATCH :match"))
    else:
        match = " & ".join(f"'{term}'" + ":*" * prefix for term, prefix in quoted)
        query = query.where(text("lexemes @@ CAST(:match AS tsquery)"))
    if before is not None:
        query = query.where(position < before)
    query = query.add_columns(position).order_by(position.desc())
    return connection.execute(query, {"match": match}).all()
