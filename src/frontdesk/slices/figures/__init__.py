"""Ties each figure of an answer to what was read, or finds it unchecked. No I/O."""

from frontdesk.slices.figures.checking import check, checked

__all__ = ["check", "checked"]
