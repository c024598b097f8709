"""A read's arguments, for a person to read."""

import re
from collections.abc import Mapping
from typing import Any

_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def arguments_in_words(arguments: Mapping[str, Any]) -> str:
    """Such as `Since: 2026-05-04 · Stores: North, South`. It has no words of any language."""
    given = {name: value for name, value in arguments.items() if value is not None}
    return " · ".join(f"{_name(name).capitalize()}: {_value(given[name])}" for name in given)


def _name(name: str) -> str:
    return _CAMEL_HUMP.sub(" ", name).replace("_", " ").strip().lower()


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "✓" if value else "✗"
    if value in (None, "", [], {}):
        return "–"
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    if isinstance(value, dict):
        return "(" + ", ".join(f"{_name(name)}: {_value(value[name])}" for name in value) + ")"
    return str(value)
