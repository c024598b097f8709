"""The `frontdesk` command. Each command imports its work when it runs, so `--help` is quick."""

import sys

from frontdesk.cli.garbage import collect_seldom
from frontdesk.core.errors import DeskError, SettingsError


def main() -> None:
    collect_seldom()
    from frontdesk.cli.commands import app

    try:
        app(prog_name="frontdesk")
    except (DeskError, SettingsError) as error:
        sys.exit(f"Error: {error}")
