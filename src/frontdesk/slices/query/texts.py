"""Formulas of text. Case matters unless a formula says not, whatever the column's collation."""

import re

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import limits, times
from frontdesk.slices.query.casts import rounded, to_text
from frontdesk.slices.query.conversions import as_moment, coerce
from frontdesk.slices.query.nodes import (
    Node,
    Own,
    Ref,
    Value,
    call,
    is_call,
    whole,
    words,
    written_value,
)
from frontdesk.slices.query.operators import arithmetic, at_least, case, choose, compare

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_NUMBERED = {"YYYY": ("year", 4), "IYYY": ("isoyear", 4), "YY": ("year", 2), "MM": ("month", 2)}
_NUMBERED |= {"DD": ("day", 2), "HH24": ("hour", 2), "MI": ("minute", 2), "SS": ("second", 2)}
_NUMBERED |= {"Q": ("quarter", 1), "IW": ("week", 2), "ID": ("isodow", 1)}
_NAMED = {"MONTH": ("month", _MONTHS, None), "MON": ("month", _MONTHS, 3)}
_NAMED |= {"DAY": ("isodow", _DAYS, None), "DY": ("isodow", _DAYS, 3)}
_CODES = "|".join(sorted([*_NUMBERED, *_NAMED], key=len, reverse=True))
_PICTURE = re.compile(rf'(FM)?({_CODES})|"([^"]*)"|([^A-Za-z"]+)|(.)', re.IGNORECASE)
_PLAIN_CHARS = 100


def text(node: Node) -> Node:
    return to_text(node) if node.type in ("date", "datetime", "time") else coerce(node, "text")


def written(node: Node, what: str) -> str:
    if not (isinstance(node, Value) and isinstance(node.value, str)):
        raise BadArguments(f"{what} must be written in quotes.")
    return node.value


def recased(op: str, node: Node) -> Node:
    node = text(node)
    if isinstance(node, Value) and node.value and node.value.isascii():
        return words(getattr(node.value, op)())
    return call(op, "text", node)


def matches(node: Node, pattern: Node, ignore_case: bool, escape: str = "\\") -> Node:
    pattern = text(pattern)
    if isinstance(pattern, Value) and pattern.value is not None:
        pattern = words(_with_backslashes(pattern.value, escape))
    elif escape != "\\":
        raise BadArguments("With escape, the pattern must be written in quotes.")
    return call("ilike" if ignore_case else "like", "boolean", to_text(node), pattern)


def _with_backslashes(pattern: str, escape: str) -> str:
    if len(escape) != 1:
        raise BadArguments("escape must be one character.")

    def change(found: re.Match[str]) -> str:
        plain = found[1] or found[0]
        return "\\" + plain if plain in "%_\\" else plain

    return re.sub(rf"{re.escape(escape)}(.)|\\", change, pattern, flags=re.DOTALL)


def starts_with(node: Node, start: Node) -> Node:
    literal = re.sub(r"[%_\\]", r"\\\g<0>", written(start, "The start"))
    return matches(node, words(literal + "%"), ignore_case=False)


def joined(*nodes: Node) -> Node:
    """With a null among them, it is null."""
    parts: list[Node] = []
    for node in map(to_text, nodes):
        parts += node.args if is_call(node, "concat") else [node]
    if all(isinstance(part, Value) and part.value is not None for part in parts):
        return _not_grown(words("".join(written(part, "Text") for part in parts)))
    return _not_grown(call("concat", "text", *parts)) if len(parts) > 1 else parts[0]


def concatenated(*nodes: Node) -> Node:
    return joined(*(choose("coalesce", to_text(each), words("")) for each in nodes))


def with_separator(separator: Node, *nodes: Node) -> Node:
    between = written(separator, "The separator")
    parts = concatenated(*(joined(separator, each) for each in nodes))
    return substring(parts, whole(len(between) + 1))


def replaced(node: Node, old: Node, new: Node) -> Node:
    written(new, "The replacement")
    return _not_grown(call("replace", "text", text(node), text(old), new))


