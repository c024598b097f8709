"""Asks a database which columns a statement has, and of what types."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from frontdesk.slices.query.relations import SAMPLED_ROWS, Column, Stored, Type
from frontdesk.slices.query.samples import sampled_column
from frontdesk.slices.sql.sessions import Session
from frontdesk.slices.sql.sqlite import SqliteSession
from frontdesk.slices.sql.statements import Bound, Statement

_NUMBERED = re.compile(r":\d+$")
_Kind = tuple[Type, Stored]
_POSTGRES: dict[int, _Kind] = {
    16: ("boolean", ""),
    17: ("text", "binary"),
    **dict.fromkeys((20, 21, 23), ("integer", "")),
    **dict.fromkeys((25, 1043), ("text", "")),
    **dict.fromkeys((114, 3802), ("text", "json")),
    700: ("float", "single"),
    701: ("float", ""),
    790: ("decimal", "other"),
    1042: ("text", "padded"),
    1082: ("date", ""),
    1083: ("time", "other"),
    1114: ("wall", ""),
    1184: ("datetime", ""),
    1186: ("interval", "interval"),
    1700: ("decimal", ""),
    2950: ("text", "uuid"),
}
_POSTGRES_CATEGORIES: dict[str, Stored] = {"A": "array", "E": "enum"}
_MYSQL: dict[int, _Kind] = {
    **dict.fromkeys((0, 246), ("decimal", "")),
    **dict.fromkeys((1, 2, 3, 8, 9), ("integer", "")),
    4: ("float", "single"),
    5: ("float", ""),
    7: ("datetime", ""),
    10: ("date", ""),
    11: ("time", "other"),
    12: ("wall", ""),
    **dict.fromkeys((13, 16), ("integer", "other")),
    245: ("text", "json"),
}
_MYSQL_TINY_OR_BIT = (1, 16)
_MYSQL_BINARY = 63
_MYSQL_NOT_NULL = 1
_MAKES_NULLS = re.compile(r"\b(left|right|full|group)\b", re.IGNORECASE)


def probe(session: Session, statement: Statement) -> list[Column]:
    if isinstance(session, SqliteSession):
        return _sqlite(session, statement)
    described: Any = session
    fields = described.description(*session.spelled(_around("*", statement, "LIMIT 0")))
    if session.kind == "mysql":
        return _with_collations(session, statement, list(map(_mysql, fields)))
    makes_nulls = any(isinstance(each, str) and _MAKES_NULLS.search(each) for each in statement)
    return [_postgres(each, makes_nulls) for each in fields]


def some_texts(session: Session, statement: Statement, column: Column) -> list[str]:
    """The starts of the first that are not blank."""
    start = f"trim(CAST({session.quoted(column.sql_name)} AS CHAR(40)))"
    query = _around(
        f"substr({start}, 1, 40)", statement, f"WHERE {start} <> '' LIMIT {SAMPLED_ROWS}"
    )
    return [text for (text,) in session.fetch(*session.spelled(query))]


def _around(columns: str, statement: Statement, ending: str) -> Statement:
    return (f"SELECT {columns} FROM (", *statement, f"\n) AS probe {ending}")


def _postgres(described: Any, makes_nulls: bool) -> Column:
    field = described.field
    never_null = described.is_required and not makes_nulls
    other: _Kind = ("text", _POSTGRES_CATEGORIES.get(described.category, "other"))
    type, stored = _POSTGRES.get(field.type_code, other)
    scale = max(0, field.scale) if type == "decimal" and field.scale is not None else None
    return Column(field.name, field.name, type, stored, scale, never_null=never_null)


def _mysql(field: Any) -> Column:
    type, stored = _MYSQL.get(field.type_code, ("text", ""))
    if field.type_code not in _MYSQL and field.charsetnr == _MYSQL_BINARY:
        stored = "binary"
    if field.type_code in _MYSQL_TINY_OR_BIT and field.length == 1:
        type = "boolean"
    scale = field.scale if type == "decimal" else None
    never_null = bool(field.flags & _MYSQL_NOT_NULL)
    is_loose = type in ("date", "wall", "datetime")  # It may hold 0000-00-00.
    return Column(
        field.name, field.name, type, stored, scale, never_null=never_null, is_loose=is_loose
    )


def _with_collations(session: Session, statement: Statement, columns: list[Column]) -> list[Column]:
    asked = ", ".join(f"collation(max({session.quoted(each.name)}))" for each in columns)
    (names,) = session.fetch(*session.spelled(_around(asked, statement, "WHERE FALSE")))
    return [
        replace(column, collation=name) if column.type == "text" and name != "binary" else column
        for column, name in zip(columns, names, strict=True)
    ]


def _sqlite(session: SqliteSession, statement: Statement) -> list[Column]:
    """The values are from this user's rows, so that no type tells of another's."""
    unbound = "".join("NULL" if isinstance(each, Bound) else each for each in statement)
    declared = session.declared_types(f"SELECT * FROM ({unbound}\n)")
    rows = session.fetch(*session.spelled(_around("*", statement, f"LIMIT {SAMPLED_ROWS}")))
    columns = []
    for index, (name, type) in enumerate(declared):
        values: Sequence[Any] = [row[index] for row in rows if row[index] is not None]
        if not values and len(rows) == SAMPLED_ROWS and "INT" not in type.upper():
            quoted = session.quoted(name)
            later = _around(quoted, statement, f"WHERE {quoted} NOT NULL LIMIT {SAMPLED_ROWS}")
            values = [value for (value,) in session.fetch(*session.spelled(later))]
        # SQLite calls a second `pay` `pay:1`, which a role on `pay` would not cover.
        first = _NUMBERED.sub("", name)
        columns.append(sampled_column(first if first in dict(declared) else name, type, values))
    return columns
