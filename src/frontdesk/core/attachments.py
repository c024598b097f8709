"""Files that come with a message: what callers send, and the checks on it."""

import binascii
import mimetypes
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AliasChoices, Field, StringConstraints

from frontdesk.core import limits
from frontdesk.core.errors import Invalid
from frontdesk.core.events import Attachment
from frontdesk.core.wire import Line, Name, Wire, new_id

_TEXT_TYPES = ("text/", "application/json")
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


def decode(inputs: Sequence[AttachmentInput], allowed: FileLimits) -> list[File]:
    """The files behind `inputs`. A bad one is refused by name, with the reason."""
    files = [_decode(f"attachments.{index}", item, allowed) for index, item in enumerate(inputs)]
    if sum(len(file.data) for file in files) > allowed.total_bytes:
        raise Invalid("attachments", f"together they are over {_size(allowed.total_bytes)}")
    return files


def _decode(field: str, item: AttachmentInput, allowed: FileLimits) -> File:
    name = item.name or "attachment"
    media_type = item.media_type or mimetypes.guess_type(name)[0] or "application/octet-stream"
    kind = item.kind or ("image" if media_type.startswith("image/") else "file")
    if item.by_url:
        if not _is_web_url(item.url or ""):
            raise Invalid(f"{field}.url", f"{name} needs an http: or https: URL")
        return File(Attachment(kind=kind, name=name, media_type=media_type, url=item.url))

    field, encoded = f"{field}.data", item.data or ""
    if encoded.startswith("data:"):
        encoded = encoded.partition(",")[2]
    try:
        data = binascii.a2b_base64("".join(encoded.split()), strict_mode=True)
    except ValueError:
        raise Invalid(field, f"{name} is not valid base64") from None
    if not data:
        raise Invalid(field, f"{name} is empty")
    most = allowed.image_bytes if kind == "image" else allowed.file_bytes
    if len(data) > most:
        raise Invalid(field, f"{name} is too large: the limit for each {kind} is {_size(most)}")
    if kind == "file" and media_type != "application/pdf":
        media_type = _as_text_if_so(field, name, media_type, data)
    about = Attachment(id=new_id(), kind=kind, name=name, media_type=media_type, size=len(data))
    return File(about, data)


def _as_text_if_so(field: str, name: str, media_type: str, data: bytes) -> str:
    """Browsers call a .csv Excel and a .ts video, and the gateway then does not read them."""
    types = (media_type, mimetypes.guess_type(name)[0] or "")
    of_text = next((each for each in types if each.startswith(_TEXT_TYPES)), None)
    try:
        is_text = "\0" not in data.decode()
    except UnicodeDecodeError:
        # The gateway reads UTF-16 too. Any other encoding would reach the model garbled.
        if of_text and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise Invalid(field, f"{name} is not UTF-8 text. Save it as UTF-8") from None
        is_text = False
    return of_text or ("text/plain" if is_text else media_type)


def _is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _size(count: int) -> str:
    return f"{count / limits.MIB:.3g} MB"
