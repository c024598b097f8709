"""The text in a file, as people save it. All of this blocks, so call it in a thread."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from io import BytesIO, StringIO
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZipFile

from frontdesk.core.limits import MIB

_MOST_CELLS = 20_000_000
_MOST_UNPACKED = 200 * MIB
# One code page only: beside any other, a file of numbers with a few accents is often misread.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# No Western text looks like this, and nearly all of another script does when it is read as such.
_GARBLED = re.compile(r"([^\x00-\x7f\xa0])(?!\1)[^\x00-\x7f\xa0]{3}|ƒ.ƒ")
_OLD_FORMATS = {".xls": "XLSX", ".ods": "XLSX", ".doc": "DOCX", ".odt": "DOCX"}


class Unreadable(ValueError):
    """The message is a sentence that names the file and the cause."""


def read_text(name: str, data: bytes) -> str:
    """The text of a PDF, a Word or Excel file, or a text file in Unicode or Windows-1252.

    A form feed ends each page of a PDF, headings are Markdown's, and tables are CSV.
    """
    read = _reader(name, data)
    if read is None:
        return plain_text(name, data)
    try:
        return _joined(name, read(data))
    except Unreadable:
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        problem = f"{name} cannot be read. It may be damaged, or protected by a password."
        raise Unreadable(problem) from error


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def is_office(name: str) -> bool:
    return _suffix(name) in (".docx", ".xlsx", ".xlsm")


def plain_text(name: str, data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        newer = _OLD_FORMATS.get(_suffix(name))
        fix = f"Save it as {newer}." if newer else "Text, PDF, DOCX and XLSX files can be."
        raise Unreadable(f"{name} is not a kind of file that can be read. {fix}")
    unknown = Unreadable(f"The encoding of {name} is not known. Save it as UTF-8.")
    try:
        text = data.decode(found["encoding"])
    except UnicodeDecodeError:
        raise unknown from None
    if codecs.lookup(found["encoding"]).name == "cp1252" and _GARBLED.search(text):
        raise unknown
    return text


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _reader(name: str, data: bytes) -> Callable[[bytes], Iterable[str]] | None:
    if is_pdf(data) or _suffix(name) == ".pdf":
        return _pages
    if is_office(name):
        return _paragraphs if _suffix(name) == ".docx" else _sheets
    return None


def _joined(name: str, pieces: Iterable[str]) -> str:
    text = StringIO()
    try:
        for piece in pieces:
            text.write(piece)
            if text.tell() > _MOST_UNPACKED:
                raise OverflowError
    except OverflowError:
        raise Unreadable(f"{name} holds too much to read. Send a part of it.") from None
    return text.getvalue().lstrip("\n").rstrip()


def _unpackable(data: bytes) -> BytesIO:
    with ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED:
            raise OverflowError
    return BytesIO(data)


def _pages(data: bytes) -> Iterator[str]:
    from pypdf import PdfReader

    for page in PdfReader(BytesIO(data)).pages:
        yield page.extract_text() + "\n\f"


def _paragraphs(data: bytes) -> Iterator[str]:
    from docx import Document

    yield from _blocks(Document(_unpackable(data)))


def _blocks(container: Any) -> Iterator[str]:
    from docx.table import Table

    for block in container.iter_inner_content():
        if isinstance(block, Table):
            for row in block.rows:
                yield _line("".join(_blocks(cell)).strip() for cell in row.cells)
            yield "\n"
        else:
            # Paragraph.text leaves out tracked insertions and the text of form fields.
            runs = block._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]")
            yield _heading_mark(block._p.style) + "".join(run.text for run in runs) + "\n\n"


def _heading_mark(style_id: str | None) -> str:
    level = (style_id or "").removeprefix("Heading")
    return "#" * int(level) + " " if level in tuple("123456") else ""


def _sheets(data: bytes) -> Iterator[str]:
    """Each sheet as CSV. A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    cells = 0
    for sheet in load_workbook(_unpackable(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # Some programs save wrong ones.
        yield f"\n# Sheet: {sheet.title}\n"
        for row in sheet.iter_rows(values_only=True):
            cells += len(row) + 1
            if cells > _MOST_CELLS:
                raise OverflowError
            if any(value is not None for value in row):
                yield _line(map(_cell, row))


def _cell(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # As many digits as Excel shows.
    return "" if value is None else str(value)


def _line(cells: Iterable[str]) -> str:
    line = StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()
