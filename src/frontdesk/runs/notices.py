"""Tells listeners in every worker that a conversation or a team's settings have changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from frontdesk.core.messages import Kind
from frontdesk.store import notices
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation

# PostgreSQL may commit ids out of order, so the newest few are looked at again.
_OVERLAP = 32
_BACKLOG = 10_000
SETTINGS = ""
"""In place of a user's id: the audience of changes to a team's settings."""


class Notice(NamedTuple):
    """A hint to look again. It may be lost with its worker, so it holds no state."""

    kind: Kind | Literal["settings"]
    team: str
    user_id: str
    conversation_id: str
    session_key: str | None
    started_run: str | None


Listener = Callable[[Notice], object]


class Notices:
    def __init__(self, database: Database, worker: str) -> None:
        self._database = database
        self._worker = worker
        self._listeners: dict[tuple[str, str | None], dict[Listener, None]] = {}
        self._unposted: dict[Notice, None] = {}
        self.about_sessions = 0
        """How many notices have concerned gateway sessions, for caches to compare."""
        self._floor = 0
        self._seen: set[int] = set()

    def publish(self, conversation: Conversation, started_run: str | None = None) -> None:
        c = conversation
        self._publish(Notice(c.kind, c.team, c.user_id, c.id, c.session_key, started_run))

    def publish_settings(self, team: str) -> None:
        self._publish(Notice("settings", team, SETTINGS, "", None, None))

    def _publish(self, notice: Notice) -> None:
        if len(self._unposted) < _BACKLOG:
            self._unposted[notice] = None
        self._deliver(notice)

    @contextmanager
    def listen(self, team: str, user_id: str | None, listener: Listener) -> Iterator[None]:
        """Hear of one user's conversations or, with no `user_id`, of the whole team's."""
        listeners = self._listeners.setdefault((team, user_id), {})
        listeners[listener] = None
        try:
            yield
        finally:
            del listeners[listener]
            if not listeners:
                del self._listeners[team, user_id]

    async def start(self) -> None:
        self._floor = await self._database.read(notices.newest)

    async def exchange(self) -> None:
        """Post this worker's notices and deliver those of the others."""
        for row in await self._database.peek(notices.unseen, self._floor, self._seen):
            self._seen.add(row.id)
            if row.worker != self._worker:
                for fields in row.batch:
                    self._deliver(Notice(*fields))
        self._floor = max(self._floor, max(self._seen, default=0) - _OVERLAP)
        self._seen = {seen for seen in self._seen if seen > self._floor}
        batch = list(self._unposted)
        if batch:
            self._unposted = {}
            try:
                await self._database.write(notices.post, self._worker, list(map(list, batch)))
            except BaseException:
                self._unposted = dict.fromkeys(batch) | self._unposted
                raise

    def _deliver(self, notice: Notice) -> None:
        self.about_sessions += notice.session_key is not None
        for audience in (notice.user_id, None):
            for listener in list(self._listeners.get((notice.team, audience), ())):
                listener(notice)
