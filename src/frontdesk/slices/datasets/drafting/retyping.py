"""Columns whose values mean another type than the one that they are stored as."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from typing import Any

from sqlalchemy import types

from frontdesk.slices.datasets.drafting.guessing import words_in
from frontdesk.slices.datasets.drafting.survey import Survey, SurveyedColumn, SurveyedTable

_LEAST_VALUES = 5
_SECONDS = range(631_152_000, 4_102_444_800)
"""Since 1970, from 1990 to 2100."""
_TIME_WORDS = frozenset(
    {"at", "on", "ts", "time", "timestamp", "date", "epoch", "created", "updated", "modified"}
)
_LABEL_WORDS = frozenset(
    {"id", "key", "code", "no", "nr", "num", "number", "ref", "sku", "name", "zip", "postcode"}
    | {"phone", "mobile", "fax", "version", "account", "barcode", "room", "extension"}
)
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]+)?")


def meant_type(survey: Survey, table: SurveyedTable, column: SurveyedColumn) -> str | None:
    """For `Field(type=...)`."""
    words = set(words_in(column.name))

    def holds(fits: Callable[[Sequence[Any]], bool]) -> bool:
        values = [each for each in survey.sample(table, column.name) if each != ""]
        return len(values) >= _LEAST_VALUES and fits(values)

    if isinstance(column.type, types.DateTime) and not column.type.timezone:
        # Moved to a zone west of UTC, each of these would fall on the day before.
        return "date" if holds(_are_midnights) else None
    if isinstance(column.type, types.Integer | types.Float) and words & _TIME_WORDS:
        return "datetime" if holds(_are_epochs) else None
    if _may_hold_amounts(column) and not words & _LABEL_WORDS:
        return "decimal" if holds(_are_amounts) else None
    return None


def _may_hold_amounts(column: SurveyedColumn) -> bool:
    return isinstance(column.type, types.String) and not isinstance(column.type, types.Enum)


def _are_midnights(values: Sequence[Any]) -> bool:
    try:
        moments = [datetime.fromisoformat(str(each)) for each in values]
    except ValueError:
        return False
    return all(each.time() == time() and not each.tzinfo for each in moments)


def _are_epochs(values: Sequence[Any]) -> bool:
    """In seconds or milliseconds."""
    return all(
        isinstance(each, int | float) and (int(each) in _SECONDS or int(each / 1000) in _SECONDS)
        for each in values
    )


def _are_amounts(values: Sequence[Any]) -> bool:
    """Whole numbers that are all of one length are more likely codes, and sort well as text."""
    texts = list(map(str, values))
    is_like_codes = all(map(str.isdigit, texts)) and len(set(map(len, texts))) == 1
    return all(map(_NUMBER.fullmatch, texts)) and not is_like_codes
