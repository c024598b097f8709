"""From one type to another unasked, where a reader would expect it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from typing import Any

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.calendar import parse_span
from frontdesk.slices.query.nodes import (
    MOMENTS,
    NUMBERS,
    Call,
    Node,
    Ref,
    Value,
    call,
    is_call,
    only_field,
    whole,
    words,
)
from frontdesk.slices.query.relations import Type, dotted

USERS_ZONE = Value(type="text", value=None)
_MOST_DIGITS = 38
TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True)
TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "0"), False)
_EXAMPLES = {
    "date": "a date, such as '2026-01-31'",
    "datetime": "a time, such as '2026-01-31 18:00'",
    "time": "a time of day, such as '18:00'",
    "interval": "an interval, such as '3 months'",
    "boolean": "true or false",
}
_FROM_A_NUMBER = " Use to_timestamp(x) for seconds since 1970, or to_date(x, 'YYYYMMDD')."


def number(text: str) -> Value:
    try:
        value = Decimal(text)
    except InvalidOperation:
        raise BadArguments(f"'{text[:40]}' is not a number.") from None
    exponent = value.as_tuple().exponent
    if not isinstance(exponent, int) or exponent < -30 or value.adjusted() >= _MOST_DIGITS:
        raise BadArguments(f"A number may have {_MOST_DIGITS} digits, and 30 after the point.")
    if exponent >= 0:
        return whole(int(value))
    return Value(type="decimal", value=value, scale=-exponent)


def instant(clock_time: Node, zone: str | None = None) -> Node:
    return call("instant", "datetime", clock_time, words(zone) if zone else USERS_ZONE)


def wall(node: Node) -> Node:
    """A date or an instant, on the user's clock."""
    if node.type == "date":
        if isinstance(node, Value):
            return Value(type="wall", value=node.value and datetime.combine(node.value, time()))
        return call("to_wall", "wall", node)
    if is_call(node, "instant") and node.args[1] == USERS_ZONE:
        return node.args[0]
    return call("wall", "wall", node)


def day_of(node: Node) -> Node:
    """The user's date of a date or an instant."""
    if node.type == "date":
        return node
    shown = wall(node)
    if isinstance(shown, Value):
        return Value(type="date", value=shown.value and shown.value.date())
    return shown.args[0] if is_call(shown, "to_wall") else call("to_date", "date", shown)


def as_moment(node: Node) -> Node:
    if node.type in MOMENTS:
        return node
    has_time = not isinstance(node, Value) or len(str(node.value).strip()) > len("2026-01-31")
    return coerce(node, "datetime" if has_time and node.type != "null" else "date")


def as_number(node: Node) -> Node:
    if node.type in NUMBERS:
        return node
    return coerce(node, "integer" if node.type == "boolean" else "decimal")


def coerce(node: Node, type: Type) -> Node:
    """The conversions that need no cast."""
    if node.type == type:
        return node
    if node.type == "null":  # NULL itself, or a column that has shown no value yet.
        if isinstance(node, Ref):
            return (
                coerce(replace(node, type="text"), type)
                if type in MOMENTS
                else replace(node, type=type)
            )
        return Value(type=type, value=None)
    if isinstance(node, Value) and node.value is None:
        return Value(type=type, value=None)
    if isinstance(node, Value) and node.type == "text":
        return _from_words(node.value, type)
    if isinstance(node, Value) and node.type in NUMBERS and type == "text":
        return words(str(node.value))
    if node.type == "boolean" and type in NUMBERS:
        return coerce(call("count_truth", "integer", node), type)
    if node.type in NUMBERS and type == "float":
        if isinstance(node, Value):
            return Value(type="float", value=float(node.value))
        return Call(op="to_float", type="float", args=(node,), format=node.format)
    match node.type, type:
        case "integer", "decimal":
            return node
        case "integer", "boolean":
            return call("ne", "boolean", node, whole(0))
        case "date", "datetime":
            return instant(wall(node))
        case "time", "interval":
            return _since_midnight(node)
        case "text", "datetime":
            return instant(call("parse_wall", "wall", node))
        case "text", "date":
            return day_of(coerce(node, "datetime"))
    raise mismatch(node, "a number" if type in NUMBERS else _EXAMPLES.get(type, type))


