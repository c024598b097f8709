"""The app's sessions as rows: finding, creating and describing them."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from frontdesk.agents import access, policy
from frontdesk.agents import app_shapes as shapes
from frontdesk.agents.place import Place
from frontdesk.commons import Commons
from frontdesk.core.access import allows, may, require
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Conflict, Invalid
from frontdesk.gateway import Gateway, keys
from frontdesk.gateway.sessions import Session
from frontdesk.runs.conversations import Change
from frontdesk.store import conversations, run_rows, sessions
from frontdesk.store.records import Conversation
from frontdesk.store.state import Details

UNTITLED = "New chat"
_AMONG_PINNED = "pinned."
_NEWEST = str(10**17)
"""A cursor from which every session is still to come."""


@dataclass(frozen=True, slots=True)
class AppSessions:
    """The sessions that one call may touch."""

    commons: Commons
    gateway: Gateway
    caller: Actor
    user: Actor
    """Whom the call is for: the caller, or the user that a service names."""
    agents: frozenset[str] | None

    async def find(self, key: str) -> Conversation:
        key = self.gateway.canonical(key)
        found = await self.commons.database.peek(conversations.of_session, self.gateway.name, key)
        access.require(found is not None and allows(self.user, "use", found))
        assert found
        self._require_listed(found.details.agent_id)
        return found

    def place(self, conversation: Conversation) -> Place:
        """A service is in a user's chat as that user."""
        owner = access.acting_for(self.user, conversation.user_id)
        key = conversation.session_key or ""
        return Place(self.commons, self.gateway, owner, key, conversation)

    async def page(self, params: shapes.ListParams, limit: int) -> shapes.SessionPage:
        wanted = conversations.Filter(
            "agent",
            self.user.team,
            self.user.id,
            "archived" if params.archived else "active",
            params.q,
            self.agents,
        )
        read = self.commons.database.read
        cursor = params.cursor
        if params.q and params.q.strip():
            return _listed(*await read(conversations.page, wanted, limit, cursor))
        pinned: list[Conversation] = []
        if not cursor or cursor.startswith(_AMONG_PINNED):
            after = cursor and cursor.removeprefix(_AMONG_PINNED)
            pinned, more = await read(
                conversations.page, replace(wanted, pinned=True), limit, after
            )
            if more:
                return _listed(pinned, _AMONG_PINNED + more)
            cursor = None
        room = limit - len(pinned)
        others, more = await read(
            conversations.page, replace(wanted, pinned=False), room or 1, cursor
        )
        if not room:
            return _listed(pinned, _NEWEST if others else None)
        return _listed(pinned + others, more)

    async def create(self, params: shapes.CreateParams, salt: str) -> Conversation:
        """`salt` keeps the keys of two installs on one gateway apart."""
        gateway = self.gateway
        user = self.user
        database = self.commons.database
        settings = self.commons.settings
        agent_id = params.agent_id.lower()
        self._require_listed(agent_id)
        key = self._key(params, agent_id, salt)
        existing = await database.peek(conversations.of_session, gateway.name, key)
        if existing and existing.kind == "agent":
            return self._own(existing)
        if existing and existing.details.drew_on:
            raise Conflict("sessionKey: that session holds data that was read for someone else")
        if not may(user, "operate"):
            await policy.require_isolated(gateway, settings, agent_id)
        elif agent_id not in [agent.id for agent in await gateway.agents()]:
            raise policy.not_allowed()
        model = await policy.chosen_model(gateway, settings.model_allowlist, "model", params.model)

        label = params.title and self.commons.redact(params.title)
        details = Details(agent_id=agent_id, label=label, metadata=params.metadata)
        if await gateway.on_socket():
            _note(details, await gateway.create_session(key, model), params.model)
        title = label or self.commons.conversations.title(params.first_message or "")
        new = Conversation("agent", user.team, user.id, title, details=details)
        new.gateway = gateway.name
        new.session_key = key
        bound = await database.write(conversations.bind, new)
        if bound.kind == "operator" and bound.team == user.team:
            owner: dict[str, Any] = {"kind": "agent", "user_id": user.id, "details": details}
            owner["title"] = title or bound.title
            changed = await database.write(conversations.change, bound.id, **owner)
            bound = changed or bound
        self.commons.runs.notices.publish(bound)
        return self._own(bound)

    async def patch(self, params: shapes.PatchParams) -> Conversation:
        conversation = await self.find(params.session_key)
        given = params.model_fields_set
        if "model_override" in given:
            allowlist = self.commons.settings.model_allowlist
            place = self.place(conversation)
            await set_model(place, allowlist, "modelOverride", params.model_override)
        change = Change(
            title=(params.label or "") if "label" in given else None,
            archived=bool(params.archived) if "archived" in given else None,
            pinned=bool(params.pinned) if "pinned" in given else None,
        )
        return await self.commons.conversations.change(conversation, change)

    async def delete(self, key: str) -> None:
        """With all its versions. The gateway's go first, so that a failure there can be retried."""
        commons = self.commons
        family = await commons.database.read(sessions.family, await self.find(key))
        await self.gateway.require_socket()
        for member in family:
            under_way = await commons.database.read(run_rows.active, member.id)
            await commons.conversations.end_runs(under_way)
            await self.gateway.delete_session(member.session_key or "")
        for member in family:
            await commons.conversations.delete(self.caller, member)

    def _key(self, params: shapes.CreateParams, agent_id: str, salt: str) -> str:
        if params.session_key:
            require(self.caller, "act_for_others")
            key = keys.canonical(params.session_key, agent_id)
            if keys.agent_of(key) != agent_id or keys.is_scratch(key):
                raise Invalid("sessionKey", "must be a session of the agent agentId")
            return key
        if not params.idempotency_key:
            return keys.new_key(agent_id)
        whose = repr((salt, self.user.team, self.user.id, params.idempotency_key))
        return keys.new_key(agent_id, hashlib.sha256(whose.encode()).hexdigest()[:20])

    def _own(self, found: Conversation) -> Conversation:
        if (found.kind, found.team, found.user_id) != ("agent", self.user.team, self.user.id):
            raise Conflict("sessionKey: that session has another owner")
        return found

    def _require_listed(self, agent_id: str) -> None:
        if self.agents is not None and agent_id not in self.agents:
            raise policy.not_allowed()


async def set_model(
    place: Place, allowlist: list[str] | None, field: str, wanted: str | None
) -> None:
    """None goes back to the agent's own model."""
    model = await policy.chosen_model(place.gateway, allowlist, field, wanted)
    session = await place.gateway.set_model(place.key, model)
    await place.commons.conversations.edit(
        place.bound, lambda stored: _note(stored.details, session, wanted)
    )


def _listed(found: list[Conversation], cursor: str | None) -> shapes.SessionPage:
    return shapes.SessionPage(sessions=list(map(describe, found)), next_cursor=cursor)


def describe(conversation: Conversation) -> shapes.Session:
    details = conversation.details
    provider, _, model = (details.model or "").partition("/")
    return shapes.Session(
        session_key=conversation.session_key,
        session_id=details.session_id,
        label=details.label,
        display_name=conversation.title or UNTITLED,
        model_override=details.model_override,
        model=model or None,
        model_provider=provider or None,
        updated_at=conversation.updated_at,
        agent_id=details.agent_id,
        app_user_id=conversation.user_id,
        archived=conversation.status == "archived",
        pinned=conversation.pinned,
        metadata=details.metadata,
    )


def _note(details: Details, session: Session, override: str | None) -> None:
    details.session_id = session.session_id
    details.model = session.model
    details.model_override = override
