"""Queries with links beside SQL written for each, on TPC-H's data in PostgreSQL."""

import math
import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from bench.report import compare
from bench.tpch_queries import NET, QUESTIONS, Question
from frontdesk import Actor, sql_dataset
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.datasets.dataset import Dataset
from frontdesk.slices.datasets.view import Datasets
from frontdesk.testing import programs
from tests.rigs.postgres import ScratchPostgres

GENERATOR = "tpchgen-cli==4.0.0"
MONEY = "numeric(15,2)"
TABLES = {
    "region": "r_regionkey int, r_name char(25), r_comment varchar",
    "nation": "n_nationkey int, n_name char(25), n_regionkey int, n_comment varchar",
    "part": f"""p_partkey int, p_name varchar, p_mfgr char(25), p_brand char(10), p_type varchar,
        p_size int, p_container char(10), p_retailprice {MONEY}, p_comment varchar""",
    "supplier": f"""s_suppkey int, s_name char(25), s_address varchar, s_nationkey int,
        s_phone char(15), s_acctbal {MONEY}, s_comment varchar""",
    "partsupp": f"""ps_partkey int, ps_suppkey int, ps_availqty int, ps_supplycost {MONEY},
        ps_comment varchar""",
    "customer": f"""c_custkey int, c_name varchar, c_address varchar, c_nationkey int,
        c_phone char(15), c_acctbal {MONEY}, c_mktsegment char(10), c_comment varchar""",
    "orders": f"""o_orderkey int, o_custkey int, o_orderstatus char(1), o_totalprice {MONEY},
        o_orderdate date, o_orderpriority char(15), o_clerk char(15), o_shippriority int,
        o_comment varchar""",
    "lineitem": f"""l_orderkey int, l_partkey int, l_suppkey int, l_linenumber int,
        l_quantity {MONEY}, l_extendedprice {MONEY}, l_discount {MONEY}, l_tax {MONEY},
        l_returnflag char(1), l_linestatus char(1), l_shipdate date, l_commitdate date,
        l_receiptdate date, l_shipinstruct char(25), l_shipmode char(10), l_comment varchar""",
}
KEYS = {"partsupp": "ps_partkey, ps_suppkey", "lineitem": "l_orderkey, l_linenumber"}
INDEXES = ("orders (o_custkey)", "lineitem (l_partkey, l_suppkey)", "partsupp (ps_suppkey)")
LINKS: dict[str, dict[str, Any]] = {
    "nation": {"region": ("n_regionkey", "region.r_regionkey")},
    "supplier": {"nation": ("s_nationkey", "nation.n_nationkey")},
    "customer": {"nation": ("c_nationkey", "nation.n_nationkey")},
    "orders": {"customer": ("o_custkey", "customer.c_custkey")},
    "partsupp": {
        "part": ("ps_partkey", "part.p_partkey"),
        "supplier": ("ps_suppkey", "supplier.s_suppkey"),
    },
    "lineitem": {
        "order": ("l_orderkey", "orders.o_orderkey"),
        "part": ("l_partkey", "part.p_partkey"),
        "supplier": ("l_suppkey", "supplier.s_suppkey"),
        "offer": (["l_partkey", "l_suppkey"], ["partsupp.ps_partkey", "partsupp.ps_suppkey"]),
    },
}


def tpch(rounds: int) -> None:
    """Twenty queries beside their SQL, at TPCH_SCALE (1) and at a tenth of it."""
    largest = float(os.environ.get("TPCH_SCALE", "1"))
    totals = {}
    with ScratchPostgres() as postgres:
        for scale in (largest / 10, largest):
            print(f"Scale {scale:g}", flush=True)
            url = postgres.create_database()
            load(url, scale)
            totals[f"scale {scale:g}"] = [measure(url, rounds)]
            postgres.drop_database(url)
    compare("All twenty", "ms", totals)


def load(url: str, scale: float) -> None:
    with TemporaryDirectory() as folder, psycopg.connect(url, autocommit=True) as database:
        command = [_generator(), "csv", f"--scale-factor={scale}", f"--output-dir={folder}"]
        subprocess.run(command, check=True, capture_output=True)
        for table, columns in TABLES.items():
            database.execute(f"CREATE UNLOGGED TABLE {table} ({columns})")
            with (
                database.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)") as copy,
                Path(folder, f"{table}.csv").open("rb") as file,
            ):
                for block in iter(partial(file.read, 1 << 20), b""):
                    copy.write(block)
            key = KEYS.get(table, columns.split()[0])
            database.execute(f"ALTER TABLE {table} ADD PRIMARY KEY ({key})")
        for index in INDEXES:
            database.execute(f"CREATE INDEX ON {index}")
        database.execute("VACUUM ANALYZE")


def datasets_at(url: str) -> dict[str, Dataset]:
    return {
        table: sql_dataset(
            table,
            database=url,
            sql=f"SELECT * FROM {table}",
            description=table,
            links=LINKS.get(table),
            measures={"revenue": f"sum({NET})"} if table == "lineitem" else None,
            seconds=120,
        )
        for table in TABLES
    }


def measure(url: str, rounds: int, questions: Sequence[Question] = QUESTIONS) -> float:
    """Prints each ratio, and gives the milliseconds of all our queries."""
    datasets = datasets_at(url)
    total = 0.0
    peak = 0
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as database:

        def by_sql(question: Question) -> Any:
            return database.execute(question.sql).fetchall()

        def by_query(question: Question) -> Any:
            view = Datasets(datasets, SliceContext(Actor("bench")))
            return view.run(question.dataset, question.query).values

        for question in questions:
            assert _same(by_query(question), by_sql(question)), question.name
            times: dict[str, list[float]] = {"SQL": [], "Frontdesk": []}
            for _ in range(rounds):
                times["SQL"].append(_milliseconds(partial(by_sql, question)))
                times["Frontdesk"].append(_milliseconds(partial(by_query, question)))
            compare(question.name, "ms", times)
            total += median(times["Frontdesk"])
            tracemalloc.start()
            by_query(question)
            peak = max(peak, tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    compare("Most memory for a query", "KB", {"Frontdesk": [peak / 1000]})
    return total


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def _same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(_same, ours, theirs, strict=True))
    if isinstance(ours, float) and isinstance(theirs, float | Decimal):
        return math.isclose(ours, theirs)
    return bool(ours == (theirs.rstrip() if isinstance(ours, str) else theirs))


def _generator() -> Path:
    def install(folder: Path) -> None:
        programs.run_installer([sys.executable, "-m", "venv", folder], "Install Python's venv.")
        pip = [folder / "bin" / "pip", "install", "--quiet", GENERATOR]
        programs.run_installer(pip, "Check the network.")

    return programs.cached(f"bench-{GENERATOR}", install) / "bin" / "tpchgen-cli"
