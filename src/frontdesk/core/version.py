"""This release's number."""

from functools import cache
lazy from importlib import metadata


@cache
def version() -> str:
    return metadata.version("frontdesk")
