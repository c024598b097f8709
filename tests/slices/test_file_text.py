"""The text of files whose bytes leave room for doubt."""

from io import BytesIO
from unittest.mock import patch
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from frontdesk.core.file_text import read_text
from frontdesk.core.sheets import NO_RESULT

WESTERN = "Müller|José Muñoz|£45|€|“so”|it’s|naïve|©2026|5 × 3|¥500|20°C|Søren|São Paulo|1\xa0200"


@pytest.mark.parametrize("before", ["", "name\r\n", "id,name\r\n" + "1,Tom\r\n" * 40_000], ids=len)
def test_a_western_file_with_few_accents_is_read_as_it_was_written(before):
    for word in WESTERN.split("|"):
        text = f"{before}{word}\r\n"
        assert read_text("a.csv", text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_character_may_lie_across_two_pieces(encoding):
    text = "名称,价格,数量\n" + "12,34,56\n" * 300 + "苹果,香蕉,橙子\n"
    with patch("frontdesk.core.file_text._PIECE_BYTES", 3):
        assert read_text("a.csv", text.encode(encoding)) == text


def with_a_formula(saved_result, asks_to_calculate):
    book = Workbook()
    book.active.title = "May"
    book.active["A2"].number_format = "0.00"
    book.active.append([0, "=A3*2", 7])
    book.create_sheet("June")["B2"] = "=A3*2"
    book.calculation.fullCalcOnLoad = asks_to_calculate
    written = BytesIO()
    book.save(written)
    changed = BytesIO()
    with ZipFile(written) as old, ZipFile(changed, "w") as new:
        for name in old.namelist():
            xml = old.read(name).replace(b"<v></v>", b"<v/>")
            new.writestr(name, xml.replace(b"><f>A3*2</f><v/>", saved_result))
    return changed.getvalue()


@pytest.mark.parametrize(
    ("saved_result", "asks_to_calculate", "shown"),
    [
        (b"><f>A3*2</f><v/>", True, NO_RESULT),
        (b"><f>A3*2</f>", False, NO_RESULT),
        (b"><f>A3*2</f><v>0</v>", True, NO_RESULT),
        (b"><f>A3*2</f><v>0</v>", False, "0"),
        (b"><f>A3*2</f><v>14</v>", True, "14"),
    ],
)
def test_a_formula_that_was_never_calculated_says_so(saved_result, asks_to_calculate, shown):
    text = read_text("a.xlsx", with_a_formula(saved_result, asks_to_calculate))
    assert text == f"# Sheet: May\n0,{shown},7\n\n# Sheet: June\n,{shown}"


def test_a_formula_that_gave_empty_text_is_empty():
    text = read_text("a.xlsx", with_a_formula(b' t="str"><f>""</f><v/>', False))
    assert text == "# Sheet: May\n0,,7\n\n# Sheet: June"
