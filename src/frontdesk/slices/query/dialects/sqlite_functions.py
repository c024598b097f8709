"""What SQLite lacks, in Python. Each function gives null for a null."""

import math
import re
import sqlite3
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from frontdesk.slices.query.calendar import add_months, moved
from frontdesk.slices.query.dialects.spelling import NUMBER
from frontdesk.slices.sql.sqlite import for_sqlite
from frontdesk.slices.zones import zone

EXACT = Context(prec=120, rounding=ROUND_HALF_UP)
_EPOCH = datetime(1970, 1, 1)
_NUMBER = re.compile(NUMBER)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LIKE = re.compile(r"\\(.)|(.)", re.DOTALL)
_WILD = {"%": "*", "_": "?"}
_zone = lru_cache(maxsize=64)(zone)


def _decimal(number: float | str) -> Decimal:
    return Decimal(str(number))


def _exactly(work: Callable[[Decimal, Decimal], Decimal], left: float, right: float) -> float:
    return float(work(_decimal(left), _decimal(right)))


def _multiply(left: float, right: float) -> float:
    if _has_few_places(left) and _has_few_places(right) and abs(left * right) < 1e8:
        return round(left * right * 1e6) / 1e6
    return _exactly(EXACT.multiply, left, right)


def _add(left: float, right: float) -> float:
    if _has_few_places(left) and _has_few_places(right):
        return round((left + right) * 1e3) / 1e3
    return _exactly(EXACT.add, left, right)


def _has_few_places(number: float) -> bool:
    """As most money has. Floats then give the exact result in a fraction of the time."""
    return abs(number) < 1e11 and round(number * 1e3) / 1e3 == number


def _unless_by_zero(work: Callable[..., Decimal], left: float, right: float) -> float | None:
    return _exactly(work, left, right) if right else None


def _round(number: float, places: int) -> float:
    result = EXACT.quantize(_decimal(number), Decimal(1).scaleb(-places))
    return float(result) if places > 0 else for_sqlite(int(result))


def _on_clock(change: Callable[[Any, Any], Any], text: str, amount: float) -> str | None:
    """A date stays a date, and a time a time."""
    if not _DAY.match(text):
        return None
    if len(text) == len("2026-01-31"):
        return str(change(date.fromisoformat(text), amount))
    return str(change(datetime.fromisoformat(text), amount))


def _moved(text: Any, source: str, target: str) -> Any:
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is None:  # Far quicker than `replace`, and this runs for each row.
            moment = datetime.combine(moment, moment.time(), _zone(source))
        shown = moment.astimezone(_zone(target))
        return f"{shown.date()} {shown.time()}"
    except ValueError, TypeError, OverflowError:
        return None


def _parse_wall(text: str, name: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text) if _DAY.match(text) else None
    except ValueError:
        return None
    if moment and moment.tzinfo:
        moment = moved(moment, UTC, _zone(name))
    return str(moment) if moment else None


def _seconds_between(later: str, earlier: str) -> float | None:
    try:
        return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()
    except ValueError, TypeError:
        return None


def _of_week(part: str, text: str) -> int | None:
    return getattr(date.fromisoformat(text).isocalendar(), part) if _DAY.fullmatch(text) else None


def _split_part(text: str, separator: str, place: int) -> str:
    parts = str(text).split(separator, place)
    return parts[place - 1] if place <= len(parts) else ""


def glob_of(pattern: str) -> str:
    """The GLOB pattern that matches what a LIKE pattern does."""

    def change(found: re.Match[str]) -> str:
        if found[2] in _WILD:
            return _WILD[found[2]]
        plain = found[1] or found[2]
        return f"[{plain}]" if plain in "*?[" else plain

    return _LIKE.sub(change, str(pattern))


def _recased(change: Callable[[str], str], encoding: str, data: bytes) -> str:
    """Letter by letter, as the other databases do: ß stays ß."""
    text = data.decode(encoding, errors="replace")
    if text.isascii():
        return change(text)
    return "".join(change(each) if len(change(each)) == 1 else each for each in text)


FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "add": (2, _add),
    "subtract": (2, lambda left, right: _add(left, -right)),
    "multiply": (2, _multiply),
    "divide": (2, partial(_unless_by_zero, EXACT.divide)),
    "modulo": (2, partial(_unless_by_zero, EXACT.remainder)),
    "to_decimal": (1, lambda number: float(f"{number:.15g}")),
    "round": (2, _round),
    "floor": (1, lambda number: for_sqlite(math.floor(number))),
    "ceil": (1, lambda number: for_sqlite(math.ceil(number))),
    "sqrt": (1, math.sqrt),
    "ln": (1, math.log),
    "log10": (1, math.log10),
    "exp": (1, math.exp),
    "power": (2, math.pow),
    "fixed_text": (2, lambda number, places: f"{_decimal(number):.{places}f}"),
    "decimal_text": (1, lambda number: f"{EXACT.normalize(_decimal(number)):f}"),
    "parse_number": (1, lambda text: float(text) if _NUMBER.fullmatch(str(text)) else None),
    "parse_wall": (2, _parse_wall),
    "split_part": (3, _split_part),
    "glob": (1, glob_of),
    "moved": (3, _moved),
    "week": (1, partial(_of_week, "week")),
    "isoyear": (1, partial(_of_week, "year")),
    "add_days": (2, partial(_on_clock, lambda moment, days: moment + timedelta(days))),
    "add_months": (2, partial(_on_clock, lambda moment, months: add_months(moment, int(months)))),
    "add_seconds": (2, partial(_on_clock, lambda moment, seconds: moment + timedelta(0, seconds))),
    "seconds_between": (2, _seconds_between),
    "epoch": (1, lambda text: _seconds_between(text, str(_EPOCH))),
    "from_epoch": (1, lambda seconds: str(_EPOCH + timedelta(0, seconds))),
}


class _Variance:
    """With exact sums, so that rows can also leave a window."""

    def __init__(self, lost: int) -> None:
        self._lost = lost
        self._count = 0
        self._sum = Decimal()
        self._squares = Decimal()

    def step(self, number: float | None, sign: int = 1) -> None:
        if number is not None:
            value = _decimal(number)
            self._count += sign
            self._sum = EXACT.fma(sign, value, self._sum)
            self._squares = EXACT.fma(sign, EXACT.multiply(value, value), self._squares)

    def inverse(self, number: float | None) -> None:
        self.step(number, -1)

    def value(self) -> float | None:
        if self._count <= self._lost:
            return None
        spread = Fraction(self._squares) - Fraction(self._sum) ** 2 / self._count
        return float(spread / (self._count - self._lost))

    finalize = value


class _Joined:
    def __init__(self) -> None:
        self._texts: list[tuple[int, str]] = []
        self._separator = ""
        self._distinct = False

    def step(self, text: str | None, separator: str, distinct: int, place: int) -> None:
        self._separator = separator
        self._distinct = bool(distinct)
        if text is not None:
            self._texts.append((place, str(text)))

    def finalize(self) -> str | None:
        texts = sorted(set(self._texts) if self._distinct else self._texts)
        return self._separator.join(text for _, text in texts) if texts else None


def null_for_null(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: None if None in args else function(*args)


def add_functions(connection: sqlite3.Connection) -> None:
    (encoding,) = connection.execute("PRAGMA encoding").fetchone()
    functions = FUNCTIONS | {
        "lower": (1, partial(_recased, str.lower, encoding)),
        "upper": (1, partial(_recased, str.upper, encoding)),
    }
    for name, (count, function) in functions.items():
        connection.create_function(f"fd_{name}", count, null_for_null(function), deterministic=True)
    aggregates: Any = connection  # The stubs allow aggregates only of integers.
    aggregates.create_window_function("fd_var_samp", 1, partial(_Variance, 1))
    aggregates.create_window_function("fd_var_pop", 1, partial(_Variance, 0))
    aggregates.create_aggregate("fd_string_agg", 4, _Joined)
