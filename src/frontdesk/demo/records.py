"""The shop's database: made-up trade in three stores."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from sqlalchemy import (
    URL,
    Column,
    Date,
    Engine,
    Integer,
    MetaData,
    NullPool,
    Numeric,
    String,
    Table,
    create_engine,
)

Row = tuple[object, ...]

SHOP = "Trailhead Supply"
STORES = {"Harbour": 1.0, "Old Town": 0.75, "Riverside": 0.5}
DAYS = 190

_DAYS_AHEAD = 7
"""Some users' today is tomorrow here, and a demo may be left running."""
# Name, category, price, and units on an ordinary day in the busiest store.
_PRODUCTS = [
    ("Storm shell jacket", "Clothing", 189, 2.2),
    ("Merino base layer", "Clothing", 64.5, 4.5),
    ("Wool hiking socks", "Clothing", 18.5, 12),
    ("Ridge hiking boots", "Footwear", 159, 3),
    ("Trail running shoes", "Footwear", 124, 3.2),
    ("Two-person tent", "Camping", 329, 1),
    ("Down sleeping bag", "Camping", 219, 1.2),
    ("Pocket stove", "Camping", 44.95, 3),
    ("28 L daypack", "Packs", 89, 3.6),
    ("55 L trekking pack", "Packs", 199, 1),
    ("Head torch", "Accessories", 34.95, 5),
    ("Steel water bottle", "Accessories", 24, 8),
]
_WEEKDAYS = (0.8, 0.8, 0.85, 0.95, 1.1, 1.45, 1.15)
# Position, hourly rate, and people in the busiest store.
_POSITIONS = [("Store lead", 32, 1), ("Sales floor", 21.5, 6), ("Stockroom", 20, 2)]
_MONEY = Numeric(10, 2)

_schema = MetaData()
products = Table(
    "products",
    _schema,
    Column("id", Integer, primary_key=True),
    Column("name", String),
    Column("category", String),
    Column("price", _MONEY),
)
sales = Table(
    "sales",
    _schema,
    Column("day", Date, index=True),
    Column("store", String),
    Column("product_id", Integer),
    Column("units", Integer),
    Column("revenue", _MONEY),
)
stock = Table(
    "stock",
    _schema,
    Column("store", String),
    Column("product_id", Integer),
    Column("on_hand", Integer),
    Column("reorder_at", Integer),
)
orders = Table(
    "orders",
    _schema,
    Column("number", String, primary_key=True),
    Column("placed", Date),
    Column("store", String),
    Column("product_id", Integer),
    Column("total", _MONEY),
    Column("status", String),
)
payroll = Table(
    "payroll",
    _schema,
    Column("month", Date),
    Column("store", String),
    Column("position", String),
    Column("people", Integer),
    Column("hours", Integer),
    Column("pay", _MONEY),
)


def create(path: Path, today: date) -> Engine:
    days = [today - timedelta(back) for back in range(-_DAYS_AHEAD, DAYS)]
    contents = {
        products: ((id, *product[:3]) for id, product in enumerate(_PRODUCTS, 1)),
        sales: _sales(days),
        stock: _stock(),
        orders: _orders(today),
        payroll: _payroll(days),
    }
    engine = create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool)
    with engine.begin() as connection:
        _schema.create_all(connection)
        for table, rows in contents.items():
            named = [dict(zip(table.columns.keys(), row, strict=True)) for row in rows]
            connection.execute(table.insert(), named)
    return engine


def _sales(days: list[date]) -> Iterator[Row]:
    dice = random.Random(7)
    for back, day in enumerate(days):
        for store, size in STORES.items():
            for id, (_, _, price, usual) in enumerate(_PRODUCTS, 1):
                expected = usual * size * _WEEKDAYS[day.weekday()] * (1.15 - back / 500)
                units = round(expected * dice.uniform(0.4, 1.6))
                yield day, store, id, units, round(units * price, 2)


def _stock() -> Iterator[Row]:
    dice = random.Random(7)
    for store, size in STORES.items():
        for id, (_, _, _, usual) in enumerate(_PRODUCTS, 1):
            reorder_at = max(4, round(usual * size * 5))
            yield store, id, round(reorder_at * dice.uniform(0.3, 4)), reorder_at


def _orders(today: date) -> Iterator[Row]:
    dice = random.Random(7)
    for back in range(60):
        index = dice.randrange(len(_PRODUCTS))
        is_waiting = back < 6 or dice.random() < 0.2
        status = dice.choice(["to pack", "to pack", "ready"]) if is_waiting else "collected"
        placed = today - timedelta(1 + back // 6)
        store = dice.choice(list(STORES))
        yield f"WEB-{4880 - back}", placed, store, index + 1, _PRODUCTS[index][2], status


def _payroll(days: list[date]) -> Iterator[Row]:
    dice = random.Random(7)
    for month in sorted({day.replace(day=1) for day in days}):
        for store, size in STORES.items():
            for position, rate, most in _POSITIONS:
                people = max(1, round(most * size))
                hours = round(people * dice.uniform(135, 165))
                yield month, store, position, people, hours, hours * rate
