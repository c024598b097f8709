"""An answer's Markdown as statements, each with the places that say what it is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.reading import BLANK, Reading
from frontdesk.slices.figures.words import Span, any_of

_LINE = re.compile(r"[^\n]+")
_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]++\r?")
_CELL = re.compile(r"(?:\\.|[^|\\])+")
_HEADING = re.compile(r" {0,3}(?P<marks>#{1,6}) |\*\*[^*]+\*\*:?\s*$")
_ITEM = re.compile(r"(?P<indent>[ \t>]*)(?:[-*+•]|\d{1,4}[.)]) ")
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<![.!?])|[*_)\"”]*\s+(?=[*_¿¡(\"“]*(?P<next>\w)))")
_SHORTENED = re.compile(
    any_of("vs ca approx aprox no nr bzw ggu inkl mio mrd tsd mill st inc ltd co mr mrs dr")
    + r"$|(?<!\d )(?<![^ ])(?:ms|[^\W\d])$"  # An initial, but not the unit in "12 s".
)
_RANK_COLUMN = re.compile(rf"[ *]*(?:#|n\.?[o°]|pos\.?|{any_of(vocabulary.RANKS)}\.?)[ *]*")
_DEEPEST = 8


@dataclass(slots=True)
class Statement:
    """A sentence, or a cell of a table."""

    span: Span
    line: int
    outer: tuple[Span, ...] = ()
    """What it stands under, nearest first: its row, earlier sentences, a line that leads in."""
    captions: tuple[Span, ...] = ()
    """For a cell, its column's header and its row's first cell."""
    is_listed: bool = False
    corner: Span = (0, 0)
    """For a cell, the header of its table's first column."""


def statements_in(answer: Reading) -> list[Statement]:
    return list(_Page(answer).statements())


class _Page:
    def __init__(self, answer: Reading) -> None:
        self._answer = answer
        self._folded = answer.folded
        self._headings: list[tuple[int, Span]] = []
        self._items: list[tuple[int, Span]] = []
        self._lead_in: tuple[Span, ...] = ()
        self._header: list[Span] = []
        self._row = 0

    def statements(self) -> Iterator[Statement]:
        lines = [line.span() for line in _LINE.finditer(self._folded) if line[0].strip()]
        rules = {index for index, line in enumerate(lines) if _RULE.fullmatch(self._folded, *line)}
        for index, line in enumerate(lines):
            if index + 1 in rules:
                self._header = self._cells(line)
                self._row = 0
                yield from (Statement(cell, line[0]) for cell in self._header)
            elif index in rules:
                continue
            elif self._header and self._folded.find("|", *line) >= 0:
                yield from self._table_row(line)
            else:
                self._header = []
                yield from self._prose(line)

    def _above(self) -> tuple[Span, ...]:
        items = [span for _, span in reversed(self._items[-_DEEPEST:])]
        return (*items, *self._lead_in, *(span for _, span in reversed(self._headings)))

    def _cells(self, line: Span) -> list[Span]:
        cells = [cell.span() for cell in _CELL.finditer(self._folded, *line)]
        is_indented = cells and not self._folded[line[0] : cells[0][1]].strip()
        return cells[1:] if is_indented else cells

    def _table_row(self, line: Span) -> Iterator[Statement]:
        self._row += 1
        cells = list(zip(self._cells(line), self._header, strict=False))
        if cells and self._is_list_number(*cells[0]):
            del cells[0]
        above = self._above()
        for cell, header in cells:
            first = cells[0][0]
            captions = (header,) if cell == first else (header, first)
            outer = (first, header, line, *above)
            yield Statement(cell, line[0], outer, captions, True, corner=cells[0][1])

    def _is_list_number(self, cell: Span, header: Span) -> bool:
        if _RANK_COLUMN.fullmatch(self._folded, *header):
            return True
        is_untitled = not self._folded[slice(*header)].strip()
        return is_untitled and self._folded[slice(*cell)].strip(" *.") == str(self._row)

    def _prose(self, line: Span) -> Iterator[Statement]:
        heading = _HEADING.match(self._folded, *line)
        item = None if heading else _ITEM.match(self._folded, *line)
        is_indented = self._folded[line[0]] in " \t"
        if item:
            _close(self._items, len(item["indent"]))
        elif heading or not is_indented:
            self._items.clear()
            self._lead_in = ()
        level = len(heading["marks"] or "#" * 7) if heading else 0
        if heading:
            _close(self._headings, level)
        above = self._above()
        sentences = list(self._sentences(line))
        for index, sentence in enumerate(sentences):
            earlier = reversed(sentences[max(0, index - _DEEPEST) : index])
            yield Statement(sentence, line[0], (*earlier, *above), is_listed=bool(item))
        if item:
            self._items.append((len(item["indent"]), sentences[0]))
        elif heading:
            self._headings.append((level, line))
        elif not self._items:
            self._lead_in = (sentences[-1],)

    def _sentences(self, line: Span) -> Iterator[Span]:
        start, end = line
        item = _ITEM.match(self._folded, *line)
        first = item.end() if item else start
        for stop in _SENTENCE_END.finditer(self._answer.text, first, end):
            goes_on = stop["next"] and stop["next"].islower()
            is_in_a_date = self._answer.bare[stop.start()] == BLANK
            before = (self._folded, max(0, stop.start() - 7), stop.start())
            if goes_on or is_in_a_date or _SHORTENED.search(*before):
                continue
            yield start, stop.end()
            start = stop.end()
        yield start, end


def _close(open_: list[tuple[int, Span]], depth: int) -> None:
    while open_ and open_[-1][0] >= depth:
        open_.pop()
