"""What every kind of database gives: a connection that only reads, lent for one read."""

import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, ClassVar, NamedTuple

from frontdesk.slices.sql.statements import Bound, Statement

COUNTED_ROWS = 100_000
MOST_CONNECTIONS = 16
_KEPT_CONNECTIONS = 4
_IDLE_SECONDS = 300


Connect = Callable[[int], Any]
"""Takes the seconds that it may use, and gives a driver's connection."""


class Found(NamedTuple):
    columns: list[str]
    rows: Sequence[Any]
    more: int
    """How many rows follow, up to `COUNTED_ROWS`."""


class ValueFault(Exception):
    """The database could not work something out from a row's values, as in an overflow."""


class Session(ABC):
    """One connection. Past `deadline`, the database itself stops a statement: `TimeoutError`."""

    kind: ClassVar[str]
    placeholder: ClassVar[str] = "%({})s"
    quote: ClassVar[str] = '"'
    deadline = 0.0
    reusable = True

    @abstractmethod
    def begin(self, zone: str) -> None:
        """Raises if the connection can no longer be used."""

    @abstractmethod
    def end(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def fetch(self, sql: str, values: Mapping[str, Any]) -> Sequence[Any]:
        """All rows of a query that limits itself. After an error, the session can still be used."""

    @abstractmethod
    def fetch_first(self, sql: str, values: Mapping[str, Any], most: int) -> Found:
        """The first rows of a host's statement, which must be a query."""

    @abstractmethod
    def hold_still(self) -> Hashable:
        """From here on, all statements see the same rows.

        It gives a value that can be equal to an earlier one only if nothing was written between.
        """

    @abstractmethod
    def is_key(self, statement: Statement, columns: Sequence[str]) -> bool:
        """Whether no two rows can have the same values in `columns`, whatever is written.

        The planner is asked, since it sees through views and knows which indexes are unique.
        """

    def quoted(self, name: str) -> str:
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def joined_on(self, statement: Statement, columns: Sequence[str]) -> Statement:
        """A left join to the statement's rows, from those of `keyed`."""
        names = map(self.quoted, columns)
        on = " AND ".join(f"found.{name} = keyed.{name}" for name in names)
        return (" LEFT JOIN (", *statement, f"\n) AS found ON {on}")

    def spelled(self, statement: Statement) -> tuple[str, dict[str, Any]]:
        """As the driver takes it."""
        percent = "%%" if "%" in self.placeholder else "%"
        text = "".join(
            self.placeholder.format(each.name)
            if isinstance(each, Bound)
            else each.replace("%", percent)
            for each in statement
        )
        return text, {each.name: each.value for each in statement if isinstance(each, Bound)}

    def milliseconds_left(self) -> int:
        return max(1, int((self.deadline - time.monotonic()) * 1000))

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """A nearer deadline, for work that the read can do without."""
        whole = self.deadline
        self.deadline = min(whole, time.monotonic() + seconds)
        try:
            yield
        finally:
            self.deadline = whole


class Database(ABC):
    """A pool of sessions, shared by all slices and datasets with the same address."""

    kind: ClassVar[str]

    def __init__(self) -> None:
        self._start_afresh()
        # A forked worker must not speak on its parent's sockets.
        os.register_at_fork(after_in_child=self._start_afresh)

    @abstractmethod
    def connect(self, seconds: float) -> Session: ...

    @contextmanager
    def session(self, zone: str, deadline: float) -> Iterator[Session]:
        if not self._free.acquire(timeout=max(0, deadline - time.monotonic())):
            raise TimeoutError
        try:
            session = self._begun(zone, deadline)
            try:
                yield session
            finally:
                self._take_back(session)
        finally:
            self._free.release()

    def close(self) -> None:
        for _, session in self._taken(len(self._idle)):
            _close(session)

    def _start_afresh(self) -> None:
        # Kept, since closing one would end it for the parent too.
        self._inherited = getattr(self, "_idle", None)
        self._idle: list[tuple[float, Session]] = []
        self._free = threading.Semaphore(MOST_CONNECTIONS)

    def _taken(self, most: int) -> Iterator[tuple[float, Session]]:
        with suppress(IndexError):
            for _ in range(most):
                yield self._idle.pop()

    def _begun(self, zone: str, deadline: float) -> Session:
        for since, session in self._taken(MOST_CONNECTIONS):
            session.deadline = deadline
            # The server may have restarted, or a firewall forgotten a quiet connection.
            with suppress(Exception):
                if time.monotonic() - since < _IDLE_SECONDS:
                    session.begin(zone)
                    return session
            _close(session)
        session = self.connect(max(0.001, deadline - time.monotonic()))
        session.deadline = deadline
        try:
            session.begin(zone)
        except BaseException:
            _close(session)
            raise
        return session

    def _take_back(self, session: Session) -> None:
        with suppress(Exception):
            if session.reusable and len(self._idle) < _KEPT_CONNECTIONS:
                session.end()
                self._idle.append((time.monotonic(), session))
                return
        _close(session)


def _close(session: Session) -> None:
    with suppress(Exception):
        session.close()
