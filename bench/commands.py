"""How long the command line and the import take."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from bench.report import compare
from frontdesk.testing import ScriptedModel

COMMANDS = {
    "python -c pass": ["-c", "pass"],
    "frontdesk --help": ["-m", "frontdesk", "--help"],
    "from frontdesk import Desk": ["-c", "from frontdesk import Desk"],
    "frontdesk ask": ["-m", "frontdesk", "ask", "Hello"],
}


def commands(rounds: int) -> None:
    """The command line, and the import."""
    with ScriptedModel() as model, TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, "FRONTDESK_MODEL_URL": model.url}
        for name, arguments in COMMANDS.items():
            samples = []
            for _ in range(2 * rounds + 2):
                began = time.perf_counter()
                subprocess.check_output([sys.executable, *arguments], cwd=home, env=env)
                samples.append((time.perf_counter() - began) * 1000)
            compare("Command", "ms", {name: samples[1:]})
