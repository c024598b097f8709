"""The app's sessions as rows: finding, creating and describing them."""

import hashlib
from dataclasses import dataclass
from typing import Any

from frontdesk.agents import access, policy
from frontdesk.agents import app_shapes as shapes
from frontdesk.core.actor import OPERATOR, SERVICE, Actor
from frontdesk.core.errors import Conflict, Invalid
from frontdesk.core.settings import Settings
from frontdesk.core.wire import now_ms
from frontdesk.gateway import Gateway, keys
from frontdesk.gateway.sessions import Session
from frontdesk.runs import Runs
from frontdesk.store import conversations
from frontdesk.store.records import Conversation

UNTITLED = "New chat"


@dataclass(frozen=True, slots=True)
class AppSessions:
    """The sessions that one call may touch."""

    runs: Runs
    settings: Settings
    gateway: Gateway
    caller: Actor
    user: Actor
    """Whom the call is for: the caller, or the user that a service names."""
    agents: frozenset[str] | None

    async def find(self, key: str) -> Conversation:
        key = self.gateway.canonical(key)
        found = await self.runs.database.peek(conversations.of_session, self.gateway.name, key)
        access.require(found is not None and access.may_use(self.user, found))
        assert found
        self._require_listed(found.details["agentId"])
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
        found, more = await self.runs.database.read(
            conversations.page, wanted, limit, params.cursor
        )
        return shapes.SessionPage(sessions=list(map(describe, found)), next_cursor=more)

    async def create(self, params: shapes.CreateParams, salt: str) -> Conversation:
        """`salt` keeps the keys of two installs on one gateway apart."""
        gateway, user, database = self.gateway, self.user, self.runs.database
        agent_id = params.agent_id.lower()
        self._require_listed(agent_id)
        key = self._key(params, agent_id, salt)
        existing = await database.peek(conversations.of_session, gateway.name, key)
        if existing and existing.kind == "agent":
            return self._own(existing)
        if OPERATOR not in user.roles:
            await policy.require_isolated(gateway, self.settings, agent_id)
        elif agent_id not in [agent.id for agent in await gateway.agents()]:
            raise policy.not_allowed()
        model = await policy.chosen_model(
            gateway, self.settings.model_allowlist, "model", params.model
        )

        label = params.title and self.runs.redact(params.title)
        details = {"agentId": agent_id, "label": label, "metadata": params.metadata}
        if await gateway.on_socket():
            details |= _upstream(await gateway.create_session(key, model), params.model)
        title = label or self.runs.title(params.first_message or "")
        new = Conversation("agent", user.team, user.id, title, details=details)
        new.gateway, new.session_key = gateway.name, key
        bound = await database.write(conversations.bind, new)
        if bound.kind == "operator" and bound.team == user.team:
            owner = {"kind": "agent", "user_id": user.id, "title": title or bound.title}
            bound = await self._change(bound, **owner, details=details)
        self.runs.notices.publish(bound)
        return self._own(bound)

    async def patch(self, params: shapes.PatchParams) -> Conversation:
        conversation, given = await self.find(params.session_key), params.model_fields_set
        details, values = dict(conversation.details), dict[str, Any]()
        if "model_override" in given:
            allowlist, wanted = self.settings.model_allowlist, params.model_override
            model = await policy.chosen_model(self.gateway, allowlist, "modelOverride", wanted)
            key = self.gateway.canonical(params.session_key)
            details |= _upstream(await self.gateway.set_model(key, model), wanted)
        if "label" in given:
            details["label"] = params.label and self.runs.redact(params.label)
            if params.label:
                values["title"] = details["label"]
                details.setdefault("firstTitle", conversation.title)
            else:
                values["title"] = details.pop("firstTitle", conversation.title)
        if "archived" in given:
            values["status"] = "archived" if params.archived else "active"
        changed = await self._change(conversation, **values, details=details)
        self.runs.notices.publish(changed)
        return changed

    def _key(self, params: shapes.CreateParams, agent_id: str, salt: str) -> str:
        if params.session_key:
            self.caller.require(SERVICE)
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

    async def _change(self, conversation: Conversation, **values: Any) -> Conversation:
        write = self.runs.database.write
        changed = await write(conversations.change, conversation.id, updated_at=now_ms(), **values)
        return changed or conversation


def describe(conversation: Conversation) -> shapes.Session:
    details = conversation.details
    provider, _, model = (details.get("model") or "").partition("/")
    return shapes.Session(
        session_key=conversation.session_key,
        session_id=details.get("sessionId"),
        label=details.get("label"),
        display_name=conversation.title or UNTITLED,
        model_override=details.get("modelOverride"),
        model=model or None,
        model_provider=provider or None,
        updated_at=conversation.updated_at,
        agent_id=details["agentId"],
        app_user_id=conversation.user_id,
        archived=conversation.status == "archived",
        metadata=details.get("metadata"),
    )


def _upstream(session: Session, override: str | None) -> dict[str, Any]:
    return {"sessionId": session.session_id, "model": session.model, "modelOverride": override}
