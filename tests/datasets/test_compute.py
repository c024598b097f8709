from datetime import date, timedelta
from decimal import Decimal

import pytest

from frontdesk import BadArguments, Table
from frontdesk.slices.contract import SliceContext
from frontdesk.slices.query.memory import compute, compute_in_words
from tests.datasets.databases import CLERK, TODAY

CONTEXT = SliceContext(CLERK, today=TODAY, time_zone="Asia/Tokyo")
SALES = [
    ("North", "2026-01-05", Decimal("100.10")),
    ("North", "2026-03-05", Decimal("199.90")),
    ("South", "2026-03-06", Decimal("50")),
    (None, None, Decimal("1")),
]
TABLES = {
    "r1": Table(SALES, columns=["Store", "day", "net revenue"], drew_on=["sales"]),
    "r2": Table([("North", 30), ("West", 5), (None, 9)], columns=["store", "pay"], drew_on=["hr"]),
    "r3": Table([{"total": Decimal("351.00")}], drew_on=["totals"]),
    "r4": Table([{"n": 1}, {"n": 2}], total=9),
    "r5": Table([], columns=["store", "pay"]),
}


def run(tables=TABLES, **arguments):
    arguments["from"] = arguments.pop("source", None)
    return compute(tables, arguments, CONTEXT, 10)


def test_arithmetic_is_exact():
    table = run(select=["0.1 + 0.2", "7 / 2", "12345678901234567.89 * 3", "1 / 0", "r3.total / 4"])
    assert table.values == [[Decimal("0.3"), 3.5, Decimal("37037036703703703.67"), None, 87.75]]
    assert table.drew_on == {"totals"}


def test_amounts_too_long_for_a_float_stay_exact():
    big = Decimal("12345678901234567.89")
    amounts = [big, Decimal("0.01"), big + Decimal("0.01"), Decimal("9"), None]
    tables = {"r1": Table([[each, 2] for each in amounts], columns=["amount", "n"])}

    def values(*select, **query):
        return run(tables, source="r1", select=list(select), **query).values

    assert values("sum(amount)", "max(amount)", "min(amount)", "count(distinct amount)") == [
        [2 * big + Decimal("9.02"), amounts[2], amounts[1], 4]
    ]
    assert values("amount * n - 1", where=f"amount = {big}") == [[2 * big - 1]]
    assert values("-amount", where="amount > n", order=["amount desc"]) == [
        [-amounts[2]],
        [-big],
        [-9],
    ]
    assert values("sum(amount) over (order by amount)", order=["1"], limit=3)[2] == [
        big + Decimal("9.01")
    ]
    assert values("round(amount, 1)", "coalesce(amount, 0) in (0, 9)", "abs(amount) / n")[0] == [
        Decimal("12345678901234567.9"),
        False,
        float(big / 2),
    ]


def test_a_join_counts_each_row_of_either_table_once():
    ratio = 'sum(r2.pay) / sum("net revenue") as share'
    table = run(source="r1", join="r2 on store = r2.store", select=["store", ratio, "count(*)"])
    assert table.rows == [["North", 0.1, 2], ["South", None, 1], [None, None, 1]]
    assert table.drew_on == {"sales", "hr"}
    turned = run(source="r2", join="r1 on r1.store = r2.store", select=["sum(pay)", "count(r1)"])
    assert turned.rows == [[44, 2]]


@pytest.mark.parametrize(
    ("join", "count"),
    [
        ("inner r2 using (store)", 2),
        ("full outer join r2 on store", 6),
        ("r2", 12),
        ("r5 on store", 4),
    ],
)
def test_kinds_of_join(join, count):
    assert len(run(source="r1", join=join).rows) == count


def test_a_series_fills_gaps():
    series = "generate_series('2026-01-01', current_date, interval '1 month') as month"
    tables = TABLES | {"r6": run(select=[series])}
    join = "r1 on month = date_trunc('month', r1.day)"
    filled = run(
        tables, source="r6", join=join, select=["month", 'coalesce(sum("net revenue"), 0)']
    )
    assert filled.rows == [["2026-01-01", 100.1], ["2026-02-01", 0], ["2026-03-01", 249.9]]
    assert (filled.chart.kind, filled.chart.x) == ("line", "month")


def test_values_keep_their_types_and_their_order():
    rows = [
        {"at": "2026-01-31T20:00:00Z", "took": timedelta(minutes=5), "zip": "02134", "ok": True},
        {"at": "2026-01-31 20:00:00", "took": timedelta(minutes=-1), "zip": "9", "ok": None},
    ]
    table = run({"r1": Table(rows)}, source="r1", select=["at::date", "took * 2", "zip", "ok"])
    assert table.values == [
        [date(2026, 2, 1), timedelta(minutes=10), "02134", True],
        [date(2026, 1, 31), timedelta(minutes=-2), "9", None],
    ]


def test_a_total_of_a_cut_table_says_so():
    table = run(source="r4", select=["sum(n)"])
    assert (table.rows, table.partial) == ([[3]], True)
    assert "rows were missing from r4" in table.note
    assert run(source="r1", join="r4", select=["count(*)"]).partial


def test_an_empty_table_can_be_totalled():
    assert run(source="r5", select=["sum(pay)", "count(*)"], where="store = 'a'").rows == [
        [None, 0]
    ]


def test_a_misspelled_value_is_offered():
    assert "'North'" in run(source="r1", where="store = 'Nort'").note


def test_it_is_told_in_words():
    arguments = {
        "from": "r1",
        "select": ['sum("net revenue") as total'],
        "where": "store = 'North'",
    }
    assert compute_in_words(TABLES, arguments, CONTEXT) == "Total = Σ Net revenue · Store: North"


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"source": "r9"}, "no such table"),
        ({"source": "r1", "select": ["r2.pay"]}, "r2 has 3 rows"),
        ({"source": "r1", "join": "r2 on store < r2.store"}, "go in where"),
        ({"source": "r1", "join": "r2 on store = r2.stor"}, "Did you mean store"),
        ({"source": "r1", "join": "r2 on store", "select": ["pai"]}, "Did you mean r2.pay"),
        ({"source": "r1", "select": ["net_revenue"]}, 'Did you mean "net revenue"'),
        ({"select": ["generate_series(1, 1000000)"]}, "at most"),
        ({}, "Say what to work out"),
    ],
)
def test_a_mistake_says_how_to_correct_it(arguments, says):
    with pytest.raises(BadArguments, match=says):
        run(**arguments)


def test_numbers_that_a_slice_gave_as_text_are_ordered_as_numbers():
    tables = {"r1": Table([["900"], ["1000.5"], [""], ["95"]], columns=["total"])}
    assert run(tables, source="r1", select=["max(total)", "min(total)"]).rows == [[1000.5, 95]]
    assert run(tables, source="r1", order=["total desc"], limit=2).rows == [["1000.5"], ["900"]]


def test_an_interval_in_ms_is_not_one_of_minutes():
    spans = [f"extract(epoch from interval '{each}')" for each in ("500 ms", "2 s", "2 m")]
    assert run(select=spans).rows == [[0.5, 2, 120]]
