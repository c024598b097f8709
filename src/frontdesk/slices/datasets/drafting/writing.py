"""The module's text. Names and comments come from the database, so each is written as a literal."""

import json
import re
import textwrap
import unicodedata
from collections import Counter

from sqlalchemy import make_url, types
from sqlalchemy.dialects.mysql import LONGBLOB, MEDIUMBLOB, TINYBLOB

from frontdesk.slices.datasets.drafting.guessing import is_secret, singular, words_in
from frontdesk.slices.datasets.drafting.retyping import meant_type
from frontdesk.slices.datasets.drafting.survey import (
    ForeignKey,
    Survey,
    SurveyedColumn,
    SurveyedTable,
)
from frontdesk.slices.grids import distinct

_HEAD = '''\
"""What the concierge may read.

As it stands, every signed-in user can read every row and column below. Before you commit it:

- Delete the datasets and columns that nobody should ask about.
- Narrow the rows to the user, as in `WHERE team = :actor_team`, or add `role="finance"`.
- Check each link that was guessed, from names and values, where no foreign key states it.
- Check each `type`, which was guessed from some of the column's values.
- Say in each description what one row is.
- A time with no zone is taken to be in UTC. If yours are local, add `stored_zone="Europe/Paris"`.
"""
'''
_FOOT = """
desk = Desk()
for dataset in datasets:
    desk.add_slice(dataset)
"""
_WIDTH = 84
_BINARY = (types.LargeBinary, types.BINARY, types.VARBINARY, TINYBLOB, MEDIUMBLOB, LONGBLOB)
_Columns = set[tuple[SurveyedTable, str]]


def module_text(survey: Survey, kind: str, address: str) -> str:
    """`address` is a URL, or a path as it should stand in the module."""
    ids = _ids(survey.tables)
    keys = _key_columns(survey.tables)
    hidden = {table: _hidden(table, keys) for table in survey.tables}
    shown = [table for table in survey.tables if len(hidden[table]) < len(table.columns)]
    body = [line for table in shown for line in _dataset(survey, table, ids, hidden, keys)]
    database = _database(kind, address)
    imports = ["import os", ""] if "os.environ" in database[-1] else []
    names = "Desk, Field" if any(": Field(" in line for line in body) else "Desk"
    lines = [
        _HEAD,
        *imports,
        f"from frontdesk import {names}, sql_dataset",
        "",
        *database,
        "",
        *_remarks(survey),
        "datasets = [",
    ]
    return "\n".join([*lines, *_indented(body), "]", _FOOT])


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable()) if '"' not in text else repr(text)


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _database(kind: str, address: str) -> list[str]:
    url = None if kind == "sqlite" else make_url(address)
    secret = [name for name in url.query if "pass" in name] if url else []
    if url is None or not (url.password or secret):
        return [f"DATABASE = {_literal(address)}"]
    public = url._replace(password=None).difference_update_query(secret).render_as_string()
    return [
        "# The password is left out. Set DATABASE_URL to the whole URL.",
        f'DATABASE = os.environ.get("DATABASE_URL", {_literal(public)})',
    ]


def _remarks(survey: Survey) -> list[str]:
    remarks = {
        "Left out, since they cannot be read": survey.unreadable,
        "Other schemas, which --schema can name": survey.other_schemas,
    }
    return [
        f"# {what}: {', '.join(map(_literal, names))}" for what, names in remarks.items() if names
    ]


def _ids(tables: list[SurveyedTable]) -> dict[SurveyedTable, str]:
    uses = Counter(table.name.lower() for table in tables)

    def id_of(table: SurveyedTable) -> str:
        name = f"{table.schema or ''}_{table.name}" if uses[table.name.lower()] > 1 else table.name
        letters = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
        return re.sub(r"[^a-z0-9_]+", "_", letters).strip("_")[:54] or "table"

    return dict(zip(tables, distinct(map(id_of, tables)), strict=True))


def _key_columns(tables: list[SurveyedTable]) -> _Columns:
    """Primary keys, and both ends of each link."""
    keys = {(table, name) for table in tables for name in table.primary_key}
    for table in tables:
        for key in table.foreign_keys:
            keys.update((table, name) for name in key.columns)
            keys.update((key.table, name) for name in key.targets)
    return keys


