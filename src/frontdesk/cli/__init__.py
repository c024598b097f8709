"""The `frontdesk` command. Each command imports its work when it runs, so `--help` is quick."""

import sys

from frontdesk.cli import interpreter
from frontdesk.core.errors import DeskError, SettingsError
lazy from frontdesk.cli.commands import app


def main() -> None:
    interpreter.tune()
    try:
        app(prog_name="frontdesk")
    except (DeskError, SettingsError) as error:
        sys.exit(f"Error: {error}")
