import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontdesk.concierge.figures import sources_of
from frontdesk.concierge.results import fit
from frontdesk.core.reads import SliceRead
from frontdesk.slices.tables import Table


def read(result, id="sales"):
    return SliceRead(id=id, read_id="r", label=id), fit(result, 100_000)


def tied(answer, *cells):
    return sources_of(answer, [read(Table([{"cell": cell} for cell in cells]))])[0].figures


@pytest.mark.parametrize("cell", [4217, 4217.0, "4,217", "Total: $4217.00."])
@pytest.mark.parametrize(
    "written", ["4217", "4,217", "$4,217.00", "€4.217,00", "4\u202f217", "4'217", "٤٢١٧"]
)
def test_a_figure_is_tied_across_formats(cell, written):
    assert tied(f"North took **{written}**, or {written}.", cell) == [written]


@pytest.mark.parametrize(
    ("answer", "cell"),
    [
        ("about 4,217", 4217.35),
        ("14,217 or 42,170 or 4217.5", 4217),
        ("a profit of 42", -42),
        ("it was -42", 42),
        ("4 million, 4k, the 4th", 4),
        ("on 2026-05-04 at 4:30, May 4, 2026 or 4 May", 4),
        ("in total 2026", "2026-05-04"),
        ("1. First", 1),
        ("SKU-104 and A104", 104),
        ("104 units", "SKU-104"),
        ("1 store", True),
        ("0.125", 125),
    ],
)
def test_what_was_worked_out_or_is_no_figure_is_not_tied(answer, cell):
    assert tied(answer, cell) == []


def test_signs_percentages_ranges_and_unspaced_scripts():
    answer = "-$42.50, 12.5%, 30%, 10-20, 销售额是77元"
    figures = ["-$42.50", "12.5%", "30%", "10", "20", "77"]
    assert tied(answer, -42.5, 0.125, 30, 10, 20, 77) == figures


def test_each_source_has_its_own_figures_and_is_listed_once():
    reads = [read("North 10"), read("Wages 25", "payroll"), read("South 20")]
    sources = sources_of("10 and 20 make 30; wages are 25.", reads)
    assert [(each.id, each.figures) for each in sources] == [
        ("sales", ["10", "20"]),
        ("payroll", ["25"]),
    ]


@given(st.integers(-(10**13), 10**13))
def test_any_amount_is_tied_and_its_neighbour_is_not(cents):
    written = f"{cents / 100:,.2f}"
    assert tied(f"It is {written}.", cents / 100) == [written]
    assert tied(f"It is {written}.", (cents + 1) / 100) == []


@given(st.text("0123456789.,-$%' :/May٤²"))
def test_a_figure_is_always_a_piece_of_the_answer(answer):
    assert all(figure in answer for figure in tied(answer, answer))
