"""Which of an answer's figures stand in what was read, however each is written."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from frontdesk.concierge.results import Reading
from frontdesk.core.reads import SliceRead
from frontdesk.core.sources import Source

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_NOT_A_FIGURE = (
    r"\d{4}-\d\d(?:-\d\d)?(?!\d)",
    r"\d{1,4}(?:[/:]\d{1,4})+",
    rf"{_MONTH}\.? (?:\d\d?,? )?\d{{1,4}}(?![.,]?\d)",
    rf"\d\d? {_MONTH}(?: \d{{4}}(?!\d))?",
    r"^[ ]{0,8}\d{1,3}[.)] ",  # An item of a numbered list.
    r"[A-Za-z]-\d+",  # A code such as SKU-104.
)
_TOKEN = re.compile(
    rf"(?<!\d)(?:{'|'.join(_NOT_A_FIGURE)})"
    r"|(?<![\dA-Za-z_])(?P<figure>(?P<sign>[-−]?[$€£¥₹]|[$€£¥₹]?[-−])?"
    r"(?P<digits>\d+(?:[.,'’\u00a0\u202f]\d+)*)(?P<percent>%)?)"
    r"(?P<scale>(?:[kKMB]|bn|st|nd|rd|th| thousand| million| billion)\b)?",
    re.MULTILINE,
)
_SPACERS = re.compile("['’\u00a0\u202f]")
_NOTATIONS = (
    (re.compile(r"(?:\d+|[^\D0]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?"), ",", "."),
    (re.compile(r"(?:\d+|[^\D0]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"), ".", ","),
)
_LONGEST = 40


def sources_of(answer: str, reads: Sequence[tuple[SliceRead, Reading]]) -> list[Source]:
    """One source for each slice and link that was read, with the figures that it gave."""
    figures = dict(_figures(answer, either_notation=True)) if reads else {}
    grouped: dict[tuple[str, str, str | None], list[Reading]] = {}
    for mark, reading in reads:
        grouped.setdefault((mark.id, mark.label, mark.href), []).append(reading)
    sources = []
    for (id, label, href), readings in grouped.items():
        read = {number for each in readings for number in _numbers(each)} if figures else set()
        tied = [text for text, values in figures.items() if not read.isdisjoint(values)]
        partial = any(each.partial for each in readings)
        sources.append(Source(id=id, label=label, href=href, partial=partial, figures=tied))
    return sources


def _numbers(reading: Reading) -> Iterator[Decimal]:
    texts = {reading.text}
    if table := reading.table:
        if reading.partial and table.total:
            yield Decimal(table.total)
        for cell in {cell for row in table.rows for cell in row if not isinstance(cell, bool)}:
            if isinstance(cell, str):
                texts.add(cell)
            elif cell is not None:
                yield Decimal(repr(cell))
    for text in texts:
        for _, values in _figures(text, either_notation=False):
            yield from values


def _figures(text: str, *, either_notation: bool) -> Iterator[tuple[str, list[Decimal]]]:
    """Each figure with what it may mean: 4.217 is 4217 to a reader in Berlin."""
    for token in _TOKEN.finditer(text):
        if not token["figure"] or token["scale"] or len(token["digits"]) > _LONGEST:
            continue
        digits = _SPACERS.sub("", token["digits"])
        sign = "-" if {"-", "−"} & set(token["sign"] or "") else ""
        values = [
            Decimal(sign + digits.replace(group, "").replace(point, "."))
            for notation, group, point in _NOTATIONS
            if notation.fullmatch(digits)
        ][: 2 if either_notation else 1]
        if token["percent"] and either_notation:
            values += [value / 100 for value in values if 0 < abs(value) < 100]
        yield token["figure"], values
