"""The requests of one turn to one model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import aiohttp

from frontdesk.core.errors import ModelError
from frontdesk.models import items
from frontdesk.models.client import Endpoint, respond
from frontdesk.models.errors import ModelRefused, ModelSilent, ModelUnreachable
from frontdesk.models.reply import Item, Reply

OnText = Callable[[str], object]


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    input: Sequence[Item]
    """The whole conversation. Each request's is the one before it, with more at the end."""
    tools: Sequence[dict[str, Any]] = ()
    may_call: bool = True

    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = {"instructions": self.instructions}
        if self.tools:
            body |= {"tools": self.tools, "tool_choice": "auto" if self.may_call else "none"}
        return body | {"input": self.input}


class Exchange(Protocol):
    model: str | None

    async def respond(self, request: Request, on_text: OnText) -> Reply: ...


class Direct:
    """With a Responses server, which is asked to store nothing.

    `sign_again` gives the endpoint anew after a 401, or raises to say what is wrong.
    """

    def __init__(
        self,
        http: aiohttp.ClientSession,
        endpoint: Endpoint,
        model: str | None,
        conversation_id: str,
        silence_seconds: float,
        sign_again: Callable[[Endpoint], Awaitable[Endpoint]] | None = None,
    ) -> None:
        self.model = model
        self._http, self._endpoint, self._sign_again = http, endpoint, sign_again
        self._silence_seconds = silence_seconds
        self._optional: dict[str, Any] = {
            "include": ["reasoning.encrypted_content"],
            "prompt_cache_key": conversation_id,
        }
        self._with_reasoning = True

    async def respond(self, request: Request, on_text: OnText) -> Reply:
        """Tries again only before any text, and only once for each cause that it can mend."""
        spoke, tried = False, set[str]()

        def first_text(text: str) -> None:
            nonlocal spoke
            spoke = True
            on_text(text)

        while True:
            body: dict[str, Any] = {"model": self.model} if self.model else {}
            body = body | {"store": False} | self._optional | request.body()
            if not self._with_reasoning:
                body["input"] = items.without_reasoning(request.input)
            try:
                return await respond(
                    self._http,
                    self._endpoint,
                    body,
                    on_text=first_text,
                    silence_seconds=self._silence_seconds,
                )
            except ModelError as error:
                cause = None if spoke else await self._mend(error)
                if cause is None or cause in tried:
                    raise
                tried.add(cause)

    async def _mend(self, error: ModelError) -> str | None:
        if isinstance(error, ModelUnreachable) and not isinstance(error, ModelSilent):
            return "connection"  # A server may close an idle connection just as it is used again.
        if not isinstance(error, ModelRefused):
            return None
        if error.reason == "invalid_encrypted_content":
            self._with_reasoning = False
            return error.reason
        if error.http_status == 400 and self._optional.pop(error.parameter, None):
            return error.parameter
        if error.http_status == 401 and self._sign_again:
            self._endpoint = await self._sign_again(self._endpoint)
            return "sign-in"
        return None
