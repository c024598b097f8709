"""Links from an answer to the host's own pages. `{name}` in one stands for an argument."""

import re
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

_PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")
_PARTS = re.compile(r"([^?#]*)(?:\?([^#]*))?(#.*)?", re.DOTALL)


class PathValue(str):
    """A value whose slashes stay, since the host's own files gave it."""


def check_link(href: str | None) -> None:
    if href is None:
        return
    if not isinstance(href, str) or urlsplit(href.strip()).scheme not in ("", "http", "https"):
        raise ValueError("href must be a path such as /sales, or an http: or https: URL")


def check_template(href: str | None) -> None:
    """A model's argument may choose a page, but never the site."""
    check_link(href)
    if href and (href.lstrip().startswith("{") or placeholders(urlsplit(href.strip()).netloc)):
        raise ValueError("href may have a {name} only after its host, as in /sales?day={day}")


def check_placeholders(whose: str, href: str | None, known: Collection[str]) -> None:
    """A mistyped one would be left out, and the link would show other data."""
    for name in placeholders(href):
        if name not in known:
            choice = ", ".join(known) or "none"
            raise ValueError(f"{whose}: href has {{{name}}}, but its placeholders are: {choice}")


def placeholders(href: str | None) -> list[str]:
    return _PLACEHOLDER.findall(href or "")


def fill_link(href: str | None, values: Mapping[str, Any]) -> str | None:
    """A query parameter or fragment that lacks a value is left out. A path that does gives None."""
    if href is None or not placeholders(href):
        return href
    parts = _PARTS.fullmatch(href)
    assert parts
    path = _filled(parts[1], values)
    if path is None or _leaves_its_place(parts[1], path):
        return None
    pairs = [each for pair in (parts[2] or "").split("&") for each in _pairs(pair, values)]
    query = "?" + "&".join(pairs) if pairs else ""
    return path + query + (_filled(parts[3] or "", values) or "")


def _leaves_its_place(template: str, path: str) -> bool:
    climbs = {".", ".."} & set(path.split("/")) - set(template.split("/"))
    return bool(climbs)


def _pairs(pair: str, values: Mapping[str, Any]) -> list[str]:
    """A list repeats its parameter, as a form does: store=North&store=South."""
    names = placeholders(pair)
    if len(names) == 1 and isinstance(values.get(names[0]), list):
        filled = [_filled(pair, {names[0]: each}) for each in values[names[0]]]
    else:
        filled = [_filled(pair, values)]
    return [each for each in filled if each]


def _filled(text: str, values: Mapping[str, Any]) -> str | None:
    if any(values.get(name) in (None, "", []) for name in placeholders(text)):
        return None
    return _PLACEHOLDER.sub(lambda found: _encoded(values[found[1]]), text)


def _encoded(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_encoded, value))
    if isinstance(value, bool):
        return "true" if value else "false"
    return quote(str(value), safe="/" if isinstance(value, PathValue) else "")
