"""What the doctor can tell of slices."""

from collections.abc import AsyncIterator

from frontdesk.api.services import Services
from frontdesk.cli.findings import Finding
from frontdesk.core.wire import now_ms
from frontdesk.slices.reader import STUCK, THREADS_PER_SLICE
from frontdesk.store import recent_audit

_MINUTE_MS = 60_000
_REMEMBERED_MINUTES = 24 * 60
_FRESH_MINUTES = 10


async def check_slices(services: Services) -> AsyncIterator[Finding]:
    now = now_ms()
    since = now - _REMEMBERED_MINUTES * _MINUTE_MS
    entries = await services.commons.database.read(recent_audit.entries, STUCK, since)
    last_stuck = {detail.get("slice"): at for at, detail in entries}
    for id, at in last_stuck.items():
        minutes = max(0, now - at) // _MINUTE_MS
        problem = f"{id} was stuck {minutes} min ago: {THREADS_PER_SLICE} calls of it hung."
        fix = "Give its queries and requests a timeout, and restart the server if you have not."
        yield Finding(
            "FAULT" if minutes < _FRESH_MINUTES else "warn", "slices", f"{problem}\n{fix}"
        )
