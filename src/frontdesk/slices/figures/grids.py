"""A table that was read, indexed by the names of its rows and by the values of its columns."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from frontdesk.core.reads import Cell, Format, SliceRead, TableData
from frontdesk.slices.figures.arguments import named_values, period
from frontdesk.slices.figures.columns import Column, Sorted
from frontdesk.slices.figures.dates import PARTS, Parts, month_parts, stored_parts
from frontdesk.slices.figures.labels import LONGEST_LABEL, Labels
from frontdesk.slices.figures.naming import Name
from frontdesk.slices.figures.terms import name_keys, name_words, terms_of

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?")
_DIGIT = re.compile(r"\d")
_WORDS_IN_A_NAME = 3
_MOST_COLUMNS = 200
_AMOUNT = re.compile(r"[$€£%]")
_ID_ENDINGS = frozenset(["id", "no", "nr", "number", "code", "zip", "postcode", "sku", "plz"])
_NUMBERED = frozenset(["week", "kw", "woche", "semana"])
_DATE_NUMBERS = {
    "year": ("year jahr ano anio annee yr fy", range(1900, 2101)),
    "month": ("month monat mes mois", range(1, 13)),
    "quarter": ("quarter quartal trimestre", range(1, 5)),
    "hour": ("hour stunde hora heure", range(24)),
}
_OF_A_MEASURE = frozenset(["this", "last", "per", "prev", "previous", "next", "avg", "of"])


class Rows(NamedTuple):
    """The rows that fit what a figure is said of. With no `named`, all do."""

    named: frozenset[int] | None = None
    by: frozenset[tuple[str, frozenset[Hashable]]] = frozenset()


class Grid:
    def __init__(
        self, read: SliceRead, table: TableData, arguments: Mapping[str, Any], labels: Labels
    ) -> None:
        self.read = read
        self.size = len(table.rows)
        self.columns: list[Column] = []
        self.texts: list[tuple[int, int, str]] = []
        """The row, the column and the text of each cell of text that has a digit."""
        self.rows_of: dict[str, dict[Hashable, set[int]]] = defaultdict(lambda: defaultdict(set))
        self.throughout: dict[str, set[Hashable]] = {}
        """By family, the names that the read was narrowed to."""
        self.subjects = terms_of(name_keys(f"{read.id} {read.label}"))
        """What its rows are: orders, say."""
        self._labels = labels
        self._selected: dict[Hashable, frozenset[int]] = {}
        self._sorted: dict[Hashable, Sorted] = {}
        formats = table.formats or [None] * len(table.columns)
        for index, (name, format) in enumerate(
            zip(table.columns[:_MOST_COLUMNS], formats, strict=False)
        ):
            cells = {place: row[index] for place, row in enumerate(table.rows)}
            self._add(index, name, format, cells)
        self._narrow(arguments)

    def rows(self, names: Mapping[str, Name]) -> Rows | None:
        """None if the figure is said of something that this table has no row for."""
        rows = Rows()
        nearest_first = sorted(names.items(), key=lambda each: (each[1].distance, each[0] in PARTS))
        for family, name in nearest_first:
            if not name.keys:
                continue
            if family not in self.rows_of:
                covered = self.throughout.get(family)
                if covered and covered.isdisjoint(name.keys) and (name.is_near or not rows.by):
                    return None
                continue
            present = frozenset(key for key in name.keys if key in self.rows_of[family])
            narrower = self._narrowed(rows, family, present)
            if narrower.named:
                rows = narrower
            elif not rows.by or (name.distance == 0 and family not in PARTS[1:]):
                # Else it gives way: a day beside a row's own name is as likely to be today.
                return None
        return rows

    def among(self, rows: Rows, column: Column) -> Sorted:
        if rows.named is None:
            return column.sorted
        key = (rows.by, column.index)
        if key not in self._sorted:
            values = column.values
            self._sorted[key] = sorted((values[row], row) for row in rows.named if row in values)
        return self._sorted[key]

    def _narrowed(self, rows: Rows, family: str, keys: frozenset[Hashable]) -> Rows:
        by = rows.by | {(family, keys)}
        if by not in self._selected:
            each = [self.rows_of[family][key] for key in keys]
            if rows.named is not None:
                each = [named & rows.named for named in each]
            self._selected[by] = frozenset().union(*each)
        return Rows(self._selected[by], by)

    def _add(self, index: int, name: str, format: Format | None, cells: dict[int, Cell]) -> None:
        keys = name_keys(name)
        self._labels.column_words.update(keys)
        numbers = {row: float(cell or 0) for row, cell in cells.items() if _is_number(cell)}
        texts = {
            row: cell for row, cell in cells.items() if isinstance(cell, str) and row not in numbers
        }
        part = _date_part(name, numbers)
        if part:
            for row, number in numbers.items():
                value = int(number)
                self._date(row, month_parts(value) if part == "month" else {part: value})
        elif numbers and (format == "id" or _is_id(name, keys, numbers)):
            texts |= {row: str(cells[row]).removesuffix(".0") for row in numbers}
        elif numbers:
            self.columns.append(Column(index, name, format, numbers))
        if texts:
            self._add_texts(index, name, texts, ids=numbers)

    def _add_texts(
        self, index: int, name: str, texts: dict[int, str], ids: Mapping[int, float]
    ) -> None:
        self.subjects |= terms_of(name_keys(name))
        dates = {text: stored_parts(text) for text in set(texts.values())}
        spellings = [text for text, parts in dates.items() if not parts and _is_label(text)]
        family, labels = self._labels.add(name, spellings)
        for row, text in texts.items():
            parts = dates[text]
            if parts:
                self._date(row, parts)
                continue
            if labels.get(text):
                self.rows_of[family][labels[text]].add(row)
            is_a_name = 0 < len(labels.get(text, ())) <= _WORDS_IN_A_NAME and text[0].isalpha()
            if row not in ids and not is_a_name and _DIGIT.search(text):
                self.texts.append((row, index, text))

    def _date(self, row: int, parts: Parts) -> None:
        for part, value in parts.items():
            self.rows_of[part][value].add(row)

    def _narrow(self, arguments: Mapping[str, Any]) -> None:
        for part, values in period(arguments).items():
            self.throughout[part] = set(values)
        for name, spellings in named_values(arguments):
            if all(_is_label(each) and not stored_parts(each) for each in spellings):
                family, labels = self._labels.add(name, spellings)
                self.throughout.setdefault(family, set()).update(labels.values())


def _is_number(cell: Cell) -> bool:
    if isinstance(cell, str):
        return bool(_NUMBER.fullmatch(cell))
    return cell is not None and not isinstance(cell, bool)


def _is_label(text: str) -> bool:
    is_amount = _AMOUNT.search(text) or re.fullmatch(r"[\d\s.,'-]*[.,'][\d\s]*", text)
    return len(text) <= LONGEST_LABEL and not is_amount


def _is_id(name: str, keys: tuple[str, ...], numbers: Mapping[int, float]) -> bool:
    is_named_so = keys and (keys[-1] in _ID_ENDINGS or name.lower() in _NUMBERED)
    return bool(is_named_so) and all(number.is_integer() for number in numbers.values())


def _date_part(name: str, numbers: Mapping[int, float]) -> str | None:
    """A column `month` names its rows. One called `months` or `per_month` measures them."""
    words = name_words(name)
    if not numbers or not 0 < len(words) <= 2 or not _OF_A_MEASURE.isdisjoint(words):
        return None
    for part, (names, values) in _DATE_NUMBERS.items():
        if words[-1] in names.split() and all(number in values for number in numbers.values()):
            return part
    return None
