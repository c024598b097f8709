"""Conversations. No query here checks access; lists filter by owner in SQL."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, tuple_, update

from frontdesk.core.errors import Invalid, NotFound
from frontdesk.core.messages import Kind
from frontdesk.store import audit, search, tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.records import Conversation, ConversationStatus, row_of, select_as
from frontdesk.store.upserts import upsert

_table = tables.conversations
_c = _table.c
_ALL = select_as(Conversation, _table)
_BY_ID = Prepared(_ALL.where(_c.id == bindparam("id")))
_LOCKED = Prepared(_ALL.where(_c.id == bindparam("id")).with_for_update(key_share=True))
_BY_SESSION = Prepared(
    _ALL.where(_c.gateway == bindparam("gateway"), _c.session_key == bindparam("key"))
)
_ADD = Prepared(upsert(_table))
_SUMMARIZED = Prepared(
    _ALL.where(_c.team == bindparam("team"), _c.kind == "concierge", _c.user_id == bindparam("id"))
    .where(_c.status == "archived", _c.summary.is_not(None))
    .order_by(_c.updated_at.desc())
    .limit(bindparam("limit"))
)
_CURSOR = re.compile(r"([0-9]{1,18})(?:\.([0-9a-f]{1,64}))?")
_KEYS_AT_ONCE = 500
_TITLE_CHARS = 60
_NOBODY = ""


@dataclass(frozen=True, slots=True)
class Filter:
    """`user_id` None is the whole team, and `status` None is either status."""

    kind: Kind
    team: str
    user_id: str | None
    status: ConversationStatus | None = None
    words: str | None = None
    agents: Collection[str] | None = None
    pinned: bool | None = None
    onlooker: search.Onlooker | None = None
    """Needed whenever the conversations may be other people's."""


def get(connection: Connection, conversation_id: str) -> Conversation | None:
    row = _BY_ID.first(connection, id=conversation_id)
    return Conversation(*row) if row else None


def of_session(connection: Connection, gateway: str, key: str) -> Conversation | None:
    row = _BY_SESSION.first(connection, gateway=gateway, key=key)
    return Conversation(*row) if row else None


def of_sessions(connection: Connection, gateway: str, keys: Iterable[str]) -> list[Conversation]:
    found: list[Conversation] = []
    remaining = iter(keys)
    for batch in iter(lambda: list(islice(remaining, _KEYS_AT_ONCE)), []):
        query = _ALL.where(_c.gateway == gateway, _c.session_key.in_(batch))
        found += (Conversation(*row) for row in connection.execute(query))
    return found


def add(connection: Connection, conversation: Conversation) -> bool:
    """False if its id or its gateway session is taken."""
    return _ADD.run(connection, **row_of(conversation)) > 0


def bind(connection: Connection, conversation: Conversation) -> Conversation:
    """Add `conversation`, unless its gateway session has one: then that one is returned."""
    if add(connection, conversation):
        search.add(connection, conversation)
    bound = of_session(connection, conversation.gateway or "", conversation.session_key or "")
    assert bound
    return bound


def change(connection: Connection, /, conversation_id: str, **values: Any) -> Conversation | None:
    """Set columns. None if the conversation is gone."""
    query = update(_table).where(_c.id == conversation_id).values(values)
    row = connection.execute(query.returning(*_ALL.selected_columns)).first()
    changed = Conversation(*row) if row else None
    if changed and "title" in values:
        search.add(connection, changed)
    return changed


def edit(
    connection: Connection, conversation_id: str, apply: Callable[[Conversation], object]
) -> Conversation:
    """Store what `apply` does to the row as it is now, so that no other change is lost."""
    row = _LOCKED.first(connection, id=conversation_id)
    if not row:
        raise NotFound("conversation")
    before = Conversation(*row)
    after = Conversation(*row)
    after.details = before.details.model_copy(deep=True)
    apply(after)
    stored = row_of(before)
    values = {name: value for name, value in row_of(after).items() if value != stored[name]}
    if values:
        change(connection, conversation_id, **values)
    return after


def remove(connection: Connection, *conversation_ids: str) -> int:
    """Delete conversations with their runs, files and audited arguments. Returns how many."""
    query = delete(_table).where(_c.id.in_(conversation_ids))
    removed = connection.execute(query.returning(_c.kind, _c.gateway, _c.session_key)).all()
    audit.forget_content(connection, tables.audit.c.conversation_id.in_(conversation_ids))
    for kind, gateway, key in removed:
        # The gateway keeps the transcript. Without a row, any team's operator could read it.
        if kind == "agent":
            add(
                connection,
                Conversation(kind, _NOBODY, _NOBODY, "", gateway=gateway, session_key=key),
            )
    return len(removed)


def title_of(message: str) -> str:
    line = " ".join(message.split(maxsplit=_TITLE_CHARS)[:_TITLE_CHARS])
    return line if len(line) <= _TITLE_CHARS else line[: _TITLE_CHARS - 1].rstrip() + "…"


def where(connection: Connection, condition: ColumnElement[bool], limit: int) -> list[Conversation]:
    return [Conversation(*row) for row in connection.execute(_ALL.where(condition).limit(limit))]


def page(
    connection: Connection, wanted: Filter, limit: int, cursor: str | None = None
) -> tuple[list[Conversation], str | None]:
    """The newest conversations after `cursor`, and the cursor of the next page."""
    position = _CURSOR.fullmatch(cursor) if cursor else None
    if cursor and not position:
        raise Invalid("cursor", "is not one that this list gave")
    query = _ALL.where(_c.team == wanted.team, _c.kind == wanted.kind)
    if wanted.pinned is not None:
        query = query.where(_c.pinned == wanted.pinned)
    if wanted.user_id is not None:
        query = query.where(_c.user_id == wanted.user_id)
    if wanted.agents is not None:
        query = query.where(_c.details["agentId"].as_string().in_(wanted.agents))

    if wanted.words and wanted.words.strip():
        if wanted.status:
            query = query.where(_c.status == wanted.status)
        asked = search.Search(
            wanted.words, wanted.kind, wanted.team, wanted.user_id, wanted.onlooker
        )
        before = int(position[1]) if position else None
        hits = search.matches(connection, query, asked, before, limit + 1)
        more = str(hits[limit - 1][0]) if len(hits) > limit else None
        return [conversation for _, conversation in hits[:limit]], more

    query = query.order_by(_c.updated_at.desc(), _c.id.desc()).limit(limit + 1)
    if position:
        query = query.where(tuple_(_c.updated_at, _c.id) < (int(position[1]), position[2] or ""))
    statuses: Collection[str] = [wanted.status] if wanted.status else ["active", "archived"]
    found = [  # One index scan for each status, so that neither has to skip the other's rows.
        Conversation(*row)
        for status in statuses
        for row in connection.execute(query.where(_c.status == status))
    ]
    found.sort(key=lambda each: (each.updated_at, each.id), reverse=True)
    last = found[limit - 1] if len(found) > limit else None
    return found[:limit], f"{last.updated_at}.{last.id}" if last else None


def summarized(connection: Connection, team: str, user_id: str, limit: int) -> list[Conversation]:
    """A user's newest archived concierge conversations that have a summary."""
    rows = _SUMMARIZED.rows(connection, team=team, id=user_id, limit=limit)
    return [Conversation(*row) for row in rows]
