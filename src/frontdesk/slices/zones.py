"""The user's time zone, which decides what "today" is."""

from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from frontdesk.core.errors import Invalid


def zone(name: str | None) -> tzinfo:
    # A browser that cannot tell its zone gives Etc/Unknown.
    if name is None or name in ("UTC", "Etc/Unknown"):
        return UTC
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise Invalid("timeZone", "must be an IANA name, such as Europe/Paris") from None
