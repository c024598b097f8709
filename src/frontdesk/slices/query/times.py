"""Formulas of dates and times. Days and months are the user's, and constants are worked out."""

from datetime import timedelta
from decimal import Decimal

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.calendar import DAY_SECONDS, Span, add_months, parse_span, start_of
from frontdesk.slices.query.casts import exact
from frontdesk.slices.query.conversions import (
    as_moment,
    as_number,
    coerce,
    day_of,
    instant,
    mismatch,
    wall,
)
from frontdesk.slices.query.nodes import (
    MOMENTS,
    Node,
    Value,
    call,
    whole,
    written_value,
)

DAY_UNITS = ("year", "quarter", "month", "week", "day")
_DAY_PARTS = (*DAY_UNITS, "dow", "isodow", "doy", "isoyear")
_CLOCK_PARTS = {"hour": (3600, 24), "minute": (60, 60), "second": (1, 60)}
"""The seconds of each, and how many make the next."""


def arithmetic(op: str, left: Node, right: Node) -> Node:
    if op in ("add", "multiply") and right.type in MOMENTS:
        return _shifted(op, right, left)
    if left.type in MOMENTS or right.type in MOMENTS:
        is_span = right.type == "text" and parse_span(written_value(right) or "")
        if op == "subtract" and right.type in (*MOMENTS, "text") and not is_span:
            return _between(as_moment(left), as_moment(right))
        return _shifted(op, left, right)
    if op in ("add", "subtract") and left.type in ("text", "null"):
        return _shifted(op, as_moment(left), right)
    if op == "multiply" and left.type != "interval":
        return _of_intervals(op, right, left)
    return _of_intervals(op, left, right)


def with_time_of_day(op: str, left: Node, right: Node) -> Node:
    """With a date it makes a time. Otherwise it is the interval since midnight."""
    if op == "add" and right.type == "date":
        return with_time_of_day(op, right, left)
    if op == "add" and left.type == "date":
        return instant(call("add_seconds", "wall", wall(left), coerce(right, "interval")))
    sides = (coerce(n, "interval") if n.type in ("time", "text") else n for n in (left, right))
    return arithmetic(op, *sides)


def _between(later: Node, earlier: Node) -> Node:
    if later.type == earlier.type == "date":
        return call("days_between", "integer", later, earlier)
    instants = (coerce(later, "datetime"), coerce(earlier, "datetime"))
    return call("seconds_between", "interval", *instants)


def _shifted(op: str, moment: Node, by: Node) -> Node:
    if op not in ("add", "subtract") or by.type in MOMENTS:
        raise BadArguments("A date can only gain or lose days or an interval, or lose a date.")
    sign = 1 if op == "add" else -1
    if by.type == "integer":
        if not (isinstance(by, Value) and by.value is not None):
            days = by if sign > 0 else call("negate", "integer", by)
            return _on_calendar(moment, "add_days", days)
        by = Value(type="interval", value=Span(days=by.value))
    by = coerce(by, "interval")
    if isinstance(by, Value) and by.value is not None:
        return _by_span(moment, by.value.times(sign))
    seconds = by if sign > 0 else call("negate", "interval", by)
    return call("add_seconds", "datetime", coerce(moment, "datetime"), seconds)


def _by_span(moment: Node, span: Span) -> Node:
    if span.months:
        moment = _on_calendar(moment, "add_months", whole(span.months))
    if span.days:
        moment = _on_calendar(moment, "add_days", whole(span.days))
    if not span.seconds:
        return moment
    seconds = Value(type="interval", value=Span(seconds=span.seconds))
    return call("add_seconds", "datetime", coerce(moment, "datetime"), seconds)


def _on_calendar(moment: Node, op: str, amount: Node) -> Node:
    """A day later is the same time on the clock, even if the clocks changed."""
    shown = moment if moment.type == "date" else wall(moment)
    result: Node = call(op, shown.type, shown, amount)
    if isinstance(shown, Value) and shown.value and isinstance(amount, Value) and amount.value:
        try:
            if op == "add_months":
                value = add_months(shown.value, amount.value)
            else:
                value = shown.value + timedelta(amount.value)
        except OverflowError, ValueError:
            raise BadArguments("The date is out of range.") from None
        result = Value(type=shown.type, value=value)
    return result if moment.type == "date" else instant(result)


