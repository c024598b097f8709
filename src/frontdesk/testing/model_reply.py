"""Plays a reply's steps onto one HTTP response."""

import asyncio
from collections.abc import Sequence

from aiohttp import web

from frontdesk.testing.model_wire import ReplyWire, frame
from frontdesk.testing.steps import Action, Cut, Fail, Hold, Raw, Say, Think, calls_of

_HOLD_POLL_SECONDS = 0.01


class Reply:
    """Headers go out with the first event, so that a `Fail` before it is an HTTP error."""

    def __init__(self, http: web.Request, wire: ReplyWire) -> None:
        self._http = http
        self._wire = wire
        self._stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        self.complete = False

    async def play(self, actions: Sequence[Action]) -> web.StreamResponse:
        for action in actions:
            if not isinstance(action, Fail | Cut):
                await self._perform(action)
            elif action.times != 0:
                if action.times:
                    action.times -= 1
                self.complete = True
                return await (self._fail(action) if isinstance(action, Fail) else self._cut(action))
        self.complete = True
        if not (actions and isinstance(actions[-1], Raw)):
            await self._begin()
            await self._stream.write(self._wire.end())
        return self._stream

    async def _perform(self, action: Action) -> None:
        if isinstance(action, Hold):
            action.reached = True
            while not action.released:
                await asyncio.sleep(_HOLD_POLL_SECONDS)
            return
        await self._begin()
        if isinstance(action, Say):
            for piece in action.split():
                await asyncio.sleep(action.delay)
                await self._stream.write(self._wire.text(piece))
        elif isinstance(action, Think):
            await self._stream.write(self._wire.reasoning(action.text))
        elif isinstance(action, Raw):
            for event in action.events:
                await self._stream.write(event if isinstance(event, bytes) else frame(event))
        for call in calls_of(action):
            await self._stream.write(self._wire.call(call))

    async def _begin(self) -> None:
        if not self._stream.prepared:
            await self._stream.prepare(self._http)
            await self._stream.write(self._wire.start())

    async def _fail(self, fail: Fail) -> web.StreamResponse:
        body = fail.body
        if isinstance(body, str):
            code = "rate_limit_exceeded" if fail.status == 429 else "server_error"
            body = {"error": {"message": body, "code": code if fail.status >= 429 else None}}
        if not self._stream.prepared:
            return web.json_response(body, status=fail.status, headers=fail.headers)
        await self._stream.write(self._wire.error(body.get("error", body)))
        return self._stream

    async def _cut(self, cut: Cut) -> web.StreamResponse:
        if cut.clean:
            await self._begin()
        elif self._http.transport:
            self._http.transport.close()
        return self._stream
