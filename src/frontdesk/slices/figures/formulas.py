"""A model could have any number computed, and so have it vouched for: `select 4200`."""

import re
from collections.abc import Callable

from frontdesk.core.reads import SliceRead

LITERAL = re.compile(r"\d+(?:\.\d+)?")
_NO_FIELD = re.compile(
    r"::\s*\w+|\bas\s+(?:\w+|\"[^\"]*\")|\b(?:date|interval)\b|'[^']*'", re.IGNORECASE
)
_FIELD = re.compile(r"\(\s*\*\s*\)|\"|\bover\b|\b[^\W\d]\w*\b(?!\s*\()", re.IGNORECASE)
_CONSTANTS = frozenset([0, 1, 2, 3, 4, 7, 10, 12, 24, 30, 52, 60, 100, 365, 1000, 3600, 1_000_000])
_SHARES = ((0, 1), (1, 1), (1, -1))


def formula_of(read: SliceRead, column: int) -> str | None:
    query = read.arguments
    while isinstance(query.get("then"), dict):
        query = query["then"]
    formulas = query.get("select")
    if read.table and isinstance(formulas, list) and len(formulas) == len(read.table.columns):
        return str(formulas[column])
    return None


def is_grounded(
    formula: str | None, asked: set[float], was_read: Callable[[float, float], bool]
) -> bool:
    """Whether it draws on a field, or else only on numbers that were read or asked.

    `was_read` takes a number and how far from it a value may be.
    """
    if formula is None:
        return True
    bare = _NO_FIELD.sub("", formula)
    literals = LITERAL.findall(bare)
    if _FIELD.search(bare) or not literals:
        return True
    # A question's "15% more" is written 0.15 or 1.15.
    shares = {round(base + sign * each / 100, 9) for each in asked for base, sign in _SHARES}
    known = [
        float(each) in asked or float(each) in shares or was_read(float(each), _margin(each))
        for each in literals
    ]
    unknown = {float(each) for each, is_known in zip(literals, known, strict=True) if not is_known}
    return len(literals) > 1 and any(known) and unknown <= _CONSTANTS


def _margin(literal: str) -> float:
    return 10.0 ** -len(literal.partition(".")[2]) / 2
