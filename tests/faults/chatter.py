"""A user who sends and follows through whichever worker answers, as a page does."""

import time
from dataclasses import dataclass, field
from itertools import cycle

import httpx

from frontdesk.core.wire import new_id
from frontdesk.testing import Say
from tests.site import OUTCOMES, Caller, frames, signed

_PATIENCE_SECONDS = 200


@dataclass
class Exchange:
    script: object
    answer: str
    run_id: str
    accepted_at: float = field(default_factory=time.monotonic)
    events: list = field(default_factory=list)
    ended_at: float = 0


class Chatter:
    def __init__(self, rig, random, *, agent):
        token = signed(new_id(), seconds=86_400)
        callers = [rig.enter_context(Caller(worker.url, token)) for worker in rig.workers]
        self.callers, self._turns = callers, cycle(random.sample(callers, 2))
        self._model, self.agent = rig.model, agent

    def begin(self):
        self._place = {}
        if self.agent:
            created = self._persist("POST", "/api/rpc/currychat.sessions.create", agentId="desk")
            self._place = {"sessionKey": created["session"]["sessionKey"]}

    def chat(self, hold):
        """Two messages, the second queued behind the first."""
        self.exchanges = [self._send(hold), self._send(hold)]
        for exchange in self.exchanges:
            self._follow(exchange)

    def stored(self):
        if not self.agent:
            path = f"/api/concierge/conversations/{self._place['conversationId']}"
            return self._persist("GET", path)["messages"]
        history = self._persist("POST", "/api/rpc/currychat.sessions.history", **self._place)
        for message in history["messages"]:
            if message["role"] == "assistant":
                message["content"] = message["content"][0]["text"]
        return history["messages"] + history["pending"]

    def _send(self, hold):
        words = [f"{new_id()[:4]} " for _ in range(15)] + ["end."]
        script = self._model.script(Say(words[:8], delay=0.1), hold, Say(words[8:], delay=0.1))
        path = "/api/rpc/chat.send" if self.agent else "/api/concierge/runs"
        body = {"message": script.marker, "idempotencyKey": script.marker, **self._place}
        accepted = self._persist("POST", path, **body)
        if not self.agent:
            self._place = {"conversationId": accepted["conversationId"]}
        return Exchange(script, "".join(words), accepted["runId"])

    def _persist(self, method, path, **body):
        for caller in self._attempts():
            try:
                response = caller.request(method, path, json=body or None, timeout=5)
            except httpx.TransportError:
                continue
            if response.status_code <= 500:
                assert response.is_success, response.text
                return response.json()
        raise TimeoutError(path)

    def _follow(self, exchange):
        cursor = ""
        for caller in self._attempts():
            options = {"headers": {"Last-Event-ID": cursor}, "timeout": 3}
            try:
                with caller.stream("GET", f"/api/runs/{exchange.run_id}/events", **options) as sse:
                    assert sse.status_code in (200, 503), sse.read()
                    for cursor, event in frames(sse):
                        exchange.events.append(event | {"cursor": cursor})
                        exchange.ended_at = time.monotonic()
            except httpx.TransportError:
                pass
            if any(event["type"] in OUTCOMES for event in exchange.events):
                return
        raise TimeoutError(f"run {exchange.run_id} has no outcome")

    def _attempts(self):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            yield next(self._turns)
            time.sleep(0.2)
