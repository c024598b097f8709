"""Parses JSON that holds files, in calls short enough to let the event loop's thread run.

The long stretches inside strings are taken out, each is parsed by itself, and so is what is left.
"""

import re
from functools import partial
from typing import Any

from pydantic_core import from_json

from frontdesk.core.limits import MIB
from frontdesk.core.wire import new_id

_STRETCH_BYTES = MIB
_SEARCHED_BYTES = 16 * 1024
# In JSON so many letters stand only inside a string, and they end outside any escape.
_WITHIN_A_STRING = re.compile(rb"[A-Za-z]{8}")


def parse(data: bytes) -> Any:
    """Raises `ValueError` for anything but strict JSON."""
    stretches = _stretches(data)
    if not stretches:
        return _parse(data)
    sign = f"<{new_id()}>"
    rest = []
    position = 0
    for number, stretch in enumerate(stretches):
        rest += [data[position : stretch.start], f"{sign}{number}{sign}".encode()]
        position = stretch.stop
    outline = _parse(b"".join([*rest, data[position:]]))
    return _filled(outline, sign, [memoryview(data)[each] for each in stretches])


def _filled(value: Any, sign: str, stretches: list[memoryview]) -> Any:
    """`value` with each stretch back in the place where its number stands between two signs."""
    fill = partial(_filled, sign=sign, stretches=stretches)
    if isinstance(value, dict):
        return {fill(name): fill(each) for name, each in value.items()}
    if isinstance(value, list):
        return [fill(each) for each in value]
    if not isinstance(value, str):
        return value
    text, *rest = value.split(sign)
    for number, following in zip(rest[::2], rest[1::2], strict=True):
        # This grows the text in place. A join would be one long call.
        text += _parse(b'"%b"' % bytes(stretches[int(number)]))
        text += following
    return text


def _stretches(data: bytes) -> list[slice]:
    found = []
    start = None
    for near in range(0, len(data), _STRETCH_BYTES):
        letters = _WITHIN_A_STRING.search(data, near, near + _SEARCHED_BYTES)
        if not letters:
            continue
        if start is not None and data.find(b'"', start, letters.end()) < 0:
            found.append(slice(start, letters.end()))
        start = letters.end()
    return found


def _parse(data: bytes) -> Any:
    return from_json(data, allow_inf_nan=False, cache_strings="keys")
