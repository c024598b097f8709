"""What one user may read now."""

from collections.abc import Collection
from functools import cached_property

from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.datasets.dataset import Dataset
lazy from frontdesk.slices.datasets.view import Datasets


class Access:
    """`enabled` has the slices that the team's admins left on. None is all of them."""

    def __init__(
        self, catalog: Catalog, context: SliceContext, enabled: Collection[str] | None = None
    ) -> None:
        self.context = context
        self.entries = catalog.allowed(context.actor, enabled)
        self.grants = catalog.grants(context.actor, enabled)
        self.datasets = {
            id: entry.slice
            for id, entry in self.entries.items()
            if isinstance(entry.slice, Dataset)
        }

    def grants_within(self, id: str) -> set[str]:
        """A slice's own, and those of its fields."""
        return {grant for grant in self.grants if grant.partition(".")[0] == id}

    @cached_property
    def view(self) -> Datasets:
        """The datasets with only this user's fields and links. It and its methods may block."""
        return Datasets(self.datasets, self.context)
