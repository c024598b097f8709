"""A table that was read, indexed by the names of its rows and by the values of its columns."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from frontdesk.core.reads import Cell, Format, SliceRead, TableData
from frontdesk.slices.figures.arguments import named_values, period
from frontdesk.slices.figures.columns import Column, Sorted
from frontdesk.slices.figures.dates import PARTS, Parts, month_parts, stored_parts
from frontdesk.slices.figures.labels import LONGEST_LABEL, Labels
from frontdesk.slices.figures.naming import Name
from frontdesk.slices.figures.terms import name_keys, name_terms, name_words
from frontdesk.slices.figures.words import WORD

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?")
_WORDS_IN_A_NAME = 3
_MOST_COLUMNS = 200
_AMOUNT = re.compile(r"[$€£%]|\A[\d\s.,'-]*[.,'][\d\s]*\Z")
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
        self.rows_of: dict[str, dict[Hashable, list[int]]] = {}
        """By family and name. Of a long column, it has only the names that may be mentioned."""
        self.varied: set[str] = set()
        """The families of which it has more than one name."""
        self.throughout: dict[str, set[Hashable]] = {}
        """By family, the names that the read was narrowed to."""
        self.subjects = name_terms(read.id) | name_terms(read.label)
        """What its rows are: orders, say."""
        self._labels = labels
        self._rows = table.rows
        self._texts: dict[int, set[str]] = {}
        self._selected: dict[Hashable, frozenset[int]] = {}
        self._sorted: dict[Hashable, Sorted] = {}
        formats = table.formats or [None] * len(table.columns)
        for index, name in enumerate(table.columns[:_MOST_COLUMNS]):
            self._add(index, name, formats[index], [row[index] for row in table.rows])
        self.varied.update(part for part in PARTS if len(self.rows_of.get(part, ())) > 1)
        self._narrow(arguments)

    def texts(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[int, int, str]]:
        """The row, the column and the text of each wanted cell of prose."""
        for index, texts in self._texts.items():
            wanted = {text for text in texts if is_wanted(text) and _is_prose(text)}
            for row, cells in enumerate(self._rows if wanted else ()):
                if cells[index] in wanted:
                    yield row, index, str(cells[index])

    def rows(self, names: Mapping[str, Name]) -> Rows | None:
        """None if the figure is said of something that this table has no row for."""
        rows = Rows()
        nearest_first = list(names.items())
        if len(names) > 1:
            nearest_first.sort(key=lambda each: (each[1].distance, each[0] in PARTS))
        for family, name in nearest_first:
            if not name.keys:
                continue
            if family not in self.rows_of:
                covered = self.throughout.get(family)
                if covered and covered.isdisjoint(name.keys) and (name.is_near or not rows.by):
                    return None
                continue
            present = frozenset(filter(self.rows_of[family].__contains__, name.keys))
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
        if len(rows.named) == 1:
            return list(filter(column.values.__contains__, rows.named))
        key = (rows.by, column.index)
        if key not in self._sorted:
            with_a_value = sorted(column.values.keys() & rows.named)
            self._sorted[key] = sorted(with_a_value, key=column.values.__getitem__)
        return self._sorted[key]

    def _narrowed(self, rows: Rows, family: str, keys: frozenset[Hashable]) -> Rows:
        by = rows.by | {(family, keys)}
        if by not in self._selected:
            selected = frozenset().union(*[self.rows_of[family][key] for key in keys])
            self._selected[by] = selected if rows.named is None else selected & rows.named
        return Rows(self._selected[by], by)

    def _add(self, index: int, name: str, format: Format | None, cells: Sequence[Cell]) -> None:
        keys = name_keys(name)
        self._labels.column_words.update(keys)
        spelled = {cell for cell in cells if isinstance(cell, str)}
        texts = {text for text in spelled if not _NUMBER.fullmatch(text)}
        numbers = {
            row: float(cell)
            for row, cell in enumerate(cells)
            if cell is not None and cell not in texts and not isinstance(cell, bool)
        }
        named = {row: str(cell) for row, cell in enumerate(cells) if cell in texts} if texts else {}
        part = _date_part(name, numbers)
        if part:
            for row, number in numbers.items():
                value = int(number)
                self._date([row], month_parts(value) if part == "month" else {part: value})
        elif numbers and (format == "id" or _is_id(name, keys, numbers)):
            named |= {row: str(cells[row]).removesuffix(".0") for row in numbers}
        elif numbers:
            self.columns.append(Column(index, name, format, numbers))
        self._texts[index] = texts
        if named:
            # So that "order 77" names a row of the orders.
            self._add_names(f"{self.read.label} id" if keys == ("id",) else name, named, texts)

    def _add_names(self, column: str, named: dict[int, str], texts: set[str]) -> None:
        """`named` has each row's text or id. Only `texts` can be dates or amounts."""
        self.subjects |= name_terms(column)
        dates = {text: stored_parts(text) or {} for text in filter(stored_parts, texts)}
        no_labels = {text for text in texts if text in dates or not _is_label(text)}
        spellings = [text for text in dict.fromkeys(named.values()) if text not in no_labels]
        family, labels = self._labels.add(column, spellings)
        if len(spellings) > 1:
            self.varied.add(family)
        rows_of = self.rows_of.setdefault(family, {}) if spellings else {}
        dated: dict[str, list[int]] = {text: [] for text in dates}
        for row, text in named.items():
            if text in labels:
                rows_of.setdefault(labels[text], []).append(row)
            elif text in dated:
                dated[text].append(row)
        for text, rows in dated.items():
            self._date(rows, dates[text])

    def _date(self, rows: list[int], parts: Parts) -> None:
        for part, value in parts.items():
            self.rows_of.setdefault(part, {}).setdefault(value, []).extend(rows)

    def _narrow(self, arguments: Mapping[str, Any]) -> None:
        for part, values in period(arguments).items():
            self.throughout[part] = set(values)
        for name, spellings in named_values(arguments):
            if all(_is_label(each) and not stored_parts(each) for each in spellings):
                family, labels = self._labels.add(name, spellings)
                self.throughout.setdefault(family, set()).update(labels.values())


def _is_label(text: str) -> bool:
    return len(text) <= LONGEST_LABEL and not _AMOUNT.search(text)


def _is_prose(text: str) -> bool:
    """It is no number, date or short name."""
    is_short = _is_label(text) and len(WORD.findall(text)) <= _WORDS_IN_A_NAME
    is_a_name = is_short and text[0].isalpha()
    return not (is_a_name or _NUMBER.fullmatch(text) or stored_parts(text))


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
