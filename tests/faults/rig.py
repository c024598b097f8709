"""Two worker processes on one database and one real gateway, and the faults that befall them."""

import os
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from frontdesk.cli.listening import accepts
from frontdesk.testing import Say
from frontdesk.testing.process import Child, free_port
from tests.commands import FRONTDESK, model_variables
from tests.relay import Relay
from tests.rigs.pgbouncer import ScratchPooler
from tests.site import OWNER_TOKEN, SECRET, Caller

LEASE_SECONDS = 2
SILENCE_SECONDS = 3
DATABASE_SECONDS = 3


class Worker:
    def __init__(self, variables):
        self.port, self._variables = free_port(), variables
        self.url, self.log = f"http://127.0.0.1:{self.port}", Path(f"worker-{self.port}.log")
        self.start()

    def start(self):
        command = [FRONTDESK, "serve", "--port", str(self.port)]
        self.child = Child(command, self.log, env=os.environ | self._variables)
        self.child.wait_ready(lambda: accepts("127.0.0.1", self.port))


class Rig(ExitStack):
    """Each fault is a method, which returns once the fault is over."""

    def __init__(self, model, gateway, postgres, random, *, pooled=False):
        super().__init__()
        self.model, self.gateway, self.postgres, self.random = model, gateway, postgres, random
        self._pooled = pooled

    def __enter__(self):
        url = self._database_url = self.postgres.create_database() if self.postgres else ""
        if self.postgres:
            url = self.postgres.owned_by_a_user(url)
        if self._pooled:
            self._pooler = self.enter_context(ScratchPooler(url))
            url = self._pooler.url
        self.relay = self.enter_context(Relay(self.gateway))
        variables = model_variables(self.model) | {
            "FRONTDESK_TOKEN": OWNER_TOKEN,
            "FRONTDESK_JWT_SECRET": SECRET,
            "FRONTDESK_DATABASE_URL": url,
            "FRONTDESK_LIMITS__DATABASE_SECONDS": str(DATABASE_SECONDS),
            "FRONTDESK_LIMITS__LEASE_SECONDS": str(LEASE_SECONDS),
            "FRONTDESK_LIMITS__MODEL_SILENCE_SECONDS": str(SILENCE_SECONDS),
            "OPENCLAW_BASE_URL": self.relay.url,
            "OPENCLAW_AUTH_TOKEN": self.gateway.token,
        }
        self.workers = [Worker(variables), Worker(variables)]
        for worker in self.workers:
            self.callback(lambda worker=worker: worker.child.stop())
        return self

    def kill_worker(self):
        worker = self.random.choice(self.workers)
        worker.child.kill()
        worker.start()

    def terminate_worker(self):
        worker = self.random.choice(self.workers)
        worker.child.stop()
        worker.start()

    def pause_worker(self):
        process = self.random.choice(self.workers).child.process
        process.send_signal(signal.SIGSTOP)
        time.sleep(2 * LEASE_SECONDS)
        process.send_signal(signal.SIGCONT)

    def restart_gateway(self):
        self.gateway_killed_at = time.monotonic()
        self.gateway.kill()
        self.gateway.start()

    def cut_gateway_socket(self):
        for _ in range(self.random.randint(1, 3)):
            self.relay.cut()
            time.sleep(self.random.random())

    def restart_postgres(self):
        self.random.choice([self.postgres.stop, self.postgres.kill])()
        time.sleep(self.random.random() * 2)
        self.postgres.start()

    def demote_postgres(self):
        self.postgres.demote()
        time.sleep(2)
        self.postgres.promote()

    def freeze_postgres(self):
        with self.postgres.frozen():
            time.sleep(DATABASE_SECONDS + 1)

    def restart_pooler(self):
        self._pooler.restart()

    def take_connection_slots(self):
        """Leaves one for each worker."""
        role = self._database_url.rpartition("/")[2]
        self.postgres.execute(f"ALTER ROLE {role} CONNECTION LIMIT 2")
        theirs = f"pg_stat_activity WHERE usename = '{role}'"
        self.postgres.execute(f"SELECT pg_terminate_backend(pid) FROM {theirs}")
        time.sleep(DATABASE_SECONDS + 1)
        self.postgres.execute(f"ALTER ROLE {role} CONNECTION LIMIT -1")

    def hold_lock(self):
        if self.postgres:
            holder = psycopg.connect(self._database_url)
            table = self.random.choice(["fd_runs", "fd_conversations", "fd_leases", "fd_users"])
        else:
            holder = sqlite3.connect("data/frontdesk/frontdesk.sqlite", timeout=30)
        with closing(holder):
            holder.execute(f"LOCK {table}" if self.postgres else "BEGIN EXCLUSIVE")
            time.sleep(DATABASE_SECONDS + 1)

    def fill_disk(self):
        """Every write to a file fails, in the processes that write the database."""
        if self.postgres:
            server = psutil.Process(self.postgres.pid)
            with _no_room(lambda: [server, *server.children()]):
                time.sleep(2)
            self.postgres.restart()  # It gives up when it cannot write its log.
        else:
            with _no_room(
                lambda: [psutil.Process(each.child.process.pid) for each in self.workers]
            ):
                time.sleep(2)

    def stall_model(self):
        """The round's replies are held until its fault is over."""
        time.sleep(SILENCE_SECONDS + 1)

    def never_read(self):
        """Readers of a long reply, who stay until the rig is taken down."""
        question = {"message": self.model.script(Say(["word " * 20_000] * 19)).marker}
        worker = self.random.choice(self.workers)
        with Caller(worker.url, OWNER_TOKEN) as owner:
            run_id = owner.ok("POST", "/api/concierge/runs", question)["runId"]
        request = f"GET /api/runs/{run_id}/events HTTP/1.1\r\nHost: localhost\r\n"
        for _ in range(5):
            reader = self.enter_context(socket.socket())
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            reader.connect(("127.0.0.1", worker.port))
            reader.sendall(f"{request}Authorization: Bearer {OWNER_TOKEN}\r\n\r\n".encode())


@contextmanager
def _no_room(processes):
    def limit(size):
        with suppress(psutil.NoSuchProcess):
            for process in processes():
                # As the process's own user: in a container, root may not limit another's.
                with suppress(psutil.NoSuchProcess):
                    owner = {"user": process.uids().real, "group": process.gids().real}
                    command = ["prlimit", f"--pid={process.pid}", f"--fsize={size}:"]
                    failed = subprocess.run(command, capture_output=True, **owner).returncode
                    assert not failed or process.status() == psutil.STATUS_ZOMBIE

    limit(0)
    try:
        yield
    finally:
        limit("unlimited")
