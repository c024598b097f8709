"""The requests of one turn to one model: retried, counted, logged and cleared of stray tags."""

import asyncio
import logging
import random
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from frontdesk.core import telemetry
from frontdesk.core.items import Api, Item
from frontdesk.core.redaction import MASK, Redactor
from frontdesk.core.settings import Limits
from frontdesk.models import client
from frontdesk.models.attempt import Attempt
from frontdesk.models.client import Endpoint
from frontdesk.models.errors import ModelFault, ModelRefused, ModelUnreachable
from frontdesk.models.formats import FORMATS
from frontdesk.models.listener import Listener
from frontdesk.models.pressure import Pressure
from frontdesk.models.reply import Json
from frontdesk.models.request import Request
from frontdesk.models.session import Http

WAITS_SECONDS = (0.5, 1.0, 2.0)
_LONGEST_WAIT_SECONDS = 60
_LOGGED_CHARS = 1_000
_KEY_HEADERS = ("Authorization", "x-api-key")
_log = logging.getLogger("frontdesk.models")


@dataclass(frozen=True, slots=True)
class Means:
    """What all of a worker's exchanges share."""

    http: Http
    limits: Limits
    redact: Redactor
    pressure: Pressure = field(default_factory=Pressure)


class Exchange(ABC):
    def __init__(self, means: Means, api: Api, model: str | None) -> None:
        self.api = api
        self.model = model
        self._means = means
        self._format = FORMATS[api]

    async def respond(
        self, request: Request, listener: Listener, *, patient: bool = True
    ) -> list[Item]:
        """What the model said: some text or some calls at least. Else it raises a `ModelError`.

        A request is sent again only before any of its text was shown: once for each cause that can
        be mended, and if `patient`, a few times after a wait for a busy server.
        """
        waits = list(WAITS_SECONDS) if patient else []
        mended: set[str] = set()
        waited = False
        while True:
            attempt = Attempt(listener, self._format.reader(), waited)
            try:
                said = await self._send(request, attempt)
                self._means.pressure.served()
                return said
            except ModelFault as fault:
                self._report(fault, attempt.endpoint)
                if fault.cause == "rate_limit":
                    self._means.pressure.turned_away(fault)
                if attempt.spoke:
                    raise
                mend = await self._mend(fault, request)
                if mend and mend not in mended:
                    mended.add(mend)
                    continue
                seconds = _wait_for(fault, waits)
                if seconds is None:
                    raise
            waited = True
            listener.retrying(True)
            await asyncio.sleep(seconds)

    @abstractmethod
    async def _endpoint(self) -> Endpoint: ...

    @abstractmethod
    def _body(self, request: Request) -> Json: ...

    @abstractmethod
    async def _mend(self, fault: ModelFault, request: Request) -> str | None:
        """Change what is sent, if that can help, and name the change."""

    async def _send(self, request: Request, attempt: Attempt) -> list[Item]:
        limits = self._means.limits
        attempt.endpoint = await self._endpoint()
        body = client.streamed(self._body(request))
        is_billed = True
        with telemetry.model_call(self._format.provider, self.model) as span:
            attempt.span = span
            try:
                reply = await client.respond(
                    self._means.http,
                    attempt.endpoint,
                    body,
                    reader=attempt.reader,
                    on_text=attempt.write,
                    on_open=attempt.opened,
                    silence_seconds=limits.model_silence_seconds,
                    round_seconds=limits.model_round_seconds,
                )
                return attempt.finish(reply.items, request)
            except ModelFault as fault:
                is_billed = _was_taken_up(fault)
                attempt.fail(request)
                raise
            finally:
                if is_billed:
                    attempt.count(len(body))

    def _report(self, fault: ModelFault, endpoint: Endpoint | None) -> None:
        """Masks the fault's detail, and logs it."""
        # A key that a function gave is not among the secrets that the redactor knows.
        headers = endpoint.headers.items() if endpoint else ()
        keys = [value.removeprefix("Bearer ") for name, value in headers if name in _KEY_HEADERS]
        masked = self._means.redact(fault.detail)
        for key in keys:
            masked = masked.replace(key, MASK)
        fault.detail = " ".join(masked[:_LOGGED_CHARS].split())
        _log.warning("%s %s", fault.message, fault.detail)


def _was_taken_up(fault: ModelFault) -> bool:
    """Whether the model may have worked on the request. One that is turned away costs nothing."""
    if isinstance(fault, ModelRefused):
        return fault.http_status is None and fault.cause != "too_long"
    return not isinstance(fault, ModelUnreachable) or fault.cause == "silent"


def _wait_for(fault: ModelFault, waits: list[float]) -> float | None:
    """How long to wait before the next try, which uses up one of `waits`. None for no next try."""
    if not waits or not isinstance(fault, ModelRefused):
        return None
    if fault.cause not in ("rate_limit", "server"):
        return None
    asked = fault.retry_after or 0
    if not asked <= _LONGEST_WAIT_SECONDS:
        return None
    # Without jitter, all who were turned away together would come back together.
    usual = waits.pop(0)
    return max(asked, usual / 2) + random.uniform(0, usual / 2)
