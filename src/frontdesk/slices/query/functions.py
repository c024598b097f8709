"""The closed list of functions that work on one row."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import cache, partial

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import texts, times
from frontdesk.slices.query.casts import cast, exact, rounded
from frontdesk.slices.query.conversions import as_moment, as_number, coerce, day_of, number
from frontdesk.slices.query.nodes import NULL, Call, Node, Value, call, like, only_if, whole, words
from frontdesk.slices.query.operators import arithmetic, case, choose, compare

_MOST_PLACES = 20
_DATE_CODES = ("YYYY", "MM", "DD")
_SEPARATED = re.compile(r"(?:YYYY|MM|DD)([-/.])(?:MM|DD)\1(?:YYYY|MM|DD)")


def written_count(node: Node, what: str, least: int, most: int) -> int:
    if isinstance(node, Value) and type(node.value) is int and least <= node.value <= most:
        return node.value
    raise BadArguments(f"{what} must be a whole number from {least} to {most}, written out.")


def _places(node: Node | None) -> int:
    return written_count(node, "The places", -_MOST_PLACES, _MOST_PLACES) if node else 0


def _round(node: Node, places: Node | None = None) -> Node:
    return rounded(node, _places(places))


def _to_whole(op: str, node: Node) -> Node:
    node = exact(node)
    if node.type == "integer":
        return node
    return Call(op=op, type="integer", args=(node,), format=node.format)


def _trunc(node: Node, places: Node | None = None) -> Node:
    count = _places(places)
    if not count:
        return _to_whole("truncate", node)
    moved = arithmetic("multiply", exact(node), number(f"1e{count}"))
    return arithmetic("multiply", _to_whole("truncate", moved), number(f"1e{-count}"))


def _abs(node: Node) -> Node:
    node = node if node.type == "interval" else as_number(node)
    return like(node, "abs", node)


def _nullif(node: Node, other: Node) -> Node:
    equal = compare("eq", node, other)
    if equal.args[0] == node and len(equal.args) == 2:
        return like(node, "nullif", *equal.args)
    return case([(equal, NULL)], node)


def _where_defined(op: str, test: str, node: Node) -> Node:
    node = coerce(as_number(node), "float")
    return call(op, "float", only_if(compare(test, node, whole(0)), node))


def _floats(op: str, *nodes: Node) -> Node:
    return call(op, "float", *(coerce(as_number(each), "float") for each in nodes))


def _log(first: Node, second: Node | None = None) -> Node:
    if second is None:
        return _where_defined("log10", "gt", first)
    logarithms = (_where_defined("ln", "gt", each) for each in (second, first))
    return arithmetic("divide", *logarithms)


def _make_date(year: Node, month: Node, day: Node) -> Node:
    start = coerce(words("2000-01-01"), "date")
    years = arithmetic("multiply", arithmetic("subtract", rounded(year), whole(2000)), whole(12))
    months = arithmetic("add", years, arithmetic("subtract", rounded(month), whole(1)))
    first = call("add_months", "date", start, months)
    return arithmetic("add", first, arithmetic("subtract", rounded(day), whole(1)))


def _to_date(node: Node, picture: Node) -> Node:
    """For text such as 3/14/2026, or whose parts have fixed places, as in YYYYMMDD."""
    layout = texts.written(picture, "The format").upper().replace("FM", "")
    if not all(layout.count(code) == 1 for code in _DATE_CODES):
        raise BadArguments("to_date needs a format with YYYY, MM and DD.")
    text = cast(node, "text")
    separated = _SEPARATED.match(layout)

    def part(code: str) -> Node:
        if not separated:
            return texts.substring(text, whole(layout.index(code) + 1), whole(len(code)))
        day = texts.split_part(texts.replaced(text, words("T"), words(" ")), words(" "), whole(1))
        place = separated[0].split(separated[1]).index(code) + 1
        digits = texts.split_part(day, words(separated[1]), whole(place))
        return digits if code == "YYYY" else texts.padded(digits, whole(2), words("0"))

    year, month, day = map(part, _DATE_CODES)
    return cast(texts.joined(year, words("-"), month, words("-"), day), "date")


FUNCTIONS: dict[str, Callable[..., Node]] = {
    "abs": _abs,
    "round": _round,
    "floor": partial(_to_whole, "floor"),
    "ceil": partial(_to_whole, "ceil"),
    "ceiling": partial(_to_whole, "ceil"),
    "trunc": _trunc,
    "sign": lambda node: call("sign", "integer", as_number(node)),
    "mod": partial(arithmetic, "modulo"),
    "power": lambda base, exponent: _floats("power", base, exponent),
    "pow": lambda base, exponent: _floats("power", base, exponent),
    "exp": lambda node: _floats("exp", node),
    "sqrt": partial(_where_defined, "sqrt", "ge"),
    "ln": partial(_where_defined, "ln", "gt"),
    "log": _log,
    "coalesce": lambda first, *more: choose("coalesce", first, *more),
    "greatest": lambda first, *more: choose("greatest", first, *more),
    "least": lambda first, *more: choose("least", first, *more),
    "nullif": _nullif,
    "lower": partial(texts.recased, "lower"),
    "upper": partial(texts.recased, "upper"),
    "length": texts.length,
    "char_length": texts.length,
    "btrim": partial(texts.trimmed, "trim"),
    "ltrim": partial(texts.trimmed, "ltrim"),
    "rtrim": partial(texts.trimmed, "rtrim"),
    "substr": texts.substring,
    "left": texts.left,
    "right": texts.right,
    "lpad": texts.padded,
    "replace": texts.replaced,
    "strpos": texts.position,
    "split_part": texts.split_part,
    "starts_with": texts.starts_with,
    "concat": lambda first, *more: texts.concatenated(first, *more),
    "concat_ws": lambda separator, first, *more: texts.with_separator(separator, first, *more),
    "to_char": texts.pictured,
    "date": lambda node: day_of(as_moment(node)),
    "date_trunc": times.truncated,
    "date_part": times.extracted,
    "make_date": _make_date,
    "to_date": _to_date,
    "to_timestamp": lambda node: call("from_epoch", "datetime", coerce(as_number(node), "float")),
}


def apply(name: str, args: Sequence[Node]) -> Node:
    least, most = _arity(name)
    check_count(name, args, least, most)
    return FUNCTIONS[name](*args)


def check_count(name: str, args: Sequence[object], least: int, most: int) -> None:
    if not least <= len(args) <= most:
        count = least if least == most else f"{least} to {most}"
        raise BadArguments(f"{name} takes {count} argument{'s' * (most != 1)}, not {len(args)}.")


@cache
def _arity(name: str) -> tuple[int, int]:
    parameters = inspect.signature(FUNCTIONS[name]).parameters.values()
    fixed = [each for each in parameters if each.kind is not each.VAR_POSITIONAL]
    least = sum(each.default is each.empty for each in fixed)
    return least, len(fixed) if len(fixed) == len(parameters) else 50
