"""Large tables are encoded and parsed in pieces, to the same JSON as in one call."""

from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic_core import from_json, to_json

from frontdesk.core import table_json
from frontdesk.core.reads import SliceRead, TableData
from frontdesk.slices.spreadsheet import to_csv

TEXTS = st.text() | st.sampled_from(['"rows":[[', "]],[", '\\"', "é😀"])
CELLS = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | TEXTS
ROWS = st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=6)


def read_of(rows, **more):
    table = TableData(columns=["a", "b"], rows=rows)
    return SliceRead(id="s", read_id="1", label="S", table=table, **more)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(ROWS, max_size=3), TEXTS)
@example([[[1, 2]], [], [["x", None]] * 5], '"rows":[[')
def test_pieces_give_the_json_and_the_values_of_one_call(tables, text):
    more = {"text": text, "arguments": {"rows": [[{"rows": [[1]]}], text]}}
    plain = to_json([read_of(rows, **more) for rows in tables])
    with patch.multiple(table_json, LARGE_CHARS=0, _PIECE_CELLS=4):
        reads = [read_of(table_json.encoded(rows), **more) for rows in tables]
        loaded = table_json.load(plain)
    assert table_json.dump(reads) == to_json(reads) == plain
    assert loaded == from_json(plain)
    assert table_json.dump([SliceRead.model_validate(each) for each in loaded]) == plain


def test_a_stored_table_is_sent_as_it_was_stored():
    rows = [[number, "a note"] for number in range(20_000)]
    stored = to_json(read_of(rows)).replace(b"[7,", b"[7.00,")
    assert table_json.dump(SliceRead.model_validate(table_json.load(stored))) == stored


def test_a_csv_sorted_in_pieces_keeps_equal_rows_in_order():
    names = ["Store 10", "store 9", None, "Store", "Störe 09", "Store b", "store 10"]
    table = read_of([[name, place] for place, name in enumerate(names)]).table

    def places(descending):
        with patch("frontdesk.slices.spreadsheet._SORTED_AT_ONCE", 2):
            lines = to_csv(table, 0, descending=descending).splitlines()[1:]
        return [int(line.split(b",")[1]) for line in lines]

    assert places(descending=False) == [3, 1, 4, 0, 6, 5, 2]
    assert places(descending=True) == [5, 0, 6, 1, 4, 3, 2]
