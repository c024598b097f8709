import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.core.reads import Passage, SliceRead
from frontdesk.slices.figures import check, checked, words
from tests.figures.labelled import SETS, scores
from tests.figures.tables import read

STORES = read(
    ["store", "revenue", "orders", "margin"],
    [["North", 26190.6, 86, 0.314], ["South", 18450.25, 41, -0.052], ["East", 9100.0, 17, 0.12]],
)


def verdicts(answer, *reads, question=""):
    done = check(answer, question, reads)
    for figure in done.figures:
        assert answer[figure.start :].startswith(figure.text)
    return [figure.text for figure in done.figures if figure.read_id], done.unchecked


def one(cell, column="value"):
    return read([column], [[cell]])


@pytest.mark.parametrize("name", SETS)
def test_the_labelled_answers_meet_the_targets_in_each_language(name):
    by_language = scores(name, seeds=range(1), most_altered=10)
    assert by_language.keys() >= {"en", "de", "es"}
    for score in by_language.values():
        assert score.share("true") >= 0.95
    tied = sum(each.tied[kind] for each in by_language.values() for kind in each.false_kinds)
    seen = sum(each.seen[kind] for each in by_language.values() for kind in each.false_kinds)
    assert tied / seen <= 0.01


def test_a_figure_names_its_cell_and_says_whether_it_is_rounded():
    done = check("🏕 South had 41 orders, and North took about $26.2k of $99.", "", [STORES])
    assert [(f.text, f.start, f.row, f.column, f.rounded) for f in done.figures] == [
        ("41", 12, 1, 2, False),
        ("$26.2k", 44, 0, 1, True),
        ("$99", 54, None, None, False),
    ]
    assert done.sources[0].figures == ["41", "$26.2k"]
    assert done.unchecked == ["$99"]


@pytest.mark.parametrize("cell", [4217, 4217.0, "4217", "4,217", "Total: $4217.00."])
def test_a_figure_is_tied_in_any_notation(cell):
    for written in ["4217", "4,217", "$4,217.00", "€4.217,00", "4\u202f217", "4'217", "٤٢١٧"]:
        assert verdicts(f"We took **{written}**.", one(cell)) == ([written], [])


@pytest.mark.parametrize(
    ("answer", "cell"),
    [
        ("Freight was $4,200", 4.2),
        ("Freight was $4.200 and more", 4200),
        ("Die Fracht betrug 4.200 €", 4.2),
        ("14,217 or 42,170 or 4217.5", 4217),
        ("a profit of 42", -42),
        ("it was -42", 42),
        ("4 million or 4k", 4),
        ("104 units", "SKU-104"),
        ("1 store", True),
        ("0.125", 125),
        ("about $30k", 26190.6),
        ("over $27,000", 26190.6),
        ("$26.1k", 26190.6),
    ],
)
def test_a_wrong_value_is_unchecked(answer, cell):
    tied, unchecked = verdicts(answer, one(cell))
    assert tied == []
    assert unchecked


@pytest.mark.parametrize(
    "written", ["$26,191", "$26.2K", "26 thousand", "about 26,000", "over $26k", "$0.026M"]
)
def test_a_fair_rounding_is_tied_as_rounded(written):
    (figure,) = check(f"North took {written}.", "", [STORES]).figures
    assert (figure.row, figure.column, figure.rounded) == (0, 1, True)


@pytest.mark.parametrize(
    "answer",
    [
        "South took $26,190.60.",
        "North's revenue was 86.",
        "North has 86 customers.",
        "The total was $26,190.60.",
        "South's margin was 5.2%.",
        "| Store | Orders |\n|-|-|\n| East | 41 |",
        "## East\n\n- Orders: 41",
        "East is small. It had 41 orders.",
    ],
)
def test_a_value_of_another_row_or_column_is_unchecked(answer):
    assert verdicts(answer, STORES)[0] == []


def test_the_total_of_all_stores_is_not_one_stores():
    total = read(["revenue"], [[53740.85]], "compute")
    assert verdicts("North took $53,740.85.", STORES, total)[0] == []
    assert verdicts("North took $26,190.60 of $53,740.85.", STORES, total)[1] == []


def test_a_reads_arguments_say_whose_its_rows_are():
    north = read(["revenue"], [[120.5]], "north", where="store = 'North' and year = 2025")
    south = read(["revenue"], [[340.5]], "south", store="South")
    assert verdicts("North took $120.50 in 2025 and South $340.50.", north, south)[1] == []
    assert verdicts("South took $120.50. North took $120.50 in 2024.", north, south)[0] == []


