"""Request bodies: bounded before they are read, and parsed as strict JSON."""

import asyncio
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.datastructures import Headers
from starlette.types import Message, Receive

from frontdesk.api.shapes import ErrorReply
from frontdesk.core import limits
from frontdesk.core.errors import Invalid, TooLarge

_STALL_SECONDS = 30
_TAKES_FILES = re.compile(
    r"/api/openclaw/sessions/.+/(messages|messages/stream|runs)|/api/rpc/(currychat\.)?chat\.send"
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
    if len(data) > limits.JSON_VALUES and data.count(b",") + data.count(b"[") > limits.JSON_VALUES:
        raise TooLarge(f"{field}: it holds more than {limits.JSON_VALUES} values")
    try:
        return from_json(data.removeprefix(BOM_UTF8), allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise Invalid(field, f"is not valid JSON ({error})") from None


class _Request(Request):
    async def json(self) -> Any:
        return load_json(await self.body(), "body")


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def with_our_parser(request: Request) -> Response:
            return await handle(_Request(request.scope, request.receive))

        return with_our_parser


def new_router(prefix: str = "") -> APIRouter:
    errors: dict[int | str, dict[str, Any]] = {
        "default": {"model": ErrorReply, "description": "An error"}
    }
    return APIRouter(prefix=prefix, route_class=_Route, responses=errors)
