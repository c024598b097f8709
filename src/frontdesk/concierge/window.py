"""What of a conversation goes into each request, so that it fits the model's context."""

from collections.abc import Callable, Sequence

from frontdesk.concierge import prompt, shrinking
from frontdesk.concierge.recall import Recall
from frontdesk.core.items import Item, UserText
from frontdesk.store.state.concierge import FileText

_LEAST_REMEMBERED_ROOM = 2_000
_BLIND_SHARE = 0.7
"""How much is kept after an overflow, where the server does not say how much would fit."""
_MARGIN = 0.8
"""The answer needs a part of the context too."""


class Window:
    """Of the room that the fixed part leaves, files get up to half, history up to half of what
    then remains, and results the rest.

    The fixed part is the instructions, the tools and the question. `learned_chars` is the size of
    a request that an earlier turn found the model to take.
    """

    def __init__(
        self,
        recall: Callable[[int], Recall],
        question: UserText,
        files: Sequence[FileText],
        preamble_chars: int,
        most_chars: int,
        learned_chars: int | None,
    ) -> None:
        self.learned_chars = learned_chars
        self.taint: set[str] = set()
        """Of all that was recalled at any time."""
        self._recall = recall
        self._question = question
        self._files = files
        self._fixed = preamble_chars + shrinking.size([question])
        self._room = most_chars - self._fixed
        if learned_chars:
            self._room = min(self._room, max(learned_chars - self._fixed, _LEAST_REMEMBERED_ROOM))
        self._has_shrunk = False
        self._share_out(())

    def items(self, said: Sequence[Item]) -> list[Item]:
        """`said` is what the model has said and been told in this turn."""
        return [*self.past.items, *self._attached, self._question, *self._fitted(said)]

    def free(self, said: Sequence[Item]) -> int:
        return self._room - self._earlier_chars - shrinking.size(said)

    def shrink(self, said: Sequence[Item], share_that_fits: float | None) -> bool:
        """After a request that was too long. False if there is nothing more to leave out."""
        before = self._varying(said)
        room = before * _BLIND_SHARE
        if share_that_fits:
            fitting = (self._fixed + before) * share_that_fits * _MARGIN - self._fixed
            room = min(max(fitting, before / 20), before * _MARGIN)
        self._room = int(room)
        self._has_shrunk = True
        self._share_out(said)
        return self._varying(said) < before

    def taken(self) -> None:
        """The model has taken the last request."""
        if self._has_shrunk:
            self.learned_chars = self._fixed + self._room

    def _share_out(self, said: Sequence[Item]) -> None:
        self._attached = prompt.attached(self._files, self._room // 2)
        attached_chars = shrinking.size(self._attached)
        room = self._room - attached_chars
        # This turn's results matter more than history, which keeps a quarter of the room.
        spare = room - shrinking.size(said)
        self.past = self._recall(min(room // 2, max(spare, room // 4)))
        self.taint |= self.past.taint
        self._earlier_chars = attached_chars + self.past.chars

    def _varying(self, said: Sequence[Item]) -> int:
        return self._earlier_chars + shrinking.size(self._fitted(said))

    def _fitted(self, said: Sequence[Item]) -> list[Item]:
        return shrinking.within(said, self._room - self._earlier_chars)
