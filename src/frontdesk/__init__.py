"""Private, first-party chat inside any application."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from frontdesk.concierge.slices import BadArguments as BadArguments
    from frontdesk.concierge.slices import Slice as Slice
    from frontdesk.concierge.slices import SliceContext as SliceContext
    from frontdesk.concierge.sql import sql_slice as sql_slice
    from frontdesk.concierge.tables import Table as Table
    from frontdesk.core.actor import Actor as Actor
    from frontdesk.core.errors import DeskError as DeskError
    from frontdesk.core.events import Chart as Chart
    from frontdesk.desk import Desk as Desk

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Actor": "core.actor",
    "BadArguments": "concierge.slices",
    "Chart": "core.events",
    "Desk": "desk",
    "DeskError": "core.errors",
    "Slice": "concierge.slices",
    "SliceContext": "concierge.slices",
    "Table": "concierge.tables",
    "sql_slice": "concierge.sql",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
