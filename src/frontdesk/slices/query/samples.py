"""A SQLite column's type, from its declared one and some of its values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from frontdesk.slices.query.conversions import TRUTHS
from frontdesk.slices.query.relations import Column, Stored, Type

_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
_MOMENT = re.compile(
    rf"{_DAY.pattern}([ T]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[-+]\d\d(:?\d\d)?)?)?", re.ASCII
)
_JSON = re.compile(r'\{\s*(".*)?\}|\[\s*(["{\d].*)?\]', re.DOTALL)
_SCALE = re.compile(r"\(\s*\d+\s*,\s*(\d+)\s*\)")
_DECLARED: Sequence[tuple[str, Type]] = (
    ("BOOL", "boolean"),
    ("INT", "integer"),
    ("DATETIME", "wall"),
    ("TIMESTAMP", "wall"),
    ("DATE", "date"),
    ("CHAR", "text"),
    ("CLOB", "text"),
    ("TEXT", "text"),
    ("DEC", "decimal"),
    ("NUM", "decimal"),
    ("MONEY", "decimal"),
    ("REAL", "float"),
    ("FLOA", "float"),
    ("DOUB", "float"),
)


def sampled_column(name: str, declared: str, values: Sequence[Any]) -> Column:
    """SQLite enforces no type, so where the two disagree the values decide."""
    column = _typed(name, declared, values)
    # A later row may hold anything. An id is trusted, so that its index can give the order.
    is_id = name.casefold() == "id" and all(type(value) is int for value in values)
    return replace(column, is_loose=column.type not in ("text", "null") and not is_id)


def _typed(name: str, declared: str, values: Sequence[Any]) -> Column:
    said: Type = next((type for sign, type in _DECLARED if sign in declared.upper()), "null")
    values = [value for value in values if value not in (None, "")]
    kinds = set(map(type, values))
    if bytes in kinds:
        return Column(name, name, "text", "binary")
    if not values:
        stored: Stored = "stamp" if said in ("wall", "date") else ""
        return Column(name, name, said, stored, _scale(declared, values))
    if said == "boolean" and str in kinds and all(str(v).lower() in TRUTHS for v in values):
        return Column(name, name, "text", "other", declared="boolean")
    if kinds == {str}:
        return _of_texts(name, said, values)
    if str in kinds and said not in ("integer", "decimal", "float"):
        return Column(name, name, "text", "other")
    if said == "wall" and kinds == {int}:
        return Column(name, name, "integer", declared="datetime")
    if said == "boolean" and set(values) <= {0, 1}:
        return Column(name, name, "boolean")
    if said == "decimal":
        return Column(name, name, "decimal", scale=_scale(declared, values))
    return Column(name, name, "float" if float in kinds or said == "float" else "integer")


def _of_texts(name: str, said: Type, values: Sequence[str]) -> Column:
    kind = moment_type(values) or (said if said in ("date", "wall") and _any_day(values) else None)
    if kind is None:
        return Column(name, name, "text", "json" if all(map(_JSON.fullmatch, values)) else "")
    # A DATE that holds times means their dates. A DATETIME that holds only dates has no zone.
    return Column(name, name, "date" if "date" in (kind, said) else "wall", "stamp")


def _any_day(values: Sequence[str]) -> bool:
    return any(map(_MOMENT.fullmatch, values))


def moment_type(texts: Sequence[str]) -> Type | None:
    """Whether all of the texts are ISO dates, or else times."""
    if not texts or not all(map(_MOMENT.fullmatch, texts)):
        return None
    return "date" if all(len(text) == len("2026-01-31") for text in texts) else "wall"


def _scale(declared: str, values: Sequence[Any]) -> int | None:
    found = _SCALE.search(declared)
    if not found:
        return None
    scale = int(found[1])
    numbers = [value for value in values if not isinstance(value, str)]
    return scale if all(round(number, scale) == number for number in numbers) else None
