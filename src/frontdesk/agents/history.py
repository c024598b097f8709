"""Pages of a session's history: its transcript, and before that the turns that only we still hold.

A position is the transcript's `seq`. The turns that the gateway lost to a reset or a deletion have
positions below zero, made from the `seq` of their runs.
"""

import re
from collections.abc import Hashable, MutableMapping
from dataclasses import dataclass, replace
from functools import partial

from cachetools import TTLCache

from frontdesk.agents import access
from frontdesk.agents.overlay import Known, Overlay
from frontdesk.agents.place import Place
from frontdesk.core import limits
from frontdesk.core.access import may
from frontdesk.core.errors import Invalid
from frontdesk.core.messages import Message
from frontdesk.gateway.history import Page
from frontdesk.runs import export
from frontdesk.store import sessions
from frontdesk.store.records import Run
from frontdesk.store.sessions import END

_POSITION = re.compile(r"(?:seq:)?(-?[0-9]{1,15})")
_LOST_FROM = -2_000_000_000
_WITH_TABLES = 10
_FIRST_ENTRIES = 8
_UNSENT_IN_A_ROW = 20
_CACHED_CHARS = 16_000_000
_MESSAGE_CHARS = 500
_CELL_CHARS = 50
# A session that is reset or deleted tells only those who list all sessions.
_CACHE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Shown:
    messages: list[Message]
    """Oldest first. Those that the transcript never had have no `seq`."""
    next_before: str | None
    live: bool = False
    """Another client's reply is under way. It is not among the messages."""


class Histories:
    """Keeps each session's newest page for as long as nothing that it was made from changes."""

    def __init__(self) -> None:
        self._newest: MutableMapping[Hashable, Shown] = TTLCache(
            _CACHED_CHARS, _CACHE_SECONDS, getsizeof=_chars
        )

    async def page(
        self, place: Place, limit: int, before: str | None = None, field: str = "before"
    ) -> Shown:
        """`before` is a position, or the id of a message."""
        view = await access.view_for(place.commons, place.actor, place.conversation)
        overlay = Overlay(place, view)
        if before:
            return await _page(overlay, limit, await _position(place, before, field))
        if not await place.gateway.on_socket():
            return await _page(overlay, limit, None)
        stamp = await place.gateway.watches.subscribe(place.key)
        ours = place.conversation
        stored = ours and (ours.id, ours.revision, len(ours.details.forks), *ours.details.drew_on)
        sources = stamp, stored, limit, view, place.actor.team, may(place.actor, "operate")
        shown = self._newest.get(sources)
        if shown is None:
            shown = await _page(overlay, limit, None)
            settled = all(each.status not in ("queued", "running") for each in shown.messages)
            if settled and not shown.live and _chars(shown) < _CACHED_CHARS // 16:
                self._newest[sources] = shown
        return shown

    def transcript(self, place: Place, title: str) -> export.Transcript:
        return export.Transcript(title, partial(self._exported, place))

    async def _exported(self, place: Place, before: str | None) -> export.Page:
        # A reply that drew on data can hold large tables.
        limit = _WITH_TABLES if place.taint else limits.PAGE_MAX
        shown = await self.page(place, limit, before)
        return export.Page(shown.messages, shown.next_before)


