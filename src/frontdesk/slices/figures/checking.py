"""From an answer and its reads to the sources and figures of `Done`."""

import asyncio
import re
import threading
from collections.abc import Iterator, Mapping, Sequence

from pydantic_core import to_json

from frontdesk.core.events import Done
from frontdesk.core.reads import COMPUTE, SliceRead
from frontdesk.core.sources import Figure, Source
lazy from frontdesk.slices.figures.verdicts import verdicts

_RECALLED_CELLS = 100_000
_CELLS_OF_A_TEXT = 2000
_SMALL_CHARS = 4000
_SMALL_CELLS = 1000
_DIGIT = re.compile(r"\d")
_patterns_compiled = threading.Event()


async def checked(
    answer: str,
    question: str,
    reads: Sequence[SliceRead],
    earlier: Mapping[str, Sequence[SliceRead]] | None = None,
) -> Done:
    """As `check`, in a thread unless the work is of a few milliseconds."""
    is_ready = _patterns_compiled.is_set() or not _DIGIT.search(answer, 0, _SMALL_CHARS)
    if is_ready and not earlier and _is_small(answer + question, reads):
        return check(answer, question, reads)
    return await asyncio.to_thread(check, answer, question, reads, earlier)


def _is_small(text: str, reads: Sequence[SliceRead]) -> bool:
    if len(text) > _SMALL_CHARS or sum(map(_cells, reads)) > _SMALL_CELLS:
        return False
    return len(to_json([read.table.rows for read in reads if read.table])) <= _SMALL_CHARS


def _cells(read: SliceRead) -> int:
    return len(read.table.rows) * len(read.table.columns) if read.table else _CELLS_OF_A_TEXT


def check(
    answer: str,
    question: str,
    reads: Sequence[SliceRead],
    earlier: Mapping[str, Sequence[SliceRead]] | None = None,
) -> Done:
    """`reads` are this turn's. `earlier` has the recalled turns' by run id, oldest first."""
    recalled = _newest(earlier or {})
    run_of = {read.read_id: run_id for run_id, read in recalled}
    every_read = [*(read for _, read in recalled), *reads]
    sources = _Sources(every_read)
    for read in reads:
        sources.add(read)
    figures = list(_figures(answer, question, every_read, run_of))
    by_id = {read.read_id: read for read in every_read}
    for figure in figures:
        if figure.read_id:
            sources.add(by_id[figure.read_id], figure)
    unchecked = dict.fromkeys(figure.text for figure in figures if figure.read_id is None)
    return Done(sources=sources.listed(), unchecked=list(unchecked), figures=figures)


def _newest(earlier: Mapping[str, Sequence[SliceRead]]) -> list[tuple[str, SliceRead]]:
    """So that an answer costs no more as its conversation grows."""
    recalled = [(run_id, read) for run_id, reads in earlier.items() for read in reads]
    cells = 0
    for count, (_, read) in enumerate(reversed(recalled)):
        if cells > _RECALLED_CELLS:
            return recalled[-count:]
        cells += _cells(read)
    return recalled


def _figures(
    answer: str, question: str, reads: Sequence[SliceRead], run_of: Mapping[str, str]
) -> Iterator[Figure]:
    if not _DIGIT.search(answer):
        return
    judged = verdicts(answer, question, reads)  # Loading it compiles many patterns.
    _patterns_compiled.set()
    for numeral, support in judged:
        text = answer[numeral.start : numeral.end]
        read_id = support.read.read_id if support else None
        place = support.place if support else {}
        yield Figure(
            text=text,
            start=numeral.start,
            read_id=read_id,
            run_id=run_of.get(read_id or ""),
            **place,
        )


class _Sources:
    """One for each slice and link. A computed table counts for the slice that it came from."""

    def __init__(self, reads: Sequence[SliceRead]) -> None:
        self._slice_ids = {read.label: read.id for read in reads if read.id != COMPUTE}
        self._figures: dict[tuple[str, str, str | None], dict[str, None]] = {}
        self._partial: set[tuple[str, str, str | None]] = set()
        self._replaced: set[tuple[str, str, str | None]] = set()

    def add(self, read: SliceRead, figure: Figure | None = None) -> None:
        id = self._slice_ids.get(read.label, read.id) if read.id == COMPUTE else read.id
        key = (id, read.label, read.href)
        if figure and figure.passage is not None and read.passages[figure.passage].href:
            self._replaced.add(key)
            key = (id, read.label, read.passages[figure.passage].href)
        texts = self._figures.setdefault(key, {})
        if figure:
            texts[figure.text] = None
        if read.partial:
            self._partial.add(key)

    def listed(self) -> list[Source]:
        sources = []
        for key, texts in self._figures.items():
            id, label, href = key
            if texts or key not in self._replaced:
                partial = key in self._partial
                sources.append(
                    Source(id=id, label=label, href=href, partial=partial, figures=list(texts))
                )
        return sources
