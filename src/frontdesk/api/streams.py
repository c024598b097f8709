"""A run as server-sent events, for as long as its reader has the right to it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Self

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from frontdesk.api.credential import TRUSTED_SECONDS
from frontdesk.api.services import Visit
from frontdesk.core import table_json
from frontdesk.core.errors import DeskError, StoreError
from frontdesk.core.events import Event
from frontdesk.runs import Batch, Cursor, Follower

Encoder = Callable[[Cursor, Event], bytes]
DOCUMENTED: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/event-stream": {}}}},
}
KEEPALIVE_SECONDS = 10.0
STALL_SECONDS = 60.0
_HEADERS = [(b"content-type", b"text/event-stream; charset=utf-8"), (b"x-accel-buffering", b"no")]


def run_event(cursor: Cursor, event: Event) -> bytes:
    return b"id: %b\ndata: %b\n\n" % (str(cursor).encode(), table_json.dump(event))


async def keep_right(visit: Visit, follower: Follower) -> None:
    """Raise if the reader may no longer follow, and keep what they see in step with their roles."""
    await Reader(visit, follower).check()


class Reader:
    """One caller's following of one run, under a check of access of its own.

    A socket renews its sign-in with each request, which says nothing of the right to this run.
    """

    def __init__(self, visit: Visit, follower: Follower) -> None:
        self._visit = visit
        self._follower = follower
        self._roles = visit.actor.roles
        self._checked_at = time.monotonic()

    async def check(self) -> None:
        self._checked_at = time.monotonic()
        await self._visit.credential.renew()
        actor = self._visit.actor
        try:
            self._follower.view = await self._visit.services.runs.view(actor, self._follower.feed)
        except StoreError:
            # A reply in memory goes on while the database is away, under the same roles.
            if actor.roles != self._roles:
                raise
        self._roles = actor.roles

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Batch:
        follower = self._follower
        while not follower.over:
            if follower.must_wait:
                await follower.feed.changed()
            if self._is_due():
                await self.check()
            batch = follower.take()
            if batch:
                return batch
        raise StopAsyncIteration

    def _is_due(self) -> bool:
        credential = self._visit.credential
        if credential.actor.roles != self._roles or not credential.fresh:
            return True
        return time.monotonic() - self._checked_at >= TRUSTED_SECONDS


class EventStream(Response):
    """A reader who loses access gets no outcome: the stream ends, and a reconnect is refused."""

    def __init__(
        self,
        visit: Visit,
        follower: Follower,
        encode: Encoder = run_event,
        on_leave: Callable[[], Awaitable[object]] | None = None,
        *,
        headers: Sequence[tuple[bytes, bytes]] = (),
        cut_short: Callable[[DeskError], bytes] = lambda _: b"",
    ) -> None:
        """`cut_short` gives the last bytes for a reader who may not read on."""
        super().__init__()
        self.raw_headers = [*_HEADERS, *headers]
        self._cut_short = cut_short
        self._visit = visit
        self._follower = follower
        self._reader = Reader(visit, follower)
        self._encode = encode
        self._on_leave = on_leave
        self._sending_since: float | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._send = send
        try:
            await self._serve(receive)
        finally:
            if self._on_leave and not self._follower.feed.outcome:
                await asyncio.shield(self._on_leave())

    async def _serve(self, receive: Receive) -> None:
        start = {"type": "http.response.start", "status": 200, "headers": self.raw_headers}
        await self._send(start)
        jobs = (self._pump(), self._keep_alive(), _until_gone(receive))
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            with self._visit.services.connection(self._visit.actor):
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            faults = [task.exception() for task in tasks if task.done() and not task.cancelled()]
            for task in tasks:
                task.cancel()
        last = b""
        for fault in faults:
            if isinstance(fault, DeskError):
                last = self._cut_short(fault)
            elif fault and not isinstance(fault, OSError):
                raise fault
        if self._sending_since is None:
            await self._send({"type": "http.response.body", "body": last})

    async def _pump(self) -> None:
        async for batch in self._reader:
            await self._write(b"".join([self._encode(*pair) for pair in batch]))

    async def _keep_alive(self) -> None:
        while True:
            left = self._visit.credential.expires_at - time.time()
            await asyncio.sleep(min(KEEPALIVE_SECONDS, left))
            await self._reader.check()
            if self._sending_since is None:
                async with asyncio.timeout(STALL_SECONDS):
                    await self._write(b": keep-alive\n\n")
            elif time.monotonic() - self._sending_since > STALL_SECONDS:
                return

    async def _write(self, body: bytes) -> None:
        self._sending_since = time.monotonic()
        await self._send({"type": "http.response.body", "body": body, "more_body": True})
        self._sending_since = None


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
