"""Finds the cell that a figure stands for: the right value, in a row and a column that fit."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.claims import Claim
from frontdesk.slices.figures.columns import Column, Sorted
from frontdesk.slices.figures.dates import PARTS
from frontdesk.slices.figures.grids import Grid, Rows
from frontdesk.slices.figures.terms import COUNTS, MONEY, UNITS
from frontdesk.slices.figures.words import any_of

_CHANCE = 0.02
"""A value that would be met by accident more often than this proves nothing by itself."""
_FEW_ROWS = 3
_MEASURES = UNITS | MONEY
_WHOLE = re.compile(any_of(f"{vocabulary.TOTALS} {vocabulary.AVERAGES}"))
_EXTREME = re.compile(any_of(vocabulary.EXTREMES))
_EARLIER = re.compile(any_of(vocabulary.EARLIER))


@dataclass(slots=True)
class Hit:
    claim: Claim
    grid: Grid
    column: Column
    rows: Rows
    row: int
    is_exact: bool

    @property
    def is_named(self) -> bool:
        """The words around the figure name its column."""
        return any(terms & self.column.terms for terms in self.claim.column_terms())


class Cells:
    """Ties one answer's figures, in order. What is tied already helps to place the rest."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        self._grids = grids
        self._stated: set[Hashable] = set()
        self._last_row: dict[Column, int] = {}
        self._row_of_line: dict[tuple[int, Grid], int] = {}

    def find(self, claim: Claim) -> Hit | None:
        hits = [hit for grid in self._grids for hit in self._hits(claim, grid)]
        if len(hits) > 1:
            hits.sort(key=_merit, reverse=True)
        best = next((hit for hit in hits if not self._is_another_reads(claim, hit)), None)
        if best:
            self._stated.add((claim.statement.span, best.column, best.rows.by))
            self._stated.add((claim.statement.span, best.column, best.row))
            self._stated.add((claim.statement.line, best.column))
            self._last_row[best.column] = best.row
            self._row_of_line[claim.statement.line, best.grid] = best.row
        return best

    def _hits(self, claim: Claim, grid: Grid) -> Iterator[Hit]:
        for column in grid.columns:
            if not _match(claim, column, column.sorted):
                continue
            if _is_another_measure(claim, column) or self._names_another(claim, column, grid):
                continue
            for rows in self._row_choices(claim, grid, column):
                found = self._in_rows(claim, grid, column, rows)
                if not found:
                    continue
                value, row = found
                hit = Hit(claim, grid, column, rows, row, claim.amount.is_exactly(value))
                if self._is_supported(claim, hit):
                    yield hit
                    break

    def _names_another(self, claim: Claim, column: Column, grid: Grid) -> bool:
        """Whether the nearest words that name a column fit another better than this."""
        kind = claim.numeral.kind
        rivals = [each for each in grid.columns if each is not column and each.factors[kind]]
        if claim.unit and column.is_whole and claim.numeral.is_whole:
            rivals = [each for each in rivals if each.is_whole or each.terms <= claim.unit]
        if not rivals:
            return False
        line = claim.statement.line
        for distance, terms in enumerate(claim.column_terms()):
            own = terms & column.terms
            for rival in rivals:
                is_spent = distance > 1 and (line, rival) in self._stated
                if own < terms & rival.terms and not is_spent:
                    return True
            if own and (distance or all(own.isdisjoint(rival.terms) for rival in rivals)):
                break
        return False

    def _row_choices(self, claim: Claim, grid: Grid, column: Column) -> Iterator[Rows]:
        """The rows that are named. Then those of other dates, as for "120 in May, up from 100"."""
        rows = grid.rows(claim.names)
        if rows:
            yield rows
        dates = [part for part in PARTS if part in claim.names]
        if not dates or not all(claim.names[part].distance for part in dates):
            return
        is_second = bool(rows and (claim.statement.span, column, rows.by) in self._stated)
        if is_second or _EARLIER.search(claim.clause) or claim.amount.is_start_of_change:
            undated = {family: name for family, name in claim.names.items() if family not in dates}
            others = grid.rows(undated)
            if others:
                yield others

    def _in_rows(
        self, claim: Claim, grid: Grid, column: Column, rows: Rows
    ) -> tuple[float, int] | None:
        """Of equal values, the one in the row that is expected."""
        candidates = grid.among(rows, column)
        row = self._expected_row(claim, grid, column) if len(candidates) > 1 else None
        if row in column.values and (rows.named is None or row in rows.named):
            found = _match(claim, column, [row])
            if found:
                return found
        return _match(claim, column, candidates)

    def _expected_row(self, claim: Claim, grid: Grid, column: Column) -> int | None:
        """The row that its line is about already, or the next one of a list."""
        line = claim.statement.line
        if (line, grid) in self._row_of_line and (line, column) not in self._stated:
            return self._row_of_line[line, grid]
        if column in self._last_row:
            return self._last_row[column] + 1
        return 0 if claim.statement.is_listed else None

    def _is_supported(self, claim: Claim, hit: Hit) -> bool:
        """Whether more than the bare value speaks for this cell."""
        rows = hit.grid.among(hit.rows, hit.column)
        is_small = claim.numeral.is_whole and claim.amount.size < 100
        is_vague = claim.amount.size < 10 or not claim.unit
        if is_small and is_vague and not hit.is_exact and not hit.is_named:
            return False
        is_repeated = (claim.statement.span, hit.column, hit.row) in self._stated
        if is_repeated and hit.is_exact and _EARLIER.search(claim.clause):
            return False
        if len(rows) == 1:
            return True
        if is_repeated and hit.rows.by:
            return not hit.is_exact
        value_of = hit.column.values
        is_extreme = value_of[hit.row] in (value_of[rows[0]], value_of[rows[-1]])
        is_expected = hit.row == self._expected_row(claim, hit.grid, hit.column)
        if (
            is_extreme
            and (hit.is_named or hit.rows.by or not is_small)
            and _EXTREME.search(claim.lead)
        ):
            return True
        # A total or an average is not the value of one row among several.
        is_whole = _WHOLE.search(claim.clause) and "average" not in hit.column.terms
        if is_whole and hit.grid.rows_of and not (is_expected and claim.statement.is_listed):
            return False
        is_one_of_few = len(rows) <= _FEW_ROWS and (hit.rows.by or not hit.grid.rows_of)
        if is_expected or is_one_of_few:
            return True
        return not is_small and not _is_common(claim, hit, rows)

    def _is_another_reads(self, claim: Claim, hit: Hit) -> bool:
        """As with "North took X", where North has a row in another table but none in this."""
        for family, name in claim.names.items():
            is_known = family in hit.grid.rows_of or len(hit.grid.throughout.get(family, ())) == 1
            if is_known or not name.keys:
                continue
            homes = [
                each for each in self._grids if name.keys <= each.rows_of.get(family, {}).keys()
            ]
            if homes and hit.grid.size > 1 and not hit.rows.by and name.is_near:
                return True
            is_own = name.distance == 0 or (name.is_near and bool(claim.statement.captions))
            is_whole = _WHOLE.search(claim.clause)
            if is_own and not is_whole and len(name.keys) == 1:
                rivals = [c for each in homes if family in each.varied for c in each.columns]
                if any(self._is_meant(claim, rival, hit.column) for rival in rivals):
                    return True
        return False

    def _is_meant(self, claim: Claim, rival: Column, column: Column) -> bool:
        is_alike = rival.terms == column.terms or claim.unit & rival.terms
        return bool(rival.terms and is_alike) and (claim.statement.line, rival) not in self._stated


