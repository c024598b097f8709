"""The text in a file, as people save it. All of this blocks, so call it in a thread."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, time
from io import BytesIO, StringIO
from itertools import islice
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZipFile

lazy import chardet
lazy from docx import Document
lazy from docx.table import Table
lazy from pypdf import PdfReader

from frontdesk.core.limits import MIB
lazy from frontdesk.core.sheets import sheets

_MOST_CELLS = 20_000_000
_MOST_UNPACKED = 200 * MIB
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ALPHABETS = (
    "cp874",
    "cp1250",
    "cp1251",
    "cp1252",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
)
_EAST_ASIAN = ("cp932", "cp949", "gb18030", "big5hkscs")
_WESTERN = "cp1252"
# A few accents fit several code pages about as well. This near to the best, it is Western.
_NEAR_TIE = 0.015
_SAMPLE_LINES = 500
_PIECE_BYTES = MIB
# Word saves a text box twice, once as a fallback for its older versions.
_SHOWN_RUNS = (
    ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
)
_OLD_FORMATS = {".xls": "XLSX", ".ods": "XLSX", ".doc": "DOCX", ".odt": "DOCX"}


class Unreadable(ValueError):
    """The message is a sentence that names the file and the cause."""


def read_text(name: str, data: bytes) -> str:
    """The text of a PDF, a Word or Excel file, or text in Unicode or a Windows code page.

    A form feed ends each page of a PDF, headings are Markdown's, and tables are CSV.
    """
    text = "".join(pieces_of(name, data))
    return text.lstrip("\n").rstrip() if _reader(name, data) else text


def pieces_of(name: str, data: bytes) -> Iterator[str]:
    """The same text in pieces, since each step on a long one holds up every other thread."""
    read = _reader(name, data)
    if read is None:
        yield from _decoded(name, data)
        return
    chars = 0
    try:
        for piece in read(data):
            chars += len(piece)
            if chars > _MOST_UNPACKED:
                raise OverflowError
            yield piece
    except OverflowError:
        raise Unreadable(f"{name} holds too much to read. Send a part of it.") from None
    except Exception as error:  # Each library has errors of its own for a damaged file.
        problem = f"{name} cannot be read. It may be damaged, or protected by a password."
        raise Unreadable(problem) from error


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def is_office(name: str) -> bool:
    return _suffix(name) in (".docx", ".xlsx", ".xlsm")


def plain_text(name: str, data: bytes) -> str:
    return "".join(_decoded(name, data))


def _decoded(name: str, data: bytes) -> Iterator[str]:
    encoding = _encoding(data)
    if encoding is None:
        newer = _OLD_FORMATS.get(_suffix(name))
        fix = f"Save it as {newer}." if newer else "Text, PDF, DOCX and XLSX files can be."
        raise Unreadable(f"{name} is not a kind of file that can be read. {fix}")
    pieces = (data[start : start + _PIECE_BYTES] for start in range(0, len(data), _PIECE_BYTES))
    try:
        yield from codecs.iterdecode(pieces, encoding)
    except UnicodeDecodeError:
        raise Unreadable(f"The encoding of {name} is not known. Save it as UTF-8.") from None


def _encoding(data: bytes) -> str | None:
    """None if it is no text."""
    # Rows of plain ASCII tell nothing, and many of them drown the few that do.
    lines = BytesIO(data)
    heading = lines.readline()
    telling = (line for line in lines if 0 in line or not line.isascii())
    sample = b"".join([heading, *islice(telling, _SAMPLE_LINES)])
    found = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample) or 1,
        compat_names=False,
        include_encodings=_UNICODE + _ALPHABETS + _EAST_ASIAN,
    )
    least = found[0]["confidence"] - _NEAR_TIE
    likely = [each["encoding"] for each in found if each["confidence"] >= least]
    return _WESTERN if _WESTERN in likely else likely[0]


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _reader(name: str, data: bytes) -> Callable[[bytes], Iterable[str]] | None:
    if is_pdf(data) or _suffix(name) == ".pdf":
        return _pages
    if is_office(name):
        return _paragraphs if _suffix(name) == ".docx" else _sheets
    return None


def _check_unpacked_size(data: bytes) -> None:
    with ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED:
            raise OverflowError


def _pages(data: bytes) -> Iterator[str]:
    for page in PdfReader(BytesIO(data)).pages:
        yield page.extract_text() + "\n\f"


def _paragraphs(data: bytes) -> Iterator[str]:
    _check_unpacked_size(data)
    document = Document(BytesIO(data))
    # python-docx passes over what lies in a content control, as much of a form or template does.
    for content in document.element.xpath(".//w:sdtContent"):
        for child in list(content):
            content.getparent().addprevious(child)
    # A style's id is in the language of its author's Word. Its name is always English.
    names = {style.style_id: style.name for style in document.styles}
    yield from _blocks(document, names)


def _blocks(container: Any, style_names: Mapping[str, str]) -> Iterator[str]:
    for block in container.iter_inner_content():
        if isinstance(block, Table):
            for row in block.rows:
                yield _line("".join(_blocks(cell, style_names)).strip() for cell in row.cells)
            yield "\n"
        else:
            # Paragraph.text leaves out tracked insertions and the text of form fields.
            text = "".join(run.text for run in block._p.xpath(_SHOWN_RUNS))
            yield _heading_mark(style_names.get(block._p.style)) + text + "\n\n"


def _heading_mark(style_name: str | None) -> str:
    level = (style_name or "").removeprefix("Heading ")
    return "#" * int(level) + " " if level in tuple("123456") else ""


def _sheets(data: bytes) -> Iterator[str]:
    _check_unpacked_size(data)
    cells = 0
    for title, rows in sheets(data):
        yield f"\n# Sheet: {title}\n"
        for row in rows:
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
