"""A model server that Frontdesk asks itself, with the whole conversation in each request."""

import asyncio
import inspect
import re
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Any

from cachetools import TTLCache

from frontdesk.core.items import Api, Reasoning
from frontdesk.core.settings import KeySource, Settings
from frontdesk.models import network
from frontdesk.models.client import Endpoint
from frontdesk.models.errors import ModelFault, ModelRefused
from frontdesk.models.exchange import Exchange, Means
from frontdesk.models.formats import FORMATS
from frontdesk.models.reply import Json
from frontdesk.models.request import Request, tidied, without_reasoning

_KEY_SECONDS = 30
_REFUSED_FIELDS = 256
_REFUSED_SECONDS = 3600
_CONVERSATION_FIELDS = ("instructions", "input", "system", "messages", "tools", "tool_choice")


class Server:
    """What is known of one server, from turn to turn."""

    def __init__(self, means: Means, settings: Settings, url: str, api: Api) -> None:
        self.means = means
        self.settings = settings
        self.url = url
        self.api = api
        self.refused: TTLCache[tuple[str | None, str], bool]
        self.refused = TTLCache(_REFUSED_FIELDS, _REFUSED_SECONDS)
        """The optional fields that a model would not take."""

    def endpoint(self, signature: dict[str, str]) -> Endpoint:
        return replace(self._unsigned, headers=signature | self.settings.model_headers)

    @cached_property
    def _unsigned(self) -> Endpoint:
        return network.endpoint_at(self.url, FORMATS[self.api].path)


class Direct(Exchange):
    def __init__(self, server: Server, model: str | None, conversation_id: str) -> None:
        super().__init__(server.means, server.api, model)
        self._server = server
        self._extras = self._format.extras(conversation_id)
        self._with_reasoning = True

    @abstractmethod
    async def _sign_again(self) -> bool:
        """After a 401: whether there is a new key to try."""

    def _body(self, request: Request) -> Json:
        items = request.items if self._with_reasoning else without_reasoning(request.items)
        body = self._format.encode(replace(request, items=tidied(items, self.api)))
        for name, value in self._extras.items():
            if (self.model, name) not in self._server.refused:
                body[name] = value
        for name, value in self._server.settings.model_options.items():
            if name not in _CONVERSATION_FIELDS:
                body[name] = value
        if self.model:
            body["model"] = self.model
        return {name: value for name, value in body.items() if value is not None}

    async def _mend(self, fault: ModelFault, request: Request) -> str | None:
        if fault.cause in ("unreachable", "broken"):
            return "connection"  # A server may close an idle connection just as it is used again.
        if not isinstance(fault, ModelRefused):
            return None
        if fault.http_status == 401:
            return "key" if await self._sign_again() else None
        if fault.cause not in ("rejected", "wrong_format"):
            return None
        unknown = [name for name in self._extras if self._is_blamed(name, fault)]
        for name in unknown:
            self._server.refused[self.model, name] = True
        if unknown:
            return " ".join(unknown)
        # Servers refuse reasoning that is stale, or not their own, each in other words.
        if self._with_reasoning and any(isinstance(item, Reasoning) for item in request.items):
            self._with_reasoning = False
            return "reasoning"
        return None

    def _is_blamed(self, name: str, fault: ModelRefused) -> bool:
        # Without `store: false` a server may keep the conversation, so that is the host's choice.
        if name == "store":
            return False
        if name == "include":  # A word that any complaint may hold.
            return bool(re.search(r"""['"`]include\b""", fault.detail))
        return name in fault.detail


class Keyed(Direct):
    """Signed with the host's key, if there is one."""

    _key: str | None = None

    async def _endpoint(self) -> Endpoint:
        source = self._server.settings.model_key
        self._key = await _current_key(source) if callable(source) else source
        return self._server.endpoint(self._format.headers(self._key))

    async def _sign_again(self) -> bool:
        source = self._server.settings.model_key
        return callable(source) and await _current_key(source) != self._key


async def _current_key(source: KeySource) -> str:
    try:
        async with asyncio.timeout(_KEY_SECONDS):
            key: Any = await asyncio.to_thread(source)
            if inspect.isawaitable(key):
                key = await key
    except Exception as error:
        raise ModelFault("no_key", repr(error)) from None
    if not isinstance(key, str) or not key.strip() or not key.strip().isprintable():
        raise ModelFault("no_key", f"It returned an unusable {type(key).__name__}.")
    return key.strip()
