"""Keeps text from being read as a gateway command.

The gateway's own switch for that needs admin scope, so an invisible word joiner goes wherever a
command could begin: around the message (`stop`, `!ls`), after a slash or dollar that opens a word
(`/model x`, `$skill`), and inside the markers by which the gateway splits a message.
"""

import re

JOINER = "\u2060"
_OPENERS = re.compile(
    r"(?<![A-Za-z0-9/<.~])/(?=[^\s/])|\$(?=[a-z])|\[(?=(?i:current message|chat messages))|<<(?=<)"
)
_STOP = ("stop", "/stop")


def guard(text: str) -> str:
    return JOINER + _OPENERS.sub(rf"\g<0>{JOINER}", text) + JOINER


def unguard(text: str) -> str:
    return text.replace(JOINER, "")


def is_command(text: str) -> bool:
    return text.lstrip().startswith(("/", "!"))


def is_stop(text: str) -> bool:
    return text.strip().lower() in _STOP
