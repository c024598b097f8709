"""Full-text indexes of passages, in temporary SQLite files.

Before each search an index is brought in line with the asker's documents. So nothing that they
get, not even the order, depends on a document that is not theirs.
"""

import logging
import sqlite3
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from frontdesk.core.file_text import Unreadable
from frontdesk.core.redaction import Redactor
from frontdesk.slices.cells import storable
from frontdesk.slices.documents import words
from frontdesk.slices.documents.passages import own_title, split

_INDEXES = 16
_WAIT_SECONDS = 15
_BATCH = 150
_TABLES = (".csv", ".tsv", ".xlsx")
_SCHEMA = f"""
    PRAGMA journal_mode = MEMORY;
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY, document INTEGER, heading TEXT, page INTEGER, text TEXT,
        indexed_title TEXT, indexed_text TEXT
    );
    CREATE INDEX by_document ON passages (document);
    CREATE VIRTUAL TABLE terms USING fts5(title, text, content='', tokenize="{words.TOKENIZER}");
    INSERT INTO terms (terms, rank) VALUES ('automerge', 16);
"""
_INDEXED = "id, indexed_title, coalesce(indexed_text, text) FROM passages"
_ADD_TERMS = f"INSERT INTO terms (rowid, title, text) SELECT {_INDEXED} WHERE document > ?"
_FORGET_TERMS = f"""
    INSERT INTO terms (terms, rowid, title, text) SELECT 'delete', {_INDEXED} WHERE document = ?
"""
_SEARCH = """
    SELECT document, heading, page, text FROM passages JOIN (
        SELECT rowid AS id, bm25(terms, 3, 1) AS score FROM terms WHERE terms MATCH ?
        ORDER BY score LIMIT ?
    ) USING (id) ORDER BY score
"""
_log = logging.getLogger("frontdesk.concierge")


class Source(NamedTuple):
    title: str
    path: str | None
    href: str | None
    version: Hashable
    """Changes when the text does."""
    load: Callable[[], list[str]]
    """Gives the text, in blocks of whole lines."""


class _Key(NamedTuple):
    title: str
    path: str | None
    href: str | None
    version: Hashable


class _Held(NamedTuple):
    key: _Key
    title: str


class Hit(NamedTuple):
    title: str
    path: str | None
    href: str | None
    heading: str
    page: int | None
    text: str


class Found(NamedTuple):
    hits: list[Hit]
    titles: list[str]
    unread: list[str]
    """Why each file that could not be read was left out."""


class Indexes:
    """Those of one slice. Users with much the same documents share one. Every call blocks."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._oldest_first: list[_Index] = []

    def search(self, sources: Iterable[Source], query: str, count: int) -> Found:
        wanted = {_Key(each.title, each.path, each.href, each.version): each for each in sources}
        index = self._nearest(frozenset(wanted))
        if not index.lock.acquire(timeout=_WAIT_SECONDS):
            raise TimeoutError
        try:
            index.hold(wanted)
            hits = index.search(query, count)
            return Found(hits, [key.title for key in wanted], list(index.unread.values()))
        finally:
            index.lock.release()

    def _nearest(self, keys: frozenset[_Key]) -> _Index:
        def likeness(index: _Index) -> float:
            return len(index.meant_for & keys) / max(1, len(index.meant_for | keys))

        with self._lock:
            index = max(self._oldest_first, key=likeness, default=None)
            if index and (index.meant_for == keys or likeness(index) >= 0.5):
                self._oldest_first.remove(index)
            else:
                index = _Index()
            index.meant_for = keys
            self._oldest_first = [*self._oldest_first, index][-_INDEXES:]
            return index


class _Index:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.meant_for: frozenset[_Key] = frozenset()
        self.unread: dict[_Key, str] = {}
        self._held: dict[int, _Held] = {}
        self._last_number = 0
        # With no name, SQLite keeps a file that only this connection can open.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)
        weakref.finalize(self, self._database.close).atexit = False

    def hold(self, wanted: Mapping[_Key, Source]) -> None:
        """In one transaction, so a failure leaves the index as it was."""
        self.unread = {key: why for key, why in self.unread.items() if key in wanted}
        kept = {number: held for number, held in self._held.items() if held.key in wanted}
        known = {held.key for held in kept.values()} | self.unread.keys()
        last_old = self._last_number
        with self._database as database:
            for number in self._held.keys() - kept.keys():
                database.execute(_FORGET_TERMS, (number,))
                database.execute("DELETE FROM passages WHERE document = ?", (number,))
            for key in (key for key in wanted if key not in known):
                try:
                    kept.update(self._add(key, wanted[key].load()))
                except Unreadable as error:
                    self.unread[key] = str(error)
                    _log.warning("A document is left out. %s", error)
            database.execute(_ADD_TERMS, (last_old,))
        self._held = kept

    def search(self, query: str, count: int) -> list[Hit]:
        terms = words.search_terms(query)
        rows = self._database.execute(_SEARCH, (" OR ".join(terms), count)) if terms else ()
        hits = []
        for number, heading, page, text in rows:
            key, title = self._held[number]
            hits.append(Hit(title, key.path, key.href, heading, page, text))
        return hits

    def _add(self, key: _Key, blocks: list[str]) -> dict[int, _Held]:
        # Split over passages, a private key would no longer be known.
        blocks = [
            Redactor()(each) if "PRIVATE KEY-----" in each else each for each in blocks or [""]
        ]
        self._last_number += 1
        is_table = (key.path or "").lower().endswith(_TABLES)
        own = own_title(blocks[0]) if key.path and not is_table else None
        title = storable(own or key.title)
        names = f"{key.title} {title}" if title != key.title else title
        rows = (_row(self._last_number, names, *part) for part in split(blocks, is_table=is_table))
        for batch in iter(lambda: list(islice(rows, _BATCH)), []):
            # One statement for many rows, since each one gives up the GIL and waits for it.
            values = ", ".join(["(NULL, ?, ?, ?, ?, ?, ?)"] * len(batch))
            cells = [cell for row in batch for cell in row]
            self._database.execute(f"INSERT INTO passages VALUES {values}", cells)
        return {self._last_number: _Held(key, title)}


def _row(number: int, title: str, heading: str, page: int | None, text: str) -> tuple[object, ...]:
    heading = storable(heading)
    text = storable(text)
    indexed_title = words.indexed(f"{storable(title)} {heading}")
    indexed_text = words.indexed(text)
    return (
        number,
        heading,
        page,
        text,
        indexed_title,
        None if indexed_text is text else indexed_text,
    )
