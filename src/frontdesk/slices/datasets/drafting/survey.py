"""What a database says of its tables, and a few questions about their rows."""

import re
import sqlite3
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine, Inspector, NullPool, create_engine, inspect, types
from sqlalchemy.engine import ObjectKind

from frontdesk.slices.sql.databases import database_at

_SAMPLED_ROWS = 200
_SECONDS = 3
_BOOKKEEPING = re.compile(
    r"alembic_version|(django|schema|knex|_prisma)_migrations(_lock)?|migrations|django_session"
    r"|ar_internal_metadata|flyway_schema_history|__EFMigrationsHistory|spatial_ref_sys|fd_\w+"
)
# Partitions, and the tables behind a search index.
_PARTS = {
    "postgresql": "SELECT relname FROM pg_class WHERE relispartition",
    "sqlite": """SELECT part.name FROM sqlite_master whole, sqlite_master part
        WHERE whole.sql LIKE 'CREATE VIRTUAL TABLE%' AND substr(part.name, length(whole.name) + 1)
          IN ('_config', '_content', '_data', '_docsize', '_idx', '_segdir', '_segments', '_stat',
              '_node', '_parent', '_rowid')
          AND substr(part.name, 1, length(whole.name)) = whole.name""",
}
# Reserved by some version of some database, and missing from SQLAlchemy's lists.
_KEYWORDS = {"OFFSET", "RETURNING", "NOTHING", "RANK", "ROWS", "GROUPS", "WINDOW", "TABLESAMPLE"}


class ForeignKey(NamedTuple):
    columns: tuple[str, ...]
    table: SurveyedTable
    targets: tuple[str, ...]
    is_guess: bool = False


@dataclass(slots=True)
class SurveyedColumn:
    name: str
    type: types.TypeEngine[Any]
    comment: str | None


@dataclass(slots=True, eq=False)
class SurveyedTable:
    schema: str | None
    name: str
    comment: str | None
    columns: list[SurveyedColumn]
    primary_key: list[str]
    unique: list[str]
    """The columns that a constraint makes unique on their own."""
    foreign_keys: list[ForeignKey] = field(default_factory=list)


