"""A document, cut into passages that each make sense alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PASSAGE_CHARS = 1_200
_HEADING_CHARS = 200
_UNDERLINED = rf"([^\s=-].{{0,{_HEADING_CHARS}}}+)\n(?:={{3,300}}+|-{{3,300}}+)[ \t]*+$"
_MARK = re.compile(rf"^(?:#{{1,6}}[ \t]++(\S.*+)|(```|~~~)|{_UNDERLINED})", re.MULTILINE)
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_NOT_IN_ANCHOR = re.compile(r"[^\w -]")
_SCAN_CHARS = 200_000


class Part(NamedTuple):
    heading: str
    page: int | None
    text: str


def split(text: str) -> Iterator[Part]:
    """By Markdown's headings, then by paragraphs. A form feed starts a page."""
    pages = text.replace("\r\n", "\n").replace("\r", "\n").split("\f")
    heading = ""
    for number, page in enumerate(pages, start=1):
        start = 0
        for end, next_heading in (*_headings(page), (len(page), None)):
            for piece in _pieces(page, start, end):
                yield Part(heading, number if len(pages) > 1 else None, piece)
            start = end
            heading = next_heading or heading


def anchor(heading: str) -> str:
    """As GitHub and most Markdown sites name a heading."""
    return _NOT_IN_ANCHOR.sub("", heading.lower()).replace(" ", "-")


def _headings(text: str) -> Iterator[tuple[int, str]]:
    in_code = False
    start = 0
    while start < len(text):
        # In stretches, since a search holds the GIL.
        end = text.find("\n\n", start + _SCAN_CHARS, start + 2 * _SCAN_CHARS)
        end = end if end > 0 else min(len(text), start + 2 * _SCAN_CHARS)
        for mark in _MARK.finditer(text, start, end):
            if mark[2]:
                in_code = not in_code
            elif not in_code:
                yield mark.start(), (mark[1] or mark[3])[:_HEADING_CHARS].rstrip("# \t")
        start = end


def _pieces(text: str, start: int, end: int) -> Iterator[str]:
    while start < end:
        cut = end if end - start <= PASSAGE_CHARS else _last_break(text, start)
        piece = text[start:cut].strip()
        if piece:
            yield piece
        start = cut


def _last_break(text: str, start: int) -> int:
    for gap in _BREAKS:
        found = text.rfind(gap, start + PASSAGE_CHARS // 3, start + PASSAGE_CHARS)
        if found >= 0:
            return found + len(gap)
    return start + PASSAGE_CHARS
