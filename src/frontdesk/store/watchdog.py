"""Cuts the connection of a call that is past its deadline. A frozen server never would."""

import os
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection
lazy import psycopg

from frontdesk.store.prepared import driver_of

_ROUND_SECONDS = 0.25
_CANCEL_SECONDS = 0.5
_HIGHEST_PID = 2**22


@dataclass(eq=False, slots=True)
class Call:
    driver: Any
    """The driver's own connection."""
    deadline: float
    cutting: threading.Thread | None = None


class Watchdog:
    def __init__(self) -> None:
        self._calls: set[Call] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._patrol, name="frontdesk-deadlines", daemon=True).start()

    @contextmanager
    def watching(self, connection: Connection, deadline: float) -> Iterator[Call]:
        """A connection whose call has been cut must not be used again."""
        call = Call(driver_of(connection), deadline)
        with self._lock:
            self._calls.add(call)
        try:
            yield call
        finally:
            with self._lock:
                self._calls.remove(call)
            if call.cutting:
                call.cutting.join()

    def close(self) -> None:
        """Cut every call that is still under way."""
        self._closed.set()
        self._cut_due(float("inf"))

    def _patrol(self) -> None:
        while not self._closed.wait(_ROUND_SECONDS):
            self._cut_due(time.monotonic())

    def _cut_due(self, now: float) -> None:
        with self._lock:
            for call in self._calls:
                if call.deadline <= now and not call.cutting:
                    call.cutting = threading.Thread(target=_cut, args=[call.driver], daemon=True)
                    call.cutting.start()


def _cut(driver: Any) -> None:
    if isinstance(driver, sqlite3.Connection):
        with suppress(sqlite3.Error):
            driver.interrupt()
        return
    with suppress(psycopg.Error, OSError), socket.socket(fileno=os.dup(driver.fileno())) as line:
        # First ask, or a server that only waits for a lock keeps the query and its slot.
        if psycopg.capabilities.has_cancel_safe() and _is_direct(driver):
            with suppress(psycopg.Error):
                driver.cancel_safe(timeout=_CANCEL_SECONDS)
        line.shutdown(socket.SHUT_RDWR)


def _is_direct(driver: Any) -> bool:
    """PgBouncer 1.18 exits when a cancel request is given up. A pooler makes up its process ids."""
    return bool(0 < driver.info.backend_pid <= _HIGHEST_PID)
