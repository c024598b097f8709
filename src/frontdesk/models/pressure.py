"""How hard this worker's model is pressed, so that work nobody waits for can give way."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from frontdesk.models.errors import ModelRefused

_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 900.0


class Pressure:
    def __init__(self) -> None:
        self.askers = 0
        """How many answers users are waiting for."""
        self._pause = 0.0
        self._calm_at = 0.0

    @property
    def seconds_until_calm(self) -> float:
        return max(0.0, self._calm_at - time.monotonic())

    @property
    def is_strained(self) -> bool:
        """The last request to end was turned away."""
        return self._pause > 0

    @contextmanager
    def asking(self) -> Iterator[None]:
        self.askers += 1
        try:
            yield
        finally:
            self.askers -= 1

    def served(self) -> None:
        self._pause = 0.0
        self._calm_at = min(self._calm_at, time.monotonic() + _FIRST_PAUSE_SECONDS)

    def turned_away(self, error: Exception) -> None:
        """The pause doubles for each refusal that comes after the last pause has run out."""
        if not self.seconds_until_calm:
            self._pause = max(_FIRST_PAUSE_SECONDS, 2 * self._pause)
        asked = error.retry_after if isinstance(error, ModelRefused) else None
        self._pause = min(self._pause, _LONGEST_PAUSE_SECONDS)
        seconds = max(self._pause * random.uniform(1, 1.25), asked or 0)
        calm_at = time.monotonic() + min(seconds, _LONGEST_PAUSE_SECONDS)
        self._calm_at = max(self._calm_at, calm_at)
