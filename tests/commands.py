"""Runs `frontdesk` as its users do: in a process of its own."""

import multiprocessing
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from frontdesk.cli import main
from frontdesk.testing.process import Child

FRONTDESK = Path(sys.executable).parent / "frontdesk"
_LINK = re.compile(r"(http://[^/\s]+)/(?:\?token=(\S+))?\n")

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "frontdesk.cli.commands", "frontdesk.parts"])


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


def forked(*arguments, **variables):
    """`frontdesk`, in a process that has done its imports already. Those are most of its time."""
    with TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = _FORKS.Process(target=_main, args=[arguments, os.environ | variables, outputs])
        process.start()
        process.join()
        texts = [output.read_text(encoding="utf-8") for output in outputs]
    return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _main(arguments, variables, outputs):
    os.environ.clear()
    os.environ.update(variables)
    for descriptor, output in enumerate(outputs, start=1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["frontdesk", *arguments]
    main()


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
