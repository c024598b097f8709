"""The schema. Times are milliseconds since the epoch. Every change needs a migration."""

from typing import Any

from pydantic import BaseModel
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from frontdesk.core.messages import Feedback
from frontdesk.store.state import Details, Memo, Request

metadata = MetaData()
_SERIAL = BigInteger().with_variant(Integer, "sqlite")
_JSON_OR_NULL = JSON(none_as_null=True)


class _Typed(TypeDecorator[BaseModel]):
    """A JSON column that holds one model."""

    impl = _JSON_OR_NULL
    cache_ok = True

    def __init__(self, model: type[BaseModel]) -> None:
        super().__init__()
        self.model = model

    def process_bind_param(self, value: BaseModel | None, dialect: Dialect) -> Any:
        return value and value.model_dump(exclude_none=True)

    def process_result_value(self, value: Any, dialect: Dialect) -> BaseModel | None:
        return None if value is None else self.model.model_validate(value)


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
    *_required(_Typed(Details), "details"),
    Column("gateway", Text),
    Column("session_key", Text),
    Column("summary", Text),
    Column("idle_since", BigInteger),
    *_required(Boolean, "pinned"),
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
    Column("outcome", _JSON_OR_NULL),
    *_required(_Typed(Request), "request"),
    *_required(_Typed(Memo), "memo"),
    *_required(JSON, "marks"),
    *_required(Text, "message", "text"),
    *_required(BigInteger, "follows"),
    *_required(Boolean, "shelved"),
    Column("feedback", _Typed(Feedback)),
    Index("fd_runs_versions", "conversation_id", "follows", "seq", "shelved", "id"),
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
    *_required(Text, "team", "user_id"),
    *_required(BigInteger, "size"),
    Index("fd_files_of_run", "run_id"),
    Index("fd_files_of_user", "team", "user_id", "size"),
)

# A gateway's call that reached one worker, for the worker that holds its run.
relayed_calls = Table(
    "fd_relayed_calls",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("fd_runs", "run_id"),
    *_required(Text, "tool", "arguments"),
    Column("answer", Text),
    Index("fd_relayed_calls_of_run", "run_id"),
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
    *(Column(name, Text, primary_key=True) for name in ("team", "day", "user_id", "model")),
    *_required(BigInteger, "runs", "input_tokens", "output_tokens", "cached_tokens"),
)

users = Table(
    "fd_users",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("team", "id")),
    Column("name", Text),
    *_required(BigInteger, "minute", "minute_runs"),
)

# One row for each run that an admin may want to look at.
reviews = Table(
    "fd_reviews",
    metadata,
    _part_of("fd_runs", "run_id", primary_key=True),
    *_required(Text, "team"),
    *_required(BigInteger, "at"),
    Column("rating", Text),
    *_required(Boolean, "unchecked", "failed_read"),
    Index("fd_reviews_of_team", "team", "at", "run_id"),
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
    Column("conversation_id", Text),
    *_required(JSON, "taint"),
    Index("fd_audit_of_team", "team", "id"),
    Index("fd_audit_of_conversation", "conversation_id"),
    sqlite_autoincrement=True,
)

# Each database's own full-text index over `terms` is made by the migration.
search = Table(
    "fd_search",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    _part_of("fd_conversations", "conversation_id"),
    *_required(Text, "terms"),
    Column("taint", _JSON_OR_NULL),
    Index("fd_search_of_conversation", "conversation_id", unique=True),
    sqlite_autoincrement=True,
)
