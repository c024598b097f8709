"""A real PostgreSQL server, in a scratch folder and on loopback."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg

from frontdesk.testing.process import Child, free_port
from frontdesk.testing.programs import postgres_bin

_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_OPTIONS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    # A killed server loses nothing without fsync; only a crash of the machine would.
    "fsync": "off",
    "max_connections": "300",
}


class ScratchPostgres:
    """`with ScratchPostgres() as postgres: Desk(database_url=postgres.create_database())`"""

    def __init__(self) -> None:
        self._bin = postgres_bin()
        self._child: Child | None = None
        self._password = secrets.token_hex(16)
        self._folder = Path(tempfile.mkdtemp(prefix="frontdesk-postgres-"))
        self._run_options: dict[str, Any] = {"cwd": self._folder}
        self.port = free_port()
        self.log = self._folder / "postgres.log"
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._run_options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    @property
    def pid(self) -> int | None:
        return self._child.process.pid if self._child else None

    def create_database(self) -> str:
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def owned_by_a_user(self, url: str, connections: int = -1) -> str:
        """That database's URL for an ordinary user. A superuser has no limit on connections."""
        name = url.rpartition("/")[2]
        limit = f"CONNECTION LIMIT {connections}"
        self.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{self._password}' {limit}")
        self.execute(f"ALTER DATABASE {name} OWNER TO {name}")
        return url.replace("//frontdesk:", f"//{name}:")

    def drop_database(self, url: str) -> None:
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def start(self) -> None:
        """Start it, unless it runs, and wait until it is ready. Port and data are kept."""
        if self._child and self._child.process.poll() is None:
            return
        self.kill()
        data = self._folder / "data"
        if not data.exists():
            self._initialize(data)
        options = [f"--{name}={value}" for name, value in _OPTIONS.items()]
        command = [str(self._bin / "postgres"), "-D", str(data), "-p", str(self.port), *options]
        self._child = Child(command, self.log, **self._run_options)
        self._child.wait_ready(self._ready)

    def stop(self) -> None:
        """A fast shutdown: connections are cut and open transactions rolled back."""
        if self._child:
            self._child.stop(signal.SIGINT)

    def kill(self) -> None:
        """A crash: the next start recovers from the write-ahead log."""
        # Each backend has a process group of its own, so SIGKILL would leave them behind.
        if self._child:
            self._child.stop(signal.SIGQUIT)

    def restart(self) -> None:
        self.stop()
        self.start()

    def demote(self) -> None:
        """Come back as a standby, which reads and does not write."""
        self.stop()
        subprocess.run(["touch", "data/standby.signal"], check=True, **self._run_options)
        self.start()

    def promote(self) -> None:
        self.execute("SELECT pg_promote()")

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Its connections stay open, and nothing on them is answered."""
        server = psutil.Process(self.pid)
        server.suspend()
        processes = server.children()
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in (*processes, server):
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def close(self) -> None:
        self.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _initialize(self, data: Path) -> None:
        password_file = self._folder / "password"
        password_file.write_text(self._password)
        password_file.chmod(0o644)
        login = ["--username=frontdesk", "--auth=scram-sha-256", f"--pwfile={password_file}"]
        text = ["--encoding=UTF8", f"--locale={_LOCALE}"]
        command = [str(self._bin / "initdb"), "-D", str(data), "--no-sync", *login, *text]
        done = subprocess.run(command, capture_output=True, text=True, **self._run_options)
        if done.returncode:
            raise ChildProcessError(f"initdb failed:\n{done.stderr}")

    def _url(self, database: str) -> str:
        return f"postgresql://frontdesk:{self._password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement.encode())

    def _ready(self) -> bool:
        try:
            self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True
