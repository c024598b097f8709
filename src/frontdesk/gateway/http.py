"""The gateway's HTTP paths, for when there is no socket or an attachment is a URL."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from ssl import SSLContext
from typing import Any

lazy import aiohttp

from frontdesk.core import limits
from frontdesk.core.attachments import File, FileLimits
from frontdesk.core.errors import ModelError, TooLarge
from frontdesk.core.settings import GatewaySettings
from frontdesk.core.wire import load_upstream
from frontdesk.gateway import errors, handshake, keys, uploads
from frontdesk.gateway.errors import NoAnswer, Refused
from frontdesk.models.client import Endpoint, respond
from frontdesk.models.errors import ModelRefused, ModelSilent, ModelUnreachable
from frontdesk.models.reply import Reply
from frontdesk.models.session import Http

# The defaults of the gateway's /v1/responses, which does not announce them.
FILE_LIMITS = FileLimits(file_bytes=5 * limits.MIB, total_bytes=14_000_000)
_TEXT_TYPES = ("text/plain", "text/markdown", "text/html", "text/csv")
_DOWNLOAD_BYTES = 100 * limits.MIB
_SILENCE_SECONDS = 600  # An agent is silent on this path for as long as its tools run.
_RESPONSES_OFF = (
    "The gateway's /v1/responses is off. "
    "Set gateway.http.endpoints.responses.enabled to true in OpenClaw's config."
)


class GatewayHttp:
    def __init__(
        self,
        settings: GatewaySettings,
        http: Http,
        tls: SSLContext | bool = True,
    ) -> None:
        self._settings = settings
        self._http = http
        self._tls = tls
        self._headers = handshake.auth_headers(settings)

    def responses(self, session_key: str) -> Endpoint:
        url = f"{self._settings.base_url}{self._settings.paths.responses}"
        return Endpoint(url, {**self._headers, "x-openclaw-session-key": session_key}, self._tls)

    async def invoke(self, tool: str, session_key: str | None = None, **args: Any) -> Any:
        """A tool's structured result."""
        key = session_key or keys.canonical("main", self._settings.default_agent_id)
        body = {"tool": tool, "args": args, "sessionKey": key}
        absent = (
            f"The gateway does not offer {tool} over HTTP. Frontdesk needs its socket for that."
        )
        answer = await self._request("POST", self._settings.paths.tools_invoke, absent, body)
        result = answer.get("result")
        if not isinstance(result, dict):
            raise Refused(errors.MALFORMED)
        return result.get("details", result)

    async def agent_ids(self) -> list[str]:
        path = self._settings.paths.responses.removesuffix("responses") + "models"
        names = [each["id"] for each in (await self._request("GET", path, _RESPONSES_OFF))["data"]]
        agents = [name for name in names if "/" in name and name != "openclaw/default"]
        return [name.partition("/")[2] for name in agents]

    async def download(self, path: str) -> bytes:
        """A file, at the signed path that the gateway gave for it."""
        chunks = []
        size = 0
        async with self._open("GET", path, "The gateway no longer has that file.") as response:
            async for chunk in response.content.iter_any():
                chunks.append(chunk)
                size += len(chunk)
                if size > _DOWNLOAD_BYTES:
                    raise TooLarge(f"The file is over {_DOWNLOAD_BYTES // limits.MIB} MB.")
        return await asyncio.to_thread(b"".join, chunks)

    async def send(
        self,
        key: str,
        text: str,
        files: Sequence[File],
        on_open: Callable[[], object],
        on_text: Callable[[str], object],
    ) -> Reply:
        """Stream an agent's reply. Cancelling this stops the agent."""
        parts = [await asyncio.to_thread(_part, file) for file in files]
        content = [{"type": "input_text", "text": text}, *parts]
        body = {
            "model": f"openclaw/{keys.agent_of(key) or self._settings.default_agent_id}",
            "input": [{"type": "message", "role": "user", "content": content}],
        }

        def opened() -> None:
            opening.reschedule(None)
            on_open()

        try:
            async with asyncio.timeout(self._settings.timeout_ms / 1000) as opening:
                return await respond(
                    self._http,
                    self.responses(key),
                    body,
                    on_text=on_text,
                    on_open=opened,
                    silence_seconds=_SILENCE_SECONDS,
                )
        except TimeoutError:
            raise errors.timed_out(self._settings.timeout_ms) from None
        except ModelSilent:
            raise errors.timed_out(_SILENCE_SECONDS * 1000) from None
        except ModelUnreachable:
            raise NoAnswer(errors.UNREACHABLE) from None
        except ModelRefused as refusal:
            if refusal.http_status is None:
                raise
            if refusal.http_status == 400 and files:
                names = ", ".join(file.about.name for file in files)
                takes = "Over HTTP it takes text, PDF and images, and URLs on the public web."
                raise Refused(f"The gateway refused an attachment ({names}). {takes}") from None
            raise errors.from_status(refusal.http_status, _RESPONSES_OFF) from None
        except ModelError as error:
            raise NoAnswer(error.message, "OPENCLAW_UPSTREAM_ERROR") from None

    async def _request(self, method: str, path: str, absent: str, body: Any = None) -> Any:
        async with self._open(method, path, absent, body) as response:
            data = await response.read()
        try:
            answer = load_upstream(data)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise Refused(errors.MALFORMED)
        return answer

    @asynccontextmanager
    async def _open(
        self, method: str, path: str, absent: str, body: Any = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._http.session.request(
                method,
                f"{self._settings.base_url}{path}",
                json=body,
                headers=self._headers,
                ssl=self._tls,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=self._settings.timeout_ms / 1000),
            ) as response:
                if response.status != 200:
                    raise errors.from_status(response.status, absent)
                yield response
        except TimeoutError:
            raise errors.timed_out(self._settings.timeout_ms) from None
        except aiohttp.ClientError as error:
            raise errors.from_connection(error) from None


def _part(file: File) -> dict[str, Any]:
    about = file.about
    source = {"type": "url", "url": about.url}
    if not about.url:
        data = uploads.base64_of(file)
        source = {"type": "base64", "media_type": about.media_type, "data": data}
        if about.kind == "file":
            source["filename"] = about.name
            if about.media_type.startswith("text/") and about.media_type not in _TEXT_TYPES:
                source["media_type"] = "text/plain"
    return {"type": f"input_{about.kind}", "source": source}
