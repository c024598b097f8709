"""Files that come with a message: what callers send, and the checks on it."""

import binascii
import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AliasChoices, Field, StringConstraints

from frontdesk.core import file_text, limits
from frontdesk.core.errors import Invalid
from frontdesk.core.events import Attachment
from frontdesk.core.wire import Line, Name, Wire, new_id

_PIECE_CHARS = 256 * 1024

MediaType = Annotated[str, StringConstraints(max_length=200, pattern=r"^([\w.+-]+/[ -~]+)?$")]


class AttachmentInput(Wire):
    """One file, as base64 (a `data:` URL works too) or as a URL for the gateway to fetch."""

    kind: Literal["image", "file"] | None = Field(
        None, validation_alias=AliasChoices("kind", "type")
    )
    source_type: Literal["base64", "url"] | None = None
    name: Name | None = Field(None, validation_alias=AliasChoices("name", "filename", "fileName"))
    media_type: MediaType | None = Field(
        None, validation_alias=AliasChoices("mediaType", "mimeType")
    )
    data: str | None = Field(None, validation_alias=AliasChoices("data", "content"))
    url: Line | None = None

    @property
    def by_url(self) -> bool:
        return self.source_type == "url" or bool(
            not self.source_type and self.url and not self.data
        )


Attachments = Annotated[list[AttachmentInput], Field(max_length=limits.ATTACHMENTS)]


class FileLimits(Wire):
    """Sizes are of the decoded bytes."""

    count: int = limits.ATTACHMENTS
    file_bytes: int = limits.ATTACHMENT_BYTES
    image_bytes: int = limits.ATTACHMENT_BYTES
    total_bytes: int = limits.ATTACHMENTS_TOTAL_BYTES


@dataclass(frozen=True, slots=True)
class File:
    about: Attachment
    data: bytes = b""


def refused(sentence: str) -> Invalid:
    """A file is known to its sender by its name, and not by its place in the request."""
    return Invalid("attachments", sentence)


def decode(inputs: Sequence[AttachmentInput], allowed: FileLimits) -> list[File]:
    """The files behind `inputs`. A bad one is refused by name, with the reason."""
    files = [_decode(item, allowed) for item in inputs]
    if sum(len(file.data) for file in files) > allowed.total_bytes:
        raise refused(
            f"The files are too large together: the limit is {_size(allowed.total_bytes)}."
        )
    return files


def text_of(file: File) -> str:
    """All the text in a file, or a refusal that names it. This blocks."""
    name = file.about.name
    if file.about.url:
        raise refused(f"{name} is a link, which cannot be read here. Attach the file itself.")
    if file.about.kind == "image":
        raise refused(f"{name} is a picture, which cannot be read here.")
    try:
        text = file_text.read_text(name, file.data)
    except file_text.Unreadable as problem:
        raise refused(str(problem)) from None
    if not text.strip():
        raise refused(f"{name} has no text in it. A scan or a picture cannot be read here.")
    return text


def _decode(item: AttachmentInput, allowed: FileLimits) -> File:
    name = item.name or "attachment"
    media_type = item.media_type or mimetypes.guess_type(name)[0] or "application/octet-stream"
    kind = item.kind or ("image" if media_type.startswith("image/") else "file")
    if item.by_url:
        if not _is_web_url(item.url or ""):
            raise refused(f"{name} needs an http: or https: URL.")
        return File(Attachment(kind=kind, name=name, media_type=media_type, url=item.url))

    encoded = item.data or ""
    if encoded.startswith("data:"):
        encoded = encoded.partition(",")[2]
    try:
        data = from_base64(encoded)
    except ValueError:
        raise refused(f"{name} is not valid base64.") from None
    if not data:
        raise refused(f"{name} is empty.")
    most = allowed.image_bytes if kind == "image" else allowed.file_bytes
    if len(data) > most:
        raise refused(f"{name} is too large: the limit for each {kind} is {_size(most)}.")
    about = Attachment(id=new_id(), kind=kind, name=name, media_type=media_type, size=len(data))
    return File(about, data)


def from_base64(encoded: str) -> bytes:
    """In pieces, since each call holds up every other thread."""
    decoded = []
    rest = ""
    for start in range(0, len(encoded), _PIECE_CHARS):
        piece = rest + "".join(encoded[start : start + _PIECE_CHARS].split())
        whole_groups = len(piece) - len(piece) % 4
        decoded.append(binascii.a2b_base64(piece[:whole_groups], strict_mode=True))
        rest = piece[whole_groups:]
    if rest:
        raise ValueError("the last group is incomplete")
    return b"".join(decoded)


def _is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _size(count: int) -> str:
    return f"{count / limits.MIB:.3g} MB"
