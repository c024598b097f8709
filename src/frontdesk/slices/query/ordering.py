"""Text that holds numbers or dates. By its characters, '900' would be above '1000'."""

import re
from collections.abc import Sequence

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.casts import cast
from frontdesk.slices.query.nodes import Direction, Node, Ref, Window, is_call, only_field
from frontdesk.slices.query.relations import Sample, dotted

# With a leading zero or more digits, it is a code.
_WHOLE = r"(0|[1-9]\d{0,14})"
_NUMBER = re.compile(rf"-?{_WHOLE}(\.\d+)?")
_AMOUNT = re.compile(
    rf"[-+(]?[$€£¥]?\s?-?([1-9]\d{{0,2}}([,.'\s]\d{{3}})+|{_WHOLE})([.,]\d+)?\s?[%$€£)]?"
)
_DATE = re.compile(r"(\d\d?/\d\d?/\d\d(\d\d)?|\d\d?[.-](\d\d?|[A-Za-z]{3})[.-]\d{4})( .*)?")
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?")


def for_order(node: Node) -> Node:
    """What stands for it where it is compared, or its least or greatest is sought."""
    return cast(node, "decimal") if _orders_as_number(node) else node


def directed(node: Node, direction: Direction) -> tuple[Node, Direction]:
    """A term of an order."""
    return node, direction._replace(as_number=_orders_as_number(node))


def holds_numbers(node: Node) -> bool:
    sample = sample_of(node)
    return sample is not None and _are_all(_NUMBER, sample())


def sample_of(node: Node) -> Sample | None:
    """Of the field of text whose values it gives."""
    if node.type != "text":
        return None
    if isinstance(node, Ref):
        return node.column.sample
    if is_call(node, "case") and len(node.args) == 2:
        return sample_of(node.args[1])
    passes_on = is_call(node, "coalesce", "nullif", "trim") and only_field(node)
    return sample_of(node.args[0]) if passes_on or isinstance(node, Window) else None


def _orders_as_number(node: Node) -> bool:
    """Raises for text that must first be cleaned. That names no value, which may have a role."""
    if holds_numbers(node):
        return True
    sample = sample_of(node)
    misleading = _misleading(sample()) if sample else None
    if misleading:
        field = only_field(node)
        name = dotted(field.path, field.column.name) if field else "A value"
        raise BadArguments(
            f"{name} is text that holds {misleading}, or it is ordered by its characters."
            " Look at some of its values first."
        )
    return False


def _misleading(texts: Sequence[str]) -> str | None:
    """What they hold, and how to convert it."""
    if _are_all(_AMOUNT, texts):
        return "amounts with signs or separators. Use a form of replace(x, ',', '')::numeric"
    if _are_all(_DATE, texts):
        return "dates. Use a form of to_date(x, 'MM/DD/YYYY')"
    if _are_all(_TIME, texts) and any(text[1:2] == ":" for text in texts):
        return "times of day. Use x::time"
    return None


def _are_all(pattern: re.Pattern[str], texts: Sequence[str]) -> bool:
    """But for fewer words such as 'n/a'."""
    fitting = 0
    for text in texts:
        if pattern.fullmatch(text):
            fitting += 1
        elif any(map(str.isdigit, text)):
            return False
    return 2 * fitting > len(texts)
