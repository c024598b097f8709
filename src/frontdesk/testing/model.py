"""A language model that says what a test tells it to."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from aiohttp import web

from frontdesk.core.items import Api
from frontdesk.core.limits import MIB
from frontdesk.core.wire import new_id
from frontdesk.models.probe import PROBE
from frontdesk.testing.model_formats import WIRES
from frontdesk.testing.model_reply import Reply
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.steps import Call, Say, Step, actions, round_of

_ECHO_CHARS = 200


def echo(request: ModelRequest) -> Step:
    """Repeats the message. It also makes the one call that `frontdesk doctor` asks for."""
    if PROBE.name in request.tools and not request.results:
        return Call(PROBE.name)
    return Say(f"You said: {request.text[:_ECHO_CHARS]}", pieces=3)


@dataclass
class Script:
    """The reply to any message that holds `marker`, and the requests that it has served."""

    marker: str
    steps: Sequence[Step]
    requests: list[ModelRequest] = field(default_factory=list)

    @property
    def hung_up(self) -> bool:
        return any(request.hung_up for request in self.requests)


class ScriptedModel:
    """A loopback server that streams Responses, Chat Completions and Anthropic Messages.

    It runs in a thread of its own, so sync and async tests use it alike:

        with ScriptedModel() as model:
            model.on("revenue", Call("read_daily_sales", {"day": "2026-05-04"}), "It was 1,200.")
            desk = Desk(model="scripted", model_url=model.url)

    `default` answers whatever no script does. With `record=False` nothing is kept, for long runs.
    """

    url: str

    def __init__(self, default: Step = echo, *, port: int = 0, record: bool = True) -> None:
        self.default = default
        self.requests: list[ModelRequest] = []
        self._port = port
        self._record = record
        self._scripts: dict[str, Script] = {}

    def on(self, marker: str, *steps: Step) -> Script:
        """Answer with `steps` when the user's newest message holds `marker`.

        A call ends a round; the steps after it answer the request that brings its result.
        A string is `Say`, and a function of the request gives steps when its turn comes.
        """
        script = self._scripts[marker] = Script(marker, steps)
        return script

    def script(self, *steps: Step) -> Script:
        """`on` with a fresh marker, for tests that share one model."""
        return self.on(f"case-{new_id()}", *steps)

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self) -> None:
        app = web.Application(client_max_size=256 * MIB)
        app.router.add_post("/v1/responses", partial(self._answer, "responses"))
        app.router.add_post("/v1/chat/completions", partial(self._answer, "chat"))
        app.router.add_post("/v1/messages", partial(self._answer, "anthropic"))
        self._runner = web.AppRunner(
            app, handler_cancellation=True, access_log=None, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _answer(self, api: Api, http: web.Request) -> web.StreamResponse:
        request = ModelRequest(api, http.headers, await http.json(), dict(http.query))
        script = self._script_for(request.text)
        if self._record:
            self.requests.append(request)
            if script:
                script.requests.append(request)
        reply = Reply(http, WIRES[api](request, len(await http.read())))
        steps = round_of(script.steps, request) if script else self.default
        try:
            return await reply.play(actions(steps, request))
        except asyncio.CancelledError, ConnectionError:
            request.hung_up = not reply.complete
            raise asyncio.CancelledError from None
        finally:
            request.finished = True

    def _script_for(self, text: str) -> Script | None:
        # A gateway puts an unanswered message before the next one, so the last marker counts.
        found = [script for script in list(self._scripts.values()) if script.marker in text]
        return max(found, key=lambda s: (text.rfind(s.marker), len(s.marker)), default=None)
