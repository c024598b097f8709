"""A small shop with two teams, empty links, nulls, and names that differ only in case."""

from datetime import UTC, datetime
from decimal import Decimal

from frontdesk import Field, sql_dataset
from tests.datasets.databases import MANAGER, view

TABLES = (
    "CREATE TABLE regions (id INTEGER PRIMARY KEY, name VARCHAR(40), target DECIMAL(10,2))",
    """CREATE TABLE customers (id INTEGER PRIMARY KEY, team VARCHAR(10), name VARCHAR(40),
       region_id INTEGER, credit DECIMAL(10,2), joined DATE, active BOOLEAN)""",
    """CREATE TABLE sales (id INTEGER PRIMARY KEY, team VARCHAR(10), customer_id INTEGER,
       day DATE, paid INSTANT, shipped CLOCK, price DECIMAL(10,2), cost DECIMAL(10,2),
       units INTEGER, weight DOUBLE PRECISION, note VARCHAR(40))""",
    "CREATE TABLE visits (customer_id INTEGER, minutes INTEGER)",
)
REGIONS = [(1, "North", Decimal("1000")), (2, "South", Decimal("500")), (3, "West", None)]
CUSTOMERS = [
    (1, "acme", "Königlich Essen", 1, Decimal("100"), "2025-01-31", True),
    (2, "acme", "Johnson", 1, Decimal("200"), "2026-02-28", False),
    (3, "acme", "johnson", 2, Decimal("400"), "2024-02-29", True),
    (4, "acme", "Idle", None, None, None, None),
    (5, "rival", "Königliche Secret", 2, Decimal("9999"), "2025-06-01", True),
]


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


SALES = [
    (
        1,
        "acme",
        1,
        "2026-01-31",
        at("2026-01-31 23:30"),
        "2026-02-01 03:00:00",
        "10.10",
        "4.05",
        1,
        0.1,
        " ÉCLAIR_50% ",
    ),
    (
        2,
        "acme",
        1,
        "2026-02-01",
        at("2026-02-01 00:30:15.250"),
        "2026-03-08 12:00:00",
        "20.20",
        "10",
        2,
        0.2,
        "a,b,c",
    ),
    (3, "acme", 2, "2026-03-08", at("2026-03-08 10:30"), None, "0.30", "0.10", 3, 2.675, "12.5"),
    (
        4,
        "acme",
        3,
        "2024-12-30",
        at("2024-12-30 12:00"),
        "2024-12-31 12:00:00",
        "-2.50",
        None,
        0,
        None,
        "2026-05-04",
    ),
    (5, "acme", None, None, None, None, None, "1", None, -1.5, None),
    (
        6,
        "acme",
        5,
        "2026-03-15",
        at("2026-03-15 08:00"),
        "2026-03-15 08:00:00",
        "5",
        "5",
        -7,
        4.0,
        "",
    ),
    (
        7,
        "rival",
        1,
        "2026-03-01",
        at("2026-03-01 08:00"),
        None,
        "7777",
        "1",
        2_000_000_000,
        1e300,
        "Secret",
    ),
]
VISITS = [(1, 5), (1, 5), (1, 20), (4, 7), (None, 1)]


class Shop:
    def __init__(self, database):
        self.database = database
        database.run(*TABLES)
        for name, rows in (("regions", REGIONS), ("customers", CUSTOMERS), ("sales", SALES)):
            database.insert(name, rows)
        database.insert("visits", VISITS)
        self.datasets = datasets(database.url)

    def view(self, actor=MANAGER, **context):
        return view(self.datasets, actor, **context)

    def read(self, id, actor=MANAGER, time_zone="UTC", **query):
        return self.view(actor, time_zone=time_zone).run(id, query)

    def rows(self, id, *select, **query):
        return self.read(id, select=list(select), **query).rows


def datasets(url):
    def dataset(id, sql, **options):
        return sql_dataset(id, database=url, sql=sql, description=f"The {id}.", **options)

    return [
        dataset("regions", "SELECT * FROM regions;", role="finance"),
        dataset(
            "customers",
            """SELECT id, name, region_id, credit, joined, active
               FROM customers WHERE team = :actor_team -- the scope""",
            links={"region": ("region_id", "regions.id")},
            fields={"credit": Field("Their limit", role="finance", format="money")},
            measures={"spent": "sum(sales.price)", "profit": "sum(sales.price - sales.cost)"},
        ),
        dataset(
            "sales",
            """SELECT id, customer_id, day, paid, shipped, price, cost, units, weight, note
               FROM sales WHERE team = :actor_team""",
            links={"customer": ("customer_id", "customers.id")},
            fields={"price": Field(format="money"), "cost": Field(role="finance")},
            measures={
                "margin": Field(formula="sum(price - cost) / sum(price)", format="percent"),
                "orders": "count(*)",
            },
            href="/sales?from={day_from}&to={day_to}&customer={customer_name}",
        ),
        dataset(
            "visits", "SELECT * FROM visits", links={"customer": ("customer_id", "customers.id")}
        ),
    ]
