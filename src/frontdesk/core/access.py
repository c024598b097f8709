"""The one question of access: may this actor do this, to that?"""

from typing import Literal, Protocol

from frontdesk.core.actor import ADMIN, AUDITOR, OPERATOR, SERVICE, Actor
from frontdesk.core.errors import Forbidden
from frontdesk.core.messages import Kind

Power = Literal["operate", "administer", "audit", "act_for_others"]
"""What roles alone allow."""
Action = Literal["ask", "open", "use", "attend", "read_as_owner"]
"""What can be done to a conversation."""

_ROLES: dict[Power, tuple[str, ...]] = {
    "operate": (OPERATOR,),
    "administer": (ADMIN,),
    "audit": (ADMIN, AUDITOR),
    "act_for_others": (SERVICE,),
}


class Owned(Protocol):
    @property
    def kind(self) -> Kind: ...
    @property
    def team(self) -> str: ...
    @property
    def user_id(self) -> str: ...


def may(actor: Actor, power: Power) -> bool:
    return all(role in actor.roles for role in _ROLES[power])


def require(actor: Actor, power: Power) -> None:
    for role in _ROLES[power]:
        if role not in actor.roles:
            raise Forbidden(f"This needs the role {role}.")


def allows(actor: Actor, action: Action, conversation: Owned) -> bool:
    """Refuse with `NotFound`, so that someone else's conversation looks like none."""
    in_team = conversation.team == actor.team
    owns = in_team and conversation.user_id == actor.id
    serves = in_team and conversation.kind == "agent" and may(actor, "act_for_others")
    match action:
        case "ask":  # Add to a concierge conversation, rename it or pin it.
            return conversation.kind == "concierge" and owns
        case "open":  # See its questions, archive it or delete it.
            oversees = in_team and may(actor, "administer")
            return conversation.kind == "concierge" and (owns or oversees)
        case "use":  # Reach an agent session through app chat.
            return conversation.kind == "agent" and (owns or serves)
        case "attend":  # Reach a session through operator chat.
            shared = conversation.kind == "operator"
            return may(actor, "operate") and (shared or (in_team and conversation.kind == "agent"))
        case "read_as_owner":  # See its answers, whatever they drew on.
            return owns or serves
