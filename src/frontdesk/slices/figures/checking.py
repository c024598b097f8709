"""From an answer and its reads to the sources and figures of `Done`."""

import re
from collections.abc import Iterator, Mapping, Sequence

from frontdesk.core.events import Done
from frontdesk.core.reads import COMPUTE, SliceRead
from frontdesk.core.sources import Figure, Source
from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.claims import Claim, Claims
from frontdesk.slices.figures.evidence import Evidence, Support
from frontdesk.slices.figures.numerals import Kind, Numeral
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.terms import TIMES
from frontdesk.slices.figures.words import any_of

_RANK = re.compile(rf"(?:#|{any_of(vocabulary.RANKS)}[. -]{{0,2}})$")
_LARGEST_RANK = 100


def check(
    answer: str,
    question: str,
    reads: Sequence[SliceRead],
    earlier: Mapping[str, Sequence[SliceRead]] | None = None,
) -> Done:
    """`reads` are this turn's. `earlier` has the recalled turns' by run id, oldest first."""
    recalled = [(run_id, read) for run_id, each in (earlier or {}).items() for read in each]
    run_of = {read.read_id: run_id for run_id, read in recalled}
    every_read = [*(read for _, read in recalled), *reads]
    sources = _Sources(every_read)
    for read in reads:
        sources.add(read)
    figures = []
    for numeral, support in _checked(answer, question, every_read):
        figure = Figure(text=answer[numeral.start : numeral.end], start=numeral.start)
        if support:
            read_id = support.read.read_id
            place = {"run_id": run_of.get(read_id), "read_id": read_id, **support.place}
            figure = figure.model_copy(update=place)
            sources.add(support.read, figure)
        figures.append(figure)
    unchecked = dict.fromkeys(figure.text for figure in figures if figure.read_id is None)
    return Done(sources=sources.listed(), unchecked=list(unchecked), figures=figures)


def _checked(
    answer: str, question: str, reads: Sequence[SliceRead]
) -> Iterator[tuple[Numeral, Support | None]]:
    if not re.search(r"\d", answer):
        return
    reading = Reading(answer)
    asked = Reading(question, keeps_periods=True)
    kinds_asked = {
        (abs(each.value), each.kind) for each in asked.numerals if each.value is not None
    }
    evidence = Evidence(reads, {size for size, _ in kinds_asked})
    for claim in Claims(reading, evidence.labels, Claims(asked, evidence.labels)):
        if _is_a_rank(claim, reading):
            continue
        support = evidence.support(claim)
        if _is_asked(claim, kinds_asked):
            if support and support.is_named and not claim.amount.is_bound:
                yield claim.numeral, support
        elif support or not _is_a_choice(claim, evidence):
            yield claim.numeral, support


def _is_a_rank(claim: Claim, answer: Reading) -> bool:
    numeral = claim.numeral
    is_small = numeral.is_whole and claim.amount.size <= _LARGEST_RANK
    before = (answer.folded, max(0, numeral.start - 12), numeral.start)
    return is_small and bool(_RANK.search(*before))


def _is_asked(claim: Claim, asked: set[tuple[float, Kind]]) -> bool:
    """A question's "top 5" does not excuse "$5" or "5%", but its "over 1000" does "$1,000"."""
    size = claim.amount.size
    kind = claim.numeral.kind
    if claim.numeral.value is None:
        return False
    if (size, kind) in asked:
        return True
    is_amount = kind != "percent" and size >= _LARGEST_RANK
    return is_amount and ((size, "plain") in asked or (size, "money") in asked)


def _is_a_choice(claim: Claim, evidence: Evidence) -> bool:
    """As "orders over $500" or "the 10 best", where the read was made with that bound or limit."""
    size = claim.amount.size
    if claim.numeral.kind == "percent" and size / 100 in evidence.chosen:
        return claim.amount.is_bound
    is_extent = claim.numeral.is_whole and (size in evidence.limits or bool(claim.unit & TIMES))
    return size in evidence.chosen and (claim.amount.is_bound or is_extent)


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
