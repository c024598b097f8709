"""A document, cut into passages that each make sense alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PASSAGE_CHARS = 1_200
_HEADING_CHARS = 200
_MARK = re.compile(
    r"^(?:(?P<page>\f)|(?P<fence>```|~~~)|#{1,6}[ \t]++(?P<hashed>\S.*+)"
    r"|(?P<underlined>[^\s=-].{0,200}+)\n(?:={3,300}+|-{3,300}+)[ \t]*+$)",
    re.MULTILINE,
)
_BLANK_LINE = re.compile(r"\n\r?\n")
_SPACE = re.compile("[ \n]")
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_NOT_IN_ANCHOR = re.compile(r"[^\w -]")
_STRETCH_CHARS = 100_000


class Part(NamedTuple):
    heading: str
    page: int | None
    text: str


def split(text: str) -> Iterator[Part]:
    """By Markdown's headings, then by paragraphs. A form feed starts a page."""
    page = 1 if "\f" in text else None
    heading = ""
    in_code = False
    for stretch in _stretches(text):
        start = 0
        for mark in _MARK.finditer(stretch):
            if mark["fence"]:
                in_code = not in_code
            elif mark["page"] or not in_code:
                yield from _parts(heading, page, stretch[start : mark.start()])
                start = mark.start()
                if mark["page"]:
                    page = (page or 0) + 1
                else:
                    heading = (mark["hashed"] or mark["underlined"])[:_HEADING_CHARS].rstrip("# \t")
        yield from _parts(heading, page, stretch[start:])


def anchor(heading: str) -> str:
    """As GitHub and most Markdown sites name a heading."""
    return _NOT_IN_ANCHOR.sub("", heading.lower()).replace(" ", "-")


def _stretches(text: str) -> Iterator[str]:
    """With plain line ends. They are short, since each step on a text holds the GIL."""
    start = 0
    while start < len(text):
        end = start + 2 * _STRETCH_CHARS
        if end < len(text):
            second_half = (start + _STRETCH_CHARS, end)
            gap = _BLANK_LINE.search(text, *second_half) or _SPACE.search(text, *second_half)
            end = gap.end() if gap else end
        yield text[start:end].replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n\f\n")
        start = end


def _parts(heading: str, page: int | None, text: str) -> Iterator[Part]:
    start = 0
    while start < len(text):
        cut = len(text) if len(text) - start <= PASSAGE_CHARS else _last_break(text, start)
        piece = text[start:cut].strip()
        if piece:
            yield Part(heading, page, piece)
        start = cut


def _last_break(text: str, start: int) -> int:
    for gap in _BREAKS:
        found = text.rfind(gap, start + PASSAGE_CHARS // 3, start + PASSAGE_CHARS)
        if found >= 0:
            return found + len(gap)
    return start + PASSAGE_CHARS
