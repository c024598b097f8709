"""A web page's words, with its title and headings as Markdown has them."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser

_UNSEEN = {"script", "style", "template", "title", "svg"}
_HEADINGS = {f"h{level}": "\n\n" + "#" * level + " " for level in range(1, 7)}
_OPENINGS = {
    **_HEADINGS,
    **dict.fromkeys(("p", "div", "section", "article", "table", "pre", "blockquote"), "\n\n"),
    **dict.fromkeys(("br", "tr", "dt", "dd"), "\n"),
    **dict.fromkeys(("td", "th"), " | "),
    "li": "\n- ",
}
_SPACE = re.compile(r"\s+")
_GAP = re.compile(r"\n\s*\n\s*")
_FED_CHARS = 100_000


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.title = ""
        self._unseen = 0
        self._heading_id: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        self.pieces.append(_OPENINGS.get(tag, ""))
        if tag in _HEADINGS:
            self._heading_id = dict(attrs).get("id")

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen - 1)
        if tag in _HEADINGS and self._heading_id:
            self.pieces.append(f" {{#{self._heading_id}}}")
        if _OPENINGS.get(tag, "").startswith("\n\n"):
            self.pieces.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(_SPACE.sub(" ", data))
        elif self.lasttag == "title" and self._unseen == 1:  # Deeper, it is a drawing's.
            self.title += data

    def take(self) -> str:
        """The words since the last call."""
        text = _GAP.sub("\n\n", "".join(self.pieces))
        self.pieces.clear()
        return text


def html_as_text(html: Iterable[str]) -> list[str]:
    """In pieces, since each step on a long text holds the GIL."""
    words = _Words()
    texts = []
    for piece in html:
        for start in range(0, len(piece), _FED_CHARS):
            words.feed(piece[start : start + _FED_CHARS])
            texts.append(words.take())
    words.close()
    title = " ".join(words.title.split())
    front_matter = f"---\ntitle: {title}\n---\n" if title else ""
    return [front_matter, *texts, words.take()]
