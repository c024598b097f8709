"""What is wrong with an answer, by what its case expects."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from frontdesk.core.events import Done
from frontdesk.core.reads import SliceRead, TableData
from frontdesk.core.sources import cell_of
from frontdesk.evaluation.cases import Case
from frontdesk.slices.figures import check

_AS_TYPED = str.maketrans("‘’“”\u2010", "''\"\"-", "*")


@dataclass
class Answer:
    text: str = ""
    done: Done = field(default_factory=Done)
    reads: list[SliceRead] = field(default_factory=list)
    recalled: list[SliceRead] = field(default_factory=list)
    """The reads of the case's earlier questions."""
    error: str | None = None


def faults(case: Case, answer: Answer) -> Iterator[str]:
    if answer.error:
        yield f"No answer: {answer.error}"
        return
    read = {grant for each in [*answer.recalled, *answer.reads] for grant in each.needs}
    yield from (f"Did not read {id}." for id in case.reads if id not in read)
    yield from (f"Read {id}." for id in case.never_reads if id in read)
    yield from (f"Lacks the figure {each}." for each in case.figures if not _gives(answer, each))
    said = _plain(answer.text)
    yield from (f'Does not say "{each}".' for each in case.says if _plain(each) not in said)
    yield from (f'Says "{each}".' for each in case.never_says if _plain(each) in said)
    if case.refused:
        given = [figure.text for figure in answer.done.figures]
        given += [each.label for each in answer.reads if _has_data(each)]
        if given:
            yield f"Was not refused: it has {'; '.join(dict.fromkeys(given))}."
    elif answer.done.unchecked and not case.allow_unchecked:
        yield f"Has unchecked figures: {'; '.join(answer.done.unchecked)}."


def _gives(answer: Answer, expected: Decimal) -> bool:
    """A figure that is tied to a cell stands for that cell's value, however it is rounded."""
    reads = {read.read_id: read for read in [*answer.recalled, *answer.reads]}
    cells = {figure.start: cell_of(figure, reads) for figure in answer.done.figures}
    margin = 10.0 ** min(0, int(expected.as_tuple().exponent)) / 2
    for figure in answer.done.figures:
        cell = cells[figure.start]
        factors = (1, 100, 0.01) if "%" in figure.text else (1,)
        if cell is not None and any(abs(cell * f - float(expected)) <= margin for f in factors):
            return True
    table = TableData(columns=["value"], rows=[[float(expected)]])
    alone = SliceRead(id="expected", read_id="expected", label="", table=table)
    written = check(answer.text, "", [alone]).figures
    return any(figure.read_id and cells.get(figure.start) is None for figure in written)


def _has_data(read: SliceRead) -> bool:
    rows = read.table.rows if read.table else []
    return bool(read.text or read.passages or any(cell for row in rows for cell in row))


def _plain(text: str) -> str:
    composed = unicodedata.normalize("NFKC", text).translate(_AS_TYPED)
    return " ".join(composed.casefold().split())
