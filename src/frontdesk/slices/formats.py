"""What a column's numbers mean where the host has not said. A guess only changes how they look."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from frontdesk.core.reads import ColumnType, Format

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_LABELS = frozenset(
    {"id", "pk", "key", "code", "no", "nr", "number", "ref", "sku", "ean", "upc", "isbn", "pin"}
    | {"zip", "zipcode", "postcode", "phone", "fax", "extension", "port", "version"}
    | {"uid", "barcode", "gtin", "serial", "postalcode", "plz", "mobile", "tel"}
)
_YEARS = frozenset({"year", "yr", "fy", "jahr", "année", "año", "ano", "anno"})
_PERIODS = frozenset({"quarter", "month", "week", "weekday", "day", "hour"})
_COUNTS = frozenset({"count", "sum", "total", "avg", "per", "of", "distinct", "by"})
_MONEY = frozenset(
    {"amount", "balance", "budget", "cost", "costs", "fee", "fees", "freight", "income", "paid"}
    | {"pay", "payroll", "price", "profit", "refund", "refunds", "revenue", "salary", "sales"}
    | {"spend", "spent", "subtotal", "tax", "total", "wage", "wages", "usd", "eur", "gbp"}
)
_NOT_MONEY = frozenset(
    {"rate", "ratio", "share", "percent", "pct", "count", "hours", "days", "weight", "kg", "units"}
)


def guess_format(name: str, kind: ColumnType, values: Sequence[Any]) -> Format | None:
    words = [word.lower() for word in _WORD.findall(name)]
    numbers = [value for value in values if value is not None]
    if not words or kind not in ("integer", "decimal", "float"):
        return None
    # A frame keeps whole numbers as floats once one is missing.
    whole = kind == "integer" or all(_is_whole(number) for number in numbers)
    if whole and _is_label(words, numbers):
        return "id"
    if kind == "integer" or _NOT_MONEY.intersection(words):
        return None
    if all(isinstance(each, Decimal) and each.as_tuple().exponent == -2 for each in numbers):
        return "money"
    return "money" if not whole and _MONEY.intersection(words) else None


def _is_whole(number: Any) -> bool:
    return float(number).is_integer()


def _is_label(words: list[str], numbers: Sequence[Any]) -> bool:
    if _COUNTS.intersection(words):
        return False
    if "".join(words[-2:]) in ("yearmonth", "yyyymm"):
        return True
    if _YEARS.intersection(words):
        is_an_amount = words[-1] in _MONEY | _NOT_MONEY
        return not is_an_amount and all(1000 <= number <= 2999 for number in numbers)
    if len(words) == 1 and words[0] in _PERIODS:
        return True
    is_numbered = len(words) > 1 and words[-1] == "num"  # Alone, it is a count.
    return words[-1] in _LABELS or is_numbered or words[-1].endswith("nummer")
