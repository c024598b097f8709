"""An operator's list of sessions: the gateway's, with the titles and owners that we store."""

from collections.abc import MutableMapping
from dataclasses import dataclass

from cachetools import TTLCache

from frontdesk.agents import access
from frontdesk.agents.place import Place
from frontdesk.agents.shapes import OperatorSession, Owner
from frontdesk.commons import Commons
from frontdesk.core.actor import Actor
from frontdesk.core.wire import iso
from frontdesk.gateway import Gateway, keys
from frontdesk.gateway.sessions import Session
from frontdesk.store import conversations, users
from frontdesk.store.records import Conversation

# Notices tell of most changes to our rows. This bounds the rest: another team's, or a lost one.
_KEPT_SECONDS = 30
_TEAMS_KEPT = 16
_NAMES_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class _Listing:
    source: list[Session]
    notices: int
    rows: list[OperatorSession]


class Directory:
    def __init__(self, commons: Commons) -> None:
        self._commons = commons
        self._listings: MutableMapping[str, _Listing] = TTLCache(_TEAMS_KEPT, _KEPT_SECONDS)

    async def listed(
        self, actor: Actor, gateway: Gateway, *, live: bool = False
    ) -> list[OperatorSession]:
        """The pinned first, and then the newest."""
        sessions = await gateway.sessions(live=live)
        notices = self._commons.runs.notices.about_sessions
        kept = self._listings.get(actor.team)
        if kept and kept.source is sessions and kept.notices == notices:
            return kept.rows
        wanted = [each.key for each in sessions]
        found = await self._commons.database.read(conversations.of_sessions, gateway.name, wanted)
        ours = {each.session_key: each for each in found}
        names = await self._names(actor.team, found)
        rows = [
            self._row(each, ours.get(each.key), names)
            for each in sessions
            if access.may_operate(actor, each.key, ours.get(each.key))
        ]
        rows.sort(key=lambda row: not row.pinned)
        self._listings[actor.team] = _Listing(sessions, notices, rows)
        return rows

    async def one(self, place: Place) -> OperatorSession:
        ours = place.conversation
        names = await self._names(place.actor.team, [ours] if ours else [])
        return self._row(await place.gateway.session(place.key), ours, names)

    async def _names(self, team: str, found: list[Conversation]) -> dict[str, str | None]:
        owners = list({each.user_id for each in found if each.kind == "agent"})
        names: dict[str, str | None] = {}
        for start in range(0, len(owners), _NAMES_AT_ONCE):
            batch = owners[start : start + _NAMES_AT_ONCE]
            names |= await self._commons.database.peek(users.names, team, batch)
        return names

    def _row(
        self, session: Session, ours: Conversation | None, names: dict[str, str | None]
    ) -> OperatorSession:
        redact = self._commons.redact
        chosen = ours and (ours.details.operator_label or ours.details.label)
        label = chosen or (session.label and redact(session.label))
        title = label or (ours and ours.title) or redact(session.title or "")
        owner = None
        pinned = bool(ours and ours.pinned)
        if ours and ours.kind == "agent":
            owner = Owner(id=ours.user_id, name=names.get(ours.user_id))
            pinned = ours.details.operator_pinned
        return OperatorSession(
            id=session.key,
            title=title or session.key,
            label=label,
            status=session.status,
            last_message_at=iso(session.updated_at) if session.updated_at else None,
            agent_id=keys.agent_of(session.key),
            model=session.model,
            archived=session.archived or bool(ours and ours.status == "archived"),
            pinned=pinned,
            owner=owner,
        )
