import csv
import io
import itertools
import sqlite3
from collections import namedtuple
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import pytest
import sqlalchemy
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from frontdesk.core.redaction import Redactor
from frontdesk.slices.bounding import bounded_table
from frontdesk.slices.spreadsheet import to_csv
from frontdesk.slices.tables import Chart, Table

QUERY = "SELECT 'North' AS store, 4217 AS revenue"


@dataclass
class Sale:
    store: str
    revenue: int


class SaleModel(BaseModel):
    store: str
    revenue: int


def test_every_kind_of_row_gives_the_same_table():
    engine = sqlalchemy.create_engine("sqlite://")
    with closing(sqlite3.connect(":memory:")) as database, engine.connect() as connection:
        tables = [Table(database.execute(QUERY))]
        database.row_factory = sqlite3.Row
        tables += [
            Table(database.execute(QUERY).fetchall()),
            Table(connection.exec_driver_sql(QUERY)),
            Table(connection.exec_driver_sql(QUERY).mappings().all()),
            Table([{"store": "North", "revenue": 4217}]),
            Table([Sale("North", 4217)]),
            Table([SaleModel(store="North", revenue=4217)]),
            Table([namedtuple("Row", "store revenue")("North", 4217)]),
            Table([("North", 4217)], columns=["store", "revenue"]),
            Table(
                [SimpleNamespace(store="North", revenue=4217, pin=1)], columns=["store", "revenue"]
            ),
        ]
    engine.dispose()
    for table in tables:
        assert (table.columns, table.rows) == (["store", "revenue"], [["North", 4217]])
        assert (table.total, table.partial) == (1, False)


def test_rows_may_differ_in_their_keys():
    assert Table([{"a": 1}, {"b": 2}]).rows == [[1, None], [None, 2]]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (Decimal("4217.10"), 4217.1),
        (Decimal("12345678901234567.89"), "12345678901234567.89"),
        (Decimal("NaN"), None),
        (2**53 + 1, "9007199254740993"),
        (0.1 + 0.2, 0.3),
        (float("inf"), "inf"),
        (date(2026, 5, 4), "2026-05-04"),
        (b"\xff\x00", "(2 bytes)"),
        ({"tags": ["a"]}, '{"tags":["a"]}'),
        (frozendict(size=frozendict(cm=2)), '{"size":{"cm":2}}'),
        ("a\0b\ud800", "a\ufffdb\ufffd"),
        (True, True),
    ],
    ids=ascii,
)
def test_a_value_becomes_a_cell_that_json_carries_exactly(value, cell):
    assert Table([{"value": value}]).rows == [[cell]]


@pytest.mark.parametrize(
    ("rows", "options", "says"),
    [
        ({"store": "North"}, {}, "list of rows"),
        ([("North", 1)], {}, "columns="),
        ([SimpleNamespace(pin=1)], {}, "columns="),
        ([{"a": 1}], {"columns": ["b"]}, "No row has"),
        ([{"a": 1}], {"chart": {"x": "a", "y": "b"}}, "chart names"),
        ([{"a": 1}], {"href": "javascript:alert(1)"}, "href"),
    ],
)
def test_a_mistake_is_named(rows, options, says):
    with pytest.raises((TypeError, ValueError), match=says):
        Table(rows, **options)


def test_a_kind_of_chart_is_enough():
    table = Table([{"store": "North", "note": "x", "revenue": 1}], chart="line")
    assert table.chart == Chart(kind="line", x="store", y=["revenue"])


def test_an_endless_generator_is_cut():
    table = Table(({"n": n} for n in itertools.count()), max_rows=3)
    assert (len(table.rows), table.total, table.partial) == (3, None, True)


def spreadsheet(table):
    data = to_csv(bounded_table(table, Redactor()).data)
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_csv_keeps_numbers_and_disarms_formulas():
    cells = ["=1+1", " @SUM(A1)", "-2+3", "\tx", -5, 'say "é",\nok', None]
    rows = spreadsheet(Table([tuple(cells)], columns=["+a", *"bcdefg"]))
    assert rows[0][0] == "'+a"
    assert rows[1] == ["'=1+1", "' @SUM(A1)", "'-2+3", "'\tx", "-5", 'say "é",\nok', ""]


@given(st.text("=+-@\t\r\n ',\"a", max_size=6))
def test_no_text_starts_a_formula(text):
    cell = spreadsheet(Table([{"a": text, "b": 1}]))[1][0]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(tuple("=+-@"))