def _since_midnight(node: Node) -> Node:
    seconds: Node = Value(type="float", value=0.0)
    for place in (1, 2, 3):
        digits = call("split_part", "text", node, words(":"), whole(place))
        if place == 3:
            digits = call("concat", "text", words("0"), digits)  # It may have no seconds.
        carried = call("multiply", "float", seconds, Value(type="float", value=60.0))
        seconds = call(
            "add", "float", carried, coerce(call("parse_number", "decimal", digits), "float")
        )
    return call("same", "interval", seconds)


def mismatch(node: Node, wanted: str) -> BadArguments:
    field = only_field(node)
    is_field = field and node.type in (field.type, field.column.declared, "datetime")
    what = dotted(field.path, field.column.name) if field and is_field else "A value"
    hint = " If it fits, cast it, as in x::numeric or x::text." if node.type != "interval" else ""
    if node.type == "integer" and wanted in (_EXAMPLES["date"], _EXAMPLES["datetime"]):
        hint = _FROM_A_NUMBER
    return BadArguments(f"{what} is of type {node.type}, where {wanted} is needed.{hint}")


def _from_words(text: str, type: Type) -> Node:
    text = text.strip()
    if type in NUMBERS:
        return coerce(number(text), "float") if type == "float" else number(text)
    value: Any = None
    try:
        if type in MOMENTS:
            return _written_moment(datetime.fromisoformat(text), type)
        if type == "time":
            padded = f"0{text}" if text[1:2] == ":" else text
            value = time.fromisoformat(padded).replace(tzinfo=None).isoformat()
    except ValueError:
        pass
    if type in ("interval", "boolean"):
        value = parse_span(text) if type == "interval" else TRUTHS.get(text.lower())
    if value is None:
        raise BadArguments(f"'{text[:40]}' is not {_EXAMPLES[type]}.")
    return Value(type=type, value=value)


def _written_moment(moment: datetime, type: Type) -> Node:
    if type == "date":
        return Value(type="date", value=moment.date())
    if moment.tzinfo:
        return Value(type="datetime", value=moment)
    return instant(Value(type="wall", value=moment))


def common_type(nodes: Sequence[Node]) -> Type:
    """Written text takes the type of its neighbours, and a written number that of text."""
    written = [each for each in nodes if isinstance(each, Value)]
    types = {each.type for each in nodes if each not in written or each.type != "text"} - {"null"}
    if "text" in types and all(each.type in ("text", "null") or each in written for each in nodes):
        return next(iter(types & MOMENTS), "text")
    for widest in ("datetime", "date", "interval", "time", "float", "decimal", "integer"):
        if widest in types:
            return widest
    return next(iter(types), "text" if any(each.type == "text" for each in nodes) else "null")


def unified(nodes: Sequence[Node]) -> list[Node]:
    type = common_type(nodes)
    return [coerce(each, "text" if type == "null" else type) for each in nodes]


def one_of(op: str, options: Sequence[Node], args: Sequence[Node]) -> Call:
    """A call that gives one of `options`, which are unified."""
    given = [each for each in options if not (isinstance(each, Value) and each.value is None)]
    type = "decimal" if any(each.type == "decimal" for each in options) else options[0].type
    scales = [places(each) for each in given]
    scale = max(filter(None, scales), default=0) if None not in scales else None
    formats = {each.format for each in given if not isinstance(each, Value)}
    format = formats.pop() if len(formats) == 1 else None
    decimal_scale = scale if type == "decimal" else None
    return Call(op=op, type=type, args=tuple(args), scale=decimal_scale, format=format)


def places(node: Node) -> int | None:
    return 0 if node.type == "integer" else node.scale


def written_date(node: Node) -> date | None:
    """The date of a written midnight."""
    shown = wall(node) if node.type in MOMENTS else node
    if isinstance(shown, Value) and shown.type == "wall" and shown.value:
        moment: datetime = shown.value
        return moment.date() if moment.time() == time() else None
    return None
