"""The schema. Times are milliseconds since the epoch. Every change needs a migration."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()
_SERIAL = BigInteger().with_variant(Integer, "sqlite")


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _part_of(table: str, name: str, **options: Any) -> Column[str]:
    parent = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Text, parent, nullable=False, **options)


meta = Table("fd_meta", metadata, Column("name", Text, primary_key=True), *_required(Text, "value"))

conversations = Table(
    "fd_conversations",
    metadata,
    Column("id", Text, primary_key=True),
    *_required(Text, "kind", "team", "user_id", "title", "status"),
    *_required(BigInteger, "created_at", "updated_at", "revision"),
    *_required(JSON, "details"),
    Column("gateway", Text),
    Column("session_key", Text),
    Column("summary", Text),
    Column("idle_since", BigInteger),
    Index("fd_conversations_of_user", "team", "kind", "user_id", "status", "updated_at", "id"),
    Index("fd_conversations_of_team", "team", "kind", "status", "updated_at", "id"),
    Index("fd_conversations_session", "gateway", "session_key", unique=True),
    Index("fd_conversations_idle", "idle_since"),
)

runs = Table(
    "fd_runs",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("fd_conversations", "conversation_id"),
    *_required(BigInteger, "seq", "created_at"),
    *_required(Text, "team", "user_id", "status", "epoch"),
    *_required(Boolean, "delivered"),
    Column("idempotency_key", Text),
    Column("ended_at", BigInteger),
    Column("outcome", JSON(none_as_null=True)),
    *_required(JSON, "request", "memo", "marks"),
    *_required(Text, "message", "text"),
    Index("fd_runs_in_order", "conversation_id", "seq", unique=True),
    Index("fd_runs_in_time", "conversation_id", "created_at"),
    Index("fd_runs_once", "team", "user_id", "idempotency_key", unique=True),
)

workers = Table(
    "fd_workers", metadata, Column("id", Text, primary_key=True), *_required(BigInteger, "beat")
)

# One row for each run that has not ended. Deleting a silent worker frees its runs for adoption.
leases = Table(
    "fd_leases",
    metadata,
    _part_of("fd_runs", "run_id", primary_key=True),
    Column("owner", Text, ForeignKey("fd_workers.id", ondelete="SET NULL")),
    *_required(Text, "conversation_id", "team", "user_id"),
    *_required(BigInteger, "seq"),
    *_required(Boolean, "stop"),
    *_required(Text, "prompt"),
    Index("fd_leases_queue", "conversation_id", "seq"),
    Index("fd_leases_of_user", "team", "user_id"),
    Index("fd_leases_of_owner", "owner"),
)

chunks = Table(
    "fd_chunks",
    metadata,
    _part_of("fd_runs", "run_id", primary_key=True),
    Column("epoch", Text, primary_key=True),
    Column("reach", BigInteger, primary_key=True),
    *_required(BigInteger, "chars_before", "marks_before"),
    *_required(Text, "text"),
    *_required(JSON, "marks"),
)

files = Table(
    "fd_files",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("fd_runs", "run_id"),
    *_required(LargeBinary, "data"),
    Index("fd_files_of_run", "run_id"),
)

notices = Table(
    "fd_notices",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    *_required(Text, "worker"),
    *_required(JSON, "batch"),
    sqlite_autoincrement=True,
)

usage = Table(
    "fd_usage",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("team", "day", "user_id")),
    *_required(BigInteger, "runs", "input_tokens", "output_tokens", "minute", "minute_runs"),
)

team_settings = Table(
    "fd_team_settings",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("team", "name")),
    *_required(JSON, "value"),
)

audit = Table(
    "fd_audit",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    *_required(Text, "team", "user_id", "action"),
    *_required(BigInteger, "at"),
    *_required(JSON, "detail"),
    Index("fd_audit_of_team", "team", "id"),
    sqlite_autoincrement=True,
)

# Each database's own full-text index over `terms` is made by the migration.
search = Table(
    "fd_search",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    _part_of("fd_conversations", "conversation_id"),
    *_required(Text, "terms"),
    Index("fd_search_of_conversation", "conversation_id", unique=True),
    sqlite_autoincrement=True,
)
