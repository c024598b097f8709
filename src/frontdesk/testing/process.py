"""Child processes that cannot outlive the process that started them."""

import os
import signal
import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from frontdesk.testing.waiting import wait_until

_LOG_TAIL_CHARS = 4000
# Its input closes when we die, even by SIGKILL; it then kills the child's process group.
_WATCHDOG = 'read -r _; kill -s KILL -- "-$0"'


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
        return port


class Child:
    """A server in a process group of its own, with its output in `log`."""

    def __init__(self, command: Sequence[str | Path], log: Path, **options: Any) -> None:
        self.log = log
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, str(self.process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait_ready(self, ready: Callable[[], object], timeout: float = 180) -> None:
        """Wait until `ready()` is true. If it never is, end the child and raise with its log."""
        try:
            wait_until(lambda: self.process.poll() is not None or ready(), timeout)
            if self.process.returncode is not None:
                raise ChildProcessError(f"It exited with status {self.process.returncode}.")
        except BaseException as error:
            self.kill()
            error.add_note(self.log.read_text(errors="replace")[-_LOG_TAIL_CHARS:])
            raise

    def stop(self, how: signal.Signals = signal.SIGTERM, grace: float = 30) -> None:
        """Ask the child to end, and kill whatever is left of it after `grace` seconds."""
        self.process.send_signal(how)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        self.kill()

    def kill(self) -> None:
        if self._watchdog.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self._watchdog.kill()
            self._watchdog.communicate()
        self.process.wait()
