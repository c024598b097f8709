"""Which of an answer's numbers are figures, and what supports each."""

import re
from collections.abc import Iterator, Sequence

from frontdesk.core.reads import SliceRead
from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.claims import Claim, Claims
from frontdesk.slices.figures.evidence import Evidence, Support
from frontdesk.slices.figures.labels import Labels
from frontdesk.slices.figures.numerals import Kind, Numeral
from frontdesk.slices.figures.reading import Reading
from frontdesk.slices.figures.terms import COUNTS, TIMES
from frontdesk.slices.figures.words import any_of

_RANK = re.compile(rf"(?:#|{any_of(vocabulary.RANKS)}[. -]{{0,2}})$")
_NUMBERED = re.compile(rf"(?<!per )(?<!last )(?<!this ){any_of(vocabulary.NUMBERED)} $")
_LARGEST_RANK = 100


def verdicts(
    answer: str, question: str, reads: Sequence[SliceRead]
) -> Iterator[tuple[Numeral, Support | None]]:
    reading = Reading(answer)
    asked = Reading(question, keeps_periods=True)
    kinds_asked = {
        (abs(each.value), each.kind) for each in asked.numerals if each.value is not None
    }
    labels = Labels({*reading.words.keys, *asked.words.keys})
    evidence = Evidence(reads, {size for size, _ in kinds_asked}, answer, labels)
    for claim in Claims(reading, labels, Claims(asked, labels)):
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
    if claim.amount.size > _LARGEST_RANK or not numeral.is_whole:
        return False
    before = (answer.folded, max(0, numeral.start - 12), numeral.start)
    is_a_name = _NUMBERED.search(*before) and claim.unit.isdisjoint(COUNTS)
    return bool(_RANK.search(*before) or is_a_name)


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
