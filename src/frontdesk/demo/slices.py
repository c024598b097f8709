"""What the shop lets its concierge and its agent read. Its own pages show the same rows."""

from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, Select, Table, select

from frontdesk import Field, Slice, SliceContext, document_slice, sql_dataset
from frontdesk.demo import records

HANDBOOK = Path(__file__).with_name("handbook.md")
PAYROLL_ROLE = "payroll"


def sales(ctx: SliceContext) -> Select[Any]:
    return _of_their_stores(records.sales, ctx).where(records.sales.c.day <= ctx.today)


def stock(ctx: SliceContext) -> Select[Any]:
    return _of_their_stores(records.stock, ctx)


def orders(ctx: SliceContext) -> Select[Any]:
    return _of_their_stores(records.orders, ctx)


def payroll(ctx: SliceContext) -> Select[Any]:
    this_month = ctx.today.replace(day=1)
    return _of_their_stores(records.payroll, ctx).where(records.payroll.c.month < this_month)


def _of_their_stores(table: Table, ctx: SliceContext) -> Select[Any]:
    """A user's scope is the list of their stores. The model can narrow it, and no more."""
    return select(table).where(table.c.store.in_(ctx.actor.scope or []))


def shop_slices(database: Engine) -> list[Slice]:
    dataset = partial(sql_dataset, database=database)
    dollars = Field("In dollars", format="money")
    product = {"product": ("product_id", "products.id")}
    return [
        dataset(
            "sales",
            description="What each store sold of each product on each day.",
            sql=sales,
            links=product,
            fields={"revenue": dollars},
            href="/sales?days=all&from={day_from}&to={day_to}&store={store}"
            "&product={product_name}&category={product_category}",
        ),
        dataset(
            "products",
            description="The catalogue.",
            sql=lambda ctx: select(records.products),
            fields={"price": dollars},
            href="/products",
        ),
        dataset(
            "stock",
            description="What each store holds now. It is low at or below reorder_at.",
            sql=stock,
            links=product,
            href="/stock?store={store}",
        ),
        dataset(
            "orders",
            description="Recent web orders. One is open until it is collected.",
            sql=orders,
            links=product,
            fields={"total": dollars, "status": "to pack, ready or collected"},
            href="/orders?store={store}",
        ),
        dataset(
            "payroll",
            description="Staff, hours and pay by store and position, for each past month.",
            sql=payroll,
            fields={"month": "Its first day", "pay": dollars},
            role=PAYROLL_ROLE,
            href="/payroll?days=all&from={month_from}&to={month_to}&store={store}",
        ),
        document_slice(
            "handbook",
            HANDBOOK,
            description="The staff handbook: opening hours, returns, web orders and discounts.",
            href="/handbook#{anchor}",
        ),
    ]