def _of_intervals(op: str, left: Node, right: Node) -> Node:
    left = coerce(left, "interval")
    span = written_value(left)
    if op in ("add", "subtract"):
        right = coerce(right, "interval")
        if span and isinstance(right, Value) and right.value:
            return Value(
                type="interval", value=span.plus(right.value.times(1 if op == "add" else -1))
            )
        return call(op, "interval", left, right)
    if op == "divide" and right.type == "interval":
        return call(op, "float", left, right)
    right = as_number(right)
    if op == "multiply" and span and isinstance(right, Value) and isinstance(right.value, int):
        return Value(type="interval", value=span.times(right.value))
    if op == "modulo" or (span and span.months):
        raise BadArguments("An interval of months can only be multiplied by a whole constant.")
    return call(op, "interval", left, coerce(right, "float"))


def unit_in(node: Node, known: tuple[str, ...]) -> str:
    given = node.value if isinstance(node, Value) and isinstance(node.value, str) else ""
    unit = given.strip().lower().removesuffix("s")
    if unit not in known:
        raise BadArguments(f"The unit must be one of {', '.join(known)}.")
    return unit


def truncated(written_unit: Node, node: Node) -> Node:
    """To a day or more, it is a date."""
    unit = unit_in(written_unit, (*DAY_UNITS, "hour", "minute"))
    moment = as_moment(node)
    if unit in _CLOCK_PARTS:
        return instant(call(f"start_of_{unit}", "wall", wall(moment)))
    day = day_of(moment)
    if isinstance(day, Value):
        return Value(type="date", value=day.value and start_of(unit, day.value))
    return day if unit == "day" else call(f"start_of_{unit}", "date", day)


def extracted(written_unit: Node, node: Node) -> Node:
    unit = unit_in(written_unit, (*_DAY_PARTS, *_CLOCK_PARTS, "epoch"))
    if node.type in ("interval", "time"):
        return _of_interval(unit, coerce(node, "interval"))
    moment = as_moment(node)
    if unit == "epoch":
        return call("epoch", "float", coerce(moment, "datetime"))
    if unit in _CLOCK_PARTS:
        return call(unit, "integer", wall(moment))
    day = day_of(moment)
    if isinstance(day, Value) and day.value and unit in ("year", "month", "day"):
        return whole(getattr(day.value, unit))
    return call(unit, "integer", day)


def _of_interval(unit: str, node: Node) -> Node:
    if unit == "epoch":
        return call("same", "float", node)
    if unit != "day" and unit not in _CLOCK_PARTS:
        raise mismatch(node, f"a date (for the {unit}s between dates, use age)")
    seconds = DAY_SECONDS if unit == "day" else _CLOCK_PARTS[unit][0]
    units = call("divide", "float", node, Value(type="float", value=float(seconds)))
    count = call("truncate", "integer", exact(units))
    if unit == "day":
        return count
    return call("modulo", "integer", count, whole(_CLOCK_PARTS[unit][1]))


def part_of_age(written_unit: Node, later: Node, earlier: Node) -> Node:
    """Whole years, or the whole months after them."""
    unit = unit_in(written_unit, ("year", "month", "day", "epoch"))
    if unit in ("day", "epoch"):
        raise BadArguments(f"For {unit}, subtract the dates in place of age.")
    ends = [_in_months(day_of(as_moment(each))) for each in (later, earlier)]
    months = call("truncate", "integer", call("subtract", "decimal", *ends, scale=2))
    if unit == "month":
        return call("modulo", "integer", months, whole(12))
    return call("truncate", "integer", exact(call("divide", "float", months, whole(12))))


def _in_months(day: Node) -> Node:
    """The day of the month is the fraction, so a month is whole only once that day has come."""
    years = call("multiply", "integer", call("year", "integer", day), whole(12))
    months = call("add", "integer", years, call("month", "integer", day))
    hundredth = Value(type="decimal", value=Decimal("0.01"), scale=2)
    fraction = call("multiply", "decimal", call("day", "integer", day), hundredth, scale=2)
    return call("add", "decimal", months, fraction, scale=2)
