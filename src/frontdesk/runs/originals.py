"""Messages as they were typed, for Retry. What is stored has its secrets masked."""

from collections.abc import MutableMapping

from cachetools import TTLCache

from frontdesk.core.errors import Invalid
from frontdesk.store.records import Run

_KEPT_CHARS = 8_000_000
_KEPT_SECONDS = 3_600


class Originals:
    """Only in this worker's memory, and only for a while."""

    def __init__(self) -> None:
        self._typed: MutableMapping[str, str] = TTLCache(_KEPT_CHARS, _KEPT_SECONDS, getsizeof=len)

    def keep(self, run: Run, typed: str) -> None:
        if run.request.masked:
            self._typed[run.id] = typed

    def restore(self, run: Run, given: str) -> str:
        """What to send when `run` is tried again with `given`, which may be its masked text."""
        if given != run.message or not run.request.masked:
            return given
        typed = self._typed.get(run.id)
        if typed is None:
            raise Invalid(
                "message", "held a secret, which is not kept. Edit it and type that again"
            )
        return typed
