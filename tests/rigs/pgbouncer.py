"""A real PgBouncer in transaction mode, in front of one database."""

import os
import pwd
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import make_url

from frontdesk.cli.listening import accepts
from frontdesk.testing import MissingProgram
from frontdesk.testing.process import Child, free_port

_CONFIG = """
[databases]
{url.database} = host={url.host} port={url.port} user={url.username} password={url.password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
server_login_retry = 1
"""


def pgbouncer_program():
    found = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not found:
        raise MissingProgram("Install PgBouncer. On Debian: apt install pgbouncer")
    return found


class ScratchPooler(ExitStack):
    def __init__(self, url):
        super().__init__()
        self._program = pgbouncer_program()
        self._port = free_port()
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._folder.chmod(0o755)
        config = _CONFIG.format(url=make_url(url), port=self._port)
        (self._folder / "pgbouncer.ini").write_text(config)
        self.url = make_url(url).set(port=self._port).render_as_string(hide_password=False)
        self._start()
        self.callback(lambda: self._child.kill())

    def restart(self):
        self._child.kill()
        self._start()

    def _start(self):
        # It refuses to run as root.
        user = {"user": pwd.getpwnam("nobody").pw_uid} if os.geteuid() == 0 else {}
        command = [self._program, self._folder / "pgbouncer.ini"]
        self._child = Child(command, self._folder / "log", cwd=self._folder, **user)
        self._child.wait_ready(lambda: accepts("127.0.0.1", self._port))
