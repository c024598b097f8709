"""One session, as one reader has reached it."""

from collections.abc import Collection
from dataclasses import dataclass

from frontdesk.commons import Commons
from frontdesk.core.actor import Actor
from frontdesk.gateway import Gateway, keys
from frontdesk.store.records import Conversation


@dataclass(frozen=True, slots=True)
class Place:
    """Whoever makes one has checked that `actor` may be here."""

    commons: Commons
    gateway: Gateway
    actor: Actor
    key: str
    conversation: Conversation | None
    """None for a session of the gateway that Frontdesk has never written to."""

    @property
    def agent_id(self) -> str:
        return keys.agent_of(self.key) or ""

    @property
    def bound(self) -> Conversation:
        assert self.conversation
        return self.conversation

    @property
    def as_guest(self) -> bool:
        """The actor is an operator in a user's chat."""
        chat = self.conversation
        return chat is not None and chat.kind == "agent" and chat.user_id != self.actor.id

    @property
    def taint(self) -> Collection[str]:
        """What any reply here may have drawn on."""
        return self.conversation.details.drew_on if self.conversation else ()
