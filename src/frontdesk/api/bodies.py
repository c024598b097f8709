"""Request bodies: bounded before they are read, and parsed as strict JSON."""

import asyncio
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import Headers
from starlette.types import Message, Receive

from frontdesk.api import large_json
from frontdesk.core import limits
from frontdesk.core.errors import Invalid, TooLarge

LARGE_BYTES = limits.MIB
"""JSON above this size is parsed off the event loop."""
_STALL_SECONDS = 30
_TAKES_FILES = re.compile(
    r"/api/openclaw/sessions/.+/(messages|messages/stream|runs)|/api/rpc/(currychat\.)?chat\.send"
    r"|/api/concierge/(chat|runs|ai-sdk)"
)


def most_bytes(headers: Headers, path: str) -> int:
    """The most that this request's body can be. One that is declared too large is refused."""
    limit = limits.UPLOAD_BODY_BYTES if _TAKES_FILES.fullmatch(path) else limits.BODY_BYTES
    declared = headers.get("content-length", "")
    if "transfer-encoding" in headers:
        return limit
    if not declared.isdecimal():
        # HTTP/2 needs neither header for a body.
        return limit if "content-type" in headers else 0
    size = int(declared[:20])
    if size > limit:
        raise _too_large(limit)
    return size


def bounded(receive: Receive, most: int) -> Receive:
    size = 0
    arriving = most > 0

    async def counting() -> Message:
        nonlocal size, arriving
        try:
            # A body that has stalled holds room that others wait for.
            async with asyncio.timeout(_STALL_SECONDS if arriving else None):
                message = await receive()
        except TimeoutError:
            raise Invalid("body", "stopped arriving") from None
        arriving = message.get("more_body", False)
        size += len(message.get("body", b""))
        if size > most:
            raise _too_large(most)
        return message

    return counting


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"body: it is over the limit of {limit // limits.MIB} MB")


def load_json(data: bytes, field: str) -> Any:
    # A small value takes many times its length in memory once it is parsed.
    if len(data) > limits.JSON_VALUES and _most_values(data) > limits.JSON_VALUES:
        raise TooLarge(f"{field}: it holds more than {limits.JSON_VALUES} values")
    try:
        return large_json.parse(data.removeprefix(BOM_UTF8))
    except ValueError as error:
        raise Invalid(field, f"is not valid JSON ({error})") from None


def _most_values(data: bytes) -> int:
    # In pieces, since one long call would keep the event loop's thread waiting.
    starts = range(0, len(data), LARGE_BYTES)
    return sum(data.count(mark, at, at + LARGE_BYTES) for at in starts for mark in b",[")


class _Request(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            chunks = [chunk async for chunk in self.stream()]
            large = sum(map(len, chunks)) > LARGE_BYTES
            self._body = await asyncio.to_thread(b"".join, chunks) if large else b"".join(chunks)
        return self._body

    async def json(self) -> Any:
        body = await self.body()
        if len(body) > LARGE_BYTES:
            return await asyncio.to_thread(load_json, body, "body")
        return load_json(body, "body")


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def with_our_parser(request: Request) -> Response:
            return await handle(_Request(request.scope, request.receive))

        return with_our_parser


def new_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_Route)
