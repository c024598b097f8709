"""The documents in a folder."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from frontdesk.core.file_text import Unreadable, read_text
from frontdesk.slices.cells import storable
from frontdesk.slices.documents.html import html_as_text
from frontdesk.slices.documents.index import Source

_HTML = {".html", ".htm", ".xhtml"}
_READ = _HTML | {".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org"}
_READ |= {".pdf", ".docx", ".csv", ".tsv", ".xlsx"}
# People would expect these to be searched, so it is said that they are not.
_NOT_READ = {".doc", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp", ".epub", ".xls", ".ods"}


def listing(source: Path) -> Iterator[Source]:
    """No hidden file, no lock file of an office program, and no link that leads outside."""
    real = source.resolve(strict=True)
    if real.is_file():
        yield _source(real, source.name)
        return
    for folder, folders, names in os.walk(real):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        inside = Path(folder).relative_to(real)
        for name in sorted(names):
            file = Path(folder, name)
            if name.startswith((".", "~$")) or file.suffix.lower() not in _READ | _NOT_READ:
                continue
            if file.is_symlink() and not Path(os.path.realpath(file)).is_relative_to(real):
                continue
            if file.is_file():
                yield _source(file, (inside / name).as_posix())


def _source(file: Path, path: str) -> Source:
    status = file.stat()
    version = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    path = storable(path)
    return Source(path, path, None, version, partial(_text, file, path))


def _text(file: Path, name: str) -> str:
    suffix = Path(name).suffix.lower()
    if suffix in _NOT_READ:
        raise Unreadable(f"{name} is of a kind that is not read. Save it as PDF, DOCX or XLSX.")
    try:
        text = read_text(name, file.read_bytes())
    except OSError as error:
        raise Unreadable(f"{name} cannot be opened: {error.strerror}.") from None
    if suffix == ".pdf" and not text.strip():
        raise Unreadable(f"{name} has no text. It may be a scan.")
    return html_as_text(text) if suffix in _HTML else text
