"""Each answer marks what is [+tied] and what is [?unchecked]. Its other numbers are neither."""

import json
import re

import pytest

from frontdesk.core.reads import SliceRead
from frontdesk.slices.figures import check
from tests.figures.tables import read

ROWS = [["North", 26190.6, 86, 0.314], ["South", 18450.25, 41, -0.052], ["East", 9100.0, 17, 0.12]]
STORES = read(["store", "revenue", "orders", "margin"], ROWS)


def assert_marked(marked, *reads, question=""):
    answer = re.sub(r"\[[+?]([^\]]*)\]", r"\1", marked)
    found = answer
    for figure in reversed(check(answer, question, reads).figures):
        mark = f"[{'+' if figure.read_id else '?'}{figure.text}]"
        found = found[: figure.start] + mark + found[figure.start + len(figure.text) :]
    assert found == marked


@pytest.mark.parametrize(
    "marked",
    [
        "North a réalisé [+26 190,60] € avec [+86] commandes, contre [+18 450,25] € pour South.",
        "Northの売上は[+26,190.60]ドル、注文は[+86]件でした。Southは[?9,100]ドルです。",
        "North的销售额为[+26,190.60]元，共[+86]笔订单；South为[?9,100]元。",
        "North faturou [+R$ 26.190,60] em [+86] pedidos.",
        "Der Norden erzielte [+26.190,60] €, der Süden [?9.100] €.",
        "North: [+$26,190.60]. South: [?18.450,25] €. East: [+$9,100.00].",
        "South took just under [+$18,500], and East nearly [?$9,000].",
        "Revenue runs from [+$9.1]–[+26.2k] between the lowest and the highest.",
        "North, South and East had [+86],[+41],[+17] orders, and are [?26] m apart.",
        r"North has $\frac{1}{n}$ of it: \(r = [+26{,}190.60] \times 100 = [?7{,}500]\).",
        "It is [?5] $ or [?6] $, from [?$5] to [?$9].",
        "The average store took [?$18,450.25].",
        "In week 14, ranked #1, North had [+86] orders. Step 2 is on 12/25.",
        "```\nlimit = 99\n```\nNorth had `[+86]` orders.",
        "North took [+$26,190.60], which is [?$7,740.35] more than South.",
        "South ging dagegen um [+5,2 %] auf [+18.450,25] € zurück.",
        "South answered within [?30] ms. East had [+17] orders.",
        "South tuvo [+41] pedidos, mientras que East tuvo [?41].",
        "| Store | Margin (%) |\n|-|-|\n| North | [+31.4] |\n| East | [?0.12] |",
    ],
)
def test_figures_of_a_table(marked):
    assert_marked(marked, STORES)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"name": row[0], "revenue": row[1], "orders": row[2]} for row in ROWS]),
        "name,revenue,orders\nNorth,26190.6,86\nSouth,18450.25,41",
        "North: $26,190.60 (86 orders)\nSouth: $18,450.25 (41 orders)",
    ],
)
def test_figures_of_a_text(text):
    found = SliceRead(id="notes", read_id="n", label="Notes", text=text)
    assert_marked("North took [+$26,190.60] from [+86] orders, South [+$18,450.25].", found)
    assert_marked("North took [?$18,450.25], and South had [?17] orders.", found)


def test_a_number_in_a_cell_of_text_belongs_to_its_row():
    rows = [["North", "We refunded $12.50 for a tent"], ["South", "We refunded $80 for boots"]]
    notes = read(["store", "note"], rows)
    assert_marked("North refunded [+$12.50]. South refunded [?$12.50].", notes)


def test_a_reads_own_bounds_are_no_figures_and_its_limit_is_no_count():
    narrowed = read(STORES.table.columns, ROWS, where="revenue > 5000 and margin < 0.5", limit=3)
    assert_marked("The 3 best stores with over $5,000 and under 50% took [?$5,001].", narrowed)


def test_a_number_of_the_question_is_a_figure_where_it_is_its_rows_cell():
    marked = "Yes, North had [+86] orders, South had not 500, and margins are not [?86%]."
    assert_marked(marked, STORES, question="Did North have 86 orders, or 500?")


def test_an_id_names_its_row():
    orders = read(["order_id", "freight"], [[10248, 4.2], [10249, 11.61]], "orders")
    assert_marked("Order 10248 had freight of [?$11.61], and order 10249 of [+$11.61].", orders)


def test_a_bare_id_is_called_by_its_tables_name():
    orders = read(["id", "freight"], [[77, 4.2], [78, 11.61]], "orders")
    assert_marked("Order 77 had freight of [?$11.61], and order 78 of [+$11.61].", orders)
    doubled = read(["id", "twice"], [[77, 8.4], [78, 23.22]], "compute")
    assert_marked(
        "For order 77 it is [+$8.40].", orders, doubled.model_copy(update={"label": "Orders"})
    )


def test_what_a_figure_is_set_against_is_not_its_column():
    rows = [["Anna", 120.5, 440, 9000, -350], ["Will", 80.5, 210, 7000, 125]]
    staff = read(["name", "hours", "rate", "budget", "variance"], rows)
    assert_marked("Anna bills [+$440]/hr. Will bills [+$210] per hour.", staff)
    assert_marked("Anna is [+$350] under budget. Will worked [?210] hours.", staff)
    assert_marked("It is [+$210] an evening. That is Will's.", staff, question="And Will?")


def test_a_part_and_its_whole_each_have_a_column():
    flats = read(["house", "units", "vacant"], [["Elm", 150, 7], ["Oak", 39, 14]])
    assert_marked("Units:\n- Elm: [+7] of [+150] vacant\n- Oak: [+14]/[?150] vacant", flats)


def test_a_band_of_numbers_names_its_row():
    ages = read(["days", "owed"], [["0-30", 120.5], ["31-60", 340.5], ["90+", 77.25]])
    assert_marked("- 0–30 days: [+$120.50]\n- 31–60 days: [?$120.50]\n- 90+: [?$340.50]", ages)


def test_a_fiscal_year_names_its_row():
    years = read(["fiscal_year", "bookings"], [[2024, 120.5], [2025, 340.5]])
    assert_marked("We booked [+$340.50] in FY25 and [?$340.50] in FY2024.", years)


def test_the_names_of_a_long_column_are_found_in_full_and_by_a_rare_word():
    rows = [[f"Shop {row} Ltd", row + 0.25] for row in range(1000, 1500)]
    shops = read(["shop", "revenue"], [*rows, ["Margaret Peacock Ltd", 7.25]])
    assert_marked("Shop 1400 Ltd took [+$1,400.25]. Shop 1401 Ltd took [?$1,400.25].", shops)
    assert_marked("Peacock took [+$7.25]. Peacock took [?$1,400.25].", shops)


def test_only_the_newest_of_many_large_recalled_tables_count():
    large = read(["a", "b"], [[0.5, 0.5]] * 51_000, "large")
    assert check("North had 86 orders.", "", [], {"new": [large], "old": [STORES]}).unchecked == []
    assert check("North had 86 orders.", "", [], {"old": [STORES], "new": [large]}).unchecked
