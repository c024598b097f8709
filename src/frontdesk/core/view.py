"""What one reader may see of a conversation that they may open."""

from collections.abc import Collection
from dataclasses import dataclass

from frontdesk.core.events import Mark, Tool
from frontdesk.core.reads import SliceRead

Taint = Collection[str] | None
"""The grants that a text may have drawn on. None where that is not known, or not yet."""


@dataclass(frozen=True, slots=True)
class View:
    own: bool = True
    readable: frozenset[str] = frozenset()
    """The grants that the reader holds now. A table is shown only under these."""
    auditable: frozenset[str] = frozenset()
    """The grants under which they may read other people's answers."""
    audits_all: bool = False
    tool_details: bool = True

    def shows(self, taint: Taint) -> bool:
        """Whether they may read an answer or a summary."""
        if self.own:
            return True
        if taint is None:
            return self.audits_all
        return self.auditable.issuperset(taint)

    def mark(self, mark: Mark) -> Mark:
        """A mark of an answer that they may read."""
        if isinstance(mark, SliceRead):
            return mark if mark.needs <= self.readable else mark.withheld()
        return mark if self.tool_details else outline(mark)


def outline(mark: Mark) -> Mark:
    """That something was called or read, without what went in or came out."""
    if isinstance(mark, SliceRead):
        return mark.withheld()
    if isinstance(mark, Tool):
        return Tool(id=mark.id, name=mark.name, label=mark.label, status=mark.status)
    return mark
