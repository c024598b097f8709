"""The documents in a folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from frontdesk.core.file_text import Unreadable, pieces_of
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
_BLOCK_CHARS = MIB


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
        pieces = pieces_of(name, Path(file).read_bytes())
    except OSError as error:
        raise Unreadable(f"{name} cannot be opened: {error.strerror}.") from None
    texts = list(_blocks(html_as_text(pieces) if suffix in _HTML else pieces))
    if suffix == ".pdf" and not any(text.strip() for text in texts):
        raise Unreadable(f"{name} has no text. It may be a scan.")
    return texts


def _blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Whole lines, about a megabyte at a time, since each step on a text holds the GIL."""
    waiting: list[str] = []
    chars = 0
    for piece in pieces:
        waiting.append(piece)
        chars += len(piece)
        if chars < _BLOCK_CHARS or "\n" not in piece:
            continue
        text = "".join(waiting)
        end = text.rfind("\n") + 1
        # Only a whole private key is masked, so one that may be unfinished waits for the rest.
        key = text.rfind("-----BEGIN ", max(0, end - SECRET_CHARS))
        if key >= 0:
            end = text.rfind("\n", 0, key) + 1
        if end:
            yield text[:end]
        waiting = [text[end:]]
        chars = 0
    yield "".join(waiting).rstrip()
