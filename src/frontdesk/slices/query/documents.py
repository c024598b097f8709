"""Formulas of JSON. It is text to every other formula, and an array is JSON too."""

import json
import re
from decimal import Decimal

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.conversions import coerce
from frontdesk.slices.query.nodes import Node, Value, call, is_call, words, written_value
from frontdesk.slices.query.operators import logic

_KEY = re.compile(r'[^"\\\x00-\x1f]{1,200}')
_WHOLE = re.compile(r"-?[1-9][0-9]{0,17}|0")
_MOST_PLACE = 1_000_000


def member(document: Node, key: Node) -> Node:
    """The text at a key, or at a place from 0. Its arguments are the document and a path."""
    written = written_value(key)
    is_key = isinstance(written, str) and _KEY.fullmatch(written)
    is_place = type(written) is int and 0 <= written < _MOST_PLACE
    if not is_key and not is_place:
        raise BadArguments("->> takes a key in quotes, or a place from 0.")
    start = document.args if is_call(document, "json_member") else (coerce(document, "text"),)
    return call("json_member", "text", *start, key)


def has_item(array: Node, item: Node) -> Node:
    written = written_value(item)
    if not isinstance(written, str | int | Decimal):
        raise BadArguments("What is sought in an array must be written out, as in 'a' = any(tags).")
    spellings = {str(written)} if isinstance(written, Decimal) else {json.dumps(written)}
    if isinstance(written, str):
        spellings.add(json.dumps(written, ensure_ascii=False))  # MariaDB compares them as written.
        if _WHOLE.fullmatch(written):
            spellings.add(written)  # PostgreSQL would take '2' for a number among numbers.
    array = coerce(array, "text")
    tests = (call("json_has", "boolean", array, words(each)) for each in sorted(spellings))
    return logic("or", *tests)


def path_of(node: Node, ascii_only: bool = False) -> str:
    """Of a `member`, as SQLite and MySQL take it."""
    steps = [each.value for each in node.args[1:] if isinstance(each, Value)]
    return "$" + "".join(
        f".{json.dumps(step, ensure_ascii=ascii_only)}" if isinstance(step, str) else f"[{step}]"
        for step in steps
    )
