"""Random linked rows with nulls, repeats and dangling links, in a database and in lists."""

from datetime import date, timedelta
from decimal import Decimal

from frontdesk import Field, sql_dataset

LINKS = {
    "regions": {},
    "products": {},
    "customers": {"region": "regions"},
    "sales": {"customer": "customers", "product": "products"},
    "visits": {"customer": "customers"},
    "payments": {"sale": "sales"},
}
SIZES = {"regions": 4, "products": 5, "customers": 9, "sales": 24, "visits": 14, "payments": 20}
WORDS = ["a", "A", "b", "ab", "é", "a ", ""]


def random_rows(random, team):
    """By table. Ids repeat between teams, and mean nothing in tables that nothing links to."""

    def sometimes(value):
        return value if random.random() < 0.85 else None

    def row(table, id):
        is_linked_to = any(table in links.values() for links in LINKS.values())
        return {
            "id": id if is_linked_to else 1,
            "team": team,
            "n": sometimes(random.randint(-2, 4)),
            "money": sometimes(Decimal(random.choice([10, 20, 30, 1999, -5, 0])).scaleb(-2)),
            "word": sometimes(random.choice(WORDS)),
            "day": sometimes(date(2026, 1, 25) + timedelta(random.randint(0, 3) * 5)),
            "secret": random.randint(0, 9),
            **{
                f"{name}_id": sometimes(random.randint(1, SIZES[target] + 1))
                for name, target in LINKS[table].items()
            },
        }

    return {table: [row(table, id + 1) for id in range(size)] for table, size in SIZES.items()}


def store(database, *teams):
    def create(table):
        keys = "".join(f", {name}_id INTEGER" for name in LINKS[table])
        return f"""CREATE TABLE {table} (id INTEGER, team VARCHAR(9), n INTEGER,
            money DECIMAL(9,2), word VARCHAR(20), day DATE, secret INTEGER{keys})"""

    database.run(*map(create, LINKS))
    for table in LINKS:
        database.insert(table, [list(row.values()) for team in teams for row in team[table]])


def datasets(url, scope="WHERE team = :actor_team"):
    return [
        sql_dataset(
            table,
            database=url,
            sql=f"SELECT * FROM {table} {scope}",
            description=table,
            links={name: (f"{name}_id", f"{target}.id") for name, target in links.items()},
            fields={"secret": Field(role="finance")},
            measures={"hidden": "sum(secret)"},
        )
        for table, links in LINKS.items()
    ]


def steps_from(table):
    """By name: the table that it leads to, and whether to many."""
    back = {source: (source, True) for source in LINKS if table in LINKS[source].values()}
    return {name: (target, False) for name, target in LINKS[table].items()} | back


def follow(rows, table, row, name):
    target, many = steps_from(table)[name]
    if row is None:
        return []
    if many:
        (link,) = [link for link, end in LINKS[target].items() if end == table]
        return [each for each in rows[target] if each[f"{link}_id"] == row["id"]]
    return [each for each in rows[target] if each["id"] == row[f"{name}_id"]]