def test_a_bare_small_number_is_not_tied_by_chance():
    rows = [[f"Item {chr(65 + row % 26) * (1 + row // 26)}", row + 1] for row in range(150)]
    reads = [STORES, read(["item", "stock"], rows, "stock")]
    assert [n for n in range(1, 101) if verdicts(f"There were {n} complaints.", *reads)[0]] == []


def test_dates_list_numbers_codes_and_the_questions_numbers_are_neither():
    answer = (
        "The top 5 over $1,000 in the last 30 days (2026-05-04 to May 6, 2026, at 4:30 pm):\n\n"
        "1. SKU-104 on 4 May, the 4th, Q2 2026, 5/4/2026\n"
        "2. [See](https://shop.example/4?n=17), am 04.05.2026, el 4 de mayo"
    )
    assert verdicts(answer, STORES, question="Top 5 orders over 1000?") == ([], [])


def test_signs_percentages_and_unspaced_scripts():
    assert verdicts("South's margin was -5.2%, and North's 31%.", STORES) == (["-5.2%", "31%"], [])
    assert verdicts("North的销售额是2.6万元", STORES) == (["2.6万"], [])


def test_a_number_that_the_model_typed_into_compute_proves_nothing():
    typed = read(["total"], [[4200]], "compute", select=["4200 as total"])
    worked = read(["gap"], [[7740.35]], "compute", select=["26190.6 - 18450.25 as gap"])
    assert verdicts("It is $4,200, or $7,740.35.", STORES, typed, worked) == (
        ["$7,740.35"],
        ["$4,200"],
    )


def test_a_recalled_turn_counts_and_is_a_source_only_where_it_is_used():
    earlier = {"run1": [STORES], "run2": [read(["pay"], [[5.5]], "payroll")]}
    done = check("North had 86 orders.", "And North?", [], earlier)
    assert (done.figures[0].run_id, done.figures[0].read_id) == ("run1", "sales")
    assert [source.id for source in done.sources] == ["sales"]


def test_a_figure_in_a_passage_leads_to_that_passage():
    passages = [
        Passage(title="Orders", text="Web orders are held for 14 days.", href="/p#orders"),
        Passage(title="Returns", text="Goods can be returned within 30 days.", href="/p#returns"),
    ]
    found = SliceRead(id="policies", read_id="p", label="Policies", passages=passages)
    done = check("You can return goods within 30 days.", "", [found])
    assert (done.figures[0].passage, done.figures[0].offset) == (1, 29)
    assert [(each.href, each.figures) for each in done.sources] == [("/p#returns", ["30"])]
    assert verdicts("Goods can be returned within 14 days.", found) == ([], ["14"])


@settings(derandomize=True, max_examples=60)
@given(st.integers(-(10**13), 10**13))
def test_any_amount_is_tied_and_its_neighbour_is_not(cents):
    written = f"{cents / 100:,.2f}"
    assert verdicts(f"It is {written}.", one(cents / 100)) == ([written], [])
    assert verdicts(f"It is {written}.", one((cents + 1) / 100)) == ([], [written])


PIECES = [
    *"0123456789.,-$%' :/|()*#\n\r\\٤²İ万",
    "May",
    "North",
    " and ",
    "|-|\n",
    "2026",
    "k",
    " in ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, st.one_of(TEXTS, st.floats(), st.integers(), st.none()), TEXTS)
def test_no_answer_cell_or_argument_breaks_the_check(answer, cell, text):
    odd = read([text, "year"], [[cell, cell], [1, None]], "odd", where=text, select=[text, text])
    verdicts(answer, STORES, odd, question=text)


@pytest.mark.parametrize("rows", [3, 5000])
async def test_a_check_gives_the_same_in_place_and_in_a_thread(rows):
    table = read(["shop", "revenue"], [[f"Shop {row}", 4217 + row] for row in range(rows)])
    answer = "Shop 1 took $4,218, and Shop 2 took $4,217."
    assert await checked(answer, "", [table]) == check(answer, "", [table])
    assert check(answer, "", [table]).unchecked == ["$4,217"]


def test_a_long_text_has_the_same_words_in_stretches(monkeypatch):
    text = "Café stores took $1,200 in 合計12件, and SKU-104 had 3 entries. " * 3
    whole = vars(words.Words(words.fold(text)))
    for chars in range(1, 12):
        monkeypatch.setattr(words, "_STRETCH_CHARS", chars)
        assert vars(words.Words(words.fold(text))) == whole
