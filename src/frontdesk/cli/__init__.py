"""The `frontdesk` command. Each command imports its work when it runs, so `--help` is quick."""

import gc
import sys

from frontdesk.core.errors import DeskError, SettingsError


def main() -> None:
    # Frontdesk makes few cycles, and the default has imports and busy servers collect constantly.
    gc.set_threshold(20_000)
    from frontdesk.cli.commands import app

    try:
        app(prog_name="frontdesk")
    except (DeskError, SettingsError) as error:
        sys.exit(f"Error: {error}")
