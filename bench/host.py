"""The application under test: Frontdesk's defaults, and some slices."""

import asyncio
import os

from frontdesk import Desk

desk = Desk()


@desk.slice()
async def sales(store: str) -> str:
    """Revenue per store."""
    return "4,217"


async def slow(store: str = "North") -> str:
    """A read that takes 200 ms."""
    await asyncio.sleep(0.2)
    return store


for number in range(int(os.environ.get("SLOW_SLICES", 0))):
    desk.slice(id=f"slow_{number}")(slow)
