"""What the shop lets its concierge read. The dashboard's pages show the same slices."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from frontdesk.slices.contract import Slice, define_slice
from frontdesk.slices.sql import sql_slice

_STORE = {"store": (Literal["Harbour", "Old Town", "Riverside"] | None, None)}
_PERIOD = {"start": date, "end": Annotated[date, Field(description="Included")], **_STORE}
_MONTH = Annotated[str, Field(pattern=r"^\d{4}-\d\d$", description="YYYY-MM")]
# A user's scope is the list of their stores. The model can narrow it, and no more.
_THEIRS = "store IN (SELECT value FROM json_each(:actor_scope)) AND store = ifnull(:store, store)"
_SOLD = f"day BETWEEN :start AND :end AND {_THEIRS}"


def store_policies() -> str:
    """Opening hours, returns and the collection of web orders."""
    return (
        "The stores open from 9:00 to 18:00, and from 10:00 to 16:00 on Sundays.\n"
        "Unused goods can be returned within 30 days with a receipt. "
        "A refund above $250 needs the store lead's approval.\n"
        "Web orders are held for 14 days after they are ready."
    )


def shop_slices(database: Path) -> list[Slice]:
    query = partial(sql_slice, database=database)
    return [
        query(
            "daily_sales",
            description="Revenue in dollars and units sold, for each day of a period.",
            href="/sales",
            parameters=_PERIOD,
            sql=f"""SELECT day AS Day, round(sum(revenue), 2) AS Revenue, sum(units) AS Units
                    FROM sales WHERE {_SOLD} GROUP BY day ORDER BY day""",
            chart={"kind": "line", "x": "Day", "y": "Revenue"},
        ),
        query(
            "store_sales",
            label="Sales by store",
            description="Revenue in dollars and units sold by each store in a period, best first.",
            href="/sales",
            parameters=_PERIOD,
            sql=f"""SELECT store AS Store, round(sum(revenue), 2) AS Revenue, sum(units) AS Units
                    FROM sales WHERE {_SOLD} GROUP BY store ORDER BY 2 DESC""",
            chart={"x": "Store", "y": "Revenue"},
        ),
        query(
            "product_sales",
            label="Products",
            description="Revenue in dollars and units of each product in a period, best first.",
            href="/products",
            parameters=_PERIOD,
            sql=f"""SELECT product AS Product, category AS Category,
                           round(sum(revenue), 2) AS Revenue, sum(units) AS Units
                    FROM sales JOIN products ON name = product
                    WHERE {_SOLD} GROUP BY product ORDER BY 3 DESC""",
        ),
        query(
            "low_stock",
            description="Products at or below their reorder level, scarcest first.",
            href="/stock",
            parameters=_STORE,
            sql=f"""SELECT product AS Product, store AS Store, on_hand AS "On hand",
                           reorder_at AS "Reorder at"
                    FROM stock WHERE on_hand <= reorder_at AND {_THEIRS}
                    ORDER BY 1.0 * on_hand / reorder_at""",
        ),
        query(
            "open_orders",
            description="Web orders that have not been collected, oldest first.",
            href="/orders",
            parameters=_STORE,
            sql=f"""SELECT number AS "Order", placed AS Placed, store AS Store, product AS Product,
                           status AS Status, total AS Total
                    FROM orders WHERE status != 'collected' AND {_THEIRS} ORDER BY number""",
        ),
        query(
            "payroll",
            description="Staff, hours and pay in dollars by store, for a month that has ended.",
            href="/payroll",
            role="payroll",
            parameters={"month": _MONTH, **_STORE},
            sql=f"""SELECT store AS Store, sum(people) AS People, sum(hours) AS Hours,
                           sum(pay) AS Pay
                    FROM payroll WHERE month = :month AND {_THEIRS}
                    GROUP BY store ORDER BY 4 DESC""",
            chart={"x": "Store", "y": "Pay"},
        ),
        define_slice(store_policies, href="/policies"),
    ]
