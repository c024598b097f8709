"""Keeps text from being read as a gateway command.

The gateway's own switch for that needs admin scope, so an invisible word joiner goes wherever a
command could begin: around the message (`stop`, `!ls`), after a slash or dollar that opens a word
(`/model x`, `$skill`), inside the markers by which the gateway splits a message, and before the
ending of a picture's path, which the gateway would load from its disk.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

JOINER = "\u2060"
PICTURE_ENDINGS = "png|jpe?g|gif|webp|bmp|tiff?|hei[cf]"
_MARKERS = r"\[(?=(?i:current message|chat messages|media attached|image:))|<<(?=<)"
_OPENERS = re.compile(rf"(?<![A-Za-z0-9/<.~])/(?=[^\s/])|\$(?=[a-z])|{_MARKERS}")
_PICTURE_DOT = re.compile(rf"\.(?=(?i:{PICTURE_ENDINGS}))")
# The gateway drops these first, so one of them could hide a command or a path from the guard.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# It ends before a character that no picture's ending has.
_PIECE = re.compile(r".{1,65536}[^ ,\n]*", re.DOTALL)
_FOLDERS = "app|bin|data|dev|etc|home|lib|mnt|opt|root|srv|tmp|usr|var|workspace"
_INLINE_COMMAND = re.compile(rf"(?<!\S)/(?!(?:{_FOLDERS})(?:\s|$))(?=[\w.-]+(?:[\s:]|$))")
_COMMAND = re.compile(r"(/[\w-]+):?(?:\s+(.*))?", re.DOTALL)
_PLAIN_WORD = re.compile(r"(?<!\S)[^\s=:-][^\s=:]*(?!\S)")
_STOP = ("stop", "/stop")


@dataclass(frozen=True, slots=True)
class Command:
    """One of the gateway's commands."""

    names: tuple[str, ...]
    description: str
    most_words: int | None
    """How many words may follow it, flags and `key=value` aside. None is any text."""


def guard(text: str) -> str:
    """For an ordinary user: nothing in `text` is more than text."""
    return JOINER + _OPENERS.sub(rf"\g<0>{JOINER}", "".join(guard_pictures(text))) + JOINER


def guard_pictures(text: str) -> Iterator[str]:
    """In pieces, since each call holds up every other thread."""
    plain = (_CONTROLS.sub("", piece[0]) for piece in _PIECE.finditer(text))
    return (_PICTURE_DOT.sub(f".{JOINER}", piece) for piece in plain)


def guard_prose(text: str) -> str:
    """For an operator: no word is a command, and a path stays one that a tool can open."""
    guarded = _INLINE_COMMAND.sub(f"/{JOINER}", _CONTROLS.sub("", text))
    return JOINER + guarded if may_be_command(guarded) else guarded


def unguard(text: str) -> str:
    return text.replace(JOINER, "")


def may_be_command(text: str) -> bool:
    return text.lstrip().startswith(("/", "!"))


def is_command(text: str, known: Sequence[Command] | None) -> bool:
    """Whether `text` is wholly one of the `known` commands. None means that they are not known."""
    text = text.strip()
    if is_stop(text):
        return True
    if text.startswith("!"):
        text = f"/bash {text[1:]}"
    found = _COMMAND.fullmatch(text)
    if not found:
        return False
    name = found[1].lower()
    rest = found[2] or ""
    if not rest:
        return True
    if known is None:
        return len(rest.split()) == 1
    command = next((each for each in known if name in each.names), None)
    if command is None:
        return False
    return command.most_words is None or len(_PLAIN_WORD.findall(rest)) <= command.most_words


def is_stop(text: str) -> bool:
    return text.strip().rstrip(".!").lower() in _STOP
