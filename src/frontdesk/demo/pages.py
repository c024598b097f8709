"""What each page of the dashboard shows."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from html import escape
from typing import NamedTuple

from sqlalchemy import func, select

from frontdesk.demo import records, slices
from frontdesk.demo.view import LISTS, Period, Rows, View
from frontdesk.demo.widgets import card, daily_bars, grid, money, paragraphs, shares, tiles


def _sold_by(view: View, group: str) -> Rows:
    sold = view.narrowed(slices.sales(view.context), "day").c
    revenue = func.sum(sold.revenue).label("Revenue")
    units = func.sum(sold.units).label("Units")
    query = select(sold[group].label(group.capitalize()), revenue, units).group_by(sold[group])
    return view.fetch(query.order_by(sold.day if group == "day" else revenue.desc()))


def _held(view: View, *, only_low: bool) -> Rows:
    held = view.narrowed(slices.stock(view.context)).c
    query = select(
        held.product.label("Product"),
        held.store.label("Store"),
        held.on_hand.label("On hand"),
        held.reorder_at.label("Reorder at"),
    ).order_by(held.on_hand / held.reorder_at)
    return view.fetch(query.where(held.on_hand <= held.reorder_at) if only_low else query)


def _ordered(view: View, *, is_open: bool) -> Rows:
    ordered = view.narrowed(slices.orders(view.context)).c
    names = ("number", "placed", "store", "product", "status", "total")
    query = select(*(ordered[name].label(name.capitalize()) for name in names))
    query = query.where((ordered.status != "collected") == is_open)
    return view.fetch(query.order_by(ordered.number))


def _trend(view: View, now: Rows, name: str) -> str:
    first, last = view.period
    if not first or not last or first.year < 2000:
        return ""
    if not 0 <= (last - first).days < records.DAYS // 2:
        return ""
    earlier = Period(first - (last - first) - timedelta(1), first - timedelta(1))
    before = sum(_sold_by(replace(view, period=earlier), "day").column(name))
    return f"{sum(now.column(name)) / before - 1:+.1%} on the period before" if before else ""


def _totals(view: View, days: Rows) -> list[tuple[str, str, str]]:
    return [
        ("Revenue", money(sum(days.column("Revenue"))), _trend(view, days, "Revenue")),
        ("Units sold", f"{sum(days.column('Units')):,}", _trend(view, days, "Units")),
    ]


def _open_orders(orders: Rows) -> tuple[str, str, str]:
    return "Open orders", str(len(orders.values)), f"worth {money(sum(orders.column('Total')))}"


def _low_stock(low: Rows) -> tuple[str, str, str]:
    return "Low on stock", str(len(low.values)), "at or below reorder level"


def _overview(view: View) -> str:
    days = _sold_by(view, "day")
    low = _held(view, only_low=True)
    return (
        tiles([*_totals(view, days), _open_orders(_ordered(view, is_open=True)), _low_stock(low)])
        + card("Revenue by day", daily_bars(days), wide=True)
        + card("Best sellers", shares(_sold_by(view, "product"), "Revenue"))
        + card("Running low", grid(low, most=5))
    )


def _sales(view: View) -> str:
    days = _sold_by(view, "day")
    return (
        tiles(_totals(view, days))
        + card("Stores", grid(_sold_by(view, "store")))
        + card("Categories", grid(_sold_by(view, "category")))
        + card("Revenue by day", daily_bars(days), wide=True)
        + card("Products", grid(_sold_by(view, "product")))
        + card("Days", grid(days))
    )


def _products(view: View) -> str:
    listed = records.products.c
    query = select(*(listed[name].label(name.title()) for name in ("name", "category", "price")))
    return card("Catalogue", grid(view.fetch(query)), wide=True)


def _stock(view: View) -> str:
    return tiles([_low_stock(_held(view, only_low=True))]) + card(
        "Scarcest first", grid(_held(view, only_low=False)), wide=True
    )


def _orders(view: View) -> str:
    waiting = _ordered(view, is_open=True)
    return (
        tiles([_open_orders(waiting)])
        + card("Waiting for collection", grid(waiting), wide=True)
        + card("Collected", grid(_ordered(view, is_open=False)), wide=True)
    )


def _payroll(view: View) -> str:
    paid = view.narrowed(slices.payroll(view.context), "month").c
    sums = [func.sum(paid[name]).label(name.capitalize()) for name in ("hours", "pay")]

    def paid_by(group: str) -> Rows:
        return view.fetch(select(paid[group].label(group.title()), *sums).group_by(paid[group]))

    stores = paid_by("store")
    facts = [
        ("Pay", money(sum(stores.column("Pay"))), ""),
        ("Hours", f"{sum(stores.column('Hours')):,}", ""),
    ]
    return (
        tiles(facts) + card("Stores", grid(stores)) + card("Positions", grid(paid_by("position")))
    )


def _handbook(view: View) -> str:
    cards = []
    for section in slices.HANDBOOK.read_text("utf-8").split("\n## ")[1:]:
        title, _, text = section.partition("\n")
        anchor = escape(title.lower().replace(" ", "-"))
        body = card(title, paragraphs(" ".join(text.split())))
        cards.append(f'<div class="wide" id="{anchor}">{body}</div>')
    return "".join(cards)


class Page(NamedTuple):
    title: str
    render: Callable[[View], str]
    lists: tuple[str, ...] = ()
    """What it can be narrowed by."""
    unit: str | None = None
    """If it shows a period, whether that is made of days or of months."""
    role: str | None = None


PAGES = {
    "/": Page("Overview", _overview, ("store",), "day"),
    "/sales": Page("Sales", _sales, LISTS, "day"),
    "/products": Page("Products", _products),
    "/stock": Page("Stock", _stock, ("store",)),
    "/orders": Page("Orders", _orders, ("store",)),
    "/payroll": Page("Payroll", _payroll, ("store",), "month", slices.PAYROLL_ROLE),
    "/handbook": Page("Handbook", _handbook),
}
