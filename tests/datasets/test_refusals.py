"""What is refused, and what the model is told so that its next try works."""

import os
import re
from contextlib import suppress
from random import Random

import pytest

from frontdesk import BadArguments, Field, sql_dataset
from frontdesk.slices.query.building.statements import rows_statement
from frontdesk.slices.query.dialects.fragments import compiled
from frontdesk.slices.query.dialects.postgres import PostgresSpelling
from frontdesk.slices.zones import zone
from tests.datasets.databases import CLERK, KINDS, view
from tests.datasets.test_formulas import OF_A_ROW, OF_MANY, pairs

MISTAKES = [
    ({"select": ["prise"]}, "Did you mean price"),
    ({"select": ["customer.nme"]}, "Did you mean customer.name"),
    ({"select": ["name"]}, "Did you mean customer.name"),
    ({"select": ["custmer.name"]}, "Did you mean customer.name"),
    ({"select": ["sum(visits.minutes)"]}, "Did you mean customer.visits.minutes"),
    ({"select": ["units::date"]}, "Use to_timestamp"),
    ({"select": ["note->>note"]}, "takes a key in quotes"),
    ({"where": "note = any(note)"}, "must be written out"),
    ({"select": ["mode() within group (order by units)"]}, "order by count"),
    ({"select": ["customer"]}, "is a link"),
    ({"where": 'note = "North"'}, "single quotes"),
    ({"select": ["summ(price)"]}, "Did you mean sum"),
    ({"select": ["ifnull(price, 0)"]}, "Use coalesce"),
    ({"select": ["customer.sales.price"]}, "must be inside an aggregate"),
    ({"where": "customer.visits.minutes > 1"}, r"count\(customer.visits\) filter"),
    ({"where": "sum(price) > 1"}, "use having"),
    ({"select": ["avg(sum(price))"]}, "use then"),
    ({"where": "rank() over (order by id) = 1"}, "filter in then"),
    ({"select": ["note", "sum(price) / units"]}, "units may differ within a group"),
    ({"select": ["sum(customer.sales.price * customer.visits.minutes)"]}, "do not pair"),
    ({"select": ["sum(note)"]}, "note is of type text"),
    ({"where": "day > 'May'"}, "'May' is not a date"),
    ({"select": ["date_trunc('fortnight', day)"]}, "one of year"),
    ({"select": ["round()"]}, "takes 1 to 2 arguments"),
    ({"select": ["rank()"]}, "needs over"),
    ({"select": ["id"], "then": {"select": ["price"]}}, "then.select.*has: id"),
    ({"group_by": ["id"]}, "grouped by the other selects"),
    ({"limit": -1}, "whole number"),
    ({"select": [1]}, "list of formulas"),
    ({"select": ["note"], "distinct": True, "order": ["id"]}, "what is selected"),
    ({"where": "note = 'open"}, "quote"),
    ({"where": "id in (select id from customers)"}, "no subquery"),
    ({"where": "true; delete from sales"}, "no subquery or statement"),
    ({"select": ["id from customers"]}, "not a valid"),
    ({"select": ["id) + (id"]}, "not a valid"),
    ({"select": ["pg_sleep(1)"]}, "no function"),
    ({"select": ["current_user"]}, "not supported"),
    ({"select": ["note::regclass"]}, "A cast can be"),
    ({"select": ["team"]}, "no field team"),
    ({"where": "note = :actor_team"}, "not supported"),
    ({"where": "note = E'\\0'"}, "no database can hold"),
    ({"select": ["(" * 500 + "1" + ")" * 500]}, "levels deep"),
    ({"select": ["id" + " + id" * 900]}, "levels deep"),
    ({"select": ["not " * 50 + "true"]}, "levels deep"),
    ({"select": ["1" + " " * 10_000_000]}, "characters"),
    ({"select": ["array[" * 30 + "1" + "]" * 30]}, "cannot hold another"),
    ({"select": ["1e999999"]}, "digits"),
    ({"select": ["id as a0", *(f"a{n} + a{n} as a{n + 1}" for n in range(60))]}, "terms"),
    ({"select": ["replace(" * 9 + "note" + ", 'a', 'aaaa')" * 9]}, "too long a text"),
    ({"select": ["greatest(" * 12 + "id" + ", id, units)" * 12]}, "too complex"),
    ({"select": ["count(" + "customer.sales." * 30 + "id)"]}, "at most 48 links"),
    ({"select": ["exp(units * 1000)"]}, "out of range"),
]


@pytest.mark.parametrize(("query", "says"), MISTAKES, ids=[says for _, says in MISTAKES])
def test_a_mistake_says_how_to_correct_it(shops, query, says):
    with pytest.raises(BadArguments, match=says):
        shops("sqlite").read("sales", **query)


