"""Who may reach which session. Ownership is a row in our database, never a part of the key."""

from frontdesk.core.actor import OPERATOR, SERVICE, Actor
from frontdesk.core.errors import Forbidden, NotFound
from frontdesk.core.events import Mark, Tool
from frontdesk.core.settings import Settings
from frontdesk.gateway import keys
from frontdesk.runs import View
from frontdesk.store.records import Conversation


def acting_for(actor: Actor, user_id: str | None) -> Actor:
    """The user whom a call is for. A named user has none of the roles of the service."""
    if user_id is None or user_id == actor.id:
        return actor
    if SERVICE not in actor.roles:
        raise Forbidden(f"Only {SERVICE} may act for another user.")
    return Actor(id=user_id, team=actor.team)


def may_use(actor: Actor, conversation: Conversation) -> bool:
    """Whether the app methods reach this session for `actor`."""
    ours = conversation.kind == "agent" and conversation.team == actor.team
    return ours and (conversation.user_id == actor.id or SERVICE in actor.roles)


def may_operate(actor: Actor, key: str | None, conversation: Conversation | None) -> bool:
    """Operators reach all of their gateway, but for the sessions of other teams' users."""
    if OPERATOR not in actor.roles or (key and keys.is_scratch(key)):
        return False
    return (
        conversation is None or conversation.kind == "operator" or conversation.team == actor.team
    )


def require(allowed: bool) -> None:
    if not allowed:
        raise NotFound("session")


def view_for(actor: Actor, settings: Settings) -> View:
    return _whole if OPERATOR in actor.roles or settings.show_tool_details else _outline


def _whole(mark: Mark) -> Mark:
    return mark


def _outline(mark: Mark) -> Mark:
    return Tool(id=mark.id, name=mark.name, status=mark.status) if isinstance(mark, Tool) else mark
