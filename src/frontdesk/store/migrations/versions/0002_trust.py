"""Versions, feedback, users, usage by model, and what each answer drew on."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import JSON, Connection, Row, column, select, table, text, update

from frontdesk.store import search

_ROWS_AT_ONCE = 200
_SCRIPT = """
ALTER TABLE fd_conversations ADD COLUMN pinned BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE fd_runs ADD COLUMN follows BIGINT NOT NULL DEFAULT 0;

ALTER TABLE fd_runs ADD COLUMN shelved BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE fd_runs ADD COLUMN feedback JSON;

UPDATE fd_runs SET follows = (
    SELECT COALESCE(MAX(earlier.seq), 0) FROM fd_runs earlier
    WHERE earlier.conversation_id = fd_runs.conversation_id AND earlier.seq < fd_runs.seq)
WHERE seq > 1;

CREATE INDEX fd_runs_versions ON fd_runs (conversation_id, follows, seq, shelved, id);

ALTER TABLE fd_files ADD COLUMN team TEXT NOT NULL DEFAULT '';

ALTER TABLE fd_files ADD COLUMN user_id TEXT NOT NULL DEFAULT '';

ALTER TABLE fd_files ADD COLUMN size BIGINT NOT NULL DEFAULT 0;

UPDATE fd_files SET size = length(data),
    (team, user_id) = (SELECT team, user_id FROM fd_runs WHERE fd_runs.id = run_id);

CREATE INDEX fd_files_of_user ON fd_files (team, user_id, size);

CREATE TABLE fd_users (
    team TEXT NOT NULL, id TEXT NOT NULL, name TEXT,
    minute BIGINT NOT NULL, minute_runs BIGINT NOT NULL,
    PRIMARY KEY (team, id));

INSERT INTO fd_users (team, id, minute, minute_runs)
SELECT team, user_id, 0, 0 FROM fd_usage
UNION SELECT team, user_id, 0, 0 FROM fd_conversations
UNION SELECT team, user_id, 0, 0 FROM fd_audit;

CREATE TABLE fd_usage_before AS SELECT * FROM fd_usage;

DROP TABLE fd_usage;

CREATE TABLE fd_usage (
    team TEXT NOT NULL, day TEXT NOT NULL, user_id TEXT NOT NULL, model TEXT NOT NULL,
    runs BIGINT NOT NULL, input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    PRIMARY KEY (team, day, user_id, model));

INSERT INTO fd_usage
SELECT team, day, user_id, '', runs, input_tokens, output_tokens, 0 FROM fd_usage_before;

DROP TABLE fd_usage_before;

CREATE TABLE fd_reviews (
    run_id TEXT NOT NULL, team TEXT NOT NULL, at BIGINT NOT NULL, rating TEXT,
    unchecked BOOLEAN NOT NULL, failed_read BOOLEAN NOT NULL,
    PRIMARY KEY (run_id),
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);

CREATE INDEX fd_reviews_of_team ON fd_reviews (team, at, run_id);

CREATE TABLE fd_relayed_calls (
    id TEXT NOT NULL, run_id TEXT NOT NULL, tool TEXT NOT NULL, arguments TEXT NOT NULL,
    answer TEXT,
    PRIMARY KEY (id),
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);

CREATE INDEX fd_relayed_calls_of_run ON fd_relayed_calls (run_id);

ALTER TABLE fd_audit ADD COLUMN conversation_id TEXT;

ALTER TABLE fd_audit ADD COLUMN taint JSON NOT NULL DEFAULT '[]';

CREATE INDEX fd_audit_of_conversation ON fd_audit (conversation_id);

ALTER TABLE fd_search ADD COLUMN taint JSON DEFAULT '[]';
"""
# A marked term is one character longer. A new index also has none of the deleted words.
_SQLITE_SEARCH = """
DROP TABLE fd_search_index;

CREATE VIRTUAL TABLE fd_search_index USING fts5(
    terms, content=fd_search, content_rowid=id, tokenize=ascii, detail=none, columnsize=0,
    prefix='1 2 3 4');

