"""The first schema."""

from sqlalchemy import Connection, text

_TABLES = """
CREATE TABLE fd_meta (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE fd_conversations (
    id TEXT NOT NULL PRIMARY KEY, kind TEXT NOT NULL, team TEXT NOT NULL, user_id TEXT NOT NULL,
    title TEXT NOT NULL, status TEXT NOT NULL, created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL, revision BIGINT NOT NULL, details JSON NOT NULL,
    gateway TEXT, session_key TEXT, summary TEXT, idle_since BIGINT);

CREATE INDEX fd_conversations_of_user
    ON fd_conversations (team, kind, user_id, status, updated_at, id);

CREATE INDEX fd_conversations_of_team ON fd_conversations (team, kind, status, updated_at, id);

CREATE UNIQUE INDEX fd_conversations_session ON fd_conversations (gateway, session_key);

CREATE INDEX fd_conversations_idle ON fd_conversations (idle_since);

CREATE TABLE fd_runs (
    id TEXT NOT NULL PRIMARY KEY, conversation_id TEXT NOT NULL, seq BIGINT NOT NULL,
    created_at BIGINT NOT NULL, team TEXT NOT NULL, user_id TEXT NOT NULL, status TEXT NOT NULL,
    epoch TEXT NOT NULL, delivered BOOLEAN NOT NULL, idempotency_key TEXT, ended_at BIGINT,
    outcome JSON, request JSON NOT NULL, memo JSON NOT NULL, marks JSON NOT NULL,
    message TEXT NOT NULL, text TEXT NOT NULL,
    FOREIGN KEY (conversation_id) REFERENCES fd_conversations (id) ON DELETE CASCADE);

CREATE UNIQUE INDEX fd_runs_in_order ON fd_runs (conversation_id, seq);

CREATE INDEX fd_runs_in_time ON fd_runs (conversation_id, created_at);

CREATE UNIQUE INDEX fd_runs_once ON fd_runs (team, user_id, idempotency_key);

CREATE TABLE fd_workers (id TEXT NOT NULL PRIMARY KEY, beat BIGINT NOT NULL);

CREATE TABLE fd_leases (
    run_id TEXT NOT NULL PRIMARY KEY, owner TEXT, conversation_id TEXT NOT NULL,
    team TEXT NOT NULL, user_id TEXT NOT NULL, seq BIGINT NOT NULL, stop BOOLEAN NOT NULL,
    prompt TEXT NOT NULL,
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE,
    FOREIGN KEY (owner) REFERENCES fd_workers (id) ON DELETE SET NULL);

CREATE INDEX fd_leases_queue ON fd_leases (conversation_id, seq);

CREATE INDEX fd_leases_of_user ON fd_leases (team, user_id);

CREATE INDEX fd_leases_of_owner ON fd_leases (owner);

CREATE TABLE fd_chunks (
    run_id TEXT NOT NULL, epoch TEXT NOT NULL, reach BIGINT NOT NULL,
    chars_before BIGINT NOT NULL, marks_before BIGINT NOT NULL, text TEXT NOT NULL,
    marks JSON NOT NULL, PRIMARY KEY (run_id, epoch, reach),
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);

CREATE TABLE fd_files (
    id TEXT NOT NULL PRIMARY KEY, run_id TEXT NOT NULL, data {bytes} NOT NULL,
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);

CREATE INDEX fd_files_of_run ON fd_files (run_id);

CREATE TABLE fd_notices (id {serial}, worker TEXT NOT NULL, batch JSON NOT NULL);

CREATE TABLE fd_usage (
    team TEXT NOT NULL, day TEXT NOT NULL, user_id TEXT NOT NULL, runs BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL, minute BIGINT NOT NULL,
    minute_runs BIGINT NOT NULL, PRIMARY KEY (team, day, user_id));

CREATE TABLE fd_team_settings (
    team TEXT NOT NULL, name TEXT NOT NULL, value JSON NOT NULL, PRIMARY KEY (team, name));

CREATE TABLE fd_audit (
    id {serial}, team TEXT NOT NULL, user_id TEXT NOT NULL, action TEXT NOT NULL,
    at BIGINT NOT NULL, detail JSON NOT NULL);

CREATE INDEX fd_audit_of_team ON fd_audit (team, id);

CREATE TABLE fd_search (
    id {serial}, conversation_id TEXT NOT NULL, terms TEXT NOT NULL,
    FOREIGN KEY (conversation_id) REFERENCES fd_conversations (id) ON DELETE CASCADE);

CREATE UNIQUE INDEX fd_search_of_conversation ON fd_search (conversation_id);
"""

_SQLITE_SEARCH = """
CREATE VIRTUAL TABLE fd_search_index USING fts5(
    terms, content=fd_search, content_rowid=id, tokenize=ascii, detail=none, columnsize=0,
    prefix='1 2 3');

CREATE TRIGGER fd_search_added AFTER INSERT ON fd_search BEGIN
    INSERT INTO fd_search_index (rowid, terms) VALUES (new.id, new.terms);
END;

CREATE TRIGGER fd_search_removed AFTER DELETE ON fd_search BEGIN
    INSERT INTO fd_search_index (fd_search_index, rowid, terms)
    VALUES ('delete', old.id, old.terms);
END;
"""

_POSTGRES_SEARCH = """
ALTER TABLE fd_search ADD COLUMN lexemes tsvector
    GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED;

CREATE INDEX fd_search_index ON fd_search USING gin (lexemes);
"""


def upgrade(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        serial = "INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT"
        script = _TABLES.format(serial=serial, bytes="BLOB") + _SQLITE_SEARCH
    else:
        script = _TABLES.format(serial="BIGSERIAL PRIMARY KEY", bytes="BYTEA") + _POSTGRES_SEARCH
    for statement in script.split("\n\n"):
        connection.execute(text(statement))
