"""How long the command line and the import take."""

import os
import subprocess
import sys
import time
from http.client import HTTPConnection
from tempfile import TemporaryDirectory

from bench import servers
from bench.report import compare
from frontdesk.testing import ScriptedModel

LIBRARIES = "fastapi, jwt, pydantic.v1, regex, sqlalchemy, typer, uvicorn, uvloop"
COMMANDS = {
    "python -c pass": ["-c", "pass"],
    "frontdesk --help": ["-m", "frontdesk", "--help"],
    "the server's libraries alone": ["-c", f"import os, {LIBRARIES}; os._exit(0)"],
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
        starts = [_start_to_first_request(model.url) for _ in range(2 * rounds + 2)]
        compare("Command", "ms", {"frontdesk serve, to its first answer": starts[1:]})


def _start_to_first_request(model_url: str) -> float:
    """On a new database."""
    began = time.perf_counter()
    with servers.frontdesk(model_url) as server:
        connection = HTTPConnection("127.0.0.1", server.port)
        token = servers.signed("ann")
        connection.request("GET", "/api/me", headers={"Authorization": f"Bearer {token}"})
        assert connection.getresponse().status == 200
        return (time.perf_counter() - began) * 1000
