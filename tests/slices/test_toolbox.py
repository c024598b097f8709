import asyncio
import json
import threading
from contextlib import asynccontextmanager, contextmanager
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from frontdesk.core import telemetry
from frontdesk.core.actor import Actor
from frontdesk.slices import reader as reader_module
from frontdesk.slices.contract import BadArguments, define_slice
from frontdesk.slices.tables import Table
from tests.slices.boxes import CLERK, KEY, Box, reader_of


def orders(count: int = 2000, since: date = date(2026, 1, 1)) -> Table:
    rows = ({"orderId": n, "day": since, "price": Decimal("0.10")} for n in range(count))
    return Table(rows)


def payroll() -> Table:
    return Table([{"store": "North", "pay": 900}])


PAYROLL = define_slice(payroll, role=["hr", "board"])


async def test_the_model_gets_the_first_rows_and_pages_while_the_user_gets_all():
    box = Box(reader_of(orders))
    told = await box.ask("read_orders")
    assert (told["result"], told["rowCount"], len(told["rows"])) == ("r1", 2000, 10)
    assert "partial" not in told
    (read,) = box.reads
    assert (len(read.table.rows), read.partial) == (2000, False)
    assert read.table.types == ["integer", "date", "decimal"]
    assert [mark.type for mark in box.marks] == ["tool", "tool", "slice"]

    rows = []
    while len(rows) < 2000:
        rows += (await box.ask("compute", **{"from": "r1", "offset": len(rows)}))["rows"]
    assert rows == read.table.rows
    assert len((await box.ask("read_orders", count=30))["rows"]) == 30


async def test_a_slice_without_the_role_is_like_one_that_does_not_exist():
    reader = reader_of(orders, PAYROLL)
    for box in Box(reader, CLERK), Box(reader, enabled=["orders"]):
        assert await box.ask("read_payroll") == await box.ask("read_nothing")
        assert await box.ask("read", dataset="payroll") == await box.ask("read_nothing")
        seen = [await box.offer(), await box.ask("describe", names=["payroll"], search="pay")]
        assert "payroll" not in str(seen).lower()
        assert (box.audited, box.marks, box.touched) == ([], [], {"orders"})
    for role in "hr", "board":
        assert (await Box(reader, Actor("a", roles={role})).ask("read_payroll"))["rowCount"] == 1


async def test_nothing_is_read_unless_it_is_audited():
    called = []

    async def broken_audit(action, details):
        raise ConnectionError

    box = Box(reader_of(define_slice(lambda: called.append(1), id="x")), audit=broken_audit)
    with pytest.raises(ConnectionError):
        await box.call("read_x", "{}")
    assert not called


async def test_a_key_is_masked_wherever_it_stands(caplog):
    def notes(about: str, fail: bool = False) -> Table:
        if fail:
            raise BadArguments(f"Not this:\n{KEY}")
        row = {f"a\t{KEY}": f"one\n{KEY}", "json": {"k": f"\n{KEY}"}, "card": 4111111111111111}
        return Table([row], note=f"\n{KEY}")

    def text() -> str:
        return json.dumps(f"x\n{KEY}") + " " * 100_000 + KEY

    def broken() -> str:
        raise ConnectionError(f"Refused {KEY}")

    linked = define_slice(notes, href="/notes?about={about}")
    box = Box(reader_of(linked, text, broken, patterns=[r"\d{16}"]))
    told = [
        await box.ask("read_notes", about=f"line\n{KEY}"),
        await box.ask("read_notes", about="", fail=True),
        await box.ask("read_text"),
        await box.ask("read_broken"),
    ]
    everything = str([told, box.marks, box.audited, caplog.text])
    assert "Refused [redacted]" in caplog.text
    assert "Ab1Ab1" not in everything
    assert "41111" not in everything
    assert told[0]["rows"] == [["one\n[redacted]", '{"k":"\\n[redacted]"}', "[redacted]"]]
    assert box.reads[0].arguments == {"about": "line\n[redacted]"}


class Period(BaseModel):
    weeks: int = 2


async def test_null_gives_the_default_unless_it_is_a_value():
    def sales(store: str, days: int = 7, top: int | None = 5, period: Period | None = None) -> str:
        return repr((days, top, period))

    box = Box(reader_of(sales))
    told = await box.ask("read_sales", store="N", days=None, top=None, period={"weeks": None})
    assert told == {"text": "(7, None, Period(weeks=2))"}
    assert "store: Field required" in (await box.ask("read_sales", store=None))["error"]
    for broken in '{"store":', "[1]", '{"store": "\ud800"}', "{" * 300_000:
        output = await box.call("read_sales", broken)
        assert output.failed
        assert "The parameters are: store, days" in output.text