class Survey:
    def __init__(self, kind: str, address: str, schemas: Sequence[str | None]) -> None:
        """None is the connection's own schema."""
        self._database = database_at(kind, address)
        self._engine = _engine(kind, address)
        self.tables: list[SurveyedTable] = []
        self.unreadable: list[str] = []
        with warnings.catch_warnings(), self._engine.connect() as connection:
            warnings.simplefilter("ignore")  # Of types that SQLAlchemy does not know.
            inspector = inspect(connection)
            self._own_schema = inspector.default_schema_name
            skipped = _parts_of_tables(connection)
            for schema in schemas:
                self._add_tables(inspector, schema, skipped)
            for schema in schemas:
                self._add_links(inspector, schema)
            read = {schema or self._own_schema for schema in schemas}
            # In MySQL, another schema is another database.
            known = inspector.get_schema_names() if kind == "postgres" else []
            self.other_schemas = sorted(set(known) - read - {"information_schema"})

    def quoted(self, name: str) -> str:
        preparer = self._engine.dialect.identifier_preparer
        mark = preparer.initial_quote
        is_plain = preparer.quote(name) == name and name.upper() not in _KEYWORDS
        return name if is_plain else mark + name.replace(mark, mark * 2) + mark

    def place(self, table: SurveyedTable) -> str:
        return self._place(table.schema, table.name)

    def _place(self, schema: str | None, name: str) -> str:
        return ".".join(self.quoted(each) for each in (schema, name) if each)

    def sample(self, table: SurveyedTable, column: str) -> list[Any]:
        return [value for (value,) in self._ask(self._some(table, column)) or ()]

    def is_unique(self, table: SurveyedTable, column: str) -> bool:
        name = self.quoted(column)
        counts = self._ask(f"SELECT count(*), count(DISTINCT {name}) FROM {self.place(table)}")
        return bool(counts) and counts[0][0] == counts[0][1]

    def mostly_found(
        self, table: SurveyedTable, column: str, target: SurveyedTable, key: str
    ) -> bool:
        found = f"SELECT 1 FROM {self.place(target)} t WHERE t.{self.quoted(key)} = s.v"
        counts = self._ask(
            f"SELECT count(*), count(CASE WHEN EXISTS ({found}) THEN 1 END)"
            f" FROM ({self._some(table, column)}) s"
        )
        return bool(counts) and counts[0][1] * 4 >= counts[0][0]

    def _some(self, table: SurveyedTable, column: str) -> str:
        name = self.quoted(column)
        rows = f"FROM {self.place(table)} WHERE {name} IS NOT NULL"
        return f"SELECT {name} AS v {rows} LIMIT {_SAMPLED_ROWS}"

    def _ask(self, sql: str) -> Any:
        """None where the answer is slow, or the table is broken or closed to this login."""
        with suppress(Exception), self._database.session("UTC", time.monotonic() + _SECONDS) as db:
            return db.fetch(*db.spelled((sql,)))
        return None

    def _add_tables(self, inspector: Inspector, schema: str | None, skipped: set[str]) -> None:
        found = inspector.get_table_names(schema) + inspector.get_view_names(schema)
        if inspector.dialect.name == "postgresql":
            found += inspector.get_materialized_view_names(schema)
        names = []
        for name in sorted(set(found) - skipped, key=str.lower):
            if _BOOKKEEPING.fullmatch(name):
                continue
            if self._ask(f"SELECT 1 FROM {self._place(schema, name)} LIMIT 0") is None:
                self.unreadable.append(name)
            else:
                names.append(name)
        if not names:
            return
        where: dict[str, Any] = {"schema": schema, "kind": ObjectKind.ANY, "filter_names": names}
        columns = inspector.get_multi_columns(**where)
        primary = inspector.get_multi_pk_constraint(**where)
        unique = inspector.get_multi_unique_constraints(**where)
        has_comments = inspector.dialect.supports_comments
        comments = inspector.get_multi_table_comment(**where) if has_comments else {}
        self.tables += [
            SurveyedTable(
                schema,
                key[1],
                comments[key]["text"] if key in comments else None,
                [SurveyedColumn(c["name"], c["type"], c.get("comment")) for c in columns[key]],
                primary[key]["constrained_columns"] if key in primary else [],
                [u["column_names"][0] for u in unique.get(key, ()) if len(u["column_names"]) == 1],
            )
            for key in sorted(columns, key=lambda key: key[1].lower())
        ]

    def _add_links(self, inspector: Inspector, schema: str | None) -> None:
        tables = [each for each in self.tables if each.schema == schema]
        names = [each.name for each in tables]
        foreign = inspector.get_multi_foreign_keys(schema, names) if names else {}
        for table in tables:
            found = map(self._link, foreign.get((schema, table.name), ()))
            table.foreign_keys = list(dict.fromkeys(filter(None, found)))

    def _link(self, key: Any) -> ForeignKey | None:
        schema = key["referred_schema"] or self._own_schema
        name = key["referred_table"]
        # SQLite keeps a reference as it was written, in any case and perhaps with no column.
        alike = {
            each.name: each
            for each in self.tables
            if each.name.lower() == name.lower() and (each.schema or self._own_schema) == schema
        }
        if not alike:
            return None
        target = alike[name] if name in alike else next(iter(alike.values()))
        targets = key["referred_columns"] or target.primary_key
        if len(targets) != len(key["constrained_columns"]):
            return None
        return ForeignKey(tuple(key["constrained_columns"]), target, tuple(targets))


def _parts_of_tables(connection: Connection) -> set[str]:
    query = _PARTS.get(connection.dialect.name)
    return set(connection.exec_driver_sql(query).scalars()) if query else set()


def _engine(kind: str, address: str) -> Engine:
    if kind == "sqlite":
        uri = f"{Path(address).as_uri()}?mode=ro"
        return create_engine(
            "sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=NullPool
        )
    driver = "+psycopg:" if kind == "postgres" else "+pymysql:"
    url = address.replace(":", driver, 1)
    return create_engine(url, poolclass=NullPool, connect_args={"connect_timeout": 10})
