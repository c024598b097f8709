"""This release's number."""

from functools import cache


@cache
def version() -> str:
    from importlib import metadata  # It takes 20 ms to import.

    return metadata.version("frontdesk")
