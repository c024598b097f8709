"""No value from a host's data is dropped, changed or fatal."""

import csv
import gc
import io
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pandas
import polars
import pytest
import sqlalchemy
from django.utils.safestring import SafeString
from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.core.reads import TableData
from frontdesk.core.redaction import Redactor
from frontdesk.slices.bounding import bounded_table
from frontdesk.slices.intervals import Interval
from frontdesk.slices.spreadsheet import to_csv
from frontdesk.slices.tables import Table, restored


def stored(table):
    return TableData.model_validate_json(bounded_table(table, Redactor()).data.model_dump_json())


def test_two_columns_of_one_name_are_both_kept():
    query = "SELECT 'Ann' AS name, 'North' AS name, 1 AS name_2"
    engine = sqlalchemy.create_engine("sqlite://")
    with closing(sqlite3.connect(":memory:")) as database, engine.connect() as connection:
        tables = [Table(database.execute(query))]
        database.row_factory = sqlite3.Row
        tables += [
            Table(database.execute(query).fetchall()),
            Table(connection.exec_driver_sql(query)),
            Table(connection.exec_driver_sql(query).all()),
            Table(connection.exec_driver_sql(query).mappings()),
            Table(connection.exec_driver_sql(query).mappings().all()),
            Table(pandas.read_sql(query, connection)),
        ]
    engine.dispose()
    for table in tables:
        assert (table.columns, table.rows) == (["name", "name_3", "name_2"], [["Ann", "North", 1]])


FRAME = {
    "store": ["North", None],
    "units": [2**53 + 1, 2],
    "price": [0.1, float("nan")],
    "at": [datetime(2026, 5, 4, 9, 30), None],
    "wait": [timedelta(minutes=-5), None],
    "open": [True, False],
}


@pytest.mark.parametrize(
    "frame",
    [
        pandas.DataFrame(FRAME),
        pandas.DataFrame(FRAME).convert_dtypes(),
        pandas.DataFrame(FRAME).astype({"price": "float32", "store": "category"}),
        pandas.DataFrame(FRAME).set_index("store"),
        polars.DataFrame(FRAME),
        polars.DataFrame(FRAME).cast({"price": polars.Float32}),
        polars.LazyFrame(FRAME),
    ],
)
def test_a_frame_arrives_with_its_missing_values(frame):
    table = Table(frame)
    assert table.columns == list(FRAME)
    assert table.rows == [
        ["North", "9007199254740993", 0.1, "2026-05-04T09:30:00", "-5 minutes", True],
        [None, 2, None, None, None, False],
    ]
    picked = Table(frame, columns=["open", "store"], max_rows=1)
    assert (picked.rows, picked.partial) == ([[True, "North"]], True)


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (Interval(months=1), "1 month"),
        (Interval(14, -2, 1_500_000), "1 year 2 months -2 days 1.5 seconds"),
        (timedelta(seconds=-0.25), "-0.25 seconds"),
        (SafeString("<b>"), "<b>"),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ([Decimal("0.10"), date(2026, 5, 4), None], '["0.10","2026-05-04",null]'),
        ({"a": "\ud800"}, '{"a":"\ufffd"}'),
        (Decimal("-Infinity"), "-inf"),
        (Decimal("1E-30"), 1e-30),
        (12_345_678_901_234.56, 12_345_678_901_234.56),
        (pandas.Timestamp("2026-05-04").to_datetime64().astype("datetime64[D]"), "2026-05-04"),
    ],
    ids=ascii,
)
def test_an_unusual_value_keeps_its_meaning(value, cell):
    assert stored(Table([{"value": value}])).rows == [[cell]]


def test_a_series_keeps_labels_that_are_numbers():
    assert Table(pandas.Series([5, 3, 3]).value_counts()).rows == [[3, 2], [5, 1]]
    assert Table(pandas.Series([5, 3])).rows == [[5], [3]]


def test_other_names_for_an_id_and_an_amount_of_a_year():
    ids = dict.fromkeys(["invoice_num", "yearMonth", "barcode", "PLZ", "Kundennummer"], 202603)
    assert Table([ids | {"num": 2500, "year_sales": 2500}]).formats == ["id"] * 5 + [None] * 2


def test_a_label_made_of_digits_is_not_an_amount():
    row = {
        "store": "North",
        "orderId": 10452,
        "fiscalYear": 2026,
        "zip": "90210",
        "units": 2026,
        "revenue": 26190.6,
        "owed": Decimal("5.00"),
    }
    table = Table([row], chart="bar")
    assert table.types == ["text", "integer", "integer", "text", "integer", "float", "decimal"]
    assert table.formats == [None, "id", "id", None, None, "money", "money"]
    assert table.chart.y == ["units", "revenue", "owed"]
    assert Table([row], formats={"orderId": None}).formats[1] is None


COLUMNS = [
    st.integers(),
    st.decimals(allow_nan=False, allow_infinity=False),
    st.dates(),
    st.datetimes(timezones=st.just(UTC)),
    st.times(),
    st.timedeltas(timedelta(days=-9999), timedelta(days=9999)),
    st.booleans(),
    st.text("a1.-é"),
]


@settings(max_examples=60)
@given(st.lists(st.tuples(*(st.none() | each for each in COLUMNS)), max_size=4))
def test_a_stored_table_gives_its_typed_values_back(rows):
    table = Table(rows, columns=list("abcdefgh"))
    assert restored(stored(table), partial=False, drew_on=()).values == list(map(list, rows))


def test_a_csv_has_every_row_in_the_order_asked_for():
    amounts = [Decimal("9.5"), None, Decimal("12345678901234567.89"), *range(10, 1010)]
    data = stored(Table({"amount": each, "store": f"Store {each}"} for each in amounts))

    def column(index, descending):
        text = to_csv(data, index, descending=descending).decode("utf-8-sig")
        return [row[index] for row in csv.reader(io.StringIO(text))][1:]

    expected = ["12345678901234567.89", *map(str, range(1009, 9, -1)), "9.5", ""]
    assert column(0, descending=True) == expected
    assert column(1, descending=False)[:3] == ["Store 9.5", "Store 10", "Store 11"]


def test_a_large_table_is_masked_to_its_end_cut_at_a_row_and_spares_the_collector():
    rows = [{"n": n, "note": f"row {n}"} for n in range(2500)]
    rows[-1]["note"] = "sk-proj-" + "Ab1" * 10
    table = Table(rows, max_rows=2500)
    whole = bounded_table(table, Redactor())
    assert list(whole.data.rows[-1]) == [2499, "[redacted]"]
    gc.collect()
    assert not any(map(gc.is_tracked, whole.data.rows))
    cut = bounded_table(table, Redactor(), whole.chars - 1)
    assert (len(cut.data.rows), cut.partial) == (2499, True)
    assert not bounded_table(table, Redactor(), whole.chars).partial
