"""What a database says of its tables, and a few questions about their rows."""

import re
import sqlite3
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Engine, NullPool, create_engine, inspect, types
from sqlalchemy.engine import ObjectKind

from frontdesk.slices.sql.databases import database_at

_SAMPLED_ROWS = 200
_SECONDS = 3
_BOOKKEEPING = re.compile(
    r"alembic_version|(django|schema|knex|_prisma)_migrations(_lock)?|migrations|django_session"
    r"|ar_internal_metadata|flyway_schema_history|__EFMigrationsHistory|spatial_ref_sys|fd_\w+"
)
# Reserved by some version of some database, and missing from SQLAlchemy's lists.
_KEYWORDS = {"OFFSET", "RETURNING", "NOTHING", "RANK", "ROWS", "GROUPS", "WINDOW", "TABLESAMPLE"}


class ForeignKey(NamedTuple):
    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]
    is_guess: bool = False


@dataclass(slots=True)
class SurveyedColumn:
    name: str
    type: types.TypeEngine[Any]
    comment: str | None


@dataclass(slots=True)
class SurveyedTable:
    name: str
    comment: str | None
    columns: list[SurveyedColumn]
    primary_key: list[str]
    unique: list[str]
    """The columns that a constraint makes unique on their own."""
    foreign_keys: list[ForeignKey] = field(default_factory=list)


class Survey:
    def __init__(self, kind: str, address: str, schema: str | None) -> None:
        self._database = database_at(kind, address)
        self._schema = schema
        self._engine = _engine(kind, address)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of types that SQLAlchemy does not know.
            self.tables = self._tables()

    def quoted(self, name: str) -> str:
        preparer = self._engine.dialect.identifier_preparer
        mark = preparer.initial_quote
        is_plain = preparer.quote(name) == name and name.upper() not in _KEYWORDS
        return name if is_plain else mark + name.replace(mark, mark * 2) + mark

    def place(self, table: str) -> str:
        return ".".join(self.quoted(each) for each in (self._schema, table) if each)

    def sample(self, table: str, column: str) -> list[Any]:
        return [value for (value,) in self._ask(self._some(table, column)) or ()]

    def is_unique(self, table: str, column: str) -> bool:
        name = self.quoted(column)
        counts = self._ask(f"SELECT count(*), count(DISTINCT {name}) FROM {self.place(table)}")
        return bool(counts) and counts[0][0] == counts[0][1]

    def mostly_found(self, table: str, column: str, target: str, key: str) -> bool:
        found = f"SELECT 1 FROM {self.place(target)} t WHERE t.{self.quoted(key)} = s.v"
        counts = self._ask(
            f"SELECT count(*), count(CASE WHEN EXISTS ({found}) THEN 1 END)"
            f" FROM ({self._some(table, column)}) s"
        )
        return bool(counts) and counts[0][1] * 4 >= counts[0][0]

    def _some(self, table: str, column: str) -> str:
        name = self.quoted(column)
        rows = f"FROM {self.place(table)} WHERE {name} IS NOT NULL"
        return f"SELECT {name} AS v {rows} LIMIT {_SAMPLED_ROWS}"

    def _ask(self, sql: str) -> Any:
        """None where the answer is slow, or the table is closed to this login."""
        with suppress(Exception), self._database.session("UTC", time.monotonic() + _SECONDS) as db:
            return db.fetch(*db.spelled((sql,)))
        return None

    def _tables(self) -> dict[str, SurveyedTable]:
        with self._engine.connect() as connection:
            inspector = inspect(connection)
            skipped = set()
            if connection.dialect.name == "postgresql":
                parts = "SELECT relname FROM pg_class WHERE relispartition"
                skipped = set(connection.exec_driver_sql(parts).scalars())
            where: dict[str, Any] = {"schema": self._schema, "kind": ObjectKind.ANY}
            columns = inspector.get_multi_columns(**where)
            primary = inspector.get_multi_pk_constraint(**where)
            unique = inspector.get_multi_unique_constraints(**where)
            foreign = inspector.get_multi_foreign_keys(**where)
            has_comments = connection.dialect.supports_comments
            comments = inspector.get_multi_table_comment(**where) if has_comments else {}
        tables = {
            key[1]: SurveyedTable(
                key[1],
                comments[key]["text"] if key in comments else None,
                [SurveyedColumn(c["name"], c["type"], c.get("comment")) for c in columns[key]],
                primary[key]["constrained_columns"] if key in primary else [],
                [u["column_names"][0] for u in unique.get(key, ()) if len(u["column_names"]) == 1],
            )
            for key in sorted(columns, key=lambda key: key[1].lower())
            if key[1] not in skipped and not _BOOKKEEPING.fullmatch(key[1])
        }
        for name, table in tables.items():
            found = (self._link(each, tables) for each in foreign.get((self._schema, name), ()))
            table.foreign_keys = list(dict.fromkeys(filter(None, found)))
        return tables

    def _link(self, key: Any, tables: dict[str, SurveyedTable]) -> ForeignKey | None:
        # SQLite keeps a reference as it was written, in any case and perhaps with no column.
        alike = [name for name in tables if name.lower() == key["referred_table"].lower()]
        if not alike or key["referred_schema"] not in (None, self._schema):
            return None
        target = key["referred_table"] if key["referred_table"] in tables else alike[0]
        targets = key["referred_columns"] or tables[target].primary_key
        if len(targets) != len(key["constrained_columns"]):
            return None
        return ForeignKey(tuple(key["constrained_columns"]), target, tuple(targets))


def _engine(kind: str, address: str) -> Engine:
    if kind == "sqlite":
        uri = f"{Path(address).as_uri()}?mode=ro"
        return create_engine(
            "sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=NullPool
        )
    driver = "+psycopg:" if kind == "postgres" else "+pymysql:"
    url = address.replace(":", driver, 1)
    return create_engine(url, poolclass=NullPool, connect_args={"connect_timeout": 10})
