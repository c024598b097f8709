"""Open connections, of a server that may have few to give.

SQLAlchemy's pool fails when the server refuses a connection, and keeps idle ones for ever. This
one waits for its turn, and leaves slots for the other workers.
"""

import math
import random
import threading
import time
from collections import deque
from typing import NamedTuple

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from frontdesk.store import engines

_SCARCE_SECONDS = 3.0
_WAIT_SECONDS = 0.1


class _Idle(NamedTuple):
    connection: Connection
    since: float


class Pool:
    """The callers' threads bound its size. One connection is kept however long it is idle."""

    def __init__(self, engine: Engine, idle_seconds: float = math.inf) -> None:
        self._engine = engine
        self._idle_seconds = idle_seconds
        self._idle: deque[_Idle] = deque()
        self._open = 0
        self._share = 0
        self._scarce_until = 0.0
        self._returned = threading.Condition()

    def take(self, deadline: float) -> Connection:
        """Raises `TimeoutError` if no connection comes free in time."""
        while True:
            idle = self._idle_or_room(deadline)
            if idle:
                return idle
            try:
                return self._engine.connect()
            except BaseException as error:
                self._forget_one()
                if not isinstance(error, DBAPIError) or not engines.is_out_of_slots(error):
                    raise
                self._hold_back()

    def give(self, connection: Connection) -> None:
        now = time.monotonic()
        with self._returned:
            self._idle.append(_Idle(connection, now))
            stale = now - self._idle[0].since > self._idle_seconds
            spare = self._idle.popleft() if stale or self._open > self._most() else None
            self._returned.notify()
        if spare:
            self._close(spare.connection)

    def discard(self, connection: Connection) -> None:
        """Drop a connection that is lost or useless, and the idle ones, which share its fate."""
        self._close(connection)
        self.close_idle()

    def close_idle(self) -> None:
        with self._returned:
            idle = list(self._idle)
            self._idle.clear()
        for each in idle:
            self._close(each.connection)

    def _idle_or_room(self, deadline: float) -> Connection | None:
        """None gives the caller the right to open one."""
        with self._returned:
            while time.monotonic() < deadline:
                if self._idle:
                    return self._idle.pop().connection
                if self._open < self._most():
                    self._open += 1
                    return None
                self._returned.wait(_WAIT_SECONDS)
        raise TimeoutError("no connection came free in time")

    def _most(self) -> float:
        return self._share if time.monotonic() < self._scarce_until else math.inf

    def _hold_back(self) -> None:
        """Make do with one less than we have, so that a worker with none gets one."""
        with self._returned:
            self._share = max(1, self._open - 1)
            self._scarce_until = time.monotonic() + _SCARCE_SECONDS
        time.sleep(random.random() * _WAIT_SECONDS)

    def _close(self, connection: Connection) -> None:
        connection.invalidate()  # Unlike `close`, it sends nothing that could go unanswered.
        connection.close()
        self._forget_one()

    def _forget_one(self) -> None:
        with self._returned:
            self._open -= 1
            self._returned.notify()
