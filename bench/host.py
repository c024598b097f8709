"""The application under test: Frontdesk's defaults, and some slices."""

import asyncio
import os
from datetime import date, timedelta
from decimal import Decimal

from frontdesk import Desk, Table

desk = Desk()


@desk.slice()
async def sales(store: str) -> Table:
    """Revenue per store."""
    return Table([{"store": f"Store {n}", "revenue": 4217 + n} for n in range(30)])


async def slow(store: str = "North") -> str:
    """A read that takes 200 ms."""
    await asyncio.sleep(0.2)
    return store


for number in range(int(os.environ.get("SLOW_SLICES", 0))):
    desk.slice(id=f"slow_{number}")(slow)


def ledger(rows: int) -> Table:
    """As many bookings as are asked for."""
    bookings = (
        {
            "id": n,
            "store": f"Store {n % 50}",
            "day": date(2026, 1, 1) + timedelta(days=n % 365),
            "amount": Decimal(n % 9973) / 100,
            "note": f"Order {n} of the spring campaign",
        }
        for n in range(rows)
    )
    return Table(bookings, max_rows=rows)


if os.environ.get("LEDGER"):
    desk.slice()(ledger)
