"""What the stand-in model can be asked: for each topic, its keywords, its read and its words.

It does no arithmetic. A total is one more call, to `compute`.
"""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

Rows = list[dict[str, Any]]


class Found(NamedTuple):
    rows: Rows
    totals: dict[str, Any]
    when: str
    """The period in words, to open a sentence."""


class Topic(NamedTuple):
    keywords: str
    slice: str
    query: dict[str, Any]
    wording: Callable[[Found], str]
    totals: tuple[str, ...] = ()


def spoken_day(day: date | str) -> str:
    day = date.fromisoformat(str(day))
    return f"{day:%B} {day.day}"


def _dollars(amount: float | str) -> str:
    return f"${float(amount):,.2f}"


def _ranking(rows: Rows, name: str, amount: str, count: str) -> str:
    return "\n".join(
        f"- **{row[name]}**: {_dollars(row[amount])} ({row[count]:,} {count})" for row in rows[:3]
    )


def _stores(found: Found) -> str:
    total = f"{found.when}, total revenue was **{_dollars(found.totals['total_revenue'])}**:"
    return f"{total}\n\n{_ranking(found.rows, 'store', 'revenue', 'units')}"


def _days(found: Found) -> str:
    totals = found.totals
    return (
        f"{found.when}, total revenue was **{_dollars(totals['total_revenue'])}**. The best day "
        f"brought in {_dollars(totals['max_revenue'])}, and the quietest "
        f"{_dollars(totals['min_revenue'])}."
    )


def _best_sellers(found: Found) -> str:
    ranking = _ranking(found.rows, "product", "revenue", "units")
    return f"{found.when}, these brought in the most:\n\n{ranking}"


def _prices(found: Found) -> str:
    lines = [f"- **{row['product']}**: {_dollars(row['price'])}" for row in found.rows[:3]]
    return "\n".join(["The most expensive products:\n", *lines])


def _payroll(found: Found) -> str:
    total = f"{found.when}, total pay was **{_dollars(found.totals['total_pay'])}**:"
    return f"{total}\n\n{_ranking(found.rows, 'store', 'pay', 'hours')}"


def _low_stock(found: Found) -> str:
    lines = [
        f"- **{row['product']}** at {row['store']}: {row['on_hand']} left" for row in found.rows[:3]
    ]
    return "\n".join(["The most urgent to reorder:\n", *lines])


def _open_orders(found: Found) -> str:
    oldest = found.rows[0]
    return (
        f"Open orders: **{found.totals['orders']}**, with a total of "
        f"**{_dollars(found.totals['worth'])}**. The oldest is {oldest['number']} from "
        f"{spoken_day(oldest['placed'])}, for {_dollars(oldest['total'])}."
    )


def _passage(found: Found) -> str:
    best = found.rows[0]
    lines = [line for line in best["text"].splitlines() if not line.startswith("#")]
    return f"From [{best['title']}]({best['href']}):\n\n> {' '.join(lines).strip()}"


_SOLD = ["sum(revenue) as revenue", "sum(units) as units"]
_PRODUCT = "product.name as product"

TOPICS = {
    "payroll": Topic(
        r"payroll|wage|salar|\bpay\b|\bpaid\b|labou?r",
        "payroll",
        {"select": ["store", "sum(pay) as pay", "sum(hours) as hours"], "order": ["pay desc"]},
        _payroll,
        totals=("sum(pay) as total_pay",),
    ),
    "handbook": Topic(
        r"handbook|polic|return|refund|opening|\bhours\b|sunday|discount|warrant",
        "handbook",
        {},
        _passage,
    ),
    "stock": Topic(
        r"stock|reorder|running (low|out)|inventory",
        "stock",
        {
            "select": [_PRODUCT, "store", "on_hand", "reorder_at"],
            "where": "on_hand <= reorder_at",
            "order": ["on_hand / reorder_at"],
        },
        _low_stock,
    ),
    "orders": Topic(
        r"\borders?\b|\bpack\b|collect",
        "orders",
        {
            "select": ["number", "placed", "store", _PRODUCT, "status", "total"],
            "where": "status <> 'collected'",
            "order": ["number"],
        },
        _open_orders,
        totals=("count(*) as orders", "sum(total) as worth"),
    ),
    "products": Topic(
        r"price|expensive|catalog",
        "products",
        {"select": ["name as product", "category", "price"], "order": ["price desc"]},
        _prices,
    ),
    "best sellers": Topic(
        r"product|best.?sell|sell(s|ing)? best|\bitems?\b",
        "sales",
        {"select": [_PRODUCT, *_SOLD], "order": ["revenue desc"]},
        _best_sellers,
    ),
    "stores": Topic(
        r"\bstores\b|(which|each|best|by|per) store|compare|yesterday|today",
        "sales",
        {"select": ["store", *_SOLD], "order": ["revenue desc"]},
        _stores,
        totals=("sum(revenue) as total_revenue",),
    ),
    "sales": Topic(
        r"sales|revenue|trend|\bsold\b|takings|(best|each|per|by) day",
        "sales",
        {"select": ["day", *_SOLD], "order": ["day"]},
        _days,
        totals=(
            "sum(revenue) as total_revenue",
            "max(revenue) as max_revenue",
            "min(revenue) as min_revenue",
        ),
    ),
}
