"""Links, grains, groups and steps, with results worked out by hand."""

from datetime import date
from decimal import Decimal

import pytest

from frontdesk import sql_dataset
from frontdesk.testing import SliceTester
from tests.datasets.databases import MANAGER, TODAY, alike, view


def test_a_dataset_is_a_slice(shop):
    table = SliceTester(shop.datasets, MANAGER, today=TODAY).read(
        "sales",
        select=["customer.region.name", "date_trunc('year', day) as year", "sum(price)", "margin"],
        where="day >= '2026-01-01' and customer.name ilike '%n%'",
        having="count(*) > 1",
        order=["sum(price) desc"],
        limit=10,
    )
    assert table.columns == ["name", "year", "sum_price", "margin"]
    assert table.values[0][:3] == ["North", date(2026, 1, 1), Decimal("30.60")]
    assert table.rows[0][3] == pytest.approx(16.45 / 30.6)
    assert table.formats[2:] == ["money", "percent"]
    assert table.drew_on == {"sales", "customers", "regions", "sales.cost"}


def test_a_row_stays_when_its_link_is_empty_or_out_of_scope(shop):
    rows = shop.rows("sales", "id", "customer.name", where="id > 3", order=["id"])
    assert rows == [[4, "johnson"], [5, None], [6, None]]
    assert shop.rows("customers", "name", "count(sales)", "sales.orders", "spent") == [
        ["Idle", 0, 0, None],
        ["Johnson", 1, 1, 0.3],
        ["Königlich Essen", 2, 2, 30.3],
        ["johnson", 1, 1, -2.5],
    ]


def test_no_join_doubles_a_sum(shop):
    assert shop.rows("sales", "sum(price)", "sum(customer.credit)", "count(customer)") == [
        [33.1, 700, 3]
    ]
    assert shop.rows("sales", "sum(customer.region.target)", "sum(price + customer.credit)") == [
        [1500, 828.1]
    ]
    both = ("sum(credit)", "sum(sales.price)", "sum(visits.minutes)", "count(*)")
    assert shop.rows("customers", *both, where="id = 1") == [[100, 30.3, 30, 1]]
    assert shop.rows("sales", "sum(customer.visits.minutes)") == [[30]]
    assert shop.rows("regions", "name", "sum(target)", "sum(customers.sales.price)") == [
        ["North", 1000, 30.6],
        ["South", 500, -2.5],
        ["West", None, None],
    ]
    assert shop.rows("customers", "sum(credit) filter (where sales.price > 0)") == [[300]]
    assert shop.rows("sales", "sum(customer.credit) over ()", limit=1) == [[700]]
    assert "counts once" in shop.read("sales", select=["avg(customer.credit)"]).note


def test_an_aggregate_in_where_is_each_rows_own(shop):
    def ids(dataset, where):
        return [id for (id,) in shop.rows(dataset, "id", where=where, order=["id"])]

    assert ids("customers", "count(sales) = 0") == [4]
    assert ids("customers", "spent > 0 and count(visits) > 0") == [1]
    assert ids("customers", "count(sales) filter (where sales.day > joined + 366) > 0") == []
    assert ids("customers", "count(sales) filter (where sales.day > joined + 365) = 1") == [1]
    assert ids("sales", "price > avg(customer.sales.price) and customer.active") == [2]
    assert ids("sales", "count(customer.sales) filter (where customer.sales.day < day) > 0") == [2]
    assert ids("regions", "count(customers) filter (where count(customers.sales) > 1) > 0") == [1]
    assert shop.rows("customers", "avg(count(sales))", "max(sum(sales.price))") == [[1, 30.3]]


