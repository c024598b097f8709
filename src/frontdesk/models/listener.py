"""Who hears a model's reply as it comes."""

from typing import Protocol

from frontdesk.models.errors import ModelIncomplete
from frontdesk.models.reply import Usage

_MOST_CHARS = 24_000


class Listener(Protocol):
    def write(self, text: str) -> None: ...

    def retract(self) -> None:
        """What this request has written turns out to be no answer, but a thought or a call."""

    def retrying(self, waiting: bool) -> None:
        """A wait for the server has begun, or the server has taken a request after one."""

    def used(self, usage: Usage) -> None:
        """A request has ended, in whatever way, and cost this much."""


class Collector:
    """For a short reply that nobody watches."""

    def __init__(self) -> None:
        self.text = ""
        self.spent: list[Usage] = []

    def write(self, text: str) -> None:
        self.text += text
        if len(self.text) > _MOST_CHARS:
            raise ModelIncomplete("endless")

    def retract(self) -> None:
        self.text = ""

    def retrying(self, waiting: bool) -> None:
        pass

    def used(self, usage: Usage) -> None:
        self.spent.append(usage)