@pytest.mark.parametrize(
    ("template", "arguments", "href"),
    [
        ("/s?day={day}&store={stores}", {}, "/s?day=2026-05-04"),
        ("/s?store={stores}", {"stores": ["A&b=c", "é"]}, "/s?store=A%26b%3Dc&store=%C3%A9"),
        ("/s/{page}#{day}", {"page": "a/b"}, "/s/a%2Fb#2026-05-04"),
        ("/s/{page}/x", {"page": ".."}, None),
        ("/{page}", {"page": "/other.example"}, "/%2Fother.example"),
        ("/{page}/other.example", {}, None),
    ],
)
async def test_a_link_is_filled_from_the_arguments(template, arguments, href):
    def sales(day: date = date(2026, 5, 4), stores: list[str] | None = None, page: str = "") -> str:
        return "ok"

    box = Box(reader_of(define_slice(sales, href=template)))
    await box.ask("read_sales", **arguments)
    assert box.reads[0].href == href
    assert box.reads[0].in_words.startswith("Day: 2026-05-04")


async def test_a_huge_cell_is_cut_and_costs_no_row():
    def tickets() -> Table:
        return Table({"n": n, "body": "word " * 14_000 if n == 0 else "ok"} for n in range(100))

    box = Box(reader_of(tickets))
    told = await box.ask("read_tickets")
    assert (told["rowCount"], len(told["rows"])) == (100, 10)
    assert len(box.reads[0].table.rows) == 100
    assert box.reads[0].table.rows[0][1].endswith("…")


async def test_limits_hold_for_20_000_columns_and_20_000_calls():
    def wide() -> Table:
        return Table([{f"column_{n}": n for n in range(20_000)}] * 3)

    box = Box(reader_of(wide, orders))
    output = await box.call("read_wide", "", 8000)
    assert len(output.text) <= 8000
    assert json.loads(output.text)["partial"] is box.reads[0].partial is True
    outputs = await box.call_all([("read_orders", '{"count": 50}')] * 20_000, 32_000)
    assert [each.failed for each in outputs] == [False] * 32 + [True] * 19_968
    assert sum(len(each.text) for each in outputs[:32]) <= 32_000
    assert [json.loads(each.text)["result"] for each in outputs[:3]] == ["r2", "r3", "r4"]


@settings(max_examples=40)
@given(st.lists(st.text(max_size=300), max_size=30), st.integers(600, 3000), st.booleans())
def test_an_output_fits_its_room_and_tells_what_is_missing(texts, most, as_text):
    result = "".join(texts) if as_text else Table([{"text": text} for text in texts])
    box = Box(reader_of(define_slice(lambda: result, id="x")))
    output = asyncio.run(box.call("read_x", "", most))
    told = json.loads(output.text)
    assert len(output.text) <= most
    if as_text:
        assert told.get("partial", False) == (told["text"] != box.reads[0].text)
    else:
        assert box.reads[0].table.rows == result.rows
        assert ("note" in told) == (told["rows"] != result.rows)


async def test_a_cut_text_does_not_end_in_half_a_number():
    box = Box(reader_of(define_slice(lambda: "x" * 995 + " 4,217 today", id="x"), slice_chars=1000))
    await box.ask("read_x")
    assert (box.reads[0].text[-3:], box.reads[0].partial) == ("x …", True)


async def test_a_slice_that_hangs_is_reported_and_starves_no_other(monkeypatch, caplog):
    monkeypatch.setattr(reader_module, "THREADS_PER_SLICE", 2)
    gate = threading.Event()
    entered = []

    def hangs() -> None:
        entered.append(1)
        gate.wait()

    async def quick() -> str:
        return "fine"

    box = Box(reader_of(hangs, quick, slice_seconds=0.2))
    try:
        await box.call_all([("read_hangs", "")] * 3)
        await asyncio.sleep(0.2)
        assert "not available" in (await box.ask("read_hangs"))["error"]
        assert await box.ask("read_quick") == {"text": "fine"}
    finally:
        gate.set()
    assert len(entered) == 2
    assert "Slice hangs is stuck" in caplog.text
    assert ("slice.stuck", {"slice": "hangs"}) in box.audited
    labels = {"slice": "hangs", "outcome": "stuck"}
    assert telemetry.meters().registry.get_sample_value("frontdesk_slice_reads_total", labels)


async def test_the_host_s_framework_wraps_each_read_in_its_own_thread():
    events = []

    @contextmanager
    def around():
        events.append(threading.get_ident())
        yield
        events.append("closed")

    @asynccontextmanager
    async def around_async():
        yield
        events.append("closed async")

    def blocking() -> None:
        events.append(threading.get_ident())

    async def awaited() -> None: ...

    reader = reader_of(blocking, awaited)
    reader.catalog.around = around
    reader.catalog.around_async = around_async
    await Box(reader).ask("read_blocking")
    await Box(reader).ask("read_awaited")
    assert events == [events[0], events[0], "closed", "closed async"]


async def test_a_hosts_own_values_are_converted_away_from_the_event_loop():
    class Lazy:
        def __str__(self):
            return threading.current_thread().name

    async def lazy() -> Table:
        return Table([{"thread": Lazy()}])

    told = await Box(reader_of(define_slice(lazy))).ask("read_lazy")
    assert told["rows"] != [[threading.current_thread().name]]
