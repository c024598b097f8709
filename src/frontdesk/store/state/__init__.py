"""The typed values in the JSON columns of runs and conversations.

Each surface declares its own fields. A new field needs a default, since older rows lack it.
"""

from pydantic import Field

from frontdesk.core.events import Attachment
from frontdesk.core.messages import Sender
from frontdesk.store.state.agents import Delivery, Sent, Session
from frontdesk.store.state.concierge import Asked, Summarized, Talk


class Request(Asked, Sent):
    """What came with a message."""

    attachments: list[Attachment] = Field(default_factory=list)
    sender: Sender | None = None
    roles: list[str] = Field(default_factory=list)
    """The sender's at the time. A summary is made under them while the sender is away."""
    masked: bool = False
    """The message held a secret, so what is stored is not what was typed."""


class Memo(Talk, Delivery):
    """A driver's notes on a run."""

    taint: list[str] | None = None
    """The grants that the reply may have drawn on. None until that is known."""


class Details(Summarized, Session):
    """What a conversation has besides its columns."""

    label: str | None = None
    """The title, if its owner chose it."""
    first_title: str | None = None
    """The title that a removed label gives back."""
    operator_label: str | None = None
    """What operators call a user's chat. The user never sees it."""
