"""Runs `frontdesk` as its users do: in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from frontdesk.testing.process import Child

FRONTDESK = Path(sys.executable).parent / "frontdesk"
_LINK = re.compile(r"(http://[^/\s]+)/(?:\?token=(\S+))?\n")


class Served(NamedTuple):
    url: str
    token: str | None
    child: Child


def frontdesk(*arguments, program=FRONTDESK, stdin="", **variables):
    return subprocess.run(
        [program, *arguments],
        input=stdin,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
    )


@contextmanager
def serving(*arguments, program=FRONTDESK, **variables):
    """A command that prints a link, on a free port."""
    log = Path("server.log")
    log.unlink(missing_ok=True)
    child = Child([program, *arguments, "--port", "0"], log, env=os.environ | variables)
    try:
        child.wait_ready(lambda: _LINK.search(log.read_text()))
        yield Served(*_LINK.search(log.read_text()).groups(), child)
    finally:
        child.stop()


def gateway_variables(gateway):
    return {"OPENCLAW_BASE_URL": gateway.url, "OPENCLAW_AUTH_TOKEN": gateway.token}


def model_variables(model):
    return {"FRONTDESK_MODEL": "scripted", "FRONTDESK_MODEL_URL": model.url}
