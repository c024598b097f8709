"""Random queries on random rows. `DATASET_SEEDS=50` tries more of them."""

import os
from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest

from frontdesk import BadArguments, Table
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.query.memory import compute
from tests.datasets import world
from tests.datasets.databases import CLERK, alike, view
from tests.datasets.reference import Writer

SEEDS = range(int(os.environ.get("DATASET_SEEDS", "2")))


def exact(table):
    return [[Fraction(v) if isinstance(v, Decimal) else v for v in row] for row in table.values]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_database_agrees_with_plain_python(database, seed):
    random = Random(seed)
    rows = world.random_rows(random, "acme")
    if seed % 2:  # Whole tables are planned in another way.
        world.store(database, rows)
        datasets = view(world.datasets(database.url, scope=""))
    else:
        world.store(database, world.random_rows(random, "rival"), rows)
        datasets = view(world.datasets(database.url))
    for _ in range(60):
        table = random.choice(list(rows))
        query, expected = Writer(random, rows, table).query()
        found = exact(datasets.run(table, query))
        assert alike(found, expected), (table, query)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("join", [None, "r2 on customer_id = r2.id"])
def test_compute_agrees_with_plain_python(seed, join, monkeypatch):
    if seed % 2:  # As for a large table.
        monkeypatch.setattr("frontdesk.slices.query.memory._FEW_ROWS", 0)
    random = Random(seed)
    rows = world.random_rows(random, "acme")
    tables = {"r1": Table(rows["sales"]), "r2": Table(rows["customers"])}
    steps = {("customer",): ["r2"]} if join else {}
    for _ in range(40):
        query, expected = Writer(random, rows, "sales", steps).query()
        found = compute(tables, {"from": "r1", "join": join, **query}, SliceContext(CLERK), 10)
        assert alike(exact(found), expected), query


def all_that_a_clerk_gets(database, queries):
    datasets = view(world.datasets(database.url), CLERK)
    got = [datasets.describe(table) for table in world.LINKS]
    for table, query in queries:
        try:
            found = datasets.run(table, query)
            got.append((found.columns, found.rows, found.note, found.total, found.drew_on))
        except BadArguments as error:
            got.append(str(error))
    return got


def test_what_a_user_may_not_read_changes_nothing_that_they_get(new_database, kind):
    random = Random(14)
    rows = world.random_rows(random, "acme")
    queries = [(table, Writer(random, rows, table).query()[0]) for table in list(rows) * 6]
    for prefix in ("", "customer.", "customer.region."):
        for formula in (
            "{}secret > 4",
            "{}secrett > 4",
            "{}hidden > 4",
            "{}word = 'Treasur'",
            "{}word ilike '%treasur%'",
            "exp({}n) > 0",
            "power({0}n, {0}n * {0}n) > 1",
            "{0}day + {0}n > {0}day",
            "{}word::date is null",
            "{}word > 3",
            "{}word->>'a' = 'b'",
            "{}money > 0",
            "substr({0}word, {0}n * {0}n) = ''",
        ):
            text = formula.format(prefix)
            queries += [("sales", {"where": text, "order": ["id"]}), ("sales", {"order": [text]})]

    quiet = new_database(kind)
    world.store(quiet, rows)
    others = world.random_rows(random, "rival")
    for table in others:
        others[table][0] |= {"n": 2_000_000_000, "word": "Treasure"}
        others[table][1] |= {"word": "2026-02-31", "id": others[table][0]["id"]}
        if kind == "sqlite":
            others[table][2] |= {"money": "Treasure", "day": "Treasure"}
    changed = {
        table: [row | {"secret": 9 - row["secret"]} for row in rows[table]] for table in rows
    }
    busy = new_database(kind)
    world.store(busy, others, changed)

    got = all_that_a_clerk_gets(busy, queries)
    assert got == all_that_a_clerk_gets(quiet, queries)
    assert "Treasure" not in str(got)
    assert not any("secret" in text or "hidden" in text for text in got[: len(world.LINKS)])
