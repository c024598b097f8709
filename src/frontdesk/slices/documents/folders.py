"""The documents in a folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BufferedReader
from pathlib import Path

from frontdesk.core.file_text import Unreadable, read_text
from frontdesk.core.limits import MIB, SECRET_CHARS
from frontdesk.slices.cells import storable
from frontdesk.slices.documents.html import html_as_text
from frontdesk.slices.documents.index import Source

_HTML = {".html", ".htm", ".xhtml"}
_PLAIN = {".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org", ".csv", ".tsv"}
_READ = _HTML | _PLAIN | {".pdf", ".docx", ".xlsx"}
# People would expect these to be searched, so it is said that they are not.
_NOT_READ = {".doc", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp", ".epub", ".xls", ".ods"}
_LISTED = (*_READ, *_NOT_READ)
_BLOCK_BYTES = 2 * MIB


def listing(source: Path) -> Iterator[Source]:
    """No hidden file, no lock file of an office program, and no link that leads outside."""
    real = source.resolve(strict=True)
    if real.is_file():
        yield _source(str(real), source.name)
    else:
        yield from _within(real, str(real), "")


def _within(root: Path, folder: str, prefix: str) -> Iterator[Source]:
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith((".", "~$")):
            continue
        # It may have been removed just now, be closed to this process, or link to itself.
        with suppress(OSError):
            if entry.is_dir(follow_symlinks=False):
                yield from _within(root, entry.path, f"{prefix}{entry.name}/")
            elif _is_document(entry, root):
                yield _source(entry.path, prefix + entry.name)


def _is_document(entry: os.DirEntry[str], root: Path) -> bool:
    if not entry.name.lower().endswith(_LISTED) or not entry.is_file():
        return False
    return not entry.is_symlink() or Path(entry.path).resolve().is_relative_to(root)


def _source(file: str, path: str) -> Source:
    status = os.stat(file)  # noqa: PTH116 (a Path for each file would slow every search)
    version = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    path = storable(path)
    return Source(path, path, None, version, partial(_texts, file, path))


def _texts(file: str, name: str) -> list[str]:
    suffix = Path(name).suffix.lower()
    if suffix in _NOT_READ:
        raise Unreadable(f"{name} is of a kind that is not read. Save it as PDF, DOCX or XLSX.")
    try:
        with Path(file).open("rb") as opened:
            blocks = _blocks(opened) if suffix in _PLAIN else [opened.read()]
            texts = [read_text(name, block) for block in blocks]
    except OSError as error:
        raise Unreadable(f"{name} cannot be opened: {error.strerror}.") from None
    if suffix == ".pdf" and not texts[0].strip():
        raise Unreadable(f"{name} has no text. It may be a scan.")
    return [html_as_text(texts[0])] if suffix in _HTML else texts


def _blocks(file: BufferedReader) -> Iterator[bytes]:
    """Whole lines, a few megabytes at a time, since decoding holds the GIL."""
    block = bytearray(file.read(_BLOCK_BYTES))
    if b"\0" in block:  # In UTF-16 a line does not end with the byte of a line feed.
        block += file.read()
    while block:
        block += file.readline()
        # Only a whole private key is masked.
        while b"-----BEGIN " in block[-SECRET_CHARS:] and file.peek():
            block += file.read(SECRET_CHARS) + file.readline()
        yield bytes(block)
        block = bytearray(file.read(_BLOCK_BYTES))
