"""What reading costs apart from the host's own work, and how long it holds up other users."""

import asyncio
import json
import random
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import Any

from bench.report import compare
from frontdesk.core.actor import Actor
from frontdesk.core.reads import SliceRead
from frontdesk.core.redaction import RedactedStream, Redactor
from frontdesk.core.settings import Limits
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import Slice, SliceContext, define_slice
from frontdesk.slices.documents import document_slice
from frontdesk.slices.reader import Reader
from frontdesk.slices.tables import Table
from frontdesk.slices.tools import Toolbox

PROSE = "North took $4,217.50 on Monday, a good deal above the figures for last week. "
ALMOST_TOKENS = "eyJ-" * 499 + "." + "eyJ-" * 1999 + " "


async def tables(rounds: int) -> None:
    """A read of 10,000 and 100,000 rows, and a total over them."""
    for count in (10_000, 100_000):
        reader = _reader(_orders(count))
        await _time(f"Read {count:,} rows", rounds, partial(_call, reader, "read_orders", {}))
        earlier = await _call(reader, "read_orders", {})
        total = {"from": "r1", "select": ["store", "sum(price)"]}
        await _time("Total them", rounds, partial(_call, reader, "compute", total, earlier))


async def documents(rounds: int) -> None:
    """A search of 10 MB and 100 MB of documents, with and without its index."""
    chance = random.Random(1)
    words = [
        "".join(chance.choices(ascii_lowercase, k=chance.randint(2, 9))) for _ in range(50_000)
    ]
    by_zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    query = {"query": " ".join(words[rank] for rank in (0, 3, 10, 200, 5000))}
    for megabytes in (10, 100):
        with TemporaryDirectory() as folder:
            for number in range(megabytes * 10):
                chosen = chance.choices(words, cum_weights=by_zipf, k=15_500)
                paragraphs = (" ".join(chosen[at : at + 80]) for at in range(0, len(chosen), 80))
                Path(folder, f"{number}.md").write_text("\n\n".join(paragraphs))
            reader = _reader(document_slice("docs", folder, description="Documents."))
            search = partial(_call, reader, "read_docs", query)
            await _time(f"First search of {megabytes} MB", 1, search)
            await _time("Later searches", rounds, search)
            whole = Path(folder, ".whole.md")
            with whole.open("wb") as joined:
                joined.writelines(each.read_bytes() for each in Path(folder).glob("[0-9]*.md"))
            one_file = _reader(document_slice("docs", whole, description="Documents."))
            search = partial(_call, one_file, "read_docs", query)
            await _time("The first search of them as one file", 1, search)


def masking(rounds: int) -> None:
    """Masking 200,000 characters of prose, and of text that looks like the start of many keys."""
    redact = Redactor(secrets=["a secret of the host's"])
    texts = {"prose": PROSE, "almost tokens": ALMOST_TOKENS}

    def in_tokens(text: str) -> None:
        stream = RedactedStream(redact)
        for at in range(0, len(text), 4):
            stream.feed(text[at : at + 4])

    for way, mask in (("Whole", redact), ("In pieces of 4", in_tokens)):
        samples = {
            name: [_cpu_ms(mask, (unit * 3000)[:200_000]) for _ in range(rounds)]
            for name, unit in texts.items()
        }
        compare(way, "ms", samples)


def _cpu_ms(work: Callable[[str], object], text: str) -> float:
    began = time.process_time()
    work(text)
    return (time.process_time() - began) * 1000


def _orders(count: int) -> Slice:
    rows = [
        {
            "id": number,
            "day": date(2026, 1, 1) + timedelta(number % 365),
            "store": f"Store {number % 40}",
            "customer": f"Customer {number * 7919 % 50_000}",
            "price": Decimal(number * 37 % 100_000).scaleb(-2),
        }
        for number in range(count)
    ]
    return define_slice(lambda: Table(rows, max_rows=count), id="orders")


def _reader(slice: Slice) -> Reader:
    return Reader(Catalog([slice]), Limits(slice_seconds=600), Redactor())


async def _call(
    reader: Reader, name: str, arguments: dict[str, Any], earlier: Sequence[SliceRead] = ()
) -> list[SliceRead]:
    async def audit(action: str, details: Mapping[str, Any]) -> None: ...

    box = Toolbox(reader, SliceContext(Actor("ann")), None, audit=audit, earlier=earlier)
    output = await box.call(name, json.dumps(arguments))
    assert not output.failed, output.text
    return box.reads


async def _time(work: str, rounds: int, call: Callable[[], Awaitable[object]]) -> None:
    times = []
    stalls = []
    for _ in range(rounds):
        began = time.perf_counter()
        running = asyncio.ensure_future(call())
        longest = 0.0
        while not running.done():
            asleep = time.perf_counter()
            await asyncio.wait([running], timeout=0.001)
            longest = max(longest, time.perf_counter() - asleep)
        await running
        times.append((time.perf_counter() - began) * 1000)
        stalls.append(longest * 1000)
    compare(work, "ms", {"in all": times, "longest stall": stalls})