def test_then_works_on_the_whole_result(shop):
    ranked = ["customer.name", "id", "rank() over (partition by customer_id order by price desc) r"]
    best = {"select": ["customer.name", "id"], "where": "r = 1 and name is not null"}
    assert shop.rows("sales", *ranked, order=["id desc"], then=best) == [
        ["johnson", 4],
        ["Johnson", 3],
        ["Königlich Essen", 2],
    ]
    top = {"order": ["total desc"], "limit": 2, "then": {"select": ["sum(total)", "count(*)"]}}
    assert shop.rows("sales", "customer_id", "sum(price) as total", **top) == [[35.3, 2]]
    share = "round(sum(price) / sum(sum(price)) over (), 2) as share"
    assert shop.rows("sales", "customer_id", share, order=["2 desc"], limit=1) == [[1, 0.92]]


def test_groups_distinct_and_order(shop):
    assert shop.rows("sales", "customer_id", distinct=True, limit=2, offset=3) == [[5], [None]]
    assert shop.rows("sales", "customer_id", having="count(*) > 1") == [[1]]
    assert shop.rows("sales", "customer_id", order=["count(*) desc"], limit=1) == [[1]]
    assert shop.rows("customers", "id", "min(sales.day) - joined", limit=1) == [[1, 365]]
    assert shop.rows("sales", "count(*)", "sum(price)", where="false") == [[0, None]]
    assert shop.read("sales", select=["customer.name", "customer.region.name"]).columns == [
        "customer_name",
        "customer_region_name",
    ]


def test_a_month_ends_in_the_users_zone(shop):
    def months(field, time_zone):
        month = f"date_trunc('month', {field})"
        grouped = shop.rows("sales", month, "count(*)", where="id < 3", time_zone=time_zone)
        counts = [
            shop.rows("sales", "count(*)", where=f"id < 3 and {where}", time_zone=time_zone)
            for where in (
                f"{month} = '2026-02-01'",
                f"{field} >= '2026-02-01' and {field} < '2026-03-01'",
            )
        ]
        assert counts == [[[dict(grouped).get("2026-02-01", 0)]]] * 2
        return grouped

    assert months("paid", "UTC") == [["2026-01-01", 1], ["2026-02-01", 1]]
    assert months("paid", "Asia/Tokyo") == [["2026-02-01", 2]]
    assert months("paid", "America/New_York") == [["2026-01-01", 2]]
    assert months("shipped", "America/New_York") == [["2026-01-01", 1], ["2026-03-01", 1]]
    assert months("day", "America/New_York") == [["2026-01-01", 1], ["2026-02-01", 1]]


def test_times_can_be_stored_on_a_local_clock(shop):
    def shipped(stored_zone):
        sql = "SELECT shipped FROM sales WHERE id = 1"
        options = {"database": shop.database.url, "description": "", "stored_zone": stored_zone}
        datasets = view([sql_dataset("s", sql=sql, **options)], time_zone="Asia/Tokyo")
        return datasets.run("s", {"where": "shipped >= '2026-02-01 03:00'"}).rows

    assert shipped(None) == [["2026-02-01T03:00:00"]]
    assert shipped("Europe/Paris") == [["2026-02-01T11:00:00"]]


def test_money_is_summed_exactly(database):
    database.run("CREATE TABLE t (exact DECIMAL(14,2), loose DOUBLE PRECISION, single FLOAT4)")
    database.insert("t", [("0.10", 0.1, 4.1)] * 1000 + [("99999999999.99", 1e9, None)])
    database.insert("t", [("-99999999999.99", -1e9, None)])
    dataset = sql_dataset("t", database=database.url, sql="SELECT * FROM t", description="")
    query = {"select": ["sum(exact)", "sum(loose)", "sum(single)", "sum(exact * 3 - 0.3)"]}
    assert view([dataset]).run("t", query).values == [
        [Decimal("100.00"), 100.0, 4100.0, Decimal("-0.60")]
    ]


def test_a_filter_that_matches_nothing_offers_the_nearest_values_in_scope(shop):
    def note(where, select="id"):
        return shop.read("sales", select=[select], where=where).note

    offer = "No customer.name matches 'Koniglich Essen'. The nearest values are 'Königlich Essen'."
    assert note("customer.name = 'Koniglich Essen'") == offer
    assert note("customer.name = 'Koniglich Essen'", "sum(price)") == offer
    assert note("customer.name in ('Johnson', 'Koniglich Essen')") == offer
    assert "'Königlich Essen'" in note("customer.name ilike '%koniglich%'")
    assert "'Johnson', 'johnson'" in note("customer.name = 'JOHNSON'")
    assert "Secret'" not in note("customer.name = 'Königliche Secre'")
    assert note("customer.name = 'Idle'") is None


