"""What the toolbox adds to the query engine: names, roles, cuts and small prompts."""

import json
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal

import pytest

from frontdesk.core.reads import SliceRead
from frontdesk.slices.contract import define_slice
from frontdesk.slices.datasets.dataset import Field, sql_dataset
from frontdesk.slices.tables import Table
from tests.slices.boxes import CLERK, Box, reader_of


def sales(since: date = date(2026, 5, 1), most: int = 2000) -> Table:
    stores = ["North", "South"] * 1000
    rows = [{"store": store, "day": since, "price": Decimal("0.10")} for store in stores]
    return Table(rows, max_rows=most)


def payroll() -> Table:
    return Table([{"store": "North", "pay": 25}, {"store": "South", "pay": 50}])


SLICES = [define_slice(sales, href="/sales?since={since}"), define_slice(payroll, role="hr")]
TOTALS = {"from": "r1", "select": ["store", "sum(price) as revenue"], "order": ["store"]}
SHARES = {
    "from": "r3",
    "join": "r2 on store = r2.store",
    "select": ["store", "r2.pay / revenue as share"],
    "order": ["store"],
}


async def first_turn(reader):
    box = Box(reader)
    calls = [("read_sales", {}), ("read_payroll", {}), ("compute", TOTALS), ("compute", SHARES)]
    outputs = await box.call_all([(name, json.dumps(each)) for name, each in calls])
    stored = [SliceRead.model_validate_json(read.model_dump_json()) for read in box.reads]
    return [json.loads(output.text) for output in outputs], stored


async def test_all_rows_are_totalled_and_joined_in_the_round_that_read_them():
    (_, _, totals, shares), (*_, total_read, share_read) = await first_turn(reader_of(*SLICES))
    assert (totals["result"], totals["rows"]) == ("r3", [["North", 100], ["South", 100]])
    assert shares["rows"] == [["North", 0.25], ["South", 0.5]]
    assert (total_read.label, total_read.href) == ("Sales", "/sales?since=2026-05-01")
    assert "Since: 2026-05-01" in total_read.in_words
    assert (total_read.needs, share_read.needs) == ({"sales"}, {"sales", "payroll"})


async def test_a_later_turn_loads_earlier_tables_only_to_use_them():
    reader = reader_of(*SLICES)
    _, earlier = await first_turn(reader)
    loads = []

    async def load(numbers):
        loads.append(numbers)
        return [read for read in earlier if numbers is None or int(read.result[1:]) in numbers]

    box = Box(reader, load_earlier=load, named=4)
    assert ((await box.ask("read_payroll"))["result"], loads) == ("r5", [])
    late = {"from": "r1", "select": ["count(*)", "max(day) + 1"], "where": "day < '2026-05-02'"}
    assert (await box.ask("compute", **late))["rows"] == [[2000, "2026-05-02"]]
    assert (await box.ask("compute", select=["1 / 8"]))["rows"] == [[0.125]]
    assert (loads, box.named) == ([{1}, None], 7)
    assert box.reads[-1].needs == {"sales", "payroll"}


@pytest.mark.parametrize("loss", [{"actor": CLERK}, {"enabled": ["sales"]}])
async def test_a_table_whose_role_was_lost_is_like_one_that_never_was(loss):
    reader = reader_of(*SLICES)
    box = Box(reader, earlier=(await first_turn(reader))[1], **loss)
    never = await box.ask("compute", **{"from": "r99", "select": ["count(*)"]})
    assert "The newest are r3, r1." in never["error"]
    for name in "r2", "r4":
        assert await box.ask("compute", **{"from": name, "select": ["count(*)"]}) == never
        assert await box.ask("compute", **{"from": name, "offset": 0}) == never
    assert "error" in await box.ask("compute", **SHARES)
    assert "payroll" not in box.touched
    assert (await box.ask("compute", **TOTALS))["rowCount"] == 2


async def test_a_total_of_a_cut_table_says_so_however_far_it_is_taken():
    box = Box(reader_of(*SLICES))
    await box.ask("read_sales", most=500)
    total = await box.ask("compute", **TOTALS)
    again = await box.ask("compute", **{"from": "r2", "select": ["sum(revenue)"]})
    assert (total["partial"], again["partial"]) == (True, True)
    assert "do not present a total" in again["note"]
    assert [read.partial for read in box.reads] == [True] * 3


@pytest.fixture
def datasets(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript(
            "CREATE TABLE t (day DATE, store TEXT, price INTEGER, wage INTEGER);"
            "INSERT INTO t VALUES ('2026-05-04', 'North', 7, 1);"
        )

    def dataset(id, sql="SELECT * FROM t", **options):
        description = f"One row for each of the {id} that the company has recorded."
        fields = {"wage": Field(role="hr")}
        options |= {"sql": sql, "description": description, "fields": fields}
        return sql_dataset(id, database=tmp_path / "shop.db", **options)

    return dataset


async def test_a_dataset_s_link_shows_its_period_and_its_read_needs_its_fields(datasets):
    box = Box(reader_of(datasets("sales", href="/s?store={store}&from={day_from}&to={day_to}")))
    where = "store = 'North' and day >= '2026-05-01' and day < '2026-06-01'"
    assert (await box.ask("read_sales", select=["sum(wage)"], where=where, limit=None))["rows"]
    (read,) = box.reads
    assert read.href == "/s?store=North&from=2026-05-01&to=2026-05-31"
    assert read.needs == box.touched == {"sales", "sales.wage"}
    assert "2026-05-01" in read.in_words


async def test_with_200_datasets_the_prompt_is_small_and_fields_are_looked_up(datasets):
    parcels = datasets("parcels", "SELECT wage, 'DHL' AS carrier FROM t")
    reader = reader_of(*(datasets(f"records_{n}") for n in range(199)), parcels)
    box = Box(reader, CLERK)
    offer = await box.offer()
    assert [tool.name for tool in offer.tools] == ["read", "describe", "compute"]
    assert len(str(offer)) < 6000

    (found,) = (await box.ask("describe", search="which carriers"))["slices"]
    assert "carrier" in found["dataset"]
    assert "wage" not in found["dataset"]
    assert box.touched == {"parcels"}
    assert (await box.ask("read", dataset="parcels", select=["carrier"]))["rows"] == [["DHL"]]
    assert (await box.ask("read_parcels", select=["carrier"]))["rows"] == [["DHL"]]
