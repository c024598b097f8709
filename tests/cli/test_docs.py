import re
from pathlib import Path

from typer.main import get_command

from frontdesk.cli.commands import app

PAGE = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


def options(command, name):
    if hasattr(command, "commands"):
        return {
            path: found
            for word, inner in command.commands.items()
            for path, found in options(inner, f"{name} {word}").items()
        }
    return {name: [opt for param in command.params for opt in param.opts if opt.startswith("--")]}


def test_every_command_and_option_is_documented():
    common, *parts = re.split(r"^## (.*)\n", PAGE, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    commands = options(get_command(app), "frontdesk")
    assert sections.keys() == commands.keys()
    for name, names in commands.items():
        assert [each for each in names if f"`{each}" not in common + sections[name]] == [], name
