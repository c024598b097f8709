"""The values in an Excel file, as it was saved. All of this blocks."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL

NO_RESULT = "[a formula that was saved without its result]"
# A program that cannot calculate saves nothing or 0 for a formula, and asks Excel to do it.
_ASKS_TO_CALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[object]]]]:
    """Each sheet's title and rows. A formula gives the value that was saved with it."""
    formulas = _Formulas(data)
    for sheet in load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets:
        yield sheet.title, _values(sheet, formulas)


def _values(sheet: Any, formulas: _Formulas) -> Iterator[list[object]]:
    for row in _rows(sheet):
        yield [NO_RESULT if formulas.lacks_result(cell) else cell.value for cell in row]


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs save wrong ones.
    yield from sheet.iter_rows()


class _Formulas:
    """openpyxl reads either formulas or their results. This reads formulas only as far as asked."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._book: Any = None
        self._sheet: Any = None
        self._rows: Iterator[Any] = iter(())
        self._row: Any = ()
        self._row_number = 0
        with ZipFile(BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.endswith("workbook.xml")]
            is_pending = any(_ASKS_TO_CALCULATE.search(archive.read(name)) for name in names)
        self._no_results = (None, 0) if is_pending else (None,)

    def lacks_result(self, cell: Any) -> bool:
        """Cells must be asked about in their order."""
        if cell is EMPTY_CELL or cell.data_type != "n" or cell.value not in self._no_results:
            return False
        if cell.parent is not self._sheet:
            self._book = self._book or load_workbook(BytesIO(self._data), read_only=True)
            self._sheet = cell.parent
            self._rows = _rows(self._book[cell.parent.title])
            self._row_number = 0
        while self._row_number < cell.row:
            self._row = next(self._rows)
            self._row_number += 1
        return bool(self._row[cell.column - 1].data_type == "f")
