"""The built page and its assets, compressed once and served from memory."""

import gzip
import hashlib
import json
from functools import cache
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import Response

from frontdesk.core.settings import Settings

PAGES = ("/", "/openclaw", "/settings")
NO_TRACE = {"Cache-Control": "no-store", "Referrer-Policy": "same-origin"}
_STATIC = Path(__file__).parent.parent / "static"
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'"
)


def page(request: Headers, *, signed_in: bool) -> Response:
    """The page holds no data. Without a sign-in it says how to get one."""
    headers = {"Content-Security-Policy": _POLICY, **NO_TRACE}
    return _respond(_STATIC / "index.html", request, headers, 200 if signed_in else 401)


def asset(path: str, request: Headers, settings: Settings) -> Response | None:
    """A file that anyone may fetch."""
    if path == "/strings.json":
        return _strings(settings)
    file = _assets().get(path)
    if file is None:
        return None
    caching = "public, max-age=31536000, immutable" if path.startswith("/assets/") else "no-cache"
    etag = _load(file)[2]
    headers = {"Cache-Control": caching, "ETag": etag, "Access-Control-Allow-Origin": "*"}
    if request.get("if-none-match") == etag:
        return Response(status_code=304, headers=headers)
    return _respond(file, request, headers, 200)


def _strings(settings: Settings) -> Response:
    headers = {"Cache-Control": "no-cache", "Access-Control-Allow-Origin": "*"}
    body = json.dumps(settings.strings)
    return Response(body, headers=headers, media_type="application/json")


@cache
def _assets() -> dict[str, Path]:
    files = [file for file in _STATIC.rglob("*") if file.suffix in _TYPES.keys() - {".html"}]
    return {f"/{file.relative_to(_STATIC).as_posix()}": file for file in files}


@cache
def _load(file: Path) -> tuple[bytes, bytes, str]:
    data = file.read_bytes()
    return data, gzip.compress(data, mtime=0), f'W/"{hashlib.sha256(data).hexdigest()[:16]}"'


def _respond(file: Path, request: Headers, headers: dict[str, str], status: int) -> Response:
    body, compressed, _ = _load(file)
    headers |= {"Vary": "Accept-Encoding", "X-Content-Type-Options": "nosniff"}
    if "gzip" in request.get("accept-encoding", ""):
        body, headers["Content-Encoding"] = compressed, "gzip"
    return Response(body, status, headers, _TYPES.get(file.suffix))
