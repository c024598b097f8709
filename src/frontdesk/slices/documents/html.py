"""A web page's words, with its headings as Markdown."""

import re
from html.parser import HTMLParser

_UNSEEN = {"script", "style", "template", "title", "svg"}
_OPENINGS = {
    **{f"h{level}": "\n\n" + "#" * level + " " for level in range(1, 7)},
    **dict.fromkeys(("p", "div", "section", "article", "table", "pre", "blockquote"), "\n\n"),
    **dict.fromkeys(("br", "tr", "dt", "dd"), "\n"),
    **dict.fromkeys(("td", "th"), " | "),
    "li": "\n- ",
}
_SPACE = re.compile(r"\s+")
_GAP = re.compile(r"\n\s*\n\s*")


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unseen += tag in _UNSEEN
        self.pieces.append(_OPENINGS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen - 1)
        if _OPENINGS.get(tag, "").startswith("\n\n"):
            self.pieces.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(_SPACE.sub(" ", data))


def html_as_text(html: str) -> str:
    words = _Words()
    words.feed(html)
    words.close()
    return _GAP.sub("\n\n", "".join(words.pieces))
