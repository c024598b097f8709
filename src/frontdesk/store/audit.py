"""Each team's audit log."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from frontdesk.core.actor import Actor
from frontdesk.core.admin import AuditEntry, AuditPage
from frontdesk.core.errors import NotFound
from frontdesk.core.view import View
from frontdesk.core.wire import iso, now_ms
from frontdesk.store import tables, users
from frontdesk.store.prepared import Prepared
from frontdesk.store.records import Conversation

Detail = Mapping[str, Any]

_c = tables.audit.c
_RECORD = Prepared(insert(tables.audit).inline())
_KEEP_CONVERSATION = Prepared(
    select(tables.conversations.c.id)
    .where(tables.conversations.c.id == bindparam("id"))
    .with_for_update(read=True, key_share=True)
)
_REWRITE = update(tables.audit).where(_c.id == bindparam("entry"))
# The parts of a detail that can repeat what was said or read.
_CONTENT = ("arguments", "command")


def record(connection: Connection, actor: Actor, action: str, details: Sequence[Detail]) -> None:
    """Add one entry for each of `details`."""
    users.remember(connection, actor)
    _RECORD.run_each(connection, [_row(actor, action, detail) for detail in details])


def record_within(
    connection: Connection,
    actor: Actor,
    action: str,
    details: Sequence[Detail],
    conversation_id: str,
    taint: Collection[str],
) -> None:
    """`record`, for entries whose content goes when their conversation does."""
    if not _KEEP_CONVERSATION.first(connection, id=conversation_id):
        raise NotFound("conversation")
    within = {"conversation_id": conversation_id, "taint": sorted(taint)}
    named = ({**detail, "conversationId": conversation_id} for detail in details)
    _RECORD.run_each(connection, [_row(actor, action, detail) | within for detail in named])


def about(conversation: Conversation) -> dict[str, str]:
    session = {"sessionKey": conversation.session_key} if conversation.session_key else {}
    return {"conversationId": conversation.id, "owner": conversation.user_id, **session}


def forget_content(connection: Connection, entries: ColumnElement[bool]) -> int:
    """Keep that something was read, and drop what was asked for. Returns how many had that."""
    rewritten = [
        {"entry": row.id, "detail": _without_content(row.detail), "taint": []}
        for row in connection.execute(select(_c.id, _c.detail).where(entries))
        if any(name in row.detail for name in _CONTENT)
    ]
    if rewritten:
        connection.execute(_REWRITE, rewritten)
    return len(rewritten)


def page(
    connection: Connection, reader: Actor, view: View, limit: int, before: int | None
) -> AuditPage:
    query = select(tables.audit).where(_c.team == reader.team)
    if before is not None:
        query = query.where(_c.id < before)
    rows = connection.execute(query.order_by(_c.id.desc()).limit(limit + 1)).all()
    owners = [row.detail["owner"] for row in rows if "owner" in row.detail]
    names = users.names(connection, reader.team, [row.user_id for row in rows] + owners)
    entries = []
    for row in rows[:limit]:
        hidden = row.user_id != reader.id and not view.shows(row.taint)
        entry = AuditEntry(
            id=row.id,
            at=iso(row.at),
            user_id=row.user_id,
            user_name=names.get(row.user_id),
            action=row.action,
            detail=_without_content(row.detail) if hidden else row.detail,
            owner_name=names.get(row.detail.get("owner", "")),
            hidden=hidden,
        )
        entries.append(entry)
    more = str(entries[-1].id) if len(rows) > limit else None
    return AuditPage(entries=entries, next_cursor=more)


def _row(actor: Actor, action: str, detail: Detail) -> dict[str, Any]:
    who = {"team": actor.team, "user_id": actor.id}
    return {**who, "action": action, "at": now_ms(), "detail": dict(detail), "taint": []}


def _without_content(detail: Detail) -> dict[str, Any]:
    return {name: value for name, value in detail.items() if name not in _CONTENT}
