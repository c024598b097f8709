"""Private, first-party chat inside any application."""

# Loaded on first use, so that the command line starts at once.
lazy from frontdesk.core.actor import Actor
lazy from frontdesk.core.errors import DeskError
lazy from frontdesk.core.reads import Chart
lazy from frontdesk.desk import Desk
lazy from frontdesk.slices.contract import BadArguments, Slice, SliceContext
lazy from frontdesk.slices.datasets.dataset import Field, sql_dataset
lazy from frontdesk.slices.documents import Document, document_slice
lazy from frontdesk.slices.sql import sql_slice
lazy from frontdesk.slices.tables import Table

__all__ = [
    "Actor",
    "BadArguments",
    "Chart",
    "Desk",
    "DeskError",
    "Document",
    "Field",
    "Slice",
    "SliceContext",
    "Table",
    "document_slice",
    "sql_dataset",
    "sql_slice",
]
