"""Private, first-party chat inside any application."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from frontdesk.core.actor import Actor as Actor
    from frontdesk.core.errors import DeskError as DeskError
    from frontdesk.core.reads import Chart as Chart
    from frontdesk.desk import Desk as Desk
    from frontdesk.slices.contract import BadArguments as BadArguments
    from frontdesk.slices.contract import Slice as Slice
    from frontdesk.slices.contract import SliceContext as SliceContext
    from frontdesk.slices.datasets.dataset import Field as Field
    from frontdesk.slices.datasets.dataset import sql_dataset as sql_dataset
    from frontdesk.slices.documents import Document as Document
    from frontdesk.slices.documents import document_slice as document_slice
    from frontdesk.slices.sql import sql_slice as sql_slice
    from frontdesk.slices.tables import Table as Table

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Actor": "core.actor",
    "BadArguments": "slices.contract",
    "Chart": "core.reads",
    "Desk": "desk",
    "DeskError": "core.errors",
    "Document": "slices.documents",
    "Field": "slices.datasets.dataset",
    "Slice": "slices.contract",
    "SliceContext": "slices.contract",
    "Table": "slices.tables",
    "document_slice": "slices.documents",
    "sql_dataset": "slices.datasets.dataset",
    "sql_slice": "slices.sql",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
