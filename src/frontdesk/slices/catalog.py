"""The slices that a host has defined, and which of them a user may read."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from dataclasses import dataclass

from frontdesk.core.actor import Actor
from frontdesk.slices.arguments import Signature
from frontdesk.slices.contract import Slice, SliceContext, holds
from frontdesk.slices.datasets.dataset import Dataset
from frontdesk.slices.links import check_placeholders


@dataclass(frozen=True, slots=True)
class Entry:
    slice: Slice
    signature: Signature | None
    """None for a dataset, whose arguments are a query."""


class Catalog:
    """Only the host's code adds to it. No route or setting does."""

    def __init__(self, slices: Iterable[Slice] = ()) -> None:
        self.around: Callable[[], AbstractContextManager[object]] = nullcontext
        """Entered in the thread of each blocking read, for a framework to set up and clean up."""
        self.around_async: Callable[[], AbstractAsyncContextManager[object]] = nullcontext
        self._entries: dict[str, Entry] = {}
        for each in slices:
            self.add(each)

    def __iter__(self) -> Iterator[Slice]:
        return (entry.slice for entry in self._entries.values())

    def add(self, slice: Slice) -> Slice:
        if slice.id in self._entries:
            raise ValueError(f"There is already a slice called {slice.id}")
        signature = None if isinstance(slice, Dataset) else Signature(slice.read, SliceContext)
        if signature:
            check_placeholders(slice.id, slice.href, signature.names)
        self._entries[slice.id] = Entry(slice, signature)
        return slice

    def allowed(self, actor: Actor, enabled: Collection[str] | None = None) -> dict[str, Entry]:
        """By id, in the order defined. `enabled` can only narrow what the roles give."""
        on = None if enabled is None else set(enabled)
        return {
            id: entry
            for id, entry in self._entries.items()
            if holds(actor, entry.slice.role) and (on is None or id in on)
        }

    def all_grants(self) -> frozenset[str]:
        fields = [f"{each.id}.{name}" for each in self for name in each.field_roles]
        return frozenset((*self._entries, *fields))

    def grants(self, actor: Actor, enabled: Collection[str] | None = None) -> frozenset[str]:
        """What a user may read now: ids of slices, and `dataset.field` for a field with a role."""
        allowed = self.allowed(actor, enabled)
        fields = [
            f"{id}.{name}"
            for id, entry in allowed.items()
            for name, role in entry.slice.field_roles.items()
            if holds(actor, role)
        ]
        return frozenset((*allowed, *fields))
