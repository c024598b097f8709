"""From one type to another when a formula or the host asks for it."""

from dataclasses import replace

from frontdesk.slices.query.conversions import (
    TRUTHS,
    as_number,
    coerce,
    day_of,
    instant,
    mismatch,
    wall,
)
from frontdesk.slices.query.nodes import (
    FALSE,
    NUMBERS,
    TRUE,
    Call,
    Node,
    Ref,
    Value,
    call,
    whole,
    words,
)
from frontdesk.slices.query.relations import Column, Path, Type

_FIRST_MILLISECONDS = 10**11
"""As seconds since 1970 it is in the year 5138, and as milliseconds in 1973."""


def field_at(path: Path, column: Column) -> Node:
    """A column, as the type that formulas see."""
    node: Node = Ref(type=column.type, path=path, column=column, scale=column.scale)
    declared = column.declared or column.type
    if declared == "datetime" and node.type in NUMBERS:
        is_large = call("ge", "boolean", call("abs", node.type, node), whole(_FIRST_MILLISECONDS))
        seconds = coerce(node, "float")
        thousandths = call("divide", "float", seconds, Value(type="float", value=1000.0))
        node = call("from_epoch", "datetime", call("case", "float", is_large, thousandths, seconds))
    elif declared == "datetime" and node.type in ("text", "date"):
        node = call("to_wall" if node.type == "date" else "parse_wall", "wall", node)
    elif declared == "date" and node.type == "wall":
        node = call("to_date", "date", node)
    if node.type == "wall":
        node = instant(node, column.zone)
    if column.declared and node.type != column.declared:
        node = cast(node, column.declared)
    return replace(node, format=column.format) if column.format else node


def exact(node: Node) -> Node:
    """A float becomes the decimal of its first 15 digits."""
    node = as_number(node)
    if node.type != "float":
        return node
    return Call(op="to_decimal", type="decimal", args=(node,), format=node.format)


def rounded(node: Node, digits: int = 0) -> Node:
    node = exact(node)
    if node.type == "integer" and digits >= 0:
        return node
    if digits > 0:
        args = (node, whole(digits))
        return Call(op="round", type="decimal", args=args, scale=digits, format=node.format)
    return Call(op="round_whole", type="integer", args=(node, whole(digits)), format=node.format)


def to_text(node: Node) -> Node:
    if node.type in ("text", "null") or (isinstance(node, Value) and node.type in NUMBERS):
        return coerce(node, "text")
    if node.type == "boolean":
        falsehood = call("not", "boolean", node)
        return call("case", "text", node, words("true"), falsehood, words("false"))
    if node.type == "interval":
        raise mismatch(node, "text")
    if node.type == "datetime":
        return call("wall_text", "text", wall(node))
    if node.type == "decimal" and node.scale is not None:
        return call("fixed_text", "text", node, whole(node.scale))
    if node.type in ("decimal", "float"):
        return call("decimal_text", "text", exact(node))
    return call("to_text", "text", node)


def cast(node: Node, type: Type) -> Node:
    """Text that is not of the type becomes null."""
    if type == "text":
        return to_text(node)
    if node.type == "text" and not isinstance(node, Value):
        if type in NUMBERS:
            node = call("parse_number", "decimal", node)
        elif type == "time":
            return _as_time(node)
        elif type == "boolean":
            return _as_truth(node)
    if type == "date" and node.type == "datetime":
        return day_of(node)
    if type == "time" and node.type == "datetime":
        return call("substr", "time", to_text(node), whole(12), whole(8))
    if type == "integer":
        return rounded(node)
    return exact(node) if type == "decimal" else coerce(node, type)


def _as_time(text: Node) -> Node:
    """A time of day is held as text of one form, or '9:00' would be after '10:30'."""
    is_short = call("eq", "boolean", call("substr", "text", text, whole(2), whole(1)), words(":"))
    padded = call("case", "text", is_short, call("concat", "text", words("0"), text), text)
    lacks_seconds = call("eq", "boolean", call("length", "integer", padded), whole(len("09:00")))
    with_seconds = call("concat", "text", padded, words(":00"))
    return call("same", "time", call("case", "text", lacks_seconds, with_seconds, padded))


def _as_truth(text: Node) -> Node:
    def is_word_for(truth: bool) -> Node:
        # Listed, since SQLite would call Python to change the case of each row's.
        known = [word for word in TRUTHS if TRUTHS[word] is truth]
        spellings = sorted({each for word in known for each in (word, word.upper(), word.title())})
        return call("in", "boolean", text, *map(words, spellings))

    return call("case", "boolean", is_word_for(True), TRUE, is_word_for(False), FALSE)
