"""Text from a model or a gateway, made fit for a terminal."""

import re

# A terminal obeys these.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROLS.sub("", text)
