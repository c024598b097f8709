"""What each page of the dashboard shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from frontdesk.demo.slices import store_policies
from frontdesk.demo.widgets import card, column, daily_bars, grid, paragraphs, shares, tiles
from frontdesk.slices.catalog import Entry
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.tables import Table


@dataclass(frozen=True)
class View:
    """The slices that one user may read, under the page's filters."""

    allowed: Mapping[str, Entry]
    context: SliceContext

    def read(self, id: str, **arguments: Any) -> Table:
        store = self.context.filters.get("store")
        table = self.allowed[id].slice.read(self.context, store=store, **arguments)
        assert isinstance(table, Table)
        return table

    def sold(self, id: str, periods_back: int = 0) -> Table:
        days = self.context.filters["days"]
        end = self.context.today - timedelta(1 + days * periods_back)
        return self.read(id, start=end - timedelta(days - 1), end=end)


def _overview(view: View) -> str:
    now, before = view.sold("daily_sales"), view.sold("daily_sales", periods_back=1)
    orders, low = view.read("open_orders"), view.read("low_stock")

    def trend(name: str) -> str:
        change = sum(column(now, name)) / (sum(column(before, name)) or 1) - 1
        return f"{change:+.1%} on the period before"

    facts = [
        ("Revenue", f"${sum(column(now, 'Revenue')):,.0f}", trend("Revenue")),
        ("Units sold", f"{sum(column(now, 'Units')):,.0f}", trend("Units")),
        ("Open orders", str(orders.total), f"worth ${sum(column(orders, 'Total')):,.0f}"),
        ("Low on stock", str(low.total), "at or below reorder level"),
    ]
    return (
        tiles(facts)
        + card("Revenue by day", daily_bars(now), wide=True)
        + card("Best sellers", shares(view.sold("product_sales"), "Revenue"))
        + card("Running low", grid(low, most=5))
    )


def _sales(view: View) -> str:
    days, stores = view.sold("daily_sales"), view.sold("store_sales")
    return (
        card("Revenue by day", daily_bars(days), wide=True)
        + card("Days", grid(days))
        + card("Stores", shares(stores, "Revenue") + grid(stores))
    )


def _payroll(view: View) -> str:
    month = view.context.today.replace(day=1) - timedelta(1)
    table = view.read("payroll", month=f"{month:%Y-%m}")
    return card(f"{month:%B %Y}", grid(table)) + card("Pay by store", shares(table, "Pay"))


class Page(NamedTuple):
    title: str
    needs: str
    """The slice without which the page is closed."""
    filters: tuple[str, ...]
    render: Callable[[View], str]


PAGES = {
    "/": Page("Overview", "daily_sales", ("days", "store"), _overview),
    "/sales": Page("Sales", "daily_sales", ("days", "store"), _sales),
    "/products": Page(
        "Products",
        "product_sales",
        ("days", "store"),
        lambda view: card("By revenue", grid(view.sold("product_sales")), wide=True),
    ),
    "/stock": Page(
        "Stock",
        "low_stock",
        ("store",),
        lambda view: card("To reorder", grid(view.read("low_stock")), wide=True),
    ),
    "/orders": Page(
        "Orders",
        "open_orders",
        ("store",),
        lambda view: card("Waiting for collection", grid(view.read("open_orders")), wide=True),
    ),
    "/payroll": Page("Payroll", "payroll", ("store",), _payroll),
    "/policies": Page(
        "Policies",
        "store_policies",
        (),
        lambda view: card("For every store", paragraphs(store_policies()), wide=True),
    ),
}