@pytest.mark.parametrize(
    ("dataset", "forbidden", "unknown"),
    [
        ("sales", "cost", "cosx"),
        ("sales", "margin", "margix"),
        ("sales", "customer.credit", "customer.credix"),
        ("customers", "profit", "profix"),
        ("customers", "region.name", "regiox.name"),
        ("customers", "sum(sales.cost)", "sum(sales.cosx)"),
    ],
)
def test_what_a_user_may_not_read_does_not_exist(shops, dataset, forbidden, unknown):
    def refusal(name, part):
        with pytest.raises(BadArguments) as caught:
            shops("sqlite").read(dataset, CLERK, **{part: f"{name} is null"})
        return re.sub(r"Did you mean .*\?| Text goes.*", "", str(caught.value)).split()

    for part in ("select", "where", "having", "order"):
        assert len(refusal(forbidden, part)) == len(refusal(unknown, part))
        assert not re.search("cost|margin|credit|profit|regions", " ".join(refusal(unknown, part)))
    clerks = shops("sqlite").view(CLERK)
    assert not re.search("cost|margin|credit|profit|regions", clerks.describe(dataset))
    assert not {"cost", "credit"} & set(clerks.run(dataset, {}).columns)


def test_a_dataset_that_is_switched_off_cannot_be_reached_by_a_link(shops):
    datasets = view(shops("sqlite").datasets, enabled=["customers"])
    assert "sales" not in datasets.describe("customers")
    with pytest.raises(BadArguments, match="no field"):
        datasets.run("customers", {"select": ["spent"]})


def test_a_link_through_a_forbidden_field_does_not_exist(shops):
    url = shops("sqlite").database.url
    sales = sql_dataset(
        "sales",
        database=url,
        sql="SELECT * FROM sales",
        description="",
        links={"customer": ("customer_id", "customers.id")},
        fields={"CUSTOMER_ID": Field(role="finance")},
        measures={"strays": "count(*) filter (where customer is null)"},
    )
    datasets = view([sales, shops("sqlite").datasets[1]], CLERK)
    assert "customer" not in datasets.describe("sales")
    assert "sales" not in datasets.describe("customers")


def test_none_of_the_models_text_is_in_the_statement(shops):
    query = {
        "select": ["'MARK''--' || note as \"MARK; x\"", "price * 98765 /* MARK */"],
        "where": "note ilike '%MARK%' and day > date '2031-01-01' + interval '98765 days'",
        "limit": 98765,
    }
    stages, _ = shops("postgres").view()._plan("sales", query)
    spelling = PostgresSpelling(zone("UTC"))
    sql, _ = compiled(rows_statement(stages[0], spelling, 10**6), spelling.dialect)
    assert not re.search("MARK|98765|2031", sql)


def test_a_query_ends_at_its_deadline(shop):
    twelve = ", ".join(f"sales s{index}" for index in range(12))
    options = {"database": shop.database.url, "description": "", "seconds": 0.3}
    datasets = view([sql_dataset("s", sql=f"SELECT s0.id FROM {twelve}", **options)])
    with pytest.raises(TimeoutError):
        datasets.run("s", {"select": ["sum(id)"]})
    assert shop.rows("sales", "count(*)") == [[6]]


@pytest.mark.parametrize("kind", KINDS)
def test_a_mangled_formula_runs_or_is_refused(shops, kind):
    """No text may crash the checker, or make a statement that a database rejects."""
    random = Random(kind)
    formulas = [formula for formula, _ in pairs(OF_A_ROW + OF_MANY)]
    formulas += ["note->'a'->>0", "'a' = any(note)", "note @> array['a', 1]", "customer is null"]
    formulas += ["count(customer.sales) > 0", "sum(customer.credit)", "customer.active", "margin"]
    split = [re.findall(r"'[^']*'|[\w.]+|::|<=|>=|\|\||\S", formula) for formula in formulas]
    tokens = [token for each in split for token in each]
    tokens += [*"\"'`;[]{}$%\\*?@#&~", "null", "--", "/*", "as", "0", "-1", "1e30", "\u202e"]
    operand = re.compile(r"[\d.]+|'.*'|price|cost|units|weight|note|day|paid|id")
    operands = [each for each in tokens if operand.fullmatch(each)] + ["null", "true"] * 20
    datasets = shops(kind).view(time_zone="Europe/Paris")
    ran = 0
    for _ in range(int(os.environ.get("DATASET_SEEDS", "2")) * 300):
        parts = list(random.choice(split))
        for _ in range(random.randint(1, 2)):
            places = [index for index, each in enumerate(parts) if operand.fullmatch(each)]
            if places and random.random() < 0.7:
                nested = ["(", *random.choice(split), ")"]
                place = random.choice(places)
                parts[place : place + 1] = random.choice([nested, [random.choice(operands)]])
            else:
                place = random.randrange(len(parts) + 1)
                parts[place : place + random.randint(0, 1)] = random.choices(
                    tokens, k=random.randint(0, 2)
                )
        part = random.choice(["select", "select", "select", "where", "having", "order"])
        query = {"select": ["id"], part: " ".join(parts)}
        with suppress(BadArguments):
            try:
                datasets.run("sales", query).rows  # noqa: B018
                datasets.in_words("sales", query)
                datasets.bounds("sales", query)
            except Exception as error:
                error.add_note(repr(query))
                raise
            ran += 1
    assert ran > 100