def _match(claim: Claim, column: Column, rows: Sorted) -> tuple[float, int] | None:
    """The nearest value, as the figure writes it, and its row."""
    amount = claim.amount
    for factor in column.factors[claim.numeral.kind]:
        for sign in amount.signs:
            for row in column.beside(rows, sign * amount.size / factor):
                value = column.values[row] * factor
                if amount.is_true_of(value, sign, is_change=column.is_change):
                    return value, row
    return None


def _is_common(claim: Claim, hit: Hit, rows: Sorted) -> bool:
    """Whether a figure of this size and precision would often meet a value by accident."""
    value = hit.column.values[hit.row]
    amount = claim.amount
    neighbours = hit.column.count_between(rows, *sorted([value / 2, value * 2]))
    low, high = amount.bounds
    width = max(high - low, 1 if hit.column.is_whole else 0)
    return not amount.size or neighbours * width > _CHANCE * amount.size


def _is_another_measure(claim: Claim, column: Column) -> bool:
    """As "12 customers" for a column of orders, or "profit of $12" for one of revenue."""
    is_count = claim.unit & COUNTS and claim.numeral.is_whole
    if is_count and not (column.is_whole or claim.amount.is_hedged or _WHOLE.search(claim.lead)):
        return True
    if not column.is_understood:
        return False
    if claim.unit & _MEASURES:
        is_other = column.terms & _MEASURES and column.terms.isdisjoint(claim.unit)
    else:
        is_other = claim.numeral.kind == "money" and column.terms & MONEY and claim.terms & MONEY
    return bool(is_other) and claim.terms.isdisjoint(column.terms - claim.unit)


def _merit(hit: Hit) -> tuple[bool, bool, bool]:
    return hit.is_exact, bool(hit.rows.by), hit.is_named
