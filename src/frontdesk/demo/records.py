"""The shop's database: made-up trade in three stores, up to today."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

SHOP = "Trailhead Supply"
STORES = {"Harbour": 1.0, "Old Town": 0.75, "Riverside": 0.5}
DAYS = 190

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
_SCHEMA = """
CREATE TABLE products (name TEXT PRIMARY KEY, category TEXT, price REAL);
CREATE TABLE sales (day TEXT, store TEXT, product TEXT, units INT, revenue REAL);
CREATE TABLE stock (store TEXT, product TEXT, on_hand INT, reorder_at INT);
CREATE TABLE orders (number TEXT, placed TEXT, store TEXT, product TEXT, total REAL, status TEXT);
CREATE TABLE payroll (month TEXT, store TEXT, position TEXT, people INT, hours INT, pay REAL);
CREATE INDEX sales_by_day ON sales (day);
"""


def create(path: Path, today: date) -> None:
    dice = random.Random(7)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)

        def add(table: str, *row: object) -> None:
            database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

        days = [today - timedelta(back) for back in range(DAYS)]
        for product, category, price, usual in _PRODUCTS:
            add("products", product, category, price)
            for store, size in STORES.items():
                reorder_at = max(4, round(usual * size * 5))
                add("stock", store, product, round(reorder_at * dice.uniform(0.3, 4)), reorder_at)
                for back, day in enumerate(days):
                    expected = usual * size * _WEEKDAYS[day.weekday()] * (1.15 - back / 500)
                    units = round(expected * dice.uniform(0.4, 1.6))
                    add("sales", str(day), store, product, units, round(units * price, 2))
        for back in range(60):
            product, _, price, _ = dice.choice(_PRODUCTS)
            waiting = back < 6 or dice.random() < 0.2
            status = dice.choice(["to pack", "to pack", "ready"]) if waiting else "collected"
            placed, store = str(days[back // 6]), dice.choice(list(STORES))
            add("orders", f"WEB-{4880 - back}", placed, store, product, price, status)
        for month in sorted({f"{day:%Y-%m}" for day in days} - {f"{today:%Y-%m}"}):
            for store, size in STORES.items():
                for position, rate, most in _POSITIONS:
                    people = max(1, round(most * size))
                    hours = round(people * dice.uniform(135, 165))
                    add("payroll", month, store, position, people, hours, hours * rate)
