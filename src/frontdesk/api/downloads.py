"""Responses that a browser saves rather than shows."""

import asyncio
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import Query
from pydantic_core import to_json
from starlette.responses import Response

from frontdesk.core.messages import Transcript

ExportFormat = Annotated[Literal["markdown", "json"], Query(alias="format")]
DOCUMENTED: dict[str, Any] = {"response_class": Response}


def download(name: str, data: bytes, media_type: str) -> Response:
    plain = "".join(c if c.isascii() and (c.isalnum() or c in "._-") else "_" for c in name)
    names = f"filename=\"{plain}\"; filename*=UTF-8''{quote(name, '')}"
    headers = {
        "Content-Disposition": f"attachment; {names}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(data, headers=headers, media_type=media_type)


async def export(transcript: Transcript, kind: str) -> Response:
    name = transcript.title[:60].replace("/", " ")
    if kind == "json":
        return download(f"{name}.json", to_json(transcript, indent=2), "application/json")
    text = await asyncio.to_thread(transcript.markdown)
    return download(f"{name}.md", text.encode(), "text/markdown")