INSERT INTO fd_search_index (fd_search_index) VALUES ('rebuild');
"""

_conversations = table("fd_conversations", *map(column, ("id", "kind", "team", "user_id", "title")))
_runs = table(
    "fd_runs",
    *map(column, ("id", "conversation_id", "seq", "status", "message", "text")),
    column("memo", JSON),
)
_audit = table(
    "fd_audit", column("id"), column("action"), column("conversation_id"), column("detail", JSON)
)
_search = table(
    "fd_search",
    *map(column, ("id", "conversation_id", "terms")),
    column("taint", JSON(none_as_null=True)),
)


def upgrade(connection: Connection) -> None:
    _run(connection, _SCRIPT)
    for conversation in _each(connection, _conversations):
        runs = select(_runs).where(_runs.c.conversation_id == conversation.id)
        if conversation.kind == "concierge":
            _upgrade_answers(connection, conversation, runs)
            continue
        for run in _each(connection, runs.subquery()):
            _change(connection, _runs, run, memo=run.memo | {"taint": []})
    for entry in _each(
        connection, select(_audit).where(_audit.c.action == "slice.read").subquery()
    ):
        _change(connection, _audit, entry, conversation_id=entry.detail.get("conversationId"))
    if connection.dialect.name == "sqlite":
        _run(connection, _SQLITE_SEARCH)


def _run(connection: Connection, script: str) -> None:
    for statement in script.split("\n\n"):
        connection.execute(text(statement))


def _upgrade_answers(connection: Connection, conversation: Row[Any], runs: Any) -> None:
    turns = {}
    taints = []
    for run in _each(connection, runs.subquery()):
        memo = dict(run.memo)
        if _was_cancelled(run):
            memo = {"taint": [], "refused": True}  # So that no model is reminded of it.
            _change(connection, _runs, run, memo=memo)
        if memo.get("items"):
            memo["items"] = [_typed_item(item) for item in memo["items"]]
            _change(connection, _runs, run, memo=memo)
        taint = memo.get("taint")
        turns[run.seq] = [*search.terms(run.message), *search.answer_terms(run.text, taint)]
        if run.text:
            taints.append(taint)
    _index_anew(connection, conversation, turns, search.joined(taints))


def _typed_item(item: dict[str, Any]) -> dict[str, Any]:
    """From the Responses API's shape."""
    match item["type"]:
        case "message":
            said = "".join(part["text"] for part in item["content"])
            phase = item.get("phase")
            return {"type": "text", "text": said, "phase": str(phase) if phase else None}
        case "function_call":
            call = {"id": item["call_id"], "name": item["name"], "arguments": item["arguments"]}
            return {"type": "call", **call}
        case "function_call_output":
            return {"type": "result", "callId": item["call_id"], "output": item["output"]}
    return {"type": "reasoning", "api": "responses", "block": item}


def _was_cancelled(run: Row[Any]) -> bool:
    """It was stopped before its driver began, which would have left a memo."""
    return bool(run.status == "stopped" and not run.memo and not run.text)


def _index_anew(
    connection: Connection,
    conversation: Row[Any],
    turns: dict[int, list[str]],
    taint: list[str] | None,
) -> None:
    if taint == []:
        return
    # SQLite's index follows inserts and deletes only. The id stays, since it is the order.
    of_conversation = _search.c.conversation_id == conversation.id
    position = connection.scalar(_search.delete().where(of_conversation).returning(_search.c.id))
    if position is None:
        return
    terms = [
        search.owner_term("concierge", conversation.team, conversation.user_id),
        search.owner_term("concierge", conversation.team, None),
        *search.terms(conversation.title),
        *(term for seq in sorted(turns, reverse=True) for term in turns[seq]),
    ]
    row = {"id": position, "conversation_id": conversation.id, "taint": taint}
    connection.execute(_search.insert().values(terms=search.document(terms), **row))


def _each(connection: Connection, rows: Any) -> Iterator[Row[Any]]:
    """By id, a few at a time, so that memory stays flat and rows may change on the way."""
    query = select(rows).order_by(rows.c.id).limit(_ROWS_AT_ONCE)
    batch = connection.execute(query).all()
    yield from batch
    while len(batch) == _ROWS_AT_ONCE:
        batch = connection.execute(query.where(rows.c.id > batch[-1].id)).all()
        yield from batch


def _change(connection: Connection, rows: Any, row: Row[Any], **values: Any) -> None:
    connection.execute(update(rows).where(rows.c.id == row.id).values(values))
