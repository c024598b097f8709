"""What a dataset's query adds to its database's own time, beside boring-semantic-layer."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from bench.report import compare
from frontdesk import Actor, sql_dataset
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.datasets.view import Datasets
from frontdesk.slices.query import parsing
from frontdesk.testing import programs

PEER = ("boring-semantic-layer==0.3.18", "ibis-framework[sqlite]")
REPEATS = 100
QUESTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "A total": (
        "SELECT sum(price) FROM sales WHERE price > {}",
        {"select": ["revenue"]},
    ),
    "Top five groups": (
        "SELECT store, sum(price), count(*) FROM sales WHERE price > {}"
        " GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
        {"select": ["store", "revenue", "orders"], "order": ["revenue desc"], "limit": 5},
    ),
    "Groups over a link": (
        "SELECT state, sum(price) FROM sales LEFT JOIN customers c ON customer_id = c.id"
        " WHERE price > {} GROUP BY 1",
        {"select": ["customer.state", "revenue"]},
    ),
}


def datasets(rounds: int) -> None:
    """The time that three queries add to that of their SQL, on 500 rows in SQLite."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "shop.sqlite")
        _fill(path)
        samples: dict[str, dict[str, list[float]]] = {name: {} for name in QUESTIONS}
        for _ in range(rounds):
            command = [_peer(), Path(__file__).with_name("datasets_peer.py"), path, str(REPEATS)]
            theirs = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
            for name, (alone, ours) in _ours(path).items():
                samples[name].setdefault("boring-semantic-layer", []).append(theirs[name] - alone)
                samples[name].setdefault("Frontdesk", []).append(ours - alone)
        for name, added in samples.items():
            compare(name, "ms", added)


def _fill(path: Path) -> None:
    chance = random.Random(1)
    sales = [
        (chance.randrange(50), f"Store {chance.randrange(8)}", chance.randrange(100, 9999) / 100)
        for _ in range(500)
    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, state TEXT)")
        database.execute("CREATE TABLE sales (customer_id INTEGER, store TEXT, price REAL)")
        customers = [(id, f"State {id % 6}") for id in range(50)]
        database.executemany("INSERT INTO customers VALUES (?, ?)", customers)
        database.executemany("INSERT INTO sales VALUES (?, ?, ?)", sales)


def _ours(path: Path) -> dict[str, tuple[float, float]]:
    """For each question, the milliseconds of its SQL alone and of its query."""
    options: dict[str, Any] = {"database": path, "description": ""}
    declared = {
        "customers": sql_dataset("customers", sql="SELECT * FROM customers", **options),
        "sales": sql_dataset(
            "sales",
            sql="SELECT * FROM sales",
            links={"customer": ("customer_id", "customers.id")},
            measures={"revenue": "sum(price)", "orders": "count(*)"},
            **options,
        ),
    }

    def by_query(query: dict[str, Any], least: int) -> object:
        parsing._parse_list.cache_clear()  # As if every formula were new.
        view = Datasets(declared, SliceContext(Actor("bench")))
        return view.run("sales", query | {"where": f"price > {least}"}).rows

    with closing(sqlite3.connect(path)) as database:

        def by_sql(sql: str, least: int) -> object:
            return database.execute(sql.format(least)).fetchall()

        return {
            name: (_milliseconds(partial(by_sql, sql)), _milliseconds(partial(by_query, query)))
            for name, (sql, query) in QUESTIONS.items()
        }


def _milliseconds(work: Callable[[int], object]) -> float:
    times = []
    for repeat in range(REPEATS):
        start = time.process_time()
        work(repeat % 50)
        times.append(time.process_time() - start)
    return median(times) * 1000


def _peer() -> Path:
    def install(folder: Path) -> None:
        programs.run_installer([sys.executable, "-m", "venv", folder], "Install Python's venv.")
        pip = [folder / "bin" / "pip", "install", "--quiet", *PEER]
        programs.run_installer(pip, "Check the network.")

    return programs.cached(f"bench-{PEER[0]}", install) / "bin" / "python"