def growth(node: Node) -> int:
    """At most how many times longer than a field the text is."""
    if isinstance(node, Ref):
        return node.column.growth
    if isinstance(node, Own):
        return growth(node.aggregate)
    if isinstance(node, Value):
        return len(node.value) // _PLAIN_CHARS if isinstance(node.value, str) else 0
    if is_call(node, "replace"):
        return max(1, growth(node.args[0])) * max(1, len(written(node.args[2], "It")))
    parts = [growth(each) for each in node.args if each.type == "text"]
    return sum(max(1, part) for part in parts) if is_call(node, "concat") else max(parts, default=1)


def _not_grown(node: Node) -> Node:
    if growth(node) > limits.TEXT_GROWTH:
        raise BadArguments("The formula would make too long a text.")
    return node


def substring(node: Node, start: Node, length: Node | None = None) -> Node:
    start = rounded(start)
    first = at_least(start, 1)
    if length is None:
        return call("substr_from", "text", text(node), first)
    before_text = arithmetic("subtract", first, start)
    length = rounded(length)
    if before_text != whole(0):
        length = arithmetic("subtract", length, before_text)
    return call("substr", "text", text(node), first, at_least(length, 0))


def length(node: Node) -> Node:
    return call("length", "integer", text(node))


def left(node: Node, count: Node) -> Node:
    return substring(node, whole(1), _counted(node, count))


def right(node: Node, count: Node) -> Node:
    skipped = arithmetic("subtract", length(node), _counted(node, count))
    return substring(node, arithmetic("add", skipped, whole(1)))


def _counted(node: Node, count: Node) -> Node:
    """Below zero, it means all but so many."""
    count = rounded(count)
    rest = arithmetic("add", length(node), count)
    if isinstance(count, Value) and count.value is not None:
        return rest if count.value < 0 else count
    return case([(compare("lt", count, whole(0)), rest)], count)


def padded(node: Node, width: Node, filling: Node | None = None) -> Node:
    """lpad. Longer text is cut."""
    character = written(filling or words(" "), "The filling")
    count = written_value(width)
    if len(character) != 1 or type(count) is not int or not 0 <= count <= _PLAIN_CHARS:
        raise BadArguments(f"lpad takes a width up to {_PLAIN_CHARS} and one character.")
    node = to_text(node)
    start = arithmetic("add", length(node), whole(1))
    missing = call("substr_from", "text", words(character * count), start)
    return left(joined(missing, node), width)


def trimmed(op: str, node: Node, character: Node | None = None) -> Node:
    character = character or words(" ")
    if len(written(character, "What to trim")) != 1:
        raise BadArguments("trim takes off one character. Nest it for more.")
    return call(op, "text", text(node), character)


def position(node: Node, part: Node) -> Node:
    return call("position", "integer", text(node), text(part))


def split_part(node: Node, separator: Node, place: Node) -> Node:
    is_place = isinstance(place, Value) and type(place.value) is int and 0 < place.value < 10**6
    if not written(separator, "The separator") or not is_place:
        raise BadArguments("split_part takes a separator and a place from 1, both written out.")
    return call("split_part", "text", text(node), separator, place)


def pictured(node: Node, picture: Node) -> Node:
    """to_char of a date. Names are English, and not padded."""
    moment = as_moment(node)
    parts: list[Node] = []
    for found in _PICTURE.finditer(written(picture, "The format")):
        bare, code, quoted, plain, unknown = found.groups()
        if unknown:
            raise BadArguments(f"to_char knows {', '.join([*_NUMBERED, *_NAMED])}.")
        parts.append(_coded(moment, code, bool(bare)) if code else words(quoted or plain or ""))
    return joined(*parts or [words("")])


def _coded(moment: Node, code: str, bare: bool) -> Node:
    if code.upper() in _NUMBERED:
        unit, width = _NUMBERED[code.upper()]
        number = times.extracted(words(unit), moment)
        if bare:
            return to_text(number)
        digits = to_text(arithmetic("add", number, whole(10_000)))
        return call("substr_from", "text", digits, whole(6 - width))
    unit, names, width_of_name = _NAMED[code.upper()]
    names = names.upper() if code.isupper() else names.lower() if code.islower() else names
    choices = [words(name[:width_of_name]) for name in names.split()]
    return call("pick", "text", times.extracted(words(unit), moment), *choices)
