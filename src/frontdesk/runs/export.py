"""A whole conversation as one file, in flat memory."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Literal, NamedTuple

from pydantic_core import to_json

from frontdesk.core import markdown, table_json
from frontdesk.core.limits import MIB
from frontdesk.core.messages import Message

Format = Literal["markdown", "json"]
_HELD_BYTES = 4 * MIB
_PIECE_BYTES = MIB // 4


class Page(NamedTuple):
    messages: Sequence[Message]
    """Oldest first."""
    older: str | None
    """What asks for the page before this one."""


@dataclass(frozen=True, slots=True)
class Transcript:
    title: str
    page: Callable[[str | None], Awaitable[Page]]
    """With None, the newest."""


async def write(transcript: Transcript, format: Format) -> Iterator[bytes]:
    """Reads all of it before it gives a byte, so a fault is an error and never half a file."""
    spool = SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115 - `_replay` closes it.
    spans: list[range] = []
    seen: set[str] = set()
    try:
        before = None
        while True:
            page = await transcript.page(before)
            unseen = [message for message in page.messages if message.id not in seen]
            seen.update(message.id for message in unseen)
            spans += await asyncio.to_thread(_spool, spool, unseen[::-1], format)
            before = page.older
            if before is None:
                return _replay(spool, spans[::-1], transcript.title, format)
    except BaseException:
        spool.close()
        raise


def _spool(spool: IO[bytes], messages: Sequence[Message], format: Format) -> list[range]:
    spans = []
    for message in messages:
        start = spool.tell()
        spool.write(_section(message, format))
        spans.append(range(start, spool.tell()))
    return spans


def _section(message: Message, format: Format) -> bytes:
    if format == "json":
        return b"\n    " + table_json.dump(message)
    return markdown.section(message).encode()


def _replay(spool: IO[bytes], spans: list[range], title: str, format: Format) -> Iterator[bytes]:
    as_json = format == "json"
    opening = b'{\n  "title": %b,\n  "messages": [' % to_json(title)
    piece = bytearray(opening if as_json else markdown.title(title).encode())
    with spool:
        for index, span in enumerate(spans):
            if as_json and index:
                piece += b","
            spool.seek(span.start)
            piece += spool.read(len(span))
            if len(piece) >= _PIECE_BYTES:
                yield bytes(piece)
                piece.clear()
    if as_json:
        piece += b"\n  ]\n}\n"
    yield bytes(piece)
