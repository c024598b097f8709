"""A real MariaDB server, in a scratch folder and on loopback.

With `TEST_MYSQLD` set to the path of Oracle's `mysqld`, that runs in its place.
"""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Self

import pymysql

from frontdesk.testing.process import Child, free_port
from frontdesk.testing.programs import MissingProgram

_MARIADB = ["--innodb-log-file-size=4M", "--debug-no-sync"]
_MYSQL = ["--mysqlx=OFF", "--skip-log-bin"]


def mariadb_program(name: str = "mariadbd") -> str:
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found:
        raise MissingProgram(
            "Install the MariaDB server (apt-get install mariadb-server, or brew install mariadb)."
        )
    return found


class ScratchMariaDb:
    """`with ScratchMariaDb() as mariadb: sql_dataset(..., database=mariadb.create_database())`"""

    def __init__(self) -> None:
        self._mysqld = os.environ.get("TEST_MYSQLD")
        self._server = self._mysqld or mariadb_program()
        self._child: Child | None = None
        self._password = secrets.token_hex(16)
        self._folder = Path(tempfile.mkdtemp(prefix="frontdesk-mariadb-"))
        self.port = free_port()

    def create_database(self) -> str:
        """The URL of a new, empty database, with the usual collation that ignores case."""
        name = f"test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci")
        return f"mysql://frontdesk:{self._password}@127.0.0.1:{self.port}/{name}"

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            self._child.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self) -> None:
        options = ["--no-defaults", f"--datadir={self._folder / 'data'}"]
        options += ["--innodb-flush-log-at-trx-commit=0", *(_MYSQL if self._mysqld else _MARIADB)]
        options += ["--user=root"] if os.geteuid() == 0 else []
        if self._mysqld:
            command = [self._mysqld, *options, "--initialize-insecure"]
        else:
            command = [mariadb_program("mariadb-install-db"), *options, "--skip-test-db"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise ChildProcessError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
        first = self._folder / "first.sql"
        first.write_text(
            f"CREATE USER frontdesk@'127.0.0.1' IDENTIFIED BY '{self._password}';\n"
            "GRANT ALL ON *.* TO frontdesk@'127.0.0.1';"
        )
        options += ["--bind-address=127.0.0.1", f"--port={self.port}", "--skip-name-resolve"]
        options += [f"--socket={self._folder / 'socket'}", f"--init-file={first}"]
        self._child = Child([self._server, *options], self._folder / "mariadb.log")
        self._child.wait_ready(self._ready)

    def _execute(self, statement: str) -> None:
        login = {"user": "frontdesk", "password": self._password}
        with pymysql.connect(host="127.0.0.1", port=self.port, **login) as connection:
            connection.cursor().execute(statement)

    def _ready(self) -> bool:
        try:
            self._execute("SELECT 1")
        except pymysql.OperationalError:
            return False
        return True
