"""Fetch the programs that the tests need, and say what to install where that is not possible."""

import os
import sys

from frontdesk.testing import programs
from tests.rigs.mariadb import mariadb_program
from tests.rigs.pgbouncer import pgbouncer_program


def main() -> int:
    complete = True
    for find in (
        programs.openclaw_modules,
        programs.postgres_bin,
        programs.chromium,
        programs.nginx,
        mariadb_program,
        pgbouncer_program,
    ):
        try:
            find()
        except programs.MissingProgram as missing:
            complete = False
            print(f"Some tests cannot run. {missing}", file=sys.stderr)
    return 1 if os.environ.get("CI") and not complete else 0


if __name__ == "__main__":
    sys.exit(main())
