"""A host's statement, as text with values apart from it."""

import re
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from frontdesk.core.actor import Actor

ACTOR_NAMES = ("actor_id", "actor_team", "actor_scope")

_NAME = r"::|:(?P<name>[A-Za-z_]\w*)|(?P<word>\bINTO\b)|(?P<end>;)"
_COMMENTS = r"(?P<comment>--[^\n]*|/\*.*?\*/)"
_STANDARD = rf"""\bE'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|(\$\w*\$).*?\1|{_COMMENTS}"""
_MYSQL = rf"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\#[^\n]*|{_COMMENTS}"""
_TOKENS = {
    kind: re.compile(f"{skipped}|{_NAME}", re.DOTALL | re.IGNORECASE)
    for kind, skipped in (
        ("sqlite", rf"{_STANDARD}|`[^`]*`|\[[^\]]*\]"),
        ("postgres", _STANDARD),
        ("mysql", _MYSQL),
    )
}
_QUERY = re.compile(r"[\s(]*(SELECT|WITH|VALUES|TABLE)\b", re.IGNORECASE)


class Bound(NamedTuple):
    name: str
    value: Any = None


Statement = tuple[str | Bound, ...]


def split(sql: str, kind: str) -> Statement:
    """Finds each `:name` outside quotes and comments, and drops a closing semicolon."""
    pieces: list[str | Bound] = []
    start = 0
    end = len(sql)
    for token in _TOKENS[kind].finditer(sql):
        if token["name"]:
            pieces += [sql[start : token.start()], Bound(token["name"])]
            start = token.end()
        elif token["end"] and not _without_comments(sql[token.end() :], kind).strip():
            end = token.start()
            break
    return (*pieces, sql[start:end])


def from_driver(
    sql: str, placeholder: re.Pattern[str], bound: Callable[[re.Match[str]], Bound]
) -> Statement:
    """From a driver's spelling. `placeholder` also finds each `%%`."""
    pieces: list[str | Bound] = []
    start = 0
    for found in placeholder.finditer(sql):
        pieces += [sql[start : found.start()], "%" if found[0] == "%%" else bound(found)]
        start = found.end()
    return (*pieces, sql[start:])


def names_in(statement: Statement) -> set[str]:
    return {piece.name for piece in statement if isinstance(piece, Bound)}


def with_values(statement: Statement, values: Mapping[str, Any]) -> Statement:
    return tuple(
        Bound(piece.name, _plain(values[piece.name])) if isinstance(piece, Bound) else piece
        for piece in statement
    )


def actor_values(actor: Actor) -> dict[str, Any]:
    return dict(zip(ACTOR_NAMES, (actor.id, actor.team, actor.scope), strict=True))


def is_plain_query(sql: str, kind: str) -> bool:
    """It starts as a query does, and selects into nothing."""
    if any(token["word"] for token in _TOKENS[kind].finditer(sql)):
        return False
    return bool(_QUERY.match(_without_comments(sql, kind)))


def _without_comments(sql: str, kind: str) -> str:
    return _TOKENS[kind].sub(
        lambda token: " " if token["comment"] or token[0][0] == "#" else token[0], sql
    )


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(each) for each in value]
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    return value.value if isinstance(value, Enum) else value
