"""Reads pages of a session's transcript, whole, over either transport."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from frontdesk.core.events import Done, Outcome, Stopped
from frontdesk.gateway import errors, transcript
from frontdesk.gateway.http import GatewayHttp
from frontdesk.gateway.socket import GatewaySocket
from frontdesk.gateway.transcript import Entry, Row, meta

# The states of an unread message. A restart drops those that were queued.
QUEUED = "queued"
DROPPED = "interrupted"
_TURN_ROWS = 8
_SEARCHED_ROWS = 100
_MOST_ROWS = 1000
_MOST_CHARS = 500_000
_MOST_CHARS_OF_ONE = 2_000_000


@dataclass(slots=True)
class Page:
    entries: list[Entry]
    """Oldest first."""
    older: bool
    total: int
    """The highest `seq` in the session."""
    next_at: int | None
    """When the first row after this page was written."""
    busy: bool
    """The gateway is working on a message in this session, or holds one that it will work on."""
    unread: dict[str, str]
    """The state of each accepted message that is not in the transcript yet, by its key."""
    last_start: int
    """When the session's last run began."""
    last_outcome: Outcome | None
    """How the session's last run ended. After a restart, one without an end may be taken up."""
    in_flight: tuple[str, str] | None
    """The id of the run under way, and its text so far."""


class History:
    def __init__(self, source: GatewaySocket | GatewayHttp, key: str) -> None:
        self._source = source
        self._key = key

    async def page(self, limit: int, before: int | None = None) -> Page:
        """The last `limit` entries below the `seq` `before`."""
        # One entry more than is wanted shows that the first of them is whole.
        page = await self._read(limit + 8, before, lambda rows: len(transcript.fold(rows)) > limit)
        page.older |= len(page.entries) > limit
        page.entries = page.entries[-limit:]
        return page

    async def since(self, seq: int, run_id: str) -> Page:
        """At least the question `run_id`, which was sent after `seq`, and all that follows it."""

        def enough(rows: list[Row]) -> bool:
            if any(transcript.question_key(row) == run_id for row in rows):
                return True
            # A reset may have moved it below `seq`, so the search goes some way further.
            return len(rows) >= _SEARCHED_ROWS and _seq(rows[0]) <= seq + 1

        return await self._read(_TURN_ROWS, None, enough)

    async def state(self) -> Page:
        """What the session is doing. The entries may be partial."""
        return await self._read(1, None, lambda rows: True, chars=1)

    @errors.reads_answers
    async def _read(
        self,
        count: int,
        before: int | None,
        enough: Callable[[list[Row]], bool],
        chars: int = _MOST_CHARS,
    ) -> Page:
        newest = await self._rows(1 if before else count, 0, chars)
        answer = newest
        rows: list[Row] = []
        below = before
        offset = 0
        next_at = None
        while True:
            total = answer.get("totalMessages") or 0
            batch = answer.get("messages") or []
            next_at = next((row.get("timestamp") for row in batch if _seq(row) == before), next_at)
            # Offsets count from the end, which moves when the session gains rows: pages then
            # overlap, and never skip.
            rows = [row for row in batch if below is None or _seq(row) < below] + rows
            below = _seq(rows[0]) if rows else below
            if not answer.get("hasMore") or enough(rows):
                break
            offset = max(answer.get("nextOffset") or 0, offset + 1, total - (below or total))
            answer = await self._rows(count, offset, chars)
            count = min(count * 2, _MOST_ROWS)
        if chars == _MOST_CHARS:
            rows = [await self._whole(row) for row in rows]
        info = newest.get("sessionInfo") or {}
        in_flight = newest.get("inFlightRun")
        pending = (newest.get("pendingInputs") or {}).get("items") or []
        unread = {item.get("runId") or item.get("id"): item.get("state") for item in pending}
        return Page(
            entries=transcript.fold(rows),
            older=bool(answer.get("hasMore")),
            total=newest.get("totalMessages") or 0,
            next_at=next_at,
            busy=bool(in_flight or info.get("hasActiveRun") or QUEUED in unread.values()),
            unread=unread,
            last_start=int(info.get("startedAt") or 0),
            last_outcome=_last_outcome(info),
            in_flight=in_flight and (in_flight["runId"], transcript.text_of(in_flight.get("text"))),
        )

    async def _rows(self, limit: int, offset: int, chars: int) -> dict[str, Any]:
        where: dict[str, Any] = {"sessionKey": self._key, "limit": limit, "offset": offset}
        if isinstance(self._source, GatewaySocket):
            answer = await self._source.call("chat.history", **where, maxChars=chars)
        else:
            answer = await self._source.invoke("sessions_history", **where, includeTools=True)
        return dict(answer)

    async def _whole(self, row: Row) -> Row:
        cut = meta(row).get("truncated") and row.get("role") in ("user", "assistant")
        if not cut or not meta(row).get("id") or not isinstance(self._source, GatewaySocket):
            return row
        where = {"sessionKey": self._key, "messageId": meta(row)["id"]}
        answer = await self._source.call("chat.message.get", **where, maxChars=_MOST_CHARS_OF_ONE)
        whole = answer.get("message")
        if not whole:
            return row
        return {**row, **whole, "__openclaw": meta(row) | {"truncated": False} | meta(whole)}


def heard_page(rows: list[Row], after: int, run_id: str) -> Page | None:
    """The page that a read would give, if the rows that came as events are a whole, plain turn."""
    if [_seq(row) for row in rows] != [after + 1, after + 2]:
        return None
    entries = transcript.fold(rows)
    whole = [entry for entry in entries if entry.run_id == run_id and not entry.truncated]
    if len(whole) != len(rows) or whole[-1].outcome != Done():
        return None
    return Page(
        entries=entries,
        older=after > 0,
        total=after + len(rows),
        next_at=None,
        busy=False,
        unread={},
        last_start=entries[0].at,
        last_outcome=Done(),
        in_flight=None,
    )


def _last_outcome(info: dict[str, Any]) -> Outcome | None:
    if info.get("status") in ("failed", "timeout"):
        return errors.agent_failure(f"{info['status']} {info.get('lastRunError')}")
    outcomes: dict[object, Outcome] = {"done": Done(), "killed": Stopped()}
    return outcomes.get(info.get("status"))


def _seq(row: Row) -> int:
    return int(meta(row).get("seq") or 0)
