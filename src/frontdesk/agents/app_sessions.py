"""The app's sessions as rows: finding, creating and describing them."""

import hashlib
from dataclasses import dataclass
from typing import Any

from frontdesk.agents import access, policy
from frontdesk.agents import app_shapes as shapes
from frontdesk.commons import Commons
from frontdesk.core.access import allows, may, require
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Conflict, Invalid
from frontdesk.core.settings import Settings
from frontdesk.gateway import Gateway, keys
from frontdesk.gateway.sessions import Session
from frontdesk.runs.conversations import Change
from frontdesk.store import conversations
from frontdesk.store.records import Conversation
from frontdesk.store.state import Details

UNTITLED = "New chat"


@dataclass(frozen=True, slots=True)
class AppSessions:
    """The sessions that one call may touch."""

    commons: Commons
    settings: Settings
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

    async def page(self, params: shapes.ListParams, limit: int) -> shapes.SessionPage:
        wanted = conversations.Filter(
            "agent",
            self.user.team,
            self.user.id,
            "archived" if params.archived else "active",
            params.q,
            self.agents,
        )
        found, more = await self.commons.database.read(
            conversations.page, wanted, limit, params.cursor
        )
        return shapes.SessionPage(sessions=list(map(describe, found)), next_cursor=more)

    async def create(self, params: shapes.CreateParams, salt: str) -> Conversation:
        """`salt` keeps the keys of two installs on one gateway apart."""
        gateway, user, database = self.gateway, self.user, self.commons.database
        agent_id = params.agent_id.lower()
        self._require_listed(agent_id)
        key = self._key(params, agent_id, salt)
        existing = await database.peek(conversations.of_session, gateway.name, key)
        if existing and existing.kind == "agent":
            return self._own(existing)
        if not may(user, "operate"):
            await policy.require_isolated(gateway, self.settings, agent_id)
        elif agent_id not in [agent.id for agent in await gateway.agents()]:
            raise policy.not_allowed()
        model = await policy.chosen_model(
            gateway, self.settings.model_allowlist, "model", params.model
        )

        label = params.title and self.commons.redact(params.title)
        details = Details(agent_id=agent_id, label=label, metadata=params.metadata)
        if await gateway.on_socket():
            _note(details, await gateway.create_session(key, model), params.model)
        title = label or self.commons.conversations.title(params.first_message or "")
        new = Conversation("agent", user.team, user.id, title, details=details)
        new.gateway, new.session_key = gateway.name, key
        bound = await database.write(conversations.bind, new)
        if bound.kind == "operator" and bound.team == user.team:
            owner: dict[str, Any] = {"kind": "agent", "user_id": user.id, "details": details}
            owner["title"] = title or bound.title
            changed = await database.write(conversations.change, bound.id, **owner)
            bound = changed or bound
        self.commons.runs.notices.publish(bound)
        return self._own(bound)

    async def patch(self, params: shapes.PatchParams) -> Conversation:
        conversation, given = await self.find(params.session_key), params.model_fields_set
        if "model_override" in given:
            allowlist, wanted = self.settings.model_allowlist, params.model_override
            model = await policy.chosen_model(self.gateway, allowlist, "modelOverride", wanted)
            session = await self.gateway.set_model(
                self.gateway.canonical(params.session_key), model
            )
            await self.commons.conversations.edit(
                conversation, lambda stored: _note(stored.details, session, wanted)
            )
        change = Change(
            title=(params.label or "") if "label" in given else None,
            archived=bool(params.archived) if "archived" in given else None,
        )
        return await self.commons.conversations.change(conversation, change)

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
        metadata=details.metadata,
    )


def _note(details: Details, session: Session, override: str | None) -> None:
    details.session_id = session.session_id
    details.model = session.model
    details.model_override = override
