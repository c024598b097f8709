"""All that an answer may draw on, and the place in it that supports a figure."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from frontdesk.core.reads import COMPUTE, SliceRead
from frontdesk.slices.figures.arguments import texts_of
from frontdesk.slices.figures.cells import Cells
from frontdesk.slices.figures.claims import Claim
from frontdesk.slices.figures.dates import PARTS
from frontdesk.slices.figures.formulas import LITERAL, formula_of, is_grounded
from frontdesk.slices.figures.grids import Grid
from frontdesk.slices.figures.labels import Labels
from frontdesk.slices.figures.prose import Prose, Text
from frontdesk.slices.figures.terms import TIMES, UNITS
from frontdesk.slices.figures.words import any_of, fold

_OPENING = re.compile(r"([0-9])(?<!\d.)(?<!\d[.,].)(?:[.,']| (?=\d{3}))?(\d?)")
_NUMBER = re.compile(r"\d(?:[.,']?\d)*")
_MANY_ROWS = 20
_MOST_TEXTS = 2000
_OF_ALL = re.compile(
    any_of("of_the of_our of_all out_of among der aller unserer de_los de_las des")
)


class Support(NamedTuple):
    read: SliceRead
    place: Mapping[str, Any]
    """Where in the read, as fields of `Figure`."""
    is_named: bool = False
    """It is exactly a cell, whose row the answer names."""


class Evidence:
    def __init__(
        self, reads: Sequence[SliceRead], asked: set[float], answer: str, labels: Labels
    ) -> None:
        """`reads` come oldest first. `asked` are the numbers in the question."""
        self.limits = {read.arguments.get("limit") for read in reads if _has_limit(read)}
        self._reads = reads
        self._asked = asked
        self._answer = answer
        self._grids: list[Grid] = []
        narrowing: dict[str | None, Mapping[str, Any]] = {}
        for read in reads:
            arguments = _inherited(read, narrowing)
            narrowing[read.result] = arguments
            if read.table:
                self._grids.append(Grid(read, read.table, arguments, labels))
        self._drop_what_the_model_typed()
        self._grids.reverse()
        self._cells = Cells(self._grids)
        self._row_counts = {grid: _row_count(grid) for grid in self._grids}

    def support(self, claim: Claim) -> Support | None:
        hit = self._cells.find(claim)
        counted = self._counted(claim)
        if hit and not (counted and not hit.is_named and not hit.rows.by and hit.grid.size > 1):
            place = {"row": hit.row, "column": hit.column.index, "rounded": not hit.is_exact}
            return Support(hit.grid.read, place, hit.is_exact and len(hit.rows.named or ()) == 1)
        if counted:
            return Support(counted.read, {})
        found = self._prose.find(claim)
        if not found:
            return None
        quote, is_exact = found
        _, row, column = quote.source.cell or (None, None, None)
        in_text = {"passage": quote.source.passage, "offset": quote.numeral.start}
        cell = {"row": row, "column": column, "rounded": not is_exact}
        return Support(quote.source.read, cell | in_text)

    @cached_property
    def _prose(self) -> Prose:
        return Prose(self._texts())

    def _texts(self) -> Iterator[Text]:
        for read in reversed(self._reads):
            if read.text:
                yield Text(read, read.text)
            for index, passage in enumerate(read.passages):
                yield Text(read, passage.text, passage=index)
        is_wanted = partial(_has_any, _openings, _openings(self._answer))
        cells = [(grid, *cell) for grid in self._grids for cell in grid.texts(is_wanted)]
        if len(cells) > _MOST_TEXTS:
            digits = _digits(self._answer)
            cells = [cell for cell in cells if _has_any(_digits, digits, cell[-1])]
        for grid, row, column, text in cells[:_MOST_TEXTS]:
            yield Text(grid.read, text, cell=(grid, row, column))

    def _counted(self, claim: Claim) -> Grid | None:
        """The table of which the figure is the number of rows."""
        for grid, count in self._row_counts.items():
            if count != claim.numeral.value or not claim.numeral.is_whole:
                continue
            rows = grid.rows(claim.names)
            if not rows:
                continue
            is_of_some = rows.named is not None and len(rows.named) < grid.size
            is_own = any(claim.names[family].distance == 0 for family, _ in rows.by)
            if is_of_some and is_own and not _OF_ALL.search(claim.clause):
                continue
            subjects = grid.subjects | (TIMES if grid.rows_of.keys() & PARTS else set())
            measures = {term for column in grid.columns for term in column.terms}
            counted = (claim.unit or claim.terms) & (UNITS | measures)
            if (counted or claim.unit) & subjects:
                return grid
            is_unmistakable = len(self._grids) == 1 or grid.size >= _MANY_ROWS
            if not counted and is_unmistakable and (claim.unit or not claim.names):
                return grid
        return None

    def _drop_what_the_model_typed(self) -> None:
        for place, grid in enumerate(self._grids):
            was_read = partial(self._was_read, self._grids[:place])
            grid.columns = [
                column
                for column in grid.columns
                if is_grounded(formula_of(grid.read, column.index), self._asked, was_read)
            ]

    def _was_read(self, earlier: Sequence[Grid], number: float, margin: float) -> bool:
        if any(_row_count(grid) == number for grid in earlier):
            return True
        columns = [column for grid in earlier for column in grid.columns]
        for value in (number, -number):
            nearest = (each.values[each.beside(each.sorted, value)[0]] for each in columns)
            if any(value - margin <= each <= value + margin for each in nearest):
                return True
        return self._prose.has(number)

    @cached_property
    def chosen(self) -> set[float]:
        """The numbers that the model chose for its reads' filters and limits."""
        arguments = [
            value
            for read in self._reads
            for name, value in read.arguments.items()
            if name != "select"
        ]
        texts = (re.sub(r"\d{4}-\d\d(?:-\d\d)?|\br\d+", "", text) for text in texts_of(arguments))
        return {float(literal) for text in texts for literal in LITERAL.findall(text)}


def _has_any(parts_of: Callable[[str], set[str]], parts: set[str], text: str) -> bool:
    return not parts.isdisjoint(parts_of(text))


def _openings(text: str) -> set[str]:
    """The first digits of its numbers: a quick way to pass over thousands of other cells."""
    return set(map("".join, _OPENING.findall(fold(text))))


def _digits(text: str) -> set[str]:
    """Its numbers without their marks and last zeros. No rounding has the same."""
    return {re.sub(r"\D", "", number).rstrip("0") for number in _NUMBER.findall(fold(text))}


def _has_limit(read: SliceRead) -> bool:
    return isinstance(read.arguments.get("limit"), int)


def _row_count(grid: Grid) -> int | None:
    """None where it says nothing of the data: for one row of totals, and at a limit."""
    read = grid.read
    if not read.table or (grid.size == 1 and not grid.rows_of):
        return None
    count = read.table.total
    if count is None and not read.partial:
        count = grid.size
    return None if count == read.arguments.get("limit") else count


def _inherited(
    read: SliceRead, earlier: Mapping[str | None, Mapping[str, Any]]
) -> Mapping[str, Any]:
    """A table worked out from one other is as narrow as that was."""
    source = read.arguments.get("from")
    if read.id != COMPUTE or not isinstance(source, str) or read.arguments.get("join"):
        return {} if read.id == COMPUTE else read.arguments
    inherited = earlier.get(source, {})
    return {**inherited, "where": read.arguments.get("where") or inherited.get("where")}
