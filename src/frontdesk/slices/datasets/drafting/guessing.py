"""Guesses from names, checked against rows: links that no foreign key states, and secrets."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sqlalchemy import types

from frontdesk.slices.datasets.drafting.survey import (
    ForeignKey,
    Survey,
    SurveyedColumn,
    SurveyedTable,
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_KEY_NAME = re.compile(r"(.*?)(id|key|code|name|number|no|num)")
_SECRET_PARTS = re.compile(
    r"passw(or)?d|passphrase|passcode|secret(?!ar)|token|credential|(api|private|access|license"
    r"|encryption|signing|session|auth|recovery|activation|reset)key|(recovery|backup|reset|security"
    r"|verification|access|auth)code|securityanswer|securitystamp|sessionid|sessiondata|cardnumber"
    r"|creditcard|socialsecurity|encrypted|connectionstring"
)
_SECRET_WORDS = frozenset(
    {"pass", "pwd", "pw", "salt", "hash", "digest", "otp", "totp", "mfa", "pin", "cvv", "cvc"}
    | {"ssn", "iban", "jwt", "nonce", "cookie", "dsn"}
)
_HOLDS_SECRETS = re.compile(r"token|secret|credential|apikey|password")
_BOSSES = ("manager", "supervisor")
_PEOPLE = ("employee", "staff", "user", "person", "people")


class _Key(NamedTuple):
    table: SurveyedTable
    column: SurveyedColumn
    claim: int
    """How surely the key is this table's own, and not borrowed from another."""


@cache
def words_in(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@cache
def singular(name: str) -> str:
    if name.endswith("ies"):
        return name[:-3] + "y"
    if name.endswith(("sses", "xes", "ches", "shes", "uses")) and not name.endswith("ouses"):
        return name[:-2]
    return name if name.endswith(("ss", "us", "is")) else name.removesuffix("s")


def is_secret(table: str, column: SurveyedColumn) -> bool:
    words = words_in(column.name)
    if isinstance(column.type, types.Boolean | types.Date | types.DateTime):
        return False  # Such as password_changed_at.
    if isinstance(column.type, types.Integer) and {"tokens", "count"} & set(words):
        return False
    if _HOLDS_SECRETS.search(_bare(table)) and words[-1:] in (["key"], ["value"], ["code"]):
        return True
    return bool(_SECRET_PARTS.search("".join(words)) or _SECRET_WORDS.intersection(words))


def add_guessed_links(survey: Survey) -> None:
    keys = [key for table in survey.tables for key in _keys(survey, table)]
    for table in survey.tables:
        linked = {name for key in table.foreign_keys for name in key.columns}
        for column in table.columns:
            if column.name in linked or not _stem(column.name):
                continue
            key = _best_key(survey, table, column, keys)
            if key:
                guess = ForeignKey((column.name,), key.table, (key.column.name,), is_guess=True)
                table.foreign_keys.append(guess)


@cache
def _bare(name: str) -> str:
    return "".join(words_in(name))


@cache
def _stem(name: str) -> tuple[str, str] | None:
    """`customer` and `id` of customer_id."""
    found = _KEY_NAME.fullmatch(_bare(name))
    return (found[1], found[2]) if found else None


def _keys(survey: Survey, table: SurveyedTable) -> Iterator[_Key]:
    own = singular(_bare(table.name))
    borrowed = {name for key in table.foreign_keys for name in key.columns}
    for place, column in enumerate(table.columns):
        if column.name in borrowed:  # A link to it would miss the rows that only its owner has.
            continue
        parts = _stem(column.name)
        is_primary = table.primary_key == [column.name]
        is_named = parts is not None and (own.startswith(parts[0]) or own.endswith(parts[0]))
        is_likely = is_named or (parts is not None and place == 0)
        if is_primary or (
            is_likely
            and (
                column.name in table.unique
                or (not table.primary_key and survey.is_unique(table, column.name))
            )
        ):
            is_exact = parts is not None and parts[0] in (own, "")
            is_simple = len(words_in(table.name)) == 1
            yield _Key(table, column, 4 * is_named + 2 * is_exact + is_primary + is_simple)


def _best_key(
    survey: Survey, table: SurveyedTable, column: SurveyedColumn, keys: list[_Key]
) -> _Key | None:
    own = max((key.claim for key in keys if key.column is column), default=-1)

    def rank(key: _Key) -> tuple[int, int, bool]:
        return _likeness(table, column.name, key), key.claim, key.table.schema == table.schema

    alike = [key for key in keys if key.claim > own and _likeness(table, column.name, key)]
    fitting = [key for key in alike if _same_kind(column, key.column)]
    for key in sorted(fitting, key=rank, reverse=True)[:3]:
        if survey.mostly_found(table, column.name, key.table, key.column.name):
            return key
    return None


def _same_kind(column: SurveyedColumn, other: SurveyedColumn) -> bool:
    kinds = (types.Integer | types.Numeric, types.String, types.Uuid)
    return any(isinstance(column.type, kind) and isinstance(other.type, kind) for kind in kinds)


def _likeness(table: SurveyedTable, name: str, key: _Key) -> int:
    parts = _stem(name)
    key_parts = _stem(key.column.name)
    if not parts or not parts[0] or not key_parts or parts[1] != key_parts[1]:
        return 0
    target = singular(_bare(key.table.name))
    if parts[0] == target:
        return 5
    if parts == key_parts:
        return 4
    is_own_kind = parts[0] == "parent" or (parts[0] in _BOSSES and target.endswith(_PEOPLE))
    if is_own_kind and key.table is table:
        return 3
    words = words_in(key.table.name)
    has_same_prefix = words[:1] == words_in(table.name)[:1]  # Such as wp_posts and wp_postmeta.
    if parts[0].endswith(target) or (has_same_prefix and parts[0] == singular("".join(words[1:]))):
        return 2
    # Such as o_custkey and c_custkey.
    return int(len(key_parts[0]) >= 4 and parts[0].endswith(key_parts[0][-4:]))
