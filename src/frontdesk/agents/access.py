"""Who may reach which session. Ownership is a row in our database, never a part of the key."""

from dataclasses import replace

from frontdesk.commons import Commons
from frontdesk.core.access import allows, may
from frontdesk.core.actor import SERVICE, Actor
from frontdesk.core.errors import Forbidden, NotFound
from frontdesk.core.view import View
from frontdesk.gateway import keys
from frontdesk.store.records import Conversation


def acting_for(actor: Actor, user_id: str | None) -> Actor:
    """The user whom a call is for. A named user has none of the roles of the service."""
    if user_id is None or user_id == actor.id:
        return actor
    if not may(actor, "act_for_others"):
        raise Forbidden(f"Only {SERVICE} may act for another user.")
    return Actor(id=user_id, team=actor.team)


def may_operate(actor: Actor, key: str | None, conversation: Conversation | None) -> bool:
    """Operators also reach the gateway's sessions that we have no row for, but for our scratch."""
    if key and keys.is_scratch(key):
        return False
    return allows(actor, "attend", conversation) if conversation else may(actor, "operate")


def require(allowed: bool) -> None:
    if not allowed:
        raise NotFound("session")


async def view_for(commons: Commons, actor: Actor, conversation: Conversation | None) -> View:
    view = commons.view(actor, conversation, await commons.teams.settings(actor.team))
    if conversation and conversation.team != actor.team:
        view = View(own=False)  # Operators of all teams share sessions, and not their data.
    return replace(view, tool_details=may(actor, "operate") or commons.settings.show_tool_details)
