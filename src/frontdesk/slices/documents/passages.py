"""A document, cut into passages that each make sense alone."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

PASSAGE_CHARS = 1_200
_MARK = re.compile(
    r"^(?:(?P<page>\f)|(?P<fence>```|~~~)|#{1,6}[ \t]++(?P<hashed>\S.{0,200}+)$"
    r"|(?P<underlined>[^\s=-].{0,200}+)\n(?:={3,300}+|-{3,300}+)[ \t]*+$)",
    re.MULTILINE,
)
_CLOSING_MARKS = re.compile(r" #+ *$")
_FRONT_MATTER = re.compile(r"---\r?\n\w+:.{0,5000}?\n---\r?\n", re.DOTALL)
_TITLE = re.compile(r"^title:(.{1,200})", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\r?\n")
_SPACE = re.compile("[ \n]")
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_OWN_ANCHOR = re.compile(r" ?\{#([^\s{}]+)\}$")
_MARKUP = re.compile(r"\[([^\[\]]*)\]\([^()]*\)|\*\*|`")
_HEADER = re.compile(r"^(?=.{0,300}$).*?[^,;\t\n][,;\t]+[^,;\t\n].*", re.MULTILINE)
_NOT_IN_ANCHOR = re.compile(r"[^\w -]")
_STRETCH_CHARS = 100_000


class Part(NamedTuple):
    heading: str
    page: int | None
    text: str


def split(blocks: list[str], *, is_table: bool = False) -> Iterator[Part]:
    """By Markdown's headings, then by paragraphs. A form feed starts a page.

    A heading with nothing under it is a passage itself, so that its words can be found.
    Each passage of a table starts with the names of its columns.
    """
    title = own_title(blocks[0])
    for heading, sections in groupby(_sections(blocks), attrgetter("heading")):
        is_bare = True
        header = None
        for section in sections:
            for piece in _pieces(section.text):
                yield section._replace(text=f"{header[0]}\n{piece}" if header else piece)
                if is_table and is_bare:
                    header = _HEADER.search(piece)
                is_bare = False
        if is_bare and heading and shown(heading) != title:
            yield section._replace(text=shown(heading))


def _sections(blocks: list[str]) -> Iterator[Part]:
    page = 1 if any("\f" in block for block in blocks) else None
    heading = ""
    in_code = False
    front_matter = _FRONT_MATTER.match(blocks[0])
    first = _stretches(blocks[0], front_matter.end() if front_matter else 0)
    for stretch in chain(first, *(_stretches(block, 0) for block in blocks[1:])):
        start = 0
        for mark in _MARK.finditer(stretch):
            if mark["fence"]:
                in_code = not in_code
            elif mark["page"] or not in_code:
                yield Part(heading, page, stretch[start : mark.start()])
                start = mark.end()
                if mark["page"]:
                    page = (page or 0) + 1
                else:
                    heading = _heading(mark)
        yield Part(heading, page, stretch[start:])


def own_title(text: str) -> str | None:
    """The title in a document's front matter, or the heading that opens it."""
    front_matter = _FRONT_MATTER.match(text)
    named = front_matter and _TITLE.search(front_matter[0])
    if named:
        return named[1].strip().strip("\"'")
    start = front_matter.end() if front_matter else 0
    opening = _MARK.match(next(_stretches(text, start), "").lstrip())
    if opening and (opening[0].startswith("# ") or opening[0].rstrip().endswith("===")):
        return shown(_heading(opening))
    return None


def _heading(mark: re.Match[str]) -> str:
    return _CLOSING_MARKS.sub("", mark["hashed"] or mark["underlined"]).strip()


def shown(heading: str) -> str:
    """Without its marks, and without an anchor of its own such as `{#leave}`."""
    return _MARKUP.sub(r"\1", _OWN_ANCHOR.sub("", heading))


def anchor(heading: str) -> str:
    """Its own, or else as GitHub and most Markdown sites name a heading."""
    own = _OWN_ANCHOR.search(heading)
    return own[1] if own else _NOT_IN_ANCHOR.sub("", shown(heading).lower()).replace(" ", "-")


def _stretches(text: str, start: int) -> Iterator[str]:
    """With plain line ends. They are short, since each step on a text holds the GIL."""
    while start < len(text):
        end = start + 2 * _STRETCH_CHARS
        if end < len(text):
            second_half = (start + _STRETCH_CHARS, end)
            gap = _BLANK_LINE.search(text, *second_half) or _SPACE.search(text, *second_half)
            end = gap.end() if gap else end
        yield text[start:end].replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n\f\n")
        start = end


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        cut = len(text) if len(text) - start <= PASSAGE_CHARS else _last_break(text, start)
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