def _hidden(table: SurveyedTable, keys: _Columns) -> dict[str, str]:
    """The reason, for each column that is commented out."""
    reasons = {}
    for column in table.columns:
        if is_secret(table.name, column):
            reasons[column.name] = "Likely a secret."
        elif isinstance(column.type, _BINARY) and (table, column.name) not in keys:
            reasons[column.name] = "Binary."
    return reasons


def _dataset(
    survey: Survey,
    table: SurveyedTable,
    ids: dict[SurveyedTable, str],
    hidden: dict[SurveyedTable, dict[str, str]],
    keys: _Columns,
) -> list[str]:
    shown = [each for each in table.columns if each.name not in hidden[table]]
    links = [
        key
        for key in table.foreign_keys
        if hidden[table].keys().isdisjoint(key.columns)
        and hidden[key.table].keys().isdisjoint(key.targets)
    ]
    fields = {}
    for column in shown:
        is_label = (table, column.name) in keys and isinstance(column.type, types.String)
        fields[column.name] = _field(
            column, None if is_label else meant_type(survey, table, column)
        )
    arguments = [
        f"{_literal(ids[table])},",
        "database=DATABASE,",
        f"description={_literal(table.comment or f'The table {table.name}.')},",
        *_statement(survey, table, shown, hidden[table]),
        *_mapping("links", _links(links, ids)),
        *_mapping("fields", [f"{_literal(n)}: {text}," for n, text in fields.items() if text]),
    ]
    return ["sql_dataset(", *_indented(arguments), "),"]


def _mapping(name: str, entries: list[str]) -> list[str]:
    return [f"{name}={{", *_indented(entries), "},"] if entries else []


def _statement(
    survey: Survey, table: SurveyedTable, shown: list[SurveyedColumn], hidden: dict[str, str]
) -> list[str]:
    names = [survey.quoted(each.name) for each in shown]
    ending = f"FROM {survey.place(table)}"
    whole = f"SELECT {', '.join(names)} {ending}"
    if not hidden and len(whole) <= _WIDTH:
        return [f"sql={_literal(whole)},"]
    pieces = [f"{name}, " for name in names[:-1]] + [f"{names[-1]} "]
    rows = [""]
    for piece in pieces:
        if rows[-1] and len(rows[-1] + piece) > _WIDTH:
            rows.append("")
        rows[-1] += piece
    left_out = [f"# {_literal(survey.quoted(n) + ', ')}  # {why}" for n, why in hidden.items()]
    lines = ['"SELECT "', *left_out, *map(_literal, rows), _literal(ending)]
    return ["sql=(", *_indented(lines), "),"]


def _links(keys: list[ForeignKey], ids: dict[SurveyedTable, str]) -> list[str]:
    uses = Counter(key.table for key in keys)
    names = distinct(_link_name(key, ids[key.table], uses[key.table] == 1) for key in keys)
    lines = []
    for name, key in zip(names, keys, strict=True):
        near = _names(list(key.columns))
        far = _names([f"{ids[key.table]}.{target}" for target in key.targets])
        remark = "  # Guessed." if key.is_guess else ""
        lines.append(f"{_literal(name)}: ({near}, {far}),{remark}")
    return lines


def _names(names: list[str]) -> str:
    return _literal(names[0]) if len(names) == 1 else f"[{', '.join(map(_literal, names))}]"


def _link_name(key: ForeignKey, target: str, is_only_one: bool) -> str:
    words = words_in(key.columns[0])
    if len(key.columns) == 1 and words[1:] and words[-1] in ("id", "code", "name"):
        return "_".join(words[:-1])
    is_role = words[-1:] in (["to"], ["by"])  # Such as reports_to.
    return singular(target) if is_only_one and not is_role else "_".join(words) or target


def _field(column: SurveyedColumn, type: str | None) -> str | None:
    choices = getattr(column.type, "enums", None)
    options = f"One of {', '.join(choices)}" if choices else None
    description = ". ".join(each.rstrip(".") for each in (column.comment, options) if each)
    said = _literal(textwrap.shorten(description, 400)) if description else None
    if type is None:
        return said
    return f'Field({said}, type="{type}")' if said else f'Field(type="{type}")'
