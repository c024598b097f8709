"""An operator's list of sessions: the gateway's, with the titles and owners that we store."""

import time
from dataclasses import dataclass

from frontdesk.agents import access
from frontdesk.agents.shapes import OperatorSession
from frontdesk.commons import Commons
from frontdesk.core.actor import Actor
from frontdesk.core.messages import Kind
from frontdesk.core.wire import iso
from frontdesk.gateway import Gateway, keys
from frontdesk.gateway.sessions import Session
from frontdesk.store import conversations
from frontdesk.store.records import Conversation
from frontdesk.store.search import Onlooker

# Notices tell of most changes to our rows. This bounds the rest: another team's, or a lost one.
_KEPT_SECONDS = 30
_TEAMS_KEPT = 16
_MATCHES = 500


@dataclass(frozen=True, slots=True)
class _Listing:
    source: list[Session]
    notices: int
    made_at: float
    rows: list[OperatorSession]


class Directory:
    def __init__(self, commons: Commons) -> None:
        self._commons = commons
        self._listings: dict[str, _Listing] = {}

    async def listed(
        self, actor: Actor, gateway: Gateway, *, live: bool = False
    ) -> list[OperatorSession]:
        sessions, now = await gateway.sessions(live=live), time.monotonic()
        notices, kept = self._commons.runs.notices.about_sessions, self._listings.get(actor.team)
        same = kept and kept.source is sessions and kept.notices == notices
        if kept and same and now - kept.made_at < _KEPT_SECONDS:
            return kept.rows
        wanted = [each.key for each in sessions]
        found = await self._commons.database.read(conversations.of_sessions, gateway.name, wanted)
        ours = {each.session_key: each for each in found}
        rows = [
            self.row(each, ours.get(each.key))
            for each in sessions
            if access.may_operate(actor, each.key, ours.get(each.key))
        ]
        if len(self._listings) >= _TEAMS_KEPT:
            self._listings.clear()
        self._listings[actor.team] = _Listing(sessions, notices, now, rows)
        return rows

    async def matching(
        self, actor: Actor, rows: list[OperatorSession], words: str
    ) -> list[OperatorSession]:
        """Those with `words` in their title or key, or in a message sent through Frontdesk."""
        kinds: list[Kind] = ["operator", "agent"]
        hits = set()
        onlooker = Onlooker(actor.id, await access.view_for(self._commons, actor, None))
        for kind in kinds:
            wanted = conversations.Filter(kind, actor.team, None, words=words, onlooker=onlooker)
            found, _ = await self._commons.database.read(conversations.page, wanted, _MATCHES)
            hits |= {each.session_key for each in found}
        part = words.strip().casefold()
        return [row for row in rows if row.id in hits or part in f"{row.title} {row.id}".casefold()]

    def row(self, session: Session, ours: Conversation | None) -> OperatorSession:
        redact = self._commons.redact
        chosen = ours and (ours.details.operator_label or ours.details.label)
        label = chosen or (session.label and redact(session.label))
        title = label or (ours and ours.title) or redact(session.title or "")
        return OperatorSession(
            id=session.key,
            title=title or session.key,
            label=label,
            status=session.status,
            last_message_at=iso(session.updated_at) if session.updated_at else None,
            agent_id=keys.agent_of(session.key),
            model=session.model,
            archived=session.archived or bool(ours and ours.status == "archived"),
        )