async def _page(overlay: Overlay, limit: int, below: int | None) -> Shown:
    place = overlay.place
    if below is not None and below < 0:
        return await _lost(overlay, limit, (below - _LOST_FROM + 1) // 2, below)
    if below is not None and below <= 1:
        page = await place.gateway.page(place.key, _FIRST_ENTRIES, _FIRST_ENTRIES + 1)
        first = await _first_kept(place, page, await overlay.known(page, _FIRST_ENTRIES + 1))
        return await _lost(overlay, limit, first)

    page = await place.gateway.page(place.key, limit, below)
    known = await overlay.known(page, below)
    live = below is None and _is_anothers(page, known)
    if (
        live
        and page.entries
        and page.entries[-1].role == "assistant"
        and not page.entries[-1].outcome
    ):
        page.entries.pop()
    if page.older and page.entries:
        messages = await overlay.messages(page, below, known, 0)
        return Shown(messages, str(page.entries[0].seq), live)

    first = await _first_kept(place, page, known)
    messages = await overlay.messages(page, below, known, first)
    if not first:
        return Shown(messages, None, live)
    if messages and not any(each.fresh_start for each in messages) and _began_anew(page, known):
        messages[0] = messages[0].model_copy(update={"fresh_start": True})
    lost = await _lost(overlay, limit - len(messages), first)
    return replace(lost, messages=lost.messages + messages, live=live)


async def _first_kept(place: Place, oldest: Page, known: Known) -> int:
    """The `seq` that follows the last run which the transcript has lost. 0 if it has lost none."""
    if not place.conversation:
        return 0
    below = min((run.seq for run in known.linked.values()), default=END)
    before = oldest.entries[0].at if oldest.entries and not known.linked else END
    earlier = await place.commons.database.read(
        sessions.ended_runs, place.conversation, 1, below, before
    )
    if earlier and not _was_there(earlier[0]):
        earlier = await place.commons.database.read(
            sessions.ended_runs, place.conversation, _UNSENT_IN_A_ROW, below, before
        )
    return max((run.seq + 1 for run in earlier if _was_there(run)), default=0)


async def _lost(overlay: Overlay, limit: int, first: int, below: int = 0) -> Shown:
    """The last `limit` messages of the runs before the run `first`, and under `below`."""
    place = overlay.place
    if not first or not place.conversation:
        return Shown([], None)
    if limit <= 0:
        return Shown([], str(_LOST_FROM + 2 * first))
    # One run more tells whether there are older ones, and what came before the oldest shown.
    runs = await place.commons.database.read(
        sessions.ended_runs, place.conversation, limit // 2 + 2, first
    )
    more = len(runs) == limit // 2 + 2
    messages = []
    had_turns = False
    for run in runs:
        turn = await overlay.turn(run) if run.team == place.actor.team else []
        for offset, message in enumerate(turn):
            position = _LOST_FROM + 2 * run.seq + offset
            restarted = had_turns and not offset and run.memo.seqs.get("user") == 1
            known = {"seq": position, "fresh_start": message.fresh_start or restarted}
            if position < below:
                messages.append(message.model_copy(update=known))
        had_turns |= _was_there(run)
    shown = messages[-limit:]
    more |= len(shown) < len(messages)
    oldest = shown[0].seq if shown else _LOST_FROM + 2 * runs[0].seq if runs else None
    return Shown(shown, str(oldest) if more else None)


async def _position(place: Place, before: str, field: str) -> int:
    found = _POSITION.fullmatch(before)
    if found:
        return int(found[1])
    run_id, _, role = before.partition(":")
    read = place.commons.database.read
    runs = await read(sessions.runs_named, place.bound, [run_id]) if place.conversation else []
    if not runs:
        raise Invalid(field, "is neither a position nor a message of this session")
    run = runs[0]
    if run.memo.seqs:
        # A reset moves every position, so the one that we noted may no longer hold.
        page = await (await place.gateway.history(place.key)).since(0, run.id)
        ours = {entry.role: entry.seq for entry in page.entries if entry.run_id == run.id}
        if not ours:
            return _LOST_FROM + 2 * run.seq + (0 if role else 1)
        return ours["user"] if role or "assistant" not in ours else ours["assistant"]
    return run.memo.after + (1 if role else 2)


def _was_there(run: Run) -> bool:
    return bool(run.memo.seqs) or (run.memo.http and run.status == "completed")


def _began_anew(oldest: Page, known: Known) -> bool:
    """A reset keeps the last few turns, and marks its own place after them."""
    run = known.linked.get(oldest.entries[0].run_id) if oldest.entries else None
    return run is None or run.memo.seqs.get("user", 1) <= oldest.entries[0].seq


def _is_anothers(page: Page, known: Known) -> bool:
    """Whether the reply under way is not one of our runs."""
    ours = any(run.delivered and not run.outcome for run in known.runs)
    return page.in_flight is not None and not ours


def _chars(shown: Shown) -> int:
    chars = _MESSAGE_CHARS
    for message in shown.messages:
        chars += _MESSAGE_CHARS + len(message.content)
        chars += sum(len(tool.arguments or "") + len(tool.result or "") for tool in message.tools)
        for read in message.reads:
            rows = read.table.rows if read.table else []
            chars += len(read.text or "") + _CELL_CHARS * sum(map(len, rows))
    return chars