def test_a_long_result_is_cut_and_counted(shop):
    options = {"database": shop.database.url, "description": "", "max_rows": 2}
    datasets = view([sql_dataset("s", sql="SELECT id FROM sales", **options)])
    cut = datasets.run("s", {"order": ["id desc"]})
    assert (cut.rows, cut.total, cut.partial) == ([[7], [6]], 7, True)
    assert not datasets.run("s", {"limit": 2}).partial
    assert datasets.run("s", {"then": {"select": ["count(*)"]}}).rows == [[7]]


def test_a_count_of_linked_rows_says_that_each_counts_once(shops):
    def note(formula):
        return shops("sqlite").read("sales", select=[formula]).note

    assert "Each customer counts once" in note("count(case when customer.active then 1 end)")
    assert note("count(customer)") is None
    assert note("count(*) filter (where customer.active)") is None


def test_a_row_that_links_to_none_is_found(shop):
    assert shop.rows("sales", "id", where="customer is null", order=["id"]) == [[5], [6]]
    none_is_dear = "not bool_or(sales.price > 10)"
    assert shop.rows("customers", "id", where=none_is_dear, order=["id"]) == [[2], [3], [4]]


def test_formulas_of_the_first_groups_draw_on_all_groups(shop):
    select = ["customer_id", "sum(price) as total", "total / sum(total) over ()"]
    found = shop.rows("sales", *select, order=["total desc"], limit=2, offset=1)
    assert alike(found, [[5, 5, 5 / 33.1], [2, 0.3, 0.3 / 33.1]])


def test_a_query_is_told_in_words_and_fills_a_link(shops):
    datasets = shops("sqlite").view()
    query = {
        "select": ["id", "price"],
        "where": "day >= current_date - 7 and day < current_date and customer.name in ('A', 'B')",
        "order": ["price desc"],
        "limit": 3,
    }
    words = "Day: 2026-03-08 – 2026-03-14 · Customer name: A, B · Price ↓ #1–3"
    assert datasets.in_words("sales", query) == words
    assert datasets.bounds("sales", query) == {
        "day_from": date(2026, 3, 8),
        "day_to": date(2026, 3, 14),
        "customer_name": ["A", "B"],
    }
    query = {"where": "extract(year from paid) = 2025 and (units > 1 or price > 2)"}
    assert datasets.in_words("sales", query) == f"Paid: 2025-01-01 – 2025-12-31 · {query['where']}"


def test_nulls_sort_last_also_where_a_join_makes_them(shop):
    sql = "SELECT c.id FROM sales s LEFT JOIN customers c ON c.id = s.customer_id"
    datasets = view([sql_dataset("s", database=shop.database.url, sql=sql, description="")])
    assert datasets.run("s", {"order": ["id desc"], "limit": 1}).rows == [[5]]
    assert datasets.run("s", {"order": ["id"], "limit": 1}).rows == [[1]]


def test_postgresql_reads_the_latest_rows_from_an_index(new_database):
    database = new_database("postgres")
    database.run(
        "CREATE TABLE t (id int NOT NULL, at timestamp NOT NULL)",
        "INSERT INTO t SELECT n, date '2000-01-01' + n FROM generate_series(1, 5000) n",
        "CREATE INDEX ON t (at)",
        "ANALYZE t",
    )
    # Reading the first row is an error, and only a scan of the whole table would.
    sql = "SELECT id, at, 1 / (id - 1) AS trap FROM t"
    datasets = view([sql_dataset("t", database=database.url, sql=sql, description="")])
    assert datasets.run("t", {"order": ["at desc"], "limit": 1}).rows[0][0] == 5000
