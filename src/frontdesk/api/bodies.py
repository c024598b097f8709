"""Request bodies: bounded before they are read, and parsed as strict JSON."""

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

_TAKES_FILES = re.compile(
    r"/api/openclaw/sessions/.+/(messages|messages/stream|runs)|/api/rpc/(currychat\.)?chat\.send"
)


def bounded(receive: Receive, headers: Headers, path: str) -> Receive:
    most = limits.UPLOAD_BODY_BYTES if _TAKES_FILES.fullmatch(path) else limits.BODY_BYTES
    size = 0

    def check(count: int) -> None:
        if count > most:
            raise TooLarge(f"body: it is over the limit of {most // limits.MIB} MB")

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        check(size)
        return message

    if (declared := headers.get("content-length", "")).isdecimal():
        check(int(declared[:20]))
    return counting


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
