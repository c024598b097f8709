"""How a host declares documents. Nothing is read until the first search."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from frontdesk.core.reads import Passage
from frontdesk.slices.contract import Passages, Role, Slice, SliceContext, define_slice
from frontdesk.slices.documents.folders import listing
from frontdesk.slices.documents.index import Found, Hit, Indexes, Source
from frontdesk.slices.documents.passages import anchor, shown
from frontdesk.slices.links import (
    PathValue,
    check_link,
    check_placeholders,
    check_template,
    fill_link,
    placeholders,
)

_NAMED = 10
_PLACEHOLDERS = ("path", "stem", "title", "anchor", "page", "query")
_Query = Annotated[
    str,
    Field(
        min_length=1,
        max_length=1000,
        description="Words that the passage would hold, with synonyms, in the documents' language.",
    ),
]
_Count = Annotated[int, Field(ge=1, le=20, description="How many passages.")]


@dataclass(frozen=True, slots=True)
class Document:
    """`text` is plain or Markdown. `href` is the host's page for it."""

    title: str
    text: str
    href: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.title, str) or not isinstance(self.text, str):
            raise TypeError("A document's title and text must be strings")
        check_link(self.href)


Documents = Iterable[Document | Mapping[str, Any]]


def document_slice(
    id: str,
    source: str | os.PathLike[str] | Callable[[SliceContext], Documents | Awaitable[Documents]],
    *,
    description: str,
    label: str | None = None,
    href: str | None = None,
    role: Role = None,
) -> Slice:
    """`source` is a folder, a file, or a function that gives the documents of one user."""
    check_template(href)
    check_placeholders(id, href, _PLACEHOLDERS)
    indexes = Indexes()
    origin = source if callable(source) else _existing(id, Path(source))

    def search(sources: Iterable[Source], query: str, count: int) -> Passages:
        found = indexes.search(sources, query, count)
        passages = [_passage(hit, href, query) for hit in found.hits]
        return Passages(query, passages, _note(found))

    async def search_when_ready(
        documents: Awaitable[Documents], query: str, count: int
    ) -> Passages:
        return await asyncio.to_thread(search, map(_source, await documents), query, count)

    def read(ctx: SliceContext, query: _Query, count: _Count = 5) -> Passages | Awaitable[Passages]:
        if isinstance(origin, Path):
            return search(listing(origin), query, count)
        documents = origin(ctx)
        if isinstance(documents, Awaitable):
            return search_when_ready(documents, query, count)
        return search(map(_source, documents), query, count)

    return define_slice(
        read,
        id=id,
        label=label,
        href=None if placeholders(href) else href,
        description=f"{description}\nGives the passages that best match a search.",
        role=role,
    )


def _existing(id: str, path: Path) -> Path:
    path = path.expanduser().absolute()
    if not path.exists():
        raise ValueError(f"{id}: there is no folder or file {path}")
    return path


def _source(given: Document | Mapping[str, Any]) -> Source:
    if isinstance(given, Mapping):
        given = Document(given["title"], given["text"], given.get("href"))
    if not isinstance(given, Document):
        raise TypeError(f"A document is a Document or a dict, not {type(given).__name__}")
    text = given.text
    return Source(given.title, None, given.href, (len(text), hash(text)), lambda: [text])


def _passage(hit: Hit, template: str | None, query: str) -> Passage:
    values = {
        "query": query,
        "title": hit.title,
        "path": hit.path and PathValue(hit.path),
        "stem": hit.path and PathValue(hit.path.removesuffix(Path(hit.path).suffix)),
        "anchor": anchor(hit.heading),
        "page": hit.page,
    }
    place = [hit.title, shown(hit.heading), hit.page and f"p. {hit.page}"]
    title = " › ".join(str(part) for part in dict.fromkeys(place) if part)
    return Passage(title=title, text=hit.text, href=hit.href or fill_link(template, values))


def _note(found: Found) -> str | None:
    notes = []
    if not found.hits:
        titles = "; ".join(found.titles[:_NAMED]) or "none"
        notes.append(f"Nothing matched. Try other words. Among the documents are: {titles}.")
    if found.unread:
        causes = " ".join(found.unread[:_NAMED])
        notes.append(f"Files that could not be searched: {len(found.unread)}. {causes}")
    return " ".join(notes) or None
