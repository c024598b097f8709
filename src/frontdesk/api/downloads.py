"""Responses that may be large: files, exports and tables."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Query
from starlette.responses import Response, StreamingResponse

from frontdesk.core import table_json
from frontdesk.core.attachments import File
from frontdesk.runs.export import Format, Transcript, write

ExportFormat = Annotated[Format, Query(alias="format")]
DOCUMENTED: dict[str, Any] = {"response_class": Response}
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif")
_FILE_TYPES = {"json": ("json", "application/json"), "markdown": ("md", "text/markdown")}


def download(name: str, data: bytes, media_type: str) -> Response:
    return Response(data, headers=_headers(name), media_type=media_type)


def with_tables(body: object) -> Response:
    """JSON that may hold a large table, which FastAPI would encode on the event loop."""
    return Response(table_json.dump(body), media_type="application/json")


def attachment(file: File) -> Response:
    # Its sender chose the type, so only those that cannot run as a page are repeated.
    media_type = file.about.media_type
    shown = media_type if media_type in _PICTURES else "application/octet-stream"
    return download(file.about.name, file.data, shown)


async def export(transcript: Transcript, format: Format) -> Response:
    suffix, media_type = _FILE_TYPES[format]
    name = transcript.title[:60].replace("/", " ")
    content = await write(transcript, format)
    return StreamingResponse(content, headers=_headers(f"{name}.{suffix}"), media_type=media_type)


def _headers(name: str) -> dict[str, str]:
    plain = "".join(c if c.isascii() and (c.isalnum() or c in "._-") else "_" for c in name)
    names = f"filename=\"{plain}\"; filename*=UTF-8''{quote(name, '')}"
    return {
        "Content-Disposition": f"attachment; {names}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
