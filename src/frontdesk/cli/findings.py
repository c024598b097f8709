"""What the doctor finds, and how it is printed."""

import textwrap
from typing import Literal, NamedTuple

from typer import echo, style

from frontdesk.cli.terminal import plain

Level = Literal["ok", "warn", "FAULT"]
_COLOURS: dict[Level, str] = {"ok": "green", "warn": "yellow", "FAULT": "red"}
_LEVEL_WIDTH = 7
_AREA_WIDTH = 10


class Finding(NamedTuple):
    """A `warn` is something that does not work but may be unwanted. A `FAULT` was asked for."""

    level: Level
    area: str
    text: str

    def show(self) -> None:
        margin = " " * (_LEVEL_WIDTH + _AREA_WIDTH)
        text = textwrap.indent(plain(self.text), margin).lstrip()
        level = style(self.level.ljust(_LEVEL_WIDTH), fg=_COLOURS[self.level])
        echo(f"{level}{self.area.ljust(_AREA_WIDTH)}{text}")
