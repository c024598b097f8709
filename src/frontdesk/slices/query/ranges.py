"""Conditions on days and times as plain ranges, which an index can serve and a link can show."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo

from frontdesk.slices.query.calendar import moved, start_of, start_of_next
from frontdesk.slices.query.conversions import coerce
from frontdesk.slices.query.nodes import (
    Call,
    Node,
    Ref,
    Value,
    call,
    conjuncts,
    is_call,
    is_constant,
    words,
    written_value,
)
from frontdesk.slices.zones import zone

COMPARISONS = ("eq", "lt", "le", "gt", "ge")
_PERIODS = {f"start_of_{unit}": unit for unit in ("year", "quarter", "month", "week")}
_MARGIN = timedelta(2)


def as_ranges(where: Node) -> list[Node]:
    """The conditions, with `extract(year from day) = 2026` and its like as two comparisons."""
    return [part for each in conjuncts(where) for part in _as_range(each)]


def _as_range(test: Node) -> list[Node]:
    if not (isinstance(test, Call) and test.op in COMPARISONS):
        return [test]
    subject, bound = test.args
    period = _period(subject, bound.value) if isinstance(bound, Value) else None
    if period is None:
        return [test]
    inner, first, following = period
    limits = {"eq": [("ge", first), ("lt", following)], "ge": [("ge", first)]}
    limits |= {"gt": [("ge", following)], "lt": [("lt", first)], "le": [("lt", following)]}
    tests = (
        call(op, "boolean", inner, coerce(Value(type="date", value=day), inner.type))
        for op, day in limits[test.op]
    )
    return [part for each in tests for part in _as_range(each)]


def _period(subject: Node, value: object) -> tuple[Node, date, date] | None:
    """What `subject` is made from, and the days of it that give `value`."""
    if not isinstance(subject, Call):
        return None
    inner = subject.args[0]
    if subject.op == "year" and type(value) is int and 1 < value < 9999:
        return inner, date(value, 1, 1), date(value + 1, 1, 1)
    if type(value) is not date or not 1 < value.year < 9999:
        return None
    if subject.op in _PERIODS and start_of(_PERIODS[subject.op], value) == value:
        return inner, value, start_of_next(_PERIODS[subject.op], value)
    if subject.op == "to_date" and is_call(inner, "wall"):
        return inner.args[0], value, value + timedelta(1)
    return None


def written_instant(node: Node, users_zone: tzinfo) -> datetime | None:
    """On the user's clock."""
    shown = node.args[0] if is_call(node, "instant") else node
    if not (isinstance(shown, Value) and isinstance(shown.value, datetime)):
        return None
    return moved(shown.value, users_zone, users_zone) if shown.value.tzinfo else shown.value


def on_stored_values(test: Node, users_zone: tzinfo) -> list[Node]:
    """The condition, with or as one on the column as it is stored, which an index can serve."""
    if not (isinstance(test, Call) and test.op in (*COMPARISONS, "in")):
        return [test]
    subject, *bounds = test.args
    if is_call(subject, "instant") and test.op != "in":
        return _on_stored_times(test, users_zone)
    is_written = all(map(is_constant, bounds))
    if not (isinstance(subject, Ref) and subject.column.is_loose and is_written):
        return [test]
    if subject.column.stored != "stamp":
        return [replace(test, args=(replace(subject, raw=True), *bounds)), test]
    return [*_margins(test.op, subject, written_value(bounds[0])), test]


def _on_stored_times(test: Call, users_zone: tzinfo) -> list[Node]:
    """Moves a written time to the column's zone, so that the column need not be moved."""
    subject, bound = test.args
    stored = subject.args[0]
    shown = written_instant(bound, users_zone)
    if not isinstance(stored, Ref) or shown is None:
        return [test]
    if stored.column.stored == "stamp":
        return [*_margins(test.op, stored, shown.date()), test]
    if stored.column.zone is None or zone(stored.column.zone) is not UTC:
        return [test]  # Its clock may show an hour twice.
    exact = bound.value if isinstance(bound, Value) else shown
    in_utc = Value(type="wall", value=moved(exact, users_zone, UTC))
    return on_stored_values(call(test.op, "boolean", stored, in_utc), users_zone)


def _margins(op: str, stored: Ref, day: object) -> list[Node]:
    """SQLite's text of a time starts with its date, in a zone that is under two days away."""
    if not isinstance(day, date) or not 1 < day.year < 9999:
        return []
    raw = replace(stored, raw=True)
    tests: list[Node] = []
    if op in ("eq", "gt", "ge"):
        tests.append(call("ge", "boolean", raw, words(str(day - _MARGIN))))
    if op in ("eq", "lt", "le"):
        tests.append(call("lt", "boolean", raw, words(str(day + _MARGIN + timedelta(1)))))
    return tests
